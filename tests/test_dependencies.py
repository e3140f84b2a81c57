"""pyproject.toml against what the source imports, and against the pins."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version
from support.command import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = [own for name, own in PROJECT["optional-dependencies"].items() if name != "dev"]
DECLARED = {
    canonicalize_name(requirement.name): requirement.specifier
    for group in (PROJECT["dependencies"], *EXTRAS)
    for requirement in map(Requirement, group)
}


def test_every_import_is_declared():
    modules = set()
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if hasattr(node, "module") else [a.name for a in node.names]
                modules |= {name.partition(".")[0] for name in names}
    providers = packages_distributions()
    assert not [
        module
        for module in modules - sys.stdlib_module_names - {"cflda"}
        if not DECLARED.keys() & set(map(canonicalize_name, providers.get(module, [module])))
    ]


def test_packages_whose_internals_we_use_end_at_the_pinned_release():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = dict(line.partition(" ")[0].split("==") for line in lines)
    for name in ("llvmlite", "numba", "snakemake"):
        major, minor, *_ = pins[name].split(".")
        assert pins[name] in DECLARED[name]
        assert f"{major}.{int(minor) + 1}" not in DECLARED[name]


# The plugin's first release with each setting, by its wheels. Any older than 2.0.0 count as that.
SLURM_SETTINGS = {
    "account": "2.0.0",
    "init-seconds-before-status-checks": "2.0.0",
    "no-account": "2.0.0",
    "partition": "2.0.0",
    "status-command": "2.0.1",
}


def test_the_oldest_slurm_plugin_has_every_setting_that_we_name():
    files = [*ROOT.glob("workflow/profiles/*/config.yaml"), ROOT / "docs/workflow.md"]
    text = "".join(path.read_text() for path in [*files, ROOT / "tests/workflow/test_slurm.py"])
    named = {name.replace("_", "-") for name in re.findall(r"\bslurm[-_]([a-z_-]+)", text)}
    assert named == SLURM_SETTINGS.keys()
    [bound] = DECLARED["snakemake-executor-plugin-slurm"]
    assert Version(bound.version) >= max(map(Version, SLURM_SETTINGS.values()))
