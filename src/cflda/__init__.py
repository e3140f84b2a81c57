"""Supervised topic models for multi-label text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names load on first use, so that `cflda --help` doesn't wait for scikit-learn and numba.
_HOMES = {
    "CfldaError": "cflda.errors",
    "Corpus": "cflda.corpus.corpus",
    "DataError": "cflda.errors",
    "DependencyLDA": "cflda.models.dependency_lda",
    "FusedLDA": "cflda.models.fused",
    "InputError": "cflda.errors",
    "LabeledLDA": "cflda.models.labeled_lda",
    "LinearSVM": "cflda.models.svm",
    "MODEL_NAMES": "cflda.models.registry",
    "ModelFileError": "cflda.errors",
    "RAkEL": "cflda.models.rakel",
    "Tagger": "cflda.tagging.tagger",
    "Tokenizer": "cflda.corpus.tokenizer",
    "TunedLDA": "cflda.models.tuned_lda",
    "load_corpus": "cflda.corpus.load",
    "make_model": "cflda.models.registry",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from cflda.corpus.corpus import Corpus as Corpus
    from cflda.corpus.load import load_corpus as load_corpus
    from cflda.corpus.tokenizer import Tokenizer as Tokenizer
    from cflda.errors import CfldaError as CfldaError
    from cflda.errors import DataError as DataError
    from cflda.errors import InputError as InputError
    from cflda.errors import ModelFileError as ModelFileError
    from cflda.models.dependency_lda import DependencyLDA as DependencyLDA
    from cflda.models.fused import FusedLDA as FusedLDA
    from cflda.models.labeled_lda import LabeledLDA as LabeledLDA
    from cflda.models.rakel import RAkEL as RAkEL
    from cflda.models.registry import MODEL_NAMES as MODEL_NAMES
    from cflda.models.registry import make_model as make_model
    from cflda.models.svm import LinearSVM as LinearSVM
    from cflda.models.tuned_lda import TunedLDA as TunedLDA
    from cflda.tagging.tagger import Tagger as Tagger


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cflda' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
