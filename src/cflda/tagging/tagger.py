"""The text-level interface: one object from training texts to explained tags."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from cflda.checks import check_jobs, check_number, suggestion
from cflda.core.held_out import Estimate, estimate
from cflda.core.specification import Specification
from cflda.core.training import hold_out, train
from cflda.errors import DataError, InputError
from cflda.features.corpus import Corpus
from cflda.features.spellings import keep_apart
from cflda.features.view import WORDS, View
from cflda.formats.data_file import DataFile
from cflda.label_tree import LabelTree
from cflda.models.registry import DEFAULT_MODEL
from cflda.models.stacking.scorer import Learner
from cflda.progress import Watcher, watched
from cflda.tagging.batches import Selection, tagged_batches
from cflda.tagging.classifier import TextClassifier
from cflda.tagging.cutoff import Cutoff
from cflda.tagging.evaluation import Evaluation, Tally, TreeTally, warn_of_known
from cflda.tagging.explanation import (
    Explanation,
    Explanations,
    explain_batch,
    with_passages,
    withheld_labels,
)
from cflda.tagging.inputs import (
    LabelSets,
    Texts,
    given_parents,
    labelled_batches,
    plain_texts,
    text_batches,
    training_corpus,
)
from cflda.tagging.passages import tag_passages
from cflda.tagging.persistence import load_model, save_model
from cflda.tagging.tags import best_named

if TYPE_CHECKING:
    from cflda.models.base import MultiLabelClassifier
    from cflda.tagging.review import Review

ENOUGH_HELD_OUT = 1000  # documents, for an estimate


class Tagged(NamedTuple):
    """One document of a stream."""

    id: str | int  # the file's own, or the document's number from 1
    tags: dict[str, float]
    explanation: Explanation | None


class Tagger(TextClassifier):
    """Learn named labels from texts, give them to new texts, and say why.

    Texts are a list, an array, a series or a generator; a data frame, whose columns are found as a
    file's are; a `DataFile`; or a `Corpus`, whose words and labels are matched by name. A missing
    text is an empty document.

    Labels are paired with texts by position. They are a list of names or a string for each
    document, or a frame or a matrix with a column of 0 and 1 for each label. A string such as "a;b"
    is split only if its parts also occur alone, unless `label_separator` names the separator, or
    is "".

    A tagger is a scikit-learn classifier of raw texts. Its parameters are saved with its model, so
    `fit` after `load`, `review`, `cross_validate` and `clone` all train the same kind of model.

    Parameters
    ----------
    model : str or estimator
        One of `MODEL_NAMES`, or a cflda estimator, which is copied.
    ngrams : bool
        Whether `fused` also learns from the texts' n-grams.
    precision : float, dict or None
        For `fused` and `tuned-lda`: set the thresholds to give this precision over all tags. One
        that held-out documents don't bear out is refused. A dict gives single labels their own,
        and under `None` one for all others together. A label that can't keep its own is withheld.
    one_label : bool or None
        Whether a text gets only its best label. None says yes if each training document has one.
    descriptions : dict
        From a label's name to a text that says what it means. It need not have a document.
    parents : dict
        From a label to its parent, or to a list of them. A parent need not have a document.
    encoder : str, path or None
        A sentence encoder: "minilm", a Hugging Face name or a folder. It needs `cflda[encoder]`.
    blank_labels : "none", "unknown" or None
        Whether a blank, such as None or "", means that no label applies or that the document isn't
        labelled yet. None decides from the texts. An empty list always means that none applies.
    scorers, views : list and dict
        Further parts for a stack such as `fused`: each a `Learner`, and a `View` by its name.
    trainer : "estimator", "stack", "few-examples" or None
        The way to train. None chooses by the model, the other parameters and the documents. A
        parameter that the trainer would ignore is refused.
    **params
        Changes to the estimator's parameters, and `load_corpus`'s `tokenizer`, `min_count`,
        `min_documents` and `max_words`.

    Attributes
    ----------
    name : str
        The kind of model, such as "fused".
    card : dict
        What the model is: `labels`, `documents`, `specification`, `trainer`, `trainer_reason`,
        `held_out`, `agreement`, `text_columns`, `label_uris` and `cflda_version`. What an older
        file doesn't say is None or empty.
    estimator : estimator
        A copy of the part of the model that reads word counts. `tag` also reads n-grams and any
        other views, so their answers can differ. The model for few examples has none.
    held_out : Estimate or None
        How well `fused` or `tuned-lda` did on held-out training documents.
    labels, vocabulary : list of str
        The labels and the words that it knows.

    Examples
    --------
    >>> texts = ["late parcel", "lost parcel", "wrong invoice", "unpaid invoice"]
    >>> labels = [["delivery"], ["delivery"], ["billing"], ["billing"]]
    >>> tagger = Tagger("l-lda", random_state=0).fit(texts, labels)
    >>> [list(tags) for tags in tagger.tag(["Where is my parcel?"], top_k=1)]
    [['delivery']]
    """

    def __init__(
        self,
        model: "str | MultiLabelClassifier" = DEFAULT_MODEL,
        *,
        ngrams: bool = True,
        precision: float | Mapping[Any, float] | None = None,
        one_label: bool | None = None,
        descriptions: Mapping[str, str] | None = None,
        parents: Mapping[str, str | Collection[str]] | None = None,
        encoder: str | os.PathLike[str] | None = None,
        blank_labels: str | None = None,
        scorers: Sequence[Learner] = (),
        views: Mapping[str, View | type[View]] | None = None,
        trainer: str | None = None,
        **params: Any,
    ) -> None:
        params |= {"ngrams": ngrams, "precision": precision, "one_label": one_label}
        params |= {"descriptions": descriptions, "scorers": scorers, "views": views}
        params |= {"encoder": encoder, "blank_labels": blank_labels, "trainer": trainer}
        params |= {"parents": parents}
        self._hold(Specification.of(model), None, getattr(model, "n_jobs", None))
        self.set_params(**params)

    def fit(
        self,
        texts: Texts,
        labels: LabelSets | None = None,
        *,
        unlabelled: Texts | None = None,
        groups: Any = None,
        dates: Any = None,
        label_separator: str | None = None,
        progress: bool | Watcher = False,
        cross_validate: bool = False,
        **counting: Any,
    ) -> Self:
        """Learn from texts and their labels, or from a frame, `Corpus` or `DataFile` with both.

        With `descriptions`, there need be no documents: `fit([], [])`. The `unlabelled` texts are
        of the same kind, and are never taken to have no label.
        `groups` and `dates` have a value for each document, by position. Whole groups are then held
        out, or the latest documents. They are read as a file's columns are.
        `counting` changes the tagger's `tokenizer`, `min_count`, `min_documents` or `max_words`.
        `progress=True` prints how far each step is. A function gets its name, and its parts that
        are done and in all. `cross_validate=True` gives `held_out` to a model with no stack too.
        """
        specification = self._specification
        specification.check_complete()
        corpus, form = training_corpus(
            texts,
            labels,
            label_separator,
            specification.counting,
            counting,
            specification.descriptions,
            groups,
            dates,
        )
        others = [] if unlabelled is None else plain_texts(unlabelled, corpus.text_columns)
        enough = ENOUGH_HELD_OUT if cross_validate else 0
        with watched(progress):
            model = train(specification.changed(**counting), corpus, others, self._n_jobs, enough)
        self._hold(model.specification, replace(model, target_form=form), self._n_jobs)
        return self

    def cross_validate(self, corpus: Corpus, documents: int = ENOUGH_HELD_OUT) -> Estimate | None:
        """What `held_out` is, for any model: train copies until so many documents were held out."""
        corpus = keep_apart(corpus, self._specification.descriptions)
        return estimate(*hold_out(self._specification, corpus, documents, self._n_jobs))

    @property
    def name(self) -> str:
        return self._specification.name

    @property
    def estimator(self) -> Any:
        if self._trained is None:
            return self._specification.make_estimator(self._n_jobs)
        return self._trained.predictor.estimator(self._n_jobs)

    @property
    def held_out(self) -> Estimate | None:
        return self._trained.held_out if self._trained else None

    @property
    def card(self) -> dict[str, Any]:
        model = self._model
        return {
            "labels": self.labels,
            "documents": model.documents,
            "specification": model.specification.described(),
            "trainer": model.trainer,
            "trainer_reason": model.trainer_reason,
            "held_out": model.held_out and asdict(model.held_out),
            "agreement": model.agreement and asdict(model.agreement),
            "text_columns": list(model.text_columns),
            "label_uris": dict(model.label_set.uris),
            "cflda_version": model.cflda_version,
        }

    @property
    def labels(self) -> list[str]:
        """The names of the estimator's labels, in the order of its columns."""
        return list(self._model.labels)

    @property
    def vocabulary(self) -> list[str]:
        """The estimator's words, in the order of its columns."""
        return list(self._model.words.vocabulary)

    def tag(
        self,
        texts: Texts,
        *,
        top_k: int | None = None,
        threshold: float | None = None,
        max_tags: int | None = None,
    ) -> list[dict[str, float]]:
        """Each document's labels with their scores, best first.

        `top_k` keeps the best k, and `threshold` those that score above it. With neither, the
        model's own thresholds decide. `max_tags` then keeps only the best so many.
        """
        model = self._model
        text = texts[0] if type(texts) is list and len(texts) == 1 else None
        if type(text) is str and top_k is threshold is max_tags is None and model.tag_one:
            return [model.tag_one(text)]
        cutoff = Cutoff(top_k, threshold, max_tags)
        return [
            own
            for *_, tags in tagged_batches(model, text_batches(model, texts), cutoff)
            for own in tags
        ]

    def passages(
        self,
        texts: Texts,
        *,
        top_k: int | None = None,
        threshold: float | None = None,
        max_tags: int | None = None,
    ) -> list[list[dict[str, Any]]]:
        """For each document, its passages: dicts of `start`, `end` and `tags`.

        A passage is a paragraph, or a part of a long one. The more a document has, the surer a tag
        must be. `top_k`, `threshold` and `max_tags` are as in `tag`, for each passage.
        """
        model, cutoff = self._model, Cutoff(top_k, threshold, max_tags)
        documents = plain_texts(texts, model.text_columns, "documents with passages")
        found: list[list[dict[str, Any]]] = [[] for _ in documents]
        for part in tag_passages(model, documents, cutoff):
            for (document, start, end, _), tags in zip(part.places, part.tags, strict=True):
                found[document].append({"start": start, "end": end, "tags": tags})
        return found

    def scores(self, texts: Texts) -> np.ndarray:
        """Documents × labels, before any threshold. The columns are in the order of `labels`."""
        scored = (self._model.decide(batch.views) for batch in text_batches(self._model, texts))
        parts = [part.candidates.dense(part.scores) for part in scored]
        return np.vstack(parts) if parts else np.zeros((0, len(self._model.labels)))

    def bounded(self, tags: dict[str, float]) -> dict[str, float]:
        """The same tags with scores from 0 to 1, in the same order, for tools that need those."""
        return {label: self._model.predictor.bounded(score) for label, score in tags.items()}

    def explain(
        self,
        texts: Texts,
        *,
        top_k: int | None = None,
        threshold: float | None = None,
        max_tags: int | None = None,
        why_not: Collection[str] = (),
        passages: bool = False,
    ) -> Explanations:
        """Each document's tags, as from `tag`, with the words for and against them.

        The labels in `why_not` are explained even where they are not given. With `passages`, each
        passage is explained too.
        """
        stream = self.stream(
            texts,
            top_k=top_k,
            threshold=threshold,
            max_tags=max_tags,
            explain=True,
            why_not=why_not,
            passages=passages,
        )
        return Explanations(tagged.explanation for tagged in stream if tagged.explanation)

    def stream(
        self,
        texts: Texts,
        *,
        top_k: int | None = None,
        threshold: float | None = None,
        max_tags: int | None = None,
        explain: bool = False,
        why_not: Collection[str] = (),
        passages: bool = False,
        ids: Collection[str | int] = (),
        limit: int | None = None,
    ) -> Iterator[Tagged]:
        """Yield each document's `id`, `tags` and, on request, `explanation`, in constant memory.

        `ids` keeps only those documents, and `limit` only the first so many. `why_not` and
        `passages` are as in `explain`.
        """
        if passages and not explain:
            raise InputError("passages needs explain=True here. For their tags, call passages.")
        model, cutoff = self._model, Cutoff(top_k, threshold, max_tags)
        if limit is not None:
            check_number("limit", limit, whole=True, least=1)
        asked = [why_not] if isinstance(why_not, str) else list(why_not)
        asked = list(map(model.label_set.name, map(str, asked))) if asked else []
        for label in asked:
            if label not in model.labels:
                hint = suggestion(str(label), model.labels[:100])
                raise InputError(f"The model has no label {label!r}. {hint}")
        selection = Selection([ids] if isinstance(ids, str | int) else ids, limit)

        def tagged() -> Iterator[Tagged]:
            for batch, scored, tags in tagged_batches(
                model, text_batches(model, texts, selection), cutoff
            ):
                whys: Iterable[Explanation | None] = [None] * len(tags)
                if explain:
                    withheld = withheld_labels(model, scored, tags, cutoff, asked)
                    whole = explain_batch(model, batch, tags, withheld)
                    whys = (
                        with_passages(model, w, cutoff, asked) if passages else w for w in whole
                    )
                yield from map(Tagged, (document.id for document in batch.documents), tags, whys)

        return tagged()

    def evaluate(
        self,
        texts: Texts,
        labels: LabelSets | None = None,
        *,
        top_k: int | None = None,
        threshold: float | None = None,
        max_tags: int | None = None,
        label_separator: str | None = None,
    ) -> Evaluation:
        """Score the tags against true labels. A label that the model lacks counts as missed.

        A warning says how many are training documents, or near-copies of them.
        """
        model, tally, known = self._model, Tally(self.labels), np.zeros(2, int)
        parents = model.label_set.parents or given_parents(texts, model.labels)
        in_tree = TreeTally(LabelTree(parents)) if parents else None
        batches = labelled_batches(model, texts, labels, label_separator)
        for batch, scored, tags in tagged_batches(
            model, batches, Cutoff(top_k, threshold, max_tags)
        ):
            true = [document.labels or () for document in batch.documents]
            tally.add(true, tags, scored)
            if in_tree:
                in_tree.add(true, tags)
            known += model.count_known(batch.views[WORDS], batch.texts)
        n_trained, n_near = known.tolist()
        result = replace(tally.result(), training_documents=n_trained, near_copies=n_near)
        result = replace(result, **in_tree.result()) if in_tree else result
        is_table = labels is None and not isinstance(texts, Corpus)
        if is_table and not any(score.support for score in result.labels.values()):
            cause = "no document has a label, so there is nothing to score against"
            raise DataError(texts if isinstance(texts, DataFile) else "the frame", cause)
        warn_of_known("The model", n_trained, n_near, result.documents)
        return result

    def review(
        self,
        texts: Texts,
        labels: LabelSets | None = None,
        *,
        limit: int | None = None,
        training: bool | None = None,
        label_separator: str | None = None,
    ) -> "Review":
        """Find the surest mistakes, the labels that are confused, and labels that look wrong.

        The model knows its training documents, and `training` overrules it. Those are judged by
        copies of it that haven't seen them, which takes the whole training set and as long as
        training. `limit` cuts each list. Without it, all suspects and 100 mistakes are listed.
        """
        from cflda.tagging.reviewer import review

        if limit is not None:
            check_number("limit", limit, whole=True, least=1)
        batches = labelled_batches(self._model, texts, labels, label_separator)
        return review(self._model, batches, most=limit, training=training)

    def pick(self, texts: Texts, n: int) -> list[int]:
        """The positions, from 0, of the `n` texts that are most worth labelling next.

        They are doubtful, and unlike each other. Copies and training texts are left out.
        """
        from cflda.tagging.picking import pick

        return [each.position for each in pick(self._model, texts, n)]

    def distill(
        self, texts: Texts, labelled: Any = None, *, precision: float | None = None
    ) -> "Tagger":
        """A quick tagger with no encoder, which learns from this one's probabilities for `texts`.

        `labelled` adds true labels: a pair of texts and labels, or what `fit` takes alone. They are
        needed to check a target `precision`, which is by default this tagger's own.
        """
        from cflda.tagging.distilling import distill

        student = self.__sklearn_clone__()
        model = distill(self._model, texts, labelled, precision)
        student._hold(model.specification, model, self._n_jobs)
        return student

    def top_words(self, n: int = 10) -> dict[str, dict[str, float]]:
        """For each label, up to `n` words that set it apart, with their scores, best first."""
        check_number("n", n, whole=True, least=1)
        vocabulary, top = self._model.words.vocabulary, {}
        idle = self._model.idle_words
        is_idle = np.array([bool(idle and idle.fill(word)) for word in vocabulary])
        found = self._model.predictor.label_words(self._n_jobs)
        for label, (words, scores) in zip(self.labels, found, strict=True):
            scores = np.where(is_idle[words], 0, scores)
            best = np.argsort(-scores, kind="stable")[:n]
            top[label] = best_named(scores[best], [vocabulary[word] for word in words[best]])
        return top

    def label_topics(self, n: int = 5) -> list[dict[str, float]]:
        """Dependency-LDA's groups of labels: each one's `n` likeliest, with their probabilities."""
        check_number("n", n, whole=True, least=1)
        return [best_named(row, self.labels, n) for row in self._model.predictor.label_topics()]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, which the command reads too. A failure leaves the old one whole."""
        save_model(self._model, path)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        n_jobs: int | None = None,
        encoder: str | os.PathLike[str] | None = None,
    ) -> Self:
        """Read a file that `save` or `cflda train` wrote. Nothing in it is run as code.

        `encoder` says where the model's encoder now is. Its files must be the same.
        """
        check_jobs(n_jobs)
        model = load_model(path)
        if encoder is not None:
            model = model.with_encoder_at(encoder)
        tagger = cls.__new__(cls)  # `__init__` would import scikit-learn
        tagger._hold(model.specification, model, n_jobs)
        return tagger

    def __repr__(self) -> str:
        if self._trained is None:
            return f"Tagger({self.name}, not fitted)"
        return f"Tagger({self.name}, {len(self.vocabulary)} words, {len(self.labels)} labels)"
