"""Write api.md from the docstrings: `python docs/make_api.py`. A test checks that it is current."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docstring_parser

import cflda
from cflda.core.held_out import Estimate
from cflda.discovery.categories import Discovery
from cflda.models.base import MultiLabelClassifier
from cflda.tagging.comparison import Comparison, Difference
from cflda.tagging.evaluation import Evaluation
from cflda.tagging.explanation import Explanation
from cflda.tagging.review import Disagreement, Review

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """# The Python API

<!-- Made from the docstrings by make_api.py. Edit those. -->

Everything public is imported from `cflda`. A `Tagger` works with texts and label names. The
estimators beneath it work with matrices, and follow scikit-learn's conventions. `help()` shows the
same text as this page."""
ESTIMATORS = ("LabeledLDA", "DependencyLDA", "TunedLDA", "FusedLDA", "LinearSVM", "RAkEL")
PARTS = (
    *("View", "Learner", "Task", "Scorer", "CreditingScorer", "ProposingScorer"),
    *("WordCredit", "SpanCredit", "stored"),
)
SECTIONS = {
    "Tagging": [cflda.Tagger, Explanation, Evaluation, Estimate, Review, Disagreement],
    "Finding categories": [cflda.discover, Discovery],
    "Comparing taggers": [cflda.compare, Comparison, Difference],
    "Data": [cflda.load_corpus, cflda.DataFile, cflda.Corpus, cflda.Tokenizer],
    "Models": [cflda.make_model, MultiLabelClassifier, *(getattr(cflda, e) for e in ESTIMATORS)],
    "Parts of your own": [getattr(cflda, name) for name in PARTS],
    "Errors": [
        cflda.CfldaError,
        cflda.InputError,
        cflda.DataError,
        cflda.ModelFileError,
        cflda.DataWarning,
    ],
}
# Public only to other parts of the package.
INTERNAL = {
    "check_sizes",
    "check_state",
    "proposer",
    "share_out",
    "sparse_word_scores",
    "start",
    "without_code",
    "from_state",
    "is_plain",
    "open",
    "state",
}


def page() -> str:
    blocks = [INTRODUCTION]
    for title, things in SECTIONS.items():
        blocks += [f"## {title}", *(block for thing in things for block in _entry(thing))]
    return "\n\n".join(blocks) + "\n"


def _entry(thing: Any) -> Iterator[str]:
    prose, _, example = inspect.cleandoc(thing.__doc__).partition("Examples\n--------\n")
    doc = docstring_parser.parse(prose, docstring_parser.Style.NUMPYDOC)
    yield f"### `{thing.__name__}`"
    yield "\n\n".join(filter(None, [doc.short_description, doc.long_description]))
    if thing is cflda.make_model:
        names = [(f"`{name}`", f"`{cflda.make_model(name)!r}`") for name in cflda.MODEL_NAMES]
        yield _table(("Name in `MODEL_NAMES`", "Estimator"), names)
    if params := [p for p in doc.params if p.args[0] == "param"]:
        rows = [(_names(p), _defaults(thing, p), p.type_name, p.description) for p in params]
        yield _table(("Parameter", "Default", "Takes", "Meaning"), rows)
    if attributes := [p for p in doc.params if p.args[0] == "attribute"]:
        rows = [(_names(p), p.type_name, p.description) for p in attributes]
        yield _table(("Attribute", "Type", "Meaning"), rows)
    if methods := list(_methods(thing)):
        yield _table(("Method", "Does"), methods)
    if example:
        yield f"```pycon\n{example.strip()}\n```"


def _names(param: Any) -> str:
    return ", ".join(f"`{name}`" for name in param.arg_name.split(", "))


def _defaults(thing: Any, param: Any) -> str:
    known = inspect.signature(thing).parameters
    defaults = [known[name].default for name in param.arg_name.split(", ") if name in known]
    return ", ".join(f"`{value!r}`" for value in defaults if value is not inspect.Parameter.empty)


def _methods(thing: Any) -> Iterator[tuple[str, str]]:
    """Those that the package defines and documents, but for what every estimator has."""
    shared = vars(MultiLabelClassifier) if thing.__name__ in ESTIMATORS else {}
    for name, method in inspect.getmembers(thing, inspect.isroutine):
        is_ours = getattr(method, "__module__", None) and method.__module__.startswith("cflda")
        if is_ours and method.__doc__ and name[0] != "_" and name not in {*INTERNAL, *shared}:
            given = [p for p in inspect.signature(method).parameters.values() if p.name != "self"]
            call = ", ".join(str(p.replace(annotation=p.empty)) for p in given)
            yield f"`{name}({call})`", method.__doc__


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = [[re.sub(r"\s+", " ", cell or "").strip() for cell in line] for line in lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
