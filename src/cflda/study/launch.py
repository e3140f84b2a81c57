"""The commands of `./run`, once its environment exists."""

import argparse
import os
import sys
from pathlib import Path
from typing import NoReturn

from cflda.errors import CfldaError

ROOT = Path(__file__).parents[3]
REPORTS = Path("reports")
SNAKEMAKE = ("-m", "snakemake", "--snakefile", str(ROOT / "Snakefile"))


def main(arguments: list[str]) -> None:
    """Run a command, or hand everything to Snakemake."""
    command, options = (arguments[0], arguments[1:]) if arguments else ("", [])
    if command == "demo":
        _become_python(*SNAKEMAKE, *_with_config_file(options, ROOT / "config" / "demo.yaml"))
    elif command == "test":
        _become_python("-m", "pytest", "--numprocesses=logical", "--dist=loadgroup", *options)
    elif command == "bench":
        _become_python("-m", "benchmarks", *options)
    elif command == "publish":
        _publish(options)
    elif command == "verify":
        _verify(options)
    else:
        _become_python(*SNAKEMAKE, *arguments)


def _publish(options: list[str]) -> None:
    from cflda.study.config import DEFAULT_CONFIG, read_config
    from cflda.study.publish import publish

    parser = argparse.ArgumentParser("./run publish", description=publish.__doc__)
    parser.add_argument("results", nargs="?", type=Path, help="default: the config's folder")
    results = parser.parse_args(options).results or Path(read_config(DEFAULT_CONFIG)["results"])
    publish(results, REPORTS)
    print(f"Copied {results / 'report'} to {REPORTS}.")


def _verify(options: list[str]) -> None:
    from cflda.study.config import DEFAULT_CONFIG, read_config
    from cflda.study.verify import verify

    parser = argparse.ArgumentParser("./run verify", description=verify.__doc__)
    parser.add_argument(
        "--configfile", nargs="+", type=Path, default=[], help="those that the study was run with"
    )
    config = read_config(DEFAULT_CONFIG, *parser.parse_args(options).configfile)
    in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    sys.exit(0 if verify(REPORTS, config, require_data=in_ci) else 1)


def _with_config_file(options: list[str], path: Path) -> list[str]:
    """Put `path` before the user's own config files: Snakemake heeds only one --configfile."""
    for index, option in enumerate(options):
        flag, _, value = option.partition("=")
        if flag in ("--configfile", "--configfiles"):
            given = [value] if value else []
            return [*options[:index], flag, str(path), *given, *options[index + 1 :]]
    return [*options, "--configfile", str(path)]


def _become_python(*arguments: str) -> NoReturn:
    os.execv(sys.executable, [sys.executable, *arguments])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except CfldaError as error:
        sys.exit(str(error))
