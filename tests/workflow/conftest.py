import re
import shutil

import pytest
import yaml
from support.workflow import launch, mulan_files, write_yaml

from cflda.study.plan.config import ROOT
from cflda.study.steps.generate import generate_corpus


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A folder with a finished study, set up by following the examples in config/README.md."""
    folder = tmp_path_factory.mktemp("finished")
    corpus = generate_corpus(documents=150, words=80, labels=6, cardinality=1.5, length=15, seed=1)
    (folder / "data").mkdir()
    for suffix, content in zip(("arff", "xml"), mulan_files(corpus), strict=True):
        (folder / "data" / f"mine.{suffix}").write_bytes(content)

    guide = (ROOT / "config" / "README.md").read_text(encoding="utf-8")
    guide = guide[guide.index("## Data sets") :]
    config = yaml.safe_load("".join(re.findall(r"```yaml\n(.*?)```", guide, re.DOTALL)))
    config |= {
        "splits": 2,
        "only_datasets": ["mine"],
        "only_methods": ["wl-lda-g", "idf-lda", "svm", "rakel"],
        "eta_study": {"datasets": ["mine"], "values": [1, 2, 8]},
        "readings": {"datasets": ["mine"]},
        "verify": {"every_method": {"mine": [0, 1]}, "readings": {"mine": [1]}},
    }
    config["verify"]["evidence"] = ["mine"]
    write_yaml(folder / "mine.yaml", config)
    (folder / "output.txt").write_text(launch(folder, "--configfile", "mine.yaml"))
    return folder


@pytest.fixture
def study(finished, tmp_path):
    """A copy of it that a test may change."""
    return shutil.copytree(finished, tmp_path / "study")
