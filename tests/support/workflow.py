"""Running the workflow in a folder of a test's own."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from cflda.study.plan.config import DEFAULT_CONFIG, ROOT, read_config
from cflda.study.plan.study import Study

LAUNCH = [sys.executable, "-m", "cflda.study.launch"]


def environment(folder, *, root=ROOT, server=None, **variables):
    """The mirror is a folder that doesn't exist, so that no real address is ever tried."""
    inherited = {key: value for key, value in os.environ.items() if key != "CI"}
    mirror = "" if server else str(folder / "no-mirror")
    if server:
        config = read_config(DEFAULT_CONFIG, folder / "mine.yaml")
        urls = [url for item in Study(config).downloads.values() for url in item.urls]
        assert all(url.startswith(server.url) for url in urls)
    own = {"CFLDA_DATA_MIRROR": mirror, "no_proxy": "127.0.0.1", "PYTHONPATH": str(root / "src")}
    # Snakemake keeps a cache in the user's home.
    return inherited | own | {"XDG_CACHE_HOME": str(folder / ".cache")} | variables


def launch(folder, *arguments, succeeds=True, timeout=900, **options):
    """Do what `./run ARGUMENTS` does once it is set up, and return all that it printed."""
    done = subprocess.run(
        [*LAUNCH, *arguments],
        cwd=folder,
        env=environment(folder, **options),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=timeout,
        check=False,
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


def scheduled(output):
    """The rules of a run's jobs, and its training jobs as (run, data set)."""
    rules = set(re.findall(r"^(\w+) +\d+$", output, re.MULTILINE)) - {"all", "total"}
    return rules, set(re.findall(r"Training (\S+) on (\S+)", output))


def copy_project(target):
    """The workflow's files as a fresh clone has them: with new times, and nothing built."""
    ignore = shutil.ignore_patterns("__pycache__")
    for name in ("src", "config", "workflow", "examples"):
        shutil.copytree(ROOT / name, target / name, ignore=ignore, copy_function=shutil.copyfile)
    for name in ("Snakefile", "environment.yml"):
        shutil.copyfile(ROOT / name, target / name)
    (target / "profiles").symlink_to((ROOT / "profiles").readlink())
    return target


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def write_yaml(path, value):
    path.write_text(yaml.safe_dump(value, sort_keys=False))


def read_rows(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def mulan_files(corpus):
    """The bytes of a sparse ARFF file and of its XML."""
    lines = ["@relation generated"]
    lines += [f"@attribute {word} numeric" for word in corpus.vocabulary]
    lines += [f"@attribute {label} {{0,1}}" for label in corpus.labels]
    lines.append("@data")
    X, Y = corpus.X.tolil(), corpus.Y.tolil()
    for words, counts, labels in zip(X.rows, X.data, Y.rows, strict=True):
        cells = [f"{word} {count:g}" for word, count in zip(words, counts, strict=True)]
        cells += [f"{X.shape[1] + label} 1" for label in labels]
        lines.append("{" + ",".join(cells) + "}")
    labels = "".join(f'<label name="{label}"/>' for label in corpus.labels)
    xml = f'<labels xmlns="http://mulan.sourceforge.net/labels">{labels}</labels>'
    return ("\n".join(lines) + "\n").encode(), xml.encode()
