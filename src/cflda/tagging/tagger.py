"""The text-level interface: one object from training texts to explained tags."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_matrix, vstack
from sklearn.base import clone

from cflda.checks import check_keywords, check_number, suggestion
from cflda.errors import DataError, InputError
from cflda.features.collect import collect
from cflda.features.corpus import Corpus
from cflda.features.counting import Counting
from cflda.features.ngrams import NGRAMS
from cflda.features.view import View
from cflda.formats.data_file import DataFile, reported
from cflda.formats.documents import Documents
from cflda.formats.memory import from_texts
from cflda.formats.options import LabelUse
from cflda.formats.tables.frames import frame_columns
from cflda.models.base import MultiLabelClassifier
from cflda.models.registry import make_model
from cflda.models.stacking.pairs import as_dense, as_sparse
from cflda.models.stacking.scorer import Learner
from cflda.storage.model_file import TrainedModel, load_model, save_model
from cflda.tagging import DEFAULT_MODEL
from cflda.tagging.batches import EVERY_DOCUMENT, Batch, Selection, corpus_batches, document_batches
from cflda.tagging.decisions import Rule, decide_held_out, name_tags, score_batch
from cflda.tagging.evaluation import Evaluation, Tally
from cflda.tagging.explanation import Explanation, explain_batch, withheld_labels
from cflda.tagging.held_out import Estimate, cross_validate, estimate
from cflda.tagging.training import Recipe, train_model
from cflda.tagging.words import WordRanker, best_named

if TYPE_CHECKING:
    from cflda.tagging.review import Review

# Either may also be an array, a series or a data frame.
Texts = Iterable[str] | Corpus | DataFile | Any
LabelSets = Iterable[Iterable[str]] | Any


class Tagged(NamedTuple):
    """One document of a stream."""

    id: str | int  # the file's own, or the document's number from 1
    tags: dict[str, float]
    explanation: Explanation | None


class Tagger:
    """Learn named labels from texts, give them to new texts, and say why.

    Texts are a list, an array, a series or a generator; a data frame, whose columns are found as a
    file's are; a `DataFile`; or a `Corpus`, whose words and labels are matched by name. A missing
    text is an empty document.

    Labels are paired with texts by position. They are a list of names or a string for each
    document, or a frame with a column of 0 and 1 for each label. A string such as "a;b" is split
    only if its parts also occur alone, unless `label_separator` names the separator, or is "".

    Parameters
    ----------
    model : str or estimator
        One of `MODEL_NAMES`, or a cflda estimator, which is copied.
    ngrams : bool
        Whether `fused` also learns from the texts' n-grams.
    precision : float or None
        For `fused` and `tuned-lda`: set the thresholds to give this precision on held-out
        training documents. A warning says if it can't be reached.
    scorers, views : list and dict
        Further parts for a stack such as `fused`. docs/architecture.md shows how to write them.
    **params
        Changes to the estimator's parameters.

    Attributes
    ----------
    name : str
        The model's.
    estimator : estimator
        A whole model over word counts. With `fused`, texts are tagged by a wider one.
    held_out : Estimate or None
        After `fit`, how well `fused` or `tuned-lda` did on held-out training documents.
    labels, vocabulary : list of str
        The names of the estimator's columns.

    Examples
    --------
    >>> texts = ["late parcel", "lost parcel", "wrong invoice", "unpaid invoice"]
    >>> labels = [["delivery"], ["delivery"], ["billing"], ["billing"]]
    >>> tagger = Tagger("l-lda", random_state=0).fit(texts, labels)
    >>> [list(tags) for tags in tagger.tag(["Where is my parcel?"], top_k=1)]
    [['delivery']]
    """

    # A pickle from the first release has neither.
    _recipe = Recipe()
    held_out: Estimate | None = None

    def __init__(
        self,
        model: str | MultiLabelClassifier = DEFAULT_MODEL,
        *,
        ngrams: bool = True,
        precision: float | None = None,
        scorers: Sequence[Learner] = (),
        views: Mapping[str, type[View]] | None = None,
        **params: Any,
    ) -> None:
        if isinstance(model, str):
            self.name, self.estimator = model, make_model(model, **params)
        elif isinstance(model, MultiLabelClassifier):
            self.name = type(model).__name__
            check_keywords(self.name, "parameter", params, model.get_params())
            self.estimator = clone(model).set_params(**params)
        else:
            raise InputError(f"model must be a name or a cflda estimator, not {model!r}.")
        self._recipe = Recipe(ngrams, precision, list(scorers), dict(views or {}))
        self._recipe.check(self.name, self.estimator)
        self._trained: TrainedModel | None = None

    def fit(
        self,
        texts: Texts,
        labels: LabelSets | None = None,
        *,
        label_separator: str | None = None,
        **counting: Any,
    ) -> Self:
        """Learn from texts and their labels, or from a frame, `Corpus` or `DataFile` with both.

        `counting` takes `load_corpus`'s `tokenizer`, `min_count`, `min_documents` and `max_words`.
        """
        texts = _with_labels(texts, labels, label_separator)
        options = Counting.of("fit", dict(counting))
        if not isinstance(texts, Corpus):
            with _open(texts, labels, label_separator, "required") as documents:
                corpus = collect(documents, options)
        elif counting:
            raise InputError(f"Give {', '.join(counting)} to load_corpus, which counts words.")
        else:
            corpus = texts
        model, held = train_model(self.name, self.estimator, corpus, self._recipe)
        self._trained, self.estimator, self.held_out = model, model.estimator, None
        if held is not None:
            given = as_sparse(decide_held_out(model, held).given, held.labels, len(model.labels))
            self.held_out = estimate(corpus, held.rows, given)
        vars(self).pop("_ranker", None)
        return self

    def cross_validate(self, corpus: Corpus, documents: int = 1000) -> Estimate | None:
        """What `held_out` is, for any model: train copies until so many documents were held out."""
        if not (folds := list(cross_validate(self.estimator, corpus, documents))):
            return None
        rows = np.concatenate([fold.rows for fold in folds])
        return estimate(corpus, rows, vstack([csr_matrix(fold.given) for fold in folds], "csr"))

    @property
    def labels(self) -> list[str]:
        """The names of the estimator's labels, in the order of its columns."""
        return list(self._model.labels)

    @property
    def vocabulary(self) -> list[str]:
        """The estimator's words, in the order of its columns."""
        return list(self._model.words.vocabulary)

    def tag(
        self, texts: Texts, *, top_k: int | None = None, threshold: float | None = None
    ) -> list[dict[str, float]]:
        """Each document's labels with their scores, best first.

        `top_k` keeps the best k, and `threshold` those that score above it. With neither, the
        model's own thresholds decide.
        """
        return [tagged.tags for tagged in self.stream(texts, top_k=top_k, threshold=threshold)]

    def scores(self, texts: Texts) -> np.ndarray:
        """Documents × labels, before any threshold. The columns are in the order of `labels`."""
        n_labels = len(self._model.labels)
        scored = (score_batch(self._model, batch) for batch in self._batches(texts))
        parts = [as_dense(part.scores, part.labels, n_labels) for part in scored]
        return np.vstack(parts) if parts else np.zeros((0, n_labels))

    def explain(
        self,
        texts: Texts,
        *,
        top_k: int | None = None,
        threshold: float | None = None,
        why_not: Collection[str] = (),
    ) -> list[Explanation]:
        """Each document's tags, as from `tag`, with the words for and against them.

        The labels in `why_not` are explained even where they are not given.
        """
        stream = self.stream(texts, top_k=top_k, threshold=threshold, explain=True, why_not=why_not)
        return [tagged.explanation for tagged in stream if tagged.explanation]

    def stream(
        self,
        texts: Texts,
        *,
        top_k: int | None = None,
        threshold: float | None = None,
        explain: bool = False,
        why_not: Collection[str] = (),
        ids: Collection[str | int] = (),
        limit: int | None = None,
    ) -> Iterator[Tagged]:
        """Yield each document's `id`, `tags` and, on request, `explanation`, in constant memory.

        `ids` keeps only those documents, and `limit` only the first so many.
        """
        model, rule = self._model, Rule(top_k, threshold)
        if limit is not None:
            check_number("limit", limit, whole=True, least=1)
        asked = [why_not] if isinstance(why_not, str) else list(why_not)
        for label in asked:
            if label not in model.labels:
                hint = suggestion(str(label), model.labels[:100])
                raise InputError(f"The model has no label {label!r}. {hint}")
        selection = Selection([ids] if isinstance(ids, str | int) else ids, limit)

        def tagged() -> Iterator[Tagged]:
            for batch in self._batches(texts, selection=selection):
                scored = score_batch(model, batch)
                tags = name_tags(model, scored, rule)
                whys: Iterable[Explanation | None] = [None] * len(tags)
                if explain:
                    withheld = withheld_labels(model, scored, tags, rule, asked)
                    whys = explain_batch(model, lambda: self._ranker, batch, tags, withheld)
                yield from map(Tagged, (document.id for document in batch.documents), tags, whys)

        return tagged()

    def evaluate(
        self,
        texts: Texts,
        labels: LabelSets | None = None,
        *,
        top_k: int | None = None,
        threshold: float | None = None,
        label_separator: str | None = None,
    ) -> Evaluation:
        """Score the tags against true labels. A label that the model lacks counts as missed."""
        texts, rule = _with_labels(texts, labels, label_separator), Rule(top_k, threshold)
        tally = Tally(self.labels)
        for batch in self._batches(texts, labels, label_separator, "required"):
            scored = score_batch(self._model, batch)
            true = [document.labels or () for document in batch.documents]
            tally.add(true, name_tags(self._model, scored, rule), scored.scores, scored.labels)
        result = tally.result()
        if isinstance(texts, DataFile) and not any(s.support for s in result.labels.values()):
            cause = "no document has a label, so there is nothing to score against"
            raise DataError(texts, cause)
        return result

    def review(
        self,
        texts: Texts,
        labels: LabelSets | None = None,
        *,
        limit: int = 100,
        training: bool | None = None,
        label_separator: str | None = None,
    ) -> "Review":
        """Find the surest mistakes, the labels that are confused, and labels that look wrong.

        The model knows its training documents, and `training` overrules it. Those are judged by
        copies of it that haven't seen them, which takes as long as training. Each list is cut at
        `limit`.
        """
        from cflda.tagging.reviewer import review

        check_number("limit", limit, whole=True, least=1)
        texts = _with_labels(texts, labels, label_separator)
        batches = self._batches(texts, labels, label_separator, "required")
        return review(
            self._model, self._recipe, lambda: self._ranker, batches, most=limit, training=training
        )

    def top_words(self, n: int = 10) -> dict[str, dict[str, float]]:
        """For each label, up to `n` words that set it apart, with their scores, best first."""
        check_number("n", n, whole=True, least=1)
        vocabulary = self.vocabulary
        return {
            label: self._ranker.top_words(column, vocabulary, n)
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
        """Write the model file, which the command reads too. A failure leaves the old one whole."""
        save_model(self._model, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, n_jobs: int | None = None) -> Self:
        """Read a file that `save` or `cflda train` wrote. Nothing in it is run as code."""
        model = load_model(path, n_jobs)
        tagger = cls(model.estimator)
        tagger._recipe = Recipe(ngrams=model.stack is None or NGRAMS in model.views)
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

    def _batches(
        self,
        texts: Texts,
        labels: LabelSets | None = None,
        separator: str | None = None,
        use: LabelUse = "ignored",
        selection: Selection = EVERY_DOCUMENT,
    ) -> Iterator[Batch]:
        if isinstance(texts, Corpus):
            yield from corpus_batches(self._model, texts, selection)
        else:
            with _open(texts, labels, separator, use, self._model.labels) as documents:
                yield from document_batches(self._model, documents, selection)


def _with_labels(texts: Texts, labels: LabelSets | None, separator: str | None) -> Texts:
    """The texts, once it is sure that they come with labels in just one way."""
    if labels is None and (columns := frame_columns(texts)) is not None:
        return DataFile(columns, label_separator=separator)
    has_labels = isinstance(texts, Corpus | DataFile)
    if has_labels != (labels is None):
        raise InputError("Give texts and their labels, or a frame, a Corpus or a DataFile alone.")
    if has_labels and separator is not None:
        raise InputError("Give label_separator to load_corpus or DataFile, which read the labels.")
    return texts


def _open(
    texts: Texts,
    labels: LabelSets | None,
    separator: str | None,
    use: LabelUse,
    known_labels: Iterable[str] = (),
) -> AbstractContextManager[Documents]:
    if isinstance(texts, DataFile):
        return texts.open(use, known_labels)
    return reported(from_texts(texts, labels, separator, known_labels))
