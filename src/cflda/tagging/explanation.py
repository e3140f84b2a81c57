"""Crediting a document's words to the labels that it was given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from cflda.core.model import Model
from cflda.display.as_json import rounded
from cflda.display.pages import Shown
from cflda.models.stacking.decision_rule import Scored
from cflda.state import Upgradable
from cflda.tagging.batches import Batch
from cflda.tagging.credit import NamedCredit, named_credits
from cflda.tagging.cutoff import Cutoff
from cflda.tagging.passages import tag_passages
from cflda.tagging.tags import best_named


class Span(NamedTuple):
    """A stretch of a text, `text[start:end]`, and the tag that it speaks for most."""

    start: int
    end: int
    label: str
    strength: float  # above 0, and 1 for the label's strongest word in this document


class Withheld(NamedTuple):
    """Why a label was not given."""

    score: float
    threshold: float | None

    @property
    def cause(self) -> str:
        return "others are better" if self.threshold is None else f"needs {self.threshold:.2f}"


class ExplainedPassage(NamedTuple):
    """`text[start:end]`, explained as a text of its own."""

    start: int
    end: int
    explanation: "Explanation"

    def to_json(self) -> dict[str, object]:
        """Its highlights have their places in the whole text."""
        why, at = self.explanation, self.start
        spans = [span._replace(start=at + span.start, end=at + span.end) for span in why.spans]
        return {"start": self.start, "end": self.end} | replace(why, spans=spans).to_json()


@dataclass(frozen=True)
class Explanation(Shown, Upgradable):
    """Why one document got its tags. In a data frame, it has a row for each word of each label.

    Attributes
    ----------
    text : str or None
        None for a document that came as word counts.
    tags : dict
        From each label to its score, as from `tag`.
    words : dict
        For each tag, the words that speak for it and their credit, best first.
    spans : list
        Highlights that never overlap: `start` and `end` in the text, the `label` that the word
        gives most credit, and a `strength` that is 1 for that label's best word.
    against : dict
        For each tag, the words that speak against it and by how much, strongest first.
    withheld : dict
        For each label that was asked about and not given: its `score`, and the `threshold` that
        it needed, which is None if it lost to better labels. `words` and `against` have it too.
    passages : list or None
        On request, each passage's `start` and `end` in the text, and its own `explanation`.
    """

    text: str | None
    tags: dict[str, float]
    words: dict[str, dict[str, float]]
    spans: list[Span]
    against: dict[str, dict[str, float]] = field(default_factory=dict)
    withheld: dict[str, Withheld] = field(default_factory=dict)
    passages: list[ExplainedPassage] | None = None

    def shortened(self, n_words: int = 6) -> "Explanation":
        """With so many words for each label, and half as many against it."""

        def first(lists: dict[str, dict[str, float]], n: int) -> dict[str, dict[str, float]]:
            return {label: dict(islice(words.items(), n)) for label, words in lists.items()}

        against = first(self.against, -(-n_words // 2))
        passages = self.passages and [
            each._replace(explanation=each.explanation.shortened(n_words)) for each in self.passages
        ]
        return replace(self, words=first(self.words, n_words), against=against, passages=passages)

    def pieces(self) -> Iterator[tuple[str, Span | None]]:
        """The whole text in stretches, each with its span if it has one."""
        text, position = self.text or "", 0
        for span in self.spans:
            yield text[position : span.start], None
            yield text[span.start : span.end], span
            position = span.end
        yield text[position:], None

    def to_json(self) -> dict[str, object]:
        """In JSON's types, as the command and the service give it."""
        record: dict[str, object] = {
            "labels": list(self.tags),
            "scores": rounded(self.tags),
            "words": {label: rounded(words) for label, words in self.words.items()},
            "against": {label: rounded(words) for label, words in self.against.items()},
            "withheld": {label: denial._asdict() for label, denial in self.withheld.items()},
            "spans": [span._asdict() | rounded({"strength": span.strength}) for span in self.spans],
        }
        if self.passages is not None:
            record["passages"] = [passage.to_json() for passage in self.passages]
        return record

    def _rows(self) -> Iterator[dict[str, Any]]:
        for label, words in self.words.items():
            score = self.tags[label] if label in self.tags else self.withheld[label].score
            against = {word: -credit for word, credit in self.against.get(label, {}).items()}
            for word, credit in (words | against).items() or [(None, None)]:
                row = {"label": label, "given": label in self.tags, "score": score}
                yield row | {"word": word, "credit": credit}


class Explanations(list[Explanation], Shown):
    """A list of them, whose data frame also has each `document`'s position."""

    def _rows(self) -> Iterator[dict[str, Any]]:
        return ({"document": at} | row for at, why in enumerate(self) for row in why._rows())


def explain_batch(
    model: Model,
    batch: Batch,
    tags: Sequence[dict[str, float]],
    withheld: Sequence[dict[str, Withheld]],
) -> Iterator[Explanation]:
    """Explain each document's tags, and the labels that it was denied."""
    asked = [[*given, *denied] for given, denied in zip(tags, withheld, strict=True)]
    column_of = {label: column for column, label in enumerate(model.labels)}
    columns = [np.array([column_of[label] for label in labels], int) for labels in asked]
    credits = named_credits(model, batch, columns)
    for place, (document, credit) in enumerate(zip(batch.documents, credits, strict=True)):
        amounts = dict(zip(asked[place], credit.amounts.T, strict=True))
        words = {label: best_named(own, credit.words) for label, own in amounts.items()}
        against = {label: best_named(-own, credit.words) for label, own in amounts.items()}
        spans = _spans(credit, list(tags[place]))
        yield Explanation(document.text, tags[place], words, spans, against, withheld[place])


def with_passages(
    model: Model, why: Explanation, cutoff: Cutoff, asked: Sequence[str]
) -> Explanation:
    """A document's explanation, with one for each of its passages."""
    found = []
    for places, batch, scored, tags in tag_passages(model, [why.text], cutoff):
        whys = explain_batch(
            model, batch, tags, withheld_labels(model, scored, tags, cutoff, asked)
        )
        found += [
            ExplainedPassage(at.start, at.end, own) for at, own in zip(places, whys, strict=True)
        ]
    return replace(why, passages=found)


def withheld_labels(
    model: Model,
    scored: Scored,
    tags: list[dict[str, float]],
    cutoff: Cutoff,
    asked: Sequence[str],
) -> list[dict[str, Withheld]]:
    """For each document, those of the labels `asked` about that aren't among its tags."""
    withheld: list[dict[str, Withheld]] = [{} for _ in tags]
    for label in asked:
        column = model.labels.index(label)
        for row, given in enumerate(tags):
            places = scored.candidates.places(row, [column])
            score, needed = float(scored.scores[row, places].sum()), cutoff.threshold
            if cutoff.keeps_thresholds and scored.margins is not None and places:
                needed = score - float(scored.margins[row, places[0]])
            if label not in given:
                withheld[row][label] = Withheld(
                    score, None if needed is None or score > needed else needed
                )
    return withheld


def _spans(credit: NamedCredit, labels: list[str]) -> list[Span]:
    """Each word is marked for the one of `labels`, the first columns, that it gives most credit."""
    if not labels or not credit.tokens:
        return []
    columns = sorted(range(len(labels)), key=labels.__getitem__, reverse=True)  # to settle ties
    amounts = credit.amounts[:, columns]
    strongest = amounts.max(axis=0, initial=0).tolist()
    best = amounts.max(axis=1).tolist(), credit.words, amounts.argmax(axis=1).tolist()
    claims = sorted(claim for claim in zip(*best, strict=True) if claim[0] > 0)
    rank = {word: position for position, (_, word, _) in enumerate(claims)}
    # In scripts without spaces tokens overlap, so stronger ones are written over weaker ones.
    owners = np.full(max(end for _, _, end in credit.tokens), -1)
    for word, start, end in sorted(credit.tokens, key=lambda token: rank.get(token[0], -1)):
        owners[start:end] = rank.get(word, -1)
    spans = []
    for start, end in pairwise(np.flatnonzero(np.diff(owners, prepend=-1, append=-1)).tolist()):
        if owners[start] >= 0:
            amount, _, column = claims[owners[start]]
            spans.append(Span(start, end, labels[columns[column]], amount / strongest[column]))
    return spans
