"""Hashes of the code behind a rule, since Snakemake doesn't see the modules that a job imports."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Collection, Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec
from pathlib import Path

import cflda
from cflda.study.plan.own_code import OwnCodeError, code_folders

SOURCE = Path(cflda.__file__).parent.parent

# These can't change a result. A method's entry in the registry is hashed with its parameters.
NEUTRAL = frozenset(
    {
        "cflda",
        "cflda.atomic",
        "cflda.errors",
        "cflda.legacy.modules",
        "cflda.models.registry",
        "cflda.version",
    }
)
_LOOKUP_BY_NAME = re.compile(r"\b(globals|vars|eval|exec|import_module)\(|sys\.modules|__getattr__")


def code_hash(*modules: str, without: Collection[str] = ()) -> str:
    """Hash `modules` and all of the package that they import, but for comments and layout."""
    digest = hashlib.sha256()
    for module in sorted(imported_modules(*modules, without=without)):
        digest.update(f"{module}\0{_read(module, (SOURCE,))[0]}\0".encode())
    return digest.hexdigest()[:16]


def own_code_hash(reference: str) -> str:
    """Hash a researcher's module and those of theirs that it imports, without running any.

    A package that was installed from an index counts by its version.
    """
    module, _, attribute = reference.partition(":")
    top = module.partition(".")[0]
    spec = PathFinder.find_spec(top, code_folders()) or find_spec(top)
    places = spec and (spec.submodule_search_locations or [str(spec.origin)])
    if not places:
        cause = f"{top} is neither beside the config nor installed."
        raise OwnCodeError(f"Error in {reference}: {cause}")
    root = Path(str(next(iter(places)))).parent
    if root.name.endswith("-packages") or top in sys.stdlib_module_names:
        return ",".join(f"{name}=={version(name)}" for name in _distributions().get(top, []))
    digest, roots = hashlib.sha256(), tuple(dict.fromkeys([*map(Path, code_folders()), root]))
    try:
        sources = {name: _read(name, roots)[0] for name in imported_modules(module, roots=roots)}
        if not any(module in _read(name, roots)[1] for name in sources):
            sources[module] = _needed_for(attribute.partition(".")[0], sources[module])
        for name in sorted(sources):
            digest.update(f"{name}\0{sources[name]}\0".encode())
    except (SyntaxError, ModuleNotFoundError) as error:
        raise OwnCodeError(f"Error in {reference}: {error}") from None
    return digest.hexdigest()[:16]


def _needed_for(name: str, source: str) -> str:
    """A module without the plain functions and the imports that nothing behind `name` mentions.

    So a measure that is added beside a model doesn't train that model again.
    """
    if _LOOKUP_BY_NAME.search(source):
        return source
    statements = ast.parse(source).body
    optional = {statement: _defined_by(statement) for statement in statements}
    kept = {statement for statement in statements if not optional[statement]}
    while True:
        words = {name, *re.findall(r"\w+", " ".join(map(ast.unparse, kept)))}
        if not (more := {each for each in statements if optional[each] & words} - kept):
            return "\n".join(ast.unparse(each) for each in statements if each in kept)
        kept |= more


def _defined_by(statement: ast.stmt) -> set[str]:
    """The names that a statement gives, if it does nothing else."""
    if isinstance(statement, ast.FunctionDef) and not statement.decorator_list:
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        names = {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
        return set() if "*" in names else names
    return set()


_distributions = cache(packages_distributions)


def data_hash(*paths: str | os.PathLike[str]) -> str:
    """Hash the bytes of files. Unlike their times, these are the same in every checkout."""
    digest = hashlib.sha256()
    for path in sorted(map(Path, paths)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def imported_modules(
    *modules: str, without: Collection[str] = (), roots: tuple[Path, ...] = ()
) -> set[str]:
    """`modules` and all that they import, directly or not, under `roots`: by default ours."""
    found: set[str] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in found and module not in NEUTRAL and module not in without:
            found.add(module)
            waiting.extend(_read(module, roots or (SOURCE,))[1])
    return found


def _source_file(module: str, roots: tuple[Path, ...]) -> Path | None:
    for stem in (root.joinpath(*module.split(".")) for root in roots):
        for path in (stem.with_suffix(".py"), stem / "__init__.py"):
            # The listing tells `Corpus` from `corpus` on file systems that ignore case.
            if path.is_file() and path in path.parent.iterdir():
                return path
    return None


@cache
def _read(module: str, roots: tuple[Path, ...]) -> tuple[str, frozenset[str]]:
    """A module's code in a normal form, and the modules under `roots` that it imports."""
    path = _source_file(module, roots)
    if path is None:
        raise ModuleNotFoundError(f"No module named {module!r}")
    tree = _Normaliser().visit(ast.parse(path.read_bytes(), path))
    parent = module.rpartition(".")[0]
    imports = set(_imports(tree, module if path.stem == "__init__" else parent, roots))
    if roots == (SOURCE,):  # an installed cflda lies among all the other packages
        imports = {name for name in imports if name.split(".")[0] == "cflda"}
    elif parent:  # a package of theirs runs before its modules do; ours hold no code
        imports.add(parent)
    return ast.unparse(tree), frozenset(name for name in imports if _source_file(name, roots))


def _imports(tree: ast.AST, package: str, roots: tuple[Path, ...]) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [package.rsplit(".", node.level - 1)[0]] if node.level else []
            home = ".".join(base + ([node.module] if node.module else []))
            for alias in node.names:
                member = f"{home}.{alias.name}"
                yield member if _source_file(member, roots) else home


class _Normaliser(ast.NodeTransformer):
    """Drops what never runs: docstrings, and blocks for the type checker."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_If(self, node: ast.If) -> ast.AST | None:
        for_types = ast.unparse(node.test).endswith("TYPE_CHECKING") and not node.orelse
        return None if for_types else self.generic_visit(node)
