"""From a corpus to all that a model file holds."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import clone

from cflda.checks import check_flag, check_number
from cflda.errors import InputError
from cflda.features.copies import copy_groups, document_keys
from cflda.features.corpus import Corpus
from cflda.features.label_words import Lexicon, make_lexicon, name_tokens
from cflda.features.ngrams import NGRAMS, NgramView
from cflda.features.tokenizer import Tokenizer
from cflda.features.view import LENGTHS, WORDS, View
from cflda.features.weights import chi_square_weight
from cflda.features.words import WordView
from cflda.models.base import MultiLabelClassifier
from cflda.models.stacking.estimator import StackedClassifier
from cflda.models.stacking.scorer import Learner
from cflda.models.stacking.stack import Stack
from cflda.models.stacking.thresholds import HeldOut, precision_cut
from cflda.models.stacking.training import Beside, most_held_out
from cflda.storage.model_file import TrainedModel
from cflda.tagging.batches import views_of
from cflda.tagging.foreign import foreign_texts

# Of real texts with one label each, this share may be taken for unknown, and none above this total.
UNKNOWN_SHARE, HIGHEST_UNKNOWN = 0.002, 0.2


@dataclass(frozen=True)
class Recipe:
    """What a tagger adds to its estimator."""

    ngrams: bool = True
    precision: float | None = None
    scorers: Sequence[Learner] = ()
    views: Mapping[str, type[View]] = field(default_factory=dict)

    def check(self, name: str, estimator: MultiLabelClassifier) -> None:
        check_flag("ngrams", self.ngrams)
        if self.precision is not None:
            check_number("precision", self.precision, above=0, most=1)
        if (self.scorers or self.precision) and not isinstance(estimator, StackedClassifier):
            wanted = "scorers" if self.scorers else "precision"
            raise InputError(f"{name} is not a stack, so it takes no {wanted}. Try fused.")
        for learner in self.scorers:
            if learner.view not in (WORDS, NGRAMS, *self.views):
                raise InputError(f"A scorer reads {learner.view!r}, which isn't among the views.")


def train_model(
    name: str,
    estimator: MultiLabelClassifier,
    corpus: Corpus,
    recipe: Recipe,
    *,
    hold_out_all: bool = False,
) -> tuple[TrainedModel, HeldOut | None]:
    """Train a copy of the estimator. A stack also gives its probabilities out of fold."""
    _check_corpus(corpus)
    estimator, lexicon = clone(estimator), None
    is_stack = isinstance(estimator, StackedClassifier)
    has_shortlist = is_stack and estimator.shortlist_learner(len(corpus.labels)) is not None
    if has_shortlist and corpus.tokenizer is not None:
        corpus, lexicon = _with_names(corpus, corpus.tokenizer)
    X, Y = csr_matrix(corpus.X), csr_matrix(corpus.Y)
    words, keys = WordView(corpus.vocabulary, corpus.tokenizer), np.unique(document_keys(X))
    model = TrainedModel(name, estimator, words, list(corpus.labels), training_keys=keys)
    if not isinstance(estimator, StackedClassifier):
        estimator.fit(corpus.X, Y)
        return model, None
    beside = Beside(groups=copy_groups(X), lexicon=lexicon, hold_out_all=hold_out_all)
    if corpus.texts is not None:
        model, beside = _with_texts(model, corpus, recipe, beside, has_shortlist)
    elif recipe.scorers:
        raise InputError("Further scorers need a text for each document, not only its counts.")
    training, held_out = estimator.fit_beside(corpus.X, Y, beside)
    estimator.stack_, is_reached = _with_precision(estimator.stack_, held_out, recipe.precision)
    if corpus.texts is not None:
        stack, held_out = training.for_texts(estimator.optimize)
        stack, is_reached = _with_precision(stack, held_out, recipe.precision)
        model = model._replace(stack=stack)
    if not (is_reached and training.is_out_of_fold) and recipe.precision:
        warnings.warn(
            f"A precision of {recipe.precision:g} can't be reached on held-out documents. "
            "The thresholds are the most precise that were found.",
            stacklevel=3,
        )
    if (Y.getnnz(axis=1) == 1).all():
        totals = held_out.probabilities.sum(axis=1)
        least = min(float(np.quantile(totals, UNKNOWN_SHARE)), HIGHEST_UNKNOWN)
        model = model._replace(one_label_from=least if recipe.precision is None else None)
    return model, held_out if training.is_out_of_fold else None


def _with_names(corpus: Corpus, tokenizer: Tokenizer) -> tuple[Corpus, Lexicon]:
    """Add the words of the labels' names to the vocabulary, so that a text can meet them."""
    names = name_tokens(corpus.labels, tokenizer)
    new = sorted({token for name in names for token in name} - set(corpus.vocabulary))
    X, vocabulary = csr_matrix(corpus.X), [*corpus.vocabulary, *new]
    X = csr_matrix((X.data, X.indices, X.indptr), (X.shape[0], len(vocabulary)))
    origin = corpus.origin._replace(X=X) if corpus.origin and corpus.texts else None
    wider = replace(corpus, X=X, vocabulary=vocabulary, origin=origin)
    return wider, make_lexicon(WordView(vocabulary, tokenizer), names, X)


def _with_texts(
    model: TrainedModel, corpus: Corpus, recipe: Recipe, beside: Beside, has_shortlist: bool
) -> tuple[TrainedModel, Beside]:
    assert corpus.origin
    X, texts, counting = corpus.origin
    own = model.estimator.text_learners() if recipe.ngrams and not has_shortlist else []
    learners = [*own, *recipe.scorers]
    kinds: dict[str, type[View]] = {NGRAMS: NgramView, **recipe.views}
    lengths = X @ np.ones(X.shape[1]) if counting.keeps_all else model.words.count(texts)[1]
    views, matrices = {}, {LENGTHS: lengths}
    for view in dict.fromkeys(learner.view for learner in learners if learner.view != WORDS):
        views[view], matrices[view] = kinds[view].learn(texts, counting)
    model = model._replace(views=views)
    n_held_out = min(len(texts), most_held_out(len(model.labels), has_shortlist))
    telling = chi_square_weight(X, csr_matrix(corpus.Y), 1.0) ** 2
    foreign = views_of(model, foreign_texts(texts, model.words, X, telling, n_held_out, seed=0))
    return model, beside._replace(learners=learners, views=matrices, foreign=foreign)


def _with_precision(stack: Stack, held_out: HeldOut, precision: float | None) -> tuple[Stack, bool]:
    if precision is None:
        return stack, True
    cut, is_reached = precision_cut(held_out.probabilities, held_out.truth, precision)
    return replace(stack, thresholds=np.full(len(stack.thresholds), cut)), is_reached


def _check_corpus(corpus: Corpus) -> None:
    for kind, names, matrix in [
        ("words", corpus.vocabulary, corpus.X),
        ("labels", corpus.labels, corpus.Y),
    ]:
        distinct = {name for name in names if isinstance(name, str)}
        if not len(names) == len(distinct) == matrix.shape[1]:
            raise InputError(f"The corpus needs one distinct name for each of its {kind}.")
    if corpus.X.shape[0] and not corpus.labels:
        raise InputError("No training document has a label.")
    if corpus.X.shape[0] and not corpus.vocabulary:
        raise InputError("No training document has any words.")
