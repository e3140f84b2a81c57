"""Modules that earlier releases' pickles and manuals name, and where their classes are now."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "cflda.corpus": {},
    "cflda.corpus.tokenizer": {"Tokenizer": "cflda:Tokenizer"},
    "cflda.corpus.corpus": {"Corpus": "cflda.features.corpus:Corpus"},
    "cflda.corpus.vectorizer": {"Vectorizer": "cflda.features.words:WordView"},
    "cflda.models.decision_stage": {"DecisionStage": "cflda.legacy.version_1:ReleasedStage"},
    "cflda.models.dependency_lda": {"DependencyLDA": "cflda:DependencyLDA"},
    "cflda.models.fused": {"FusedLDA": "cflda:FusedLDA"},
    "cflda.models.labeled_lda": {"LabeledLDA": "cflda:LabeledLDA"},
    "cflda.models.rakel": {"RAkEL": "cflda:RAkEL"},
    "cflda.models.svm": {"LinearSVM": "cflda:LinearSVM"},
    "cflda.models.tuned_lda": {"TunedLDA": "cflda:TunedLDA"},
    "cflda.models.stacking.shortlisting": {
        "Shortlist": "cflda.models.stacking.proposers:Shortlist"
    },
    "cflda.storage.model_file": {"TrainedModel": "cflda.legacy.version_2:TrainedModel"},
    "cflda.tagging.training": {"Recipe": "cflda.legacy.version_2:Recipe"},
    "cflda.tagging.words": {"WordRanker": "types:SimpleNamespace"},  # a cache, which is dropped
}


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
        for name, place in MOVED[module.__name__].items():
            home, _, member = place.partition(":")
            setattr(module, name, getattr(import_module(home), member))


def answer_to_old_names() -> None:
    """Make the modules in `MOVED` importable."""
    sys.meta_path.append(_Importer())
