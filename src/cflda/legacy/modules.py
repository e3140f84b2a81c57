"""The classes that earlier releases' pickles name, and where each is now."""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_ATTRIBUTES = "types:SimpleNamespace"  # for a class that is gone, and whose holder is converted
# Modules that are gone: each name's new place, or one module that has all of them.
MOVED: dict[str, dict[str, str] | str] = {
    "cflda.corpus": {},
    "cflda.corpus.corpus": "cflda.features.corpus",
    "cflda.corpus.tokenizer": "cflda.features.tokenizer",
    "cflda.corpus.vectorizer": {"Vectorizer": "cflda.features.words:WordView"},
    "cflda.models.decision_stage": {"DecisionStage": _ATTRIBUTES},
    "cflda.models.dependency_lda": "cflda.models.topics.dependency_lda",
    "cflda.models.fused": "cflda.models.stacking.presets",
    "cflda.models.labeled_lda": "cflda.models.topics.labeled_lda",
    "cflda.models.rakel": "cflda.models.trees.rakel",
    "cflda.models.stacking.shortlisting": "cflda.models.stacking.proposers",
    "cflda.models.svm": "cflda.models.linear.svm",
    "cflda.models.tuned_lda": "cflda.models.stacking.presets",
    "cflda.storage.model_file": {"TrainedModel": "cflda.legacy.pickles:TrainedModel"},
    "cflda.tagging.held_out": "cflda.core.held_out",
    "cflda.tagging.judging": "cflda.tagging.comparison",
    "cflda.tagging.model": {"TextModel": _ATTRIBUTES},
    "cflda.tagging.specification": {"Specification": _ATTRIBUTES},
    "cflda.tagging.target_form": "cflda.core.target_form",
    "cflda.tagging.training": {"Recipe": _ATTRIBUTES},
    "cflda.tagging.words": {"WordRanker": _ATTRIBUTES},
    # Modules that are still there, and call `old_names_of`.
    "cflda.features.corpus": {"Origin": "cflda.legacy.pickles:Origin"},
    "cflda.state": {"awake": "cflda.legacy.pickles:awake"},
}


def old_names_of(module: str) -> Callable[[str], Any]:
    """A module's `__getattr__`, which finds the names that it no longer has."""

    def find(name: str) -> Any:
        places = MOVED[module]
        place = f"{places}:{name}" if isinstance(places, str) else places.get(name)
        if place is None or name.startswith("__"):
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        home, _, member = place.partition(":")
        return getattr(import_module(home), member)

    return find


class _Importer:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in MOVED:
            return None
        return ModuleSpec(name, self, is_package=not MOVED[name])  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = old_names_of(module.__name__)


def answer_to_old_names() -> None:
    """Make the modules in `MOVED` importable."""
    sys.meta_path.append(_Importer())
