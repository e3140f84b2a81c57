"""pyproject.toml against what the source imports, and against the pins."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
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
