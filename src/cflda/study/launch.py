"""The commands of `./run`, once its environment exists, and `cflda study run`."""

import argparse
import os
import sys
from pathlib import Path
from typing import NoReturn

from cflda.errors import CfldaError
from cflda.study.jobs.supervisor import supervise
from cflda.study.project import ROOT

REPORTS = Path("reports")
DEMO_CONFIG = ROOT / "config" / "demo.yaml"
PAPER_CONFIG = ROOT / "config" / "paper.yaml"
PARTS = {"paper": PAPER_CONFIG, "reconstruct": ROOT / "config" / "reconstruct.yaml"}
STANDALONE_CONFIG = ROOT / "config" / "standalone.yaml"
MAX_TEST_WORKERS = 8


def main(arguments: list[str]) -> None:
    """Run a command, or hand everything to Snakemake."""
    command, options = (arguments[0], arguments[1:]) if arguments else ("", [])
    typed = ["./run", *arguments]
    if command == "demo":
        _demo(options, typed)
    elif command in PARTS:
        sys.exit(supervise(_with_config_file(options, PARTS[command]), typed))
    elif command == "test":
        _test(options)
    elif command == "bench":
        _become_python("-m", "benchmarks", *options)
    elif command == "docs":
        strictly = ["--fail-on-warning", "--fresh-env", "--quiet", "--conf-dir", "docs"]
        _become_python("-m", "sphinx", *strictly, *options, ".", "build/site")
    elif command == "publish":
        _publish(options)
    elif command == "verify":
        _verify(options)
    else:
        sys.exit(supervise(arguments, typed))


def run_standalone(file: Path, options: list[str]) -> NoReturn:
    """Run only what a config names, in its own folder."""
    if not file.is_file():
        raise CfldaError(f"{file}: there is no such file. cflda study init writes one.")
    typed = ["cflda", "study", "run", str(file), *options]
    options = _with_config_file(_with_config_file(options, file.resolve()), STANDALONE_CONFIG)
    os.chdir(file.resolve().parent)
    sys.exit(supervise(options, typed))


def _demo(options: list[str], typed: list[str]) -> None:
    from cflda.study.jobs.invocation import show_results
    from cflda.study.plan.config import read_config

    summary = Path(read_config(DEMO_CONFIG)["results"], "report", "summary.txt")
    written = summary.stat().st_mtime if summary.exists() and not options else None
    status = supervise(_with_config_file(options, DEMO_CONFIG), typed)
    # With nothing to do, Snakemake wouldn't show the results again.
    if status == 0 and written and summary.stat().st_mtime == written:
        show_results(summary)
    sys.exit(status)


def _test(options: list[str]) -> None:
    import joblib

    workers = min(joblib.cpu_count(), MAX_TEST_WORKERS)  # heeds a container's limit
    _become_python("-m", "pytest", f"--numprocesses={workers}", "--dist=loadgroup", *options)


def _publish(options: list[str]) -> None:
    from cflda.study.plan.config import DEFAULT_CONFIG, read_config
    from cflda.study.release.publish import publish

    parser = argparse.ArgumentParser("./run publish", description="Publish a finished study.")
    parser.add_argument("results", nargs="?", type=Path, help="default: the config's folder")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--replace", action="store_true", help="keep no published data set")
    how.add_argument("--add", action="store_true", help="keep each published run that it lacks")
    given = parser.parse_args(options)
    results = given.results or Path(read_config(DEFAULT_CONFIG)["results"])
    kept = publish(results, REPORTS, replace=given.replace, add=given.add)
    beside = f", beside the published {', '.join(kept)}" if kept else ""
    print(f"Copied {results / 'report'} to {REPORTS}{beside}.")


def _verify(options: list[str]) -> None:
    from cflda.study.plan.config import DEFAULT_CONFIG, read_config
    from cflda.study.plan.own_code import look_in
    from cflda.study.release.verify import verify

    parser = argparse.ArgumentParser("./run verify", description=verify.__doc__)
    parser.add_argument(
        "--configfile", nargs="+", type=Path, default=[], help="those that the study was run with"
    )
    files = parser.parse_args(options).configfile
    look_in(path.parent for path in files)
    config = read_config(DEFAULT_CONFIG, *files)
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
    except KeyboardInterrupt:
        sys.exit(130)
