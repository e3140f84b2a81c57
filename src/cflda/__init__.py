"""Supervised topic models for multi-label text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cflda.legacy.modules import answer_to_old_names
from cflda.version import __version__ as __version__

answer_to_old_names()

# Names load on first use, so that `cflda --help` doesn't wait for scikit-learn and numba.
_HOMES = {
    "CfldaError": "cflda.errors",
    "Corpus": "cflda.features.corpus",
    "CreditingScorer": "cflda.models.stacking.scorer",
    "DataError": "cflda.errors",
    "DataFile": "cflda.formats.data_file",
    "DataWarning": "cflda.errors",
    "DependencyLDA": "cflda.models.topics.dependency_lda",
    "FusedLDA": "cflda.models.stacking.presets",
    "InputError": "cflda.errors",
    "LabeledLDA": "cflda.models.topics.labeled_lda",
    "Learner": "cflda.models.stacking.scorer",
    "LinearSVM": "cflda.models.linear.svm",
    "MODEL_NAMES": "cflda.models.registry",
    "ModelFileError": "cflda.errors",
    "ProposingScorer": "cflda.models.stacking.scorer",
    "RAkEL": "cflda.models.trees.rakel",
    "Scorer": "cflda.models.stacking.scorer",
    "SpanCredit": "cflda.models.credit",
    "Tagger": "cflda.tagging.tagger",
    "Task": "cflda.models.stacking.scorer",
    "Tokenizer": "cflda.features.tokenizer",
    "TunedLDA": "cflda.models.stacking.presets",
    "View": "cflda.features.view",
    "WordCredit": "cflda.models.credit",
    "compare": "cflda.tagging.comparison",
    "discover": "cflda.discovery.categories",
    "load_corpus": "cflda.features.load",
    "make_model": "cflda.models.registry",
    "stored": "cflda.state",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from cflda.discovery.categories import discover as discover
    from cflda.errors import CfldaError as CfldaError
    from cflda.errors import DataError as DataError
    from cflda.errors import DataWarning as DataWarning
    from cflda.errors import InputError as InputError
    from cflda.errors import ModelFileError as ModelFileError
    from cflda.features.corpus import Corpus as Corpus
    from cflda.features.load import load_corpus as load_corpus
    from cflda.features.tokenizer import Tokenizer as Tokenizer
    from cflda.features.view import View as View
    from cflda.formats.data_file import DataFile as DataFile
    from cflda.models.credit import SpanCredit as SpanCredit
    from cflda.models.credit import WordCredit as WordCredit
    from cflda.models.linear.svm import LinearSVM as LinearSVM
    from cflda.models.registry import MODEL_NAMES as MODEL_NAMES
    from cflda.models.registry import make_model as make_model
    from cflda.models.stacking.presets import FusedLDA as FusedLDA
    from cflda.models.stacking.presets import TunedLDA as TunedLDA
    from cflda.models.stacking.scorer import CreditingScorer as CreditingScorer
    from cflda.models.stacking.scorer import Learner as Learner
    from cflda.models.stacking.scorer import ProposingScorer as ProposingScorer
    from cflda.models.stacking.scorer import Scorer as Scorer
    from cflda.models.stacking.scorer import Task as Task
    from cflda.models.topics.dependency_lda import DependencyLDA as DependencyLDA
    from cflda.models.topics.labeled_lda import LabeledLDA as LabeledLDA
    from cflda.models.trees.rakel import RAkEL as RAkEL
    from cflda.state import stored as stored
    from cflda.tagging.comparison import compare as compare
    from cflda.tagging.tagger import Tagger as Tagger


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cflda' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
