"""From a corpus to all that a model file holds."""

from collections.abc import Mapping, Sequence

from scipy.sparse import csr_matrix
from sklearn.base import clone

from cflda.errors import InputError
from cflda.features.corpus import Corpus
from cflda.features.view import WORDS, View
from cflda.features.words import WordView
from cflda.models.base import MultiLabelClassifier
from cflda.models.stacking.estimator import StackedClassifier
from cflda.models.stacking.scorer import Learner
from cflda.storage.model_file import TrainedModel


def train_model(
    name: str,
    estimator: MultiLabelClassifier,
    corpus: Corpus,
    learners: Sequence[Learner],
    views: Mapping[str, type[View]],
) -> TrainedModel:
    """Train a copy of the estimator on the words and, beside it, any further scorers."""
    _check_names(corpus)
    estimator, Y = clone(estimator), csr_matrix(corpus.Y)
    words, labels = WordView(corpus.vocabulary, corpus.tokenizer), list(corpus.labels)
    if not learners:
        return TrainedModel(name, estimator.fit(corpus.X, Y), words, labels)
    if not isinstance(estimator, StackedClassifier):
        raise InputError(f"{name} is not a stack, so it takes no scorers. Try fused.")
    if corpus.texts is None or corpus.origin is None:
        raise InputError("Further scorers need a text for each document, not only its counts.")
    trained, matrices = {}, {}
    for view in dict.fromkeys(learner.view for learner in learners if learner.view != WORDS):
        if view not in views:
            raise InputError(f"A scorer reads the view {view!r}, which isn't among the views.")
        trained[view], matrices[view] = views[view].learn(corpus.texts, corpus.origin.counting)
    stack = estimator.fit_beside(corpus.X, Y, learners, matrices)
    return TrainedModel(name, estimator, words, labels, trained, stack)


def _check_names(corpus: Corpus) -> None:
    for kind, names, matrix in [
        ("words", corpus.vocabulary, corpus.X),
        ("labels", corpus.labels, corpus.Y),
    ]:
        distinct = {name for name in names if isinstance(name, str)}
        if not len(names) == len(distinct) == matrix.shape[1]:
            raise InputError(f"The corpus needs one distinct name for each of its {kind}.")
