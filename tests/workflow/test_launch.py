"""`./run` and the files that set the project up."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support.workflow import launch, scheduled, write_yaml

from cflda.study.jobs.conda import portable_environment
from cflda.study.plan.config import ROOT

DEMO = ("--configfile", ROOT / "config" / "demo.yaml")
PAPERS_METHODS = {"l-lda", "wl-lda-v", "wl-lda-g", "dep-lda", "wd-lda", "svm", "rakel"}


def test_the_demo_has_all_seven_methods_and_no_download(tmp_path):
    write_yaml(tmp_path / "mine.yaml", {"results": "elsewhere"})
    output = launch(tmp_path, "demo", "--configfile", "mine.yaml", "--dry-run")
    rules, runs = scheduled(output)
    assert {"tables", "figures", "smoothing", "search_protocols", "confirm_protocols"} < rules
    assert "download" not in rules
    assert {(m, d) for m in PAPERS_METHODS for d in ("demo-few", "demo-many")} < runs
    assert "elsewhere/report/index.html" in output


def test_a_mistyped_name_stops_at_once(tmp_path):
    output = launch(tmp_path, "--config", "only_datasets=medcal", succeeds=False)
    assert "there is no data set 'medcal'. Did you mean 'medical'?" in output
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()


def test_a_bad_parameter_value_stops_before_any_training(tmp_path):
    write_yaml(tmp_path / "mine.yaml", {"methods": {"svm": {"params": {"cost": -1}}}})
    options = ["--configfile", "mine.yaml", "--config", "only_methods=svm"]
    output = launch(tmp_path, "demo", *options, succeeds=False)
    assert "Error in the config, in the parameters of svm: cost" in output
    assert "Training" not in output


def test_the_scheduler_has_no_rate_limit_to_poll_for(tmp_path):
    output = launch(tmp_path, "results/demo/corpora/demo-few.npz", "--verbose", *DEMO)
    limits = re.findall(r"Resources after job selection.*'_job_count': (\d+)", output)
    assert set(limits) == {str(sys.maxsize)}


def test_help_needs_no_environment(tmp_path):
    script = shutil.copy(ROOT / "run", tmp_path)
    text = subprocess.check_output([sys.executable, "-S", script, "--help"], text=True)
    assert "./run demo" in text
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_the_pins_are_plain_and_satisfy_the_package():
    pins = {}
    for line in (ROOT / "requirements.txt").read_text().splitlines():
        pin = re.fullmatch(r"([\w.-]+)==([\w.]+)( ; [^/]+)?", line)
        assert pin, line
        pins[canonicalize_name(pin[1])] = pin[2]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    for line in project["dependencies"] + extras["plot"] + extras["study"] + extras["dev"]:
        needed = Requirement(line)
        if needed.name != "cflda":
            assert pins[canonicalize_name(needed.name)] in needed.specifier, line


def test_the_slurm_profile_keeps_the_default_settings():
    default, slurm = (
        yaml.safe_load((ROOT / "workflow/profiles" / name / "config.yaml").read_bytes())
        for name in ("default", "slurm")
    )
    del default["cores"]
    assert default.items() <= slurm.items()


def test_the_jobs_conda_environment_has_the_pins_and_no_relative_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pip = yaml.safe_load(Path(portable_environment(ROOT)).read_text())["dependencies"][-1]["pip"]
    assert pip == [
        *(ROOT / "requirements.txt").read_text().splitlines(),
        f"--editable {ROOT.as_uri()}",
    ]


def test_a_failed_install_names_the_way_out(tmp_path):
    script = shutil.copy(ROOT / "run", tmp_path)
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "requirements.txt").touch()
    (folder := tmp_path / ".venv" / "bin").mkdir(parents=True)
    (folder / "pip").write_text(str(folder.resolve()))
    (folder / "python").symlink_to(shutil.which("false"))
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert done.returncode == 1
    assert "install a C compiler" in done.stderr
    assert "python3.13 run" in done.stderr
