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
estimators beneath it work with matrices, and follow scikit-learn's conventions. All take
`random_state` and `n_jobs`. A result's `to_frame()` gives it as a pandas data frame.

This page is a summary, and `help()` has the whole text. [Work in Python](how-to/python.md) has
examples."""
ESTIMATORS = ("LabeledLDA", "DependencyLDA", "TunedLDA", "FusedLDA", "LinearSVM", "RAkEL")
SECTIONS = {
    "Tagging": [cflda.Tagger, Explanation, Evaluation, Estimate, Review, Disagreement],
    "Finding categories": [cflda.discover, Discovery],
    "Comparing taggers": [cflda.compare, Comparison, Difference],
    "Data": [cflda.load_corpus, cflda.DataFile, cflda.Corpus, cflda.Tokenizer],
    "Models": [cflda.make_model, MultiLabelClassifier, *(getattr(cflda, e) for e in ESTIMATORS)],
}
# These have a line each.
BRIEF_SECTIONS = {
    "Parts of your own": (
        *("View", "Learner", "Task", "Scorer", "CreditingScorer", "ProposingScorer"),
        *("WordCredit", "SpanCredit", "stored"),
    ),
    "Errors": ("CfldaError", "InputError", "DataError", "ModelFileError", "DataWarning"),
}
# Public only to other parts of the package.
INTERNAL = {
    "check_sizes",
    "check_state",
    "compact_word_scores",
    "label_names",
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
# The methods of these have a row each. Other classes' methods are only named.
WITH_METHODS = (cflda.Tagger, MultiLabelClassifier)
# As are these, which few programs call.
MINOR = {
    *("decision_function", "get_metadata_routing", "get_params", "set_params"),
    *("bounded", "label_topics", "margins"),
}
# A row has the first paragraph of its docstring. These need all of theirs.
IN_FULL = {"distill", "fit", "tag"}
# A type is shown only if it says more than the default does: the choices, a shape or a class.
TELLING_TYPE = re.compile(r'"|×|as for|function|Disagreement|Estimate|Explanation')


def page() -> str:
    blocks = [INTRODUCTION]
    for title, things in SECTIONS.items():
        blocks += [f"## {title}", *(block for thing in things for block in _entry(thing))]
    for title, names in BRIEF_SECTIONS.items():
        blocks += [f"## {title}", "\n".join(_line(getattr(cflda, name)) for name in names)]
    return "\n\n".join(blocks) + "\n"


def _entry(thing: Any) -> Iterator[str]:
    doc = _parsed(thing)
    yield f"### `{thing.__name__}`"
    yield "\n\n".join(filter(None, [doc.short_description, doc.long_description]))
    if thing is cflda.make_model:
        names = [(f"`{name}`", f"`{cflda.make_model(name)!r}`") for name in cflda.MODEL_NAMES]
        yield _table(("Name in `MODEL_NAMES`", "Estimator"), names)
    params = [p for p in doc.params if p.args[0] == "param"]
    if thing.__name__ in ESTIMATORS:
        # The first estimator describes these two, each in its own row.
        params = [p for p in params if p.arg_name != "random_state, n_jobs"]
    if params:
        yield _table(("Parameter", "Meaning"), [(_names(p, thing), _meaning(p)) for p in params])
    yield from _members(thing, [p for p in doc.params if p.args[0] == "attribute"])


def _members(thing: Any, attributes: list[Any]) -> Iterator[str]:
    """Tables of the attributes and methods that matter most, and the names of the others."""
    methods = _methods(thing)
    only_named = [name for name in methods if name != "to_frame"]
    if thing.__name__ in ESTIMATORS:
        own = [name for name in methods if not hasattr(MultiLabelClassifier, name)]
        only_named = [*(attribute.arg_name for attribute in attributes), *own]
    elif attributes:
        yield _table(("Attribute", "Meaning"), [(_names(a), _meaning(a)) for a in attributes])
    if thing in WITH_METHODS:
        only_named = [name for name in methods if name in MINOR]
        rows = [_method_row(method) for name, method in methods.items() if name not in MINOR]
        yield _table(("Method", "Does"), rows)
    if only_named:
        yield f"It also has {_listed(only_named)}."


def _line(thing: Any) -> str:
    doc = _parsed(thing)
    own = [name for attribute in doc.params for name in attribute.arg_name.split(", ")]
    own += [name for name in _methods(thing) if name in vars(thing)]
    members = f" It has {_listed(own)}." if own else ""
    return f"- `{thing.__name__}`: {doc.short_description}{members}"


def _parsed(thing: Any) -> docstring_parser.Docstring:
    return docstring_parser.parse(inspect.cleandoc(thing.__doc__), docstring_parser.Style.NUMPYDOC)


def _listed(names: list[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def _names(param: Any, owner: Any = None) -> str:
    """With their defaults, if they are the parameters of an `owner`."""
    known = inspect.signature(owner).parameters if owner else {}
    names = param.arg_name.split(", ")
    return ", ".join(f"`{_untyped(known[name]) if name in known else name}`" for name in names)


def _untyped(parameter: inspect.Parameter) -> str:
    return str(parameter.replace(annotation=parameter.empty))


def _meaning(param: Any) -> str:
    if TELLING_TYPE.search(param.type_name or ""):
        return f"*{param.type_name}.* {param.description}"
    return str(param.description)


def _methods(thing: Any) -> dict[str, Any]:
    """Those that the package defines and documents for its users."""
    return {
        name: method
        for name, method in inspect.getmembers(thing, inspect.isroutine)
        if (getattr(method, "__module__", None) or "").startswith("cflda")
        and method.__doc__
        and name[0] != "_"
        and name not in INTERNAL
    }


def _method_row(method: Any) -> tuple[str, str]:
    given = [p for p in inspect.signature(method).parameters.values() if p.name != "self"]
    text = method.__doc__ if method.__name__ in IN_FULL else method.__doc__.partition("\n\n")[0]
    return f"`{method.__name__}({', '.join(map(_untyped, given))})`", text


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = [[re.sub(r"\s+", " ", cell or "").strip() for cell in line] for line in lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
