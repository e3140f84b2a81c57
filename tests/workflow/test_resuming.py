"""A study that is cut off, and goes on at another commit and on another machine."""

import json
import shutil
import subprocess

from support.workflow import copy_project, launch, scheduled, write_yaml

from cflda.study.project import ROOT

TINY = {"generate": {"documents": 60, "words": 40, "labels": 4, "cardinality": 2, "length": 10}}
# It ends the run, as a kill does, while the file `stop` is there.
STOPPING = """
import os, psutil

def measure(Y, scores, given):
    if os.path.exists("stop"):
        next(p for p in psutil.Process().parents() if "--snakefile" in p.cmdline()).kill()
        os._exit(1)
    return 1.0
"""


def test_the_provenance_tells_of_commits_and_of_a_resumed_run(tmp_path):
    root, first = copy_project(tmp_path / "clone"), tmp_path / "first"
    shutil.copy(ROOT / ".gitignore", root)

    def commit():
        git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
        plainly = ["--allow-empty", "--no-verify", "--no-gpg-sign", "-m", "A commit"]
        for arguments in (["init"], ["add", "."], ["commit", *plainly], ["rev-parse", "HEAD"]):
            output = subprocess.check_output([*git, *arguments], cwd=root, text=True)
        return output.strip()

    first.mkdir()
    (first / "mine.py").write_text(STOPPING)
    config = {"datasets": {"tiny": TINY}, "only_datasets": "tiny", "only_methods": "bayes"}
    config["methods"] = {"bayes": {"model": "sklearn.naive_bayes:MultinomialNB"}}
    write_yaml(first / "mine.yaml", config | {"splits": 2, "measures": {"one": "mine:measure"}})
    (first / "stop").touch()
    commits = [commit()]
    launch(first, "--configfile", "mine.yaml", root=root, succeeds=False)

    second = shutil.copytree(first, tmp_path / "second", ignore=shutil.ignore_patterns("stop"))
    [path] = second.glob("results/logs/records/invocation-*.json")
    record = json.loads(path.read_text())
    record["hardware"]["cpu"] = "Another processor"
    path.write_text(json.dumps(record))
    commits.append(commit())
    assert not scheduled(launch(second, "--configfile", "mine.yaml", root=root))[1]

    provenance = json.loads((second / "results/report/provenance.json").read_text())
    assert [(each["commit"], each["clean"]) for each in provenance["commits"]] == [
        (name, True) for name in commits
    ]
    assert [run["cut_off"] for run in provenance["history"]] == [True, False]
    page = (second / "results/report/README.md").read_text("utf-8")
    assert all(f"{name[:12]}, clean" in page for name in commits)
    [row] = [line for line in page.splitlines() if "cut off, and resumed" in line]
    assert "Another processor" in row
    commit()
    assert "Nothing to be done" in launch(second, "-n", "--configfile", "mine.yaml", root=root)


def test_until_may_name_a_rule_and_one_that_waits_for_it(tmp_path):
    config = {"datasets": {"tiny": TINY}, "only_datasets": "tiny"}
    write_yaml(tmp_path / "mine.yaml", config | {"reconstruction": {"datasets": ["tiny"]}})
    launch(tmp_path, "reconstruct", "--configfile", "mine.yaml", "--until", "prepare", "split")
    assert (tmp_path / "results/splits/tiny.npz").exists()
    assert not (tmp_path / "results/smoothing").exists()
