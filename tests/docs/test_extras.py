"""The README's commands run from a wheel, beside only what each extra installs."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress
from importlib.metadata import Distribution, distribution
from pathlib import Path

import pytest
import support.labelling
import support.service
from packaging.requirements import Requirement
from support.command import ROOT
from support.encoders import needs_encoder

LINES = re.findall(r"^(?:\$ )?cflda (.*)", (ROOT / "README.md").read_text("utf-8"), re.M)
COMMANDS = [shlex.split(part, True) for line in LINES for part in line.split(" && cflda ")]
PROGRAM = [sys.executable, "-S", "-m", "cflda"]  # without this environment's own packages


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Unpacked, and with the kernels that are compiled already."""
    hatchling, site = pytest.importorskip("hatchling.builders.wheel"), tmp_path_factory.mktemp("w")
    [file] = hatchling.WheelBuilder(str(ROOT)).build(directory=str(site), versions=["standard"])
    zipfile.ZipFile(file).extractall(site)
    for index in (ROOT / "src").rglob("*.nb[ic]"):
        copy = site / index.relative_to(ROOT / "src")
        source = index.parents[1] / f"{index.name.partition('.')[0]}.py"
        with suppress(FileNotFoundError):  # of a module that is gone
            shutil.copystat(source, copy.parents[1] / source.name)
            copy.parent.mkdir(exist_ok=True)
            shutil.copy(index, copy)
    return site


def needed(package, extras, found):
    """Add the distributions that pip would install with this one."""
    for requirement in map(Requirement, package.requires or ()):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            own = package if requirement.name == package.name else distribution(requirement.name)
            if (key := (own.name, *sorted(requirement.extras))) not in found:
                found[key] = own
                needed(own, requirement.extras, found)
    return found


@pytest.fixture
def install(wheel, monkeypatch):
    def install(*extras):
        [own] = Distribution.discover(name="cflda", path=[str(wheel)])
        (site := Path("site").resolve()).mkdir()
        for package in needed(own, extras, {}).values():
            for file in package.files if package is not own else ():
                top = file.parts[0]
                if top not in ("..", "__pycache__") and not (site / top).exists():
                    (site / top).symlink_to(package.locate_file(top))
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, (wheel, site))))
        for module in (support.labelling, support.service):
            monkeypatch.setattr(module, "PROGRAM", PROGRAM)
        shutil.copytree(ROOT / "examples", "examples")

    return install


def run(*arguments, status=0):
    done = subprocess.run([*PROGRAM, *arguments], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def readmes(*verbs):
    found = [command for command in COMMANDS if command[0] in verbs]
    assert {command[0] for command in found} == set(verbs)
    return found


def without_encoder(command):
    return [word for word in command if word not in ("--encoder", "minilm")]


def test_every_verb_of_the_readme_is_tried_here():
    tried = {"train", "predict", "explain", "discover", "label", "serve", "distill", "study"}
    assert {command[0] for command in COMMANDS} == tried


def test_the_plain_install(install):
    install()
    for command in readmes("train", "predict", "explain") + readmes("distill"):
        run(*command)
    [discover], [label], [serve] = map(readmes, ("discover", "label", "serve"))
    run(*without_encoder(discover))
    assert "cflda[encoder]" in run(*discover, status=1)
    assert "cflda[serve]" in run(*label, status=1)
    assert "cflda[serve]" in run(*serve, status=1)


@needs_encoder
def test_the_encoder_alone(install):
    install("encoder")
    run(*readmes("discover")[0])
    run("train", "--descriptions", "categories.csv", "--encoder", "minilm", "-o", "tickets.cflda")
    run(*readmes("distill")[0])


def test_the_servers_alone(install):
    install("serve")
    shutil.copy("examples/categories.csv", ".")
    [(_, pool, *options, _, work)], [serve] = (
        map(without_encoder, readmes("label")),
        readmes("serve"),
    )
    with support.labelling.labelling(*options, pool=pool, work=work) as page:
        page.answer(page.api("text")["text"], ["app"])
        page.api("save", {})
    with support.service.as_a_command(serve[1]) as service:
        assert service.results("/tag", text="My parcel is late")[0]["labels"] == ["delivery"]


def test_documents_alone(install):
    install("documents")
    assert "delivery" in run("info", ROOT / "tests/formats/cases/docx-folder")


def test_the_study_alone(install):
    """tests/workflow runs such a study to its end."""
    install("study")
    start, whole = readmes("study")
    run(*start)
    assert "report" in run(*whole, "--dry-run")
