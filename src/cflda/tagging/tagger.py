"""The text-level interface: one object from training texts to explained tags."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import clone

from cflda.corpus.collect import collect, from_texts
from cflda.corpus.corpus import Corpus
from cflda.corpus.vectorizer import Vectorizer
from cflda.errors import InputError
from cflda.models.base import MultiLabelClassifier
from cflda.models.registry import make_model
from cflda.models.validation import check_number
from cflda.storage.model_file import TrainedModel, load_model, save_model
from cflda.tagging import DEFAULT_MODEL
from cflda.tagging.decisions import batch_size, check_rule, tag_rows
from cflda.tagging.evaluation import Evaluation, evaluate_tags
from cflda.tagging.explanation import Explanation, explain_rows
from cflda.tagging.words import WordRanker, best_named

Texts = Iterable[str] | Corpus
LabelSets = Iterable[Iterable[str]]


class Tagger:
    """Learn named labels from texts, give them to new texts, and say why.

    `model` is one of `MODEL_NAMES` or a cflda estimator, and `params` change its parameters.

    >>> texts = ["late parcel", "lost parcel", "wrong invoice", "unpaid invoice"]
    >>> labels = [["delivery"], ["delivery"], ["billing"], ["billing"]]
    >>> tagger = Tagger("l-lda", random_state=0).fit(texts, labels)
    >>> [list(tags) for tags in tagger.tag(["Where is my parcel?"], top_k=1)]
    [['delivery']]
    """

    def __init__(self, model: str | MultiLabelClassifier = DEFAULT_MODEL, **params: Any) -> None:
        if isinstance(model, str):
            self.name, self.estimator = model, make_model(model, **params)
        elif isinstance(model, MultiLabelClassifier):
            self.name, self.estimator = type(model).__name__, clone(model)
            try:
                self.estimator.set_params(**params)
            except ValueError as error:
                raise InputError(str(error)) from None
        else:
            raise InputError(f"model must be a name or a cflda estimator, not {model!r}.")
        self._trained: TrainedModel | None = None

    def fit(self, texts: Texts, labels: LabelSets | None = None, **counting: Any) -> Self:
        """Learn from texts and each one's label names, or from a `Corpus` alone.

        With texts, `counting` takes `load_corpus`'s `tokenizer`, `min_count`, `min_documents`
        and `max_words`.
        """
        _check_labels_given(texts, labels)
        if isinstance(texts, Corpus):
            if counting:
                raise InputError(f"Give {', '.join(counting)} to load_corpus, which counts words.")
            corpus = texts
        else:
            corpus = collect(from_texts(texts, labels), **counting)
        for kind, names, matrix in [
            ("words", corpus.vocabulary, corpus.X),
            ("labels", corpus.labels, corpus.Y),
        ]:
            distinct = {name for name in names if isinstance(name, str)}
            if not len(names) == len(distinct) == matrix.shape[1]:
                raise InputError(f"The corpus needs one distinct name for each of its {kind}.")
        self.estimator = clone(self.estimator).fit(corpus.X, csr_matrix(corpus.Y))
        vectorizer = Vectorizer(list(corpus.vocabulary), corpus.tokenizer)
        self._trained = TrainedModel(self.name, self.estimator, vectorizer, list(corpus.labels))
        vars(self).pop("_ranker", None)
        return self

    @property
    def labels(self) -> list[str]:
        """The names of the estimator's labels, in the order of its columns."""
        return list(self._model.labels)

    @property
    def vocabulary(self) -> list[str]:
        """The estimator's words, in the order of its columns."""
        return list(self._model.vectorizer.vocabulary)

    def tag(
        self, texts: Texts, *, top_k: int | None = None, threshold: float | None = None
    ) -> list[dict[str, float]]:
        """Each document's labels with their scores, best first.

        `top_k` keeps the best k, and `threshold` those that score above it. With neither, the
        model's own thresholds decide.
        """
        check_rule(top_k, threshold)
        return [
            tags
            for X, _ in self._batches(texts)
            for tags in tag_rows(self._model, X, top_k, threshold)
        ]

    def explain(
        self, texts: Texts, *, top_k: int | None = None, threshold: float | None = None
    ) -> list[Explanation]:
        """Each document's tags, as from `tag`, with the words that speak for them."""
        check_rule(top_k, threshold)
        explanations: list[Explanation] = []
        for X, batch in self._batches(texts):
            tags = tag_rows(self._model, X, top_k, threshold)
            explanations += explain_rows(self._model, self._ranker, X, batch, tags)
        return explanations

    def evaluate(
        self,
        texts: Texts,
        labels: LabelSets | None = None,
        *,
        top_k: int | None = None,
        threshold: float | None = None,
    ) -> Evaluation:
        """Score the tags against true labels. A label that the model lacks counts as missed."""
        _check_labels_given(texts, labels)
        true: list[Iterable[str]]
        if isinstance(texts, Corpus):
            true = [[texts.labels[column] for column in row] for row in texts.Y.tolil().rows]
        else:
            documents = list(from_texts(texts, labels))
            true = [document.labels or () for document in documents]
            texts = [document.text or "" for document in documents]
        given = self.tag(texts, top_k=top_k, threshold=threshold)
        return evaluate_tags(zip(true, given, strict=True), self.labels)

    def top_words(self, n: int = 10) -> dict[str, dict[str, float]]:
        """For each label, up to `n` words that set it apart, with their scores, best first."""
        check_number("n", n, whole=True, least=1)
        vocabulary = self.vocabulary
        return {
            label: best_named(self._ranker.label_words(column), vocabulary, n)
            for column, label in enumerate(self.labels)
        }

    def label_topics(self, n: int = 5) -> list[dict[str, float]]:
        """Dependency-LDA's groups of labels: each one's `n` likeliest, with their probabilities."""
        check_number("n", n, whole=True, least=1)
        topics = getattr(self._model.estimator, "topic_label_", None)
        if topics is None:
            raise InputError(f"{self.name} has no label topics. Dependency-LDA has: try dep-lda.")
        return [best_named(row, self._model.labels, n) for row in topics]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the tokeniser, words, labels and estimator to one file, atomically."""
        save_model(self._model, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, n_jobs: int | None = None) -> Self:
        """Read a file that `save` or `cflda train` wrote. Nothing in it is run as code."""
        model = load_model(path, n_jobs)
        tagger = cls(model.estimator)
        tagger.name, tagger.estimator, tagger._trained = model.name, model.estimator, model
        return tagger

    def __repr__(self) -> str:
        if self._trained is None:
            return f"Tagger({self.name}, not fitted)"
        return f"Tagger({self.name}, {len(self.vocabulary)} words, {len(self.labels)} labels)"

    @property
    def _model(self) -> TrainedModel:
        if self._trained is None:
            raise InputError("This Tagger isn't fitted yet. Call fit, or use Tagger.load.")
        return self._trained

    @cached_property
    def _ranker(self) -> WordRanker:
        return WordRanker(self._model.estimator)

    def _batches(self, texts: Texts) -> Iterator[tuple[csr_matrix, list[str | None]]]:
        """Counts in the model's columns, with the texts that they came from."""
        vectorizer, size = self._model.vectorizer, batch_size(self._model)
        if isinstance(texts, Corpus):
            X = _match_words(texts, vectorizer)
            for start in range(0, X.shape[0], size):
                rows = X[start : start + size]
                yield rows, [None] * rows.shape[0]
        else:
            documents = from_texts(texts)
            for batch in documents.batches(size):
                X = vectorizer.transform_documents(batch, documents)
                yield X, [document.text for document in batch]


def _check_labels_given(texts: Texts, labels: LabelSets | None) -> None:
    if isinstance(texts, Corpus) != (labels is None):
        raise InputError("Give either texts and their labels, or a Corpus alone.")


def _match_words(corpus: Corpus, vectorizer: Vectorizer) -> csr_matrix:
    """Move a corpus's counts to the model's columns, by the words' names."""
    if None not in (corpus.tokenizer, vectorizer.tokenizer) and (
        corpus.tokenizer != vectorizer.tokenizer
    ):
        raise InputError("The corpus and the model have different tokenizers. Give the texts.")
    columns = np.array([vectorizer.index.get(word, -1) for word in corpus.vocabulary], dtype=int)
    known = np.flatnonzero(columns >= 0)
    if not known.size:
        raise InputError("The corpus has none of the model's words.")
    shape = (len(columns), len(vectorizer.vocabulary))
    return csr_matrix(corpus.X @ csr_matrix((np.ones(known.size), (known, columns[known])), shape))
