"""The model's work for a request: how much of it there may be, and doing it in short steps.

A call of the model can't be interrupted. Between two steps, other requests get their turn, and one
that was cancelled ends.
"""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple, TypeVar

from starlette.exceptions import HTTPException

from cflda.errors import DataError
from cflda.features.segments import BLANK_LINE
from cflda.serve.batching import Batcher
from cflda.serve.metrics import Metrics
from cflda.serve.served_model import Loaded
from cflda.tagging.cutoff import Cutoff
from cflda.tagging.explanation import Explanation
from cflda.tagging.tagger import Tagger

MOST_TAGS = 1_000_000  # in one answer
LONGEST_EXPLAINED = 100_000  # characters in one text
MOST_EXPLAINING = 5_000_000  # each text's characters times its labels, over one request

# Work is counted in characters. A text that is over a step's worth is a step by itself.
TAGGING_STEP, EXPLAINING_STEP = 100_000, 10_000
SHORTEST = 100  # a shorter text costs about as much as one of this length
LABELS_THAT_DOUBLE = 20  # with so many labels, explaining a text takes twice as long as with one
QUICK_SECONDS = 0.025  # for which tagging may keep other routes waiting

Tags = dict[str, float]
Passages = list[dict[str, Any]]
Result = TypeVar("Result")


class _Options(NamedTuple):
    """Requests that agree in these can share a call."""

    tagger: Tagger
    cutoff: Cutoff
    why_not: tuple[str, ...] = ()
    is_counted: bool = False
    passages: bool = False


class Worker:
    """Tags and explains. Explanations have their own threads, so they keep no tagging waiting."""

    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics
        self._tagging = Batcher(self._tag, QUICK_SECONDS)
        self._previewing, self._explaining = Batcher(self._tag), Batcher(self._explain)
        self._cutting = Batcher(self._passages)

    async def tags(
        self, model: Loaded, texts: list[str], cutoff: Cutoff, *, is_counted: bool = True
    ) -> list[Tags]:
        """Each text's tags, which the metrics may count."""
        return await _tags_in_steps(self._tagging, model, texts, cutoff, is_counted=is_counted)

    async def preview(
        self, model: Loaded, texts: list[str], cutoff: Cutoff, *, is_counted: bool
    ) -> list[Tags]:
        """The tags of texts that are to be explained. They tell how much work that will be."""
        for number, text in enumerate(texts, 1):
            if len(text) > LONGEST_EXPLAINED:
                cause = f"is over the limit of {LONGEST_EXPLAINED:,} characters for an explanation"
                raise HTTPException(413, f"Text {number} {cause}. Send a part of it.")
        return await _tags_in_steps(self._previewing, model, texts, cutoff, is_counted=is_counted)

    async def passages(self, model: Loaded, texts: list[str], cutoff: Cutoff) -> list[Passages]:
        """Each text's passages with their tags."""
        n_labels = len(model.card["labels"])
        most_tags = 1 if cutoff.keeps_thresholds else min(cutoff.top_k or n_labels, n_labels)
        # A passage ends at a blank line, or is long.
        most_passages = sum(len(BLANK_LINE.findall(t)) + len(t) // SHORTEST + 1 for t in texts)
        if most_passages * min(most_tags, cutoff.max_tags or most_tags) > MOST_TAGS:
            advice = "Send less text, or ask for fewer labels."
            raise HTTPException(413, f"The answer could have over {MOST_TAGS:,} tags. {advice}")
        shares = [max(len(text), SHORTEST) / TAGGING_STEP for text in texts]
        steps = _in_steps(self._cutting, texts, shares, _Options(model.tagger, cutoff), list)
        return [result async for step in steps for result in step]

    async def explanations(
        self,
        model: Loaded,
        texts: list[str],
        tags: list[Tags],
        cutoff: Cutoff,
        why_not: Sequence[str],
        render: Callable[[Explanation], Result],
        passages: list[Passages] | None = None,
    ) -> list[Result]:
        """What `render` makes of each text's explanation. `tags` are from `preview`.

        With their tagged `passages`, those are explained too.
        """
        sizes = [
            (max(len(text), SHORTEST), len({*given, *why_not}))
            for text, given in zip(texts, tags, strict=True)
        ]
        of_passages = [
            (max(own["end"] - own["start"], SHORTEST), len({*own["tags"], *why_not}))
            for each in passages or ()
            for own in each
        ]
        work = sum(length * n_labels for length, n_labels in sizes + of_passages)
        if work > MOST_EXPLAINING:
            raise HTTPException(
                413,
                f"The texts' characters times their labels come to {work:,}, over the limit of "
                f"{MOST_EXPLAINING:,}. Send less text, or ask for fewer labels.",
            )
        shares = [
            length * (1 + n_labels / LABELS_THAT_DOUBLE) / EXPLAINING_STEP
            for length, n_labels in sizes
        ]
        asked = tuple(dict.fromkeys(why_not))
        options = _Options(model.tagger, cutoff, asked, passages=passages is not None)
        steps = _in_steps(self._explaining, texts, shares, options, partial(_each, render))
        return [result async for step in steps for result in step]

    def _tag(self, texts: list[str], options: _Options) -> list[Tags]:
        tagger, cutoff = options.tagger, options.cutoff
        tags = tagger.tag(texts, **asdict(cutoff))
        if options.is_counted and cutoff == Cutoff():
            self._metrics.tagged(tags, "model")
        elif options.is_counted:
            # Only the model's own thresholds show drift: `top_k` gives tags to any text.
            self._metrics.tagged(tagger.tag(texts), "model")
            self._metrics.tagged(tags, "request")
        return tags

    def _explain(self, texts: list[str], options: _Options) -> list[Explanation]:
        further: Any = {"why_not": options.why_not, "passages": options.passages}
        return options.tagger.explain(texts, **further, **asdict(options.cutoff))

    def _passages(self, texts: list[str], options: _Options) -> list[Passages]:
        return options.tagger.passages(texts, **asdict(options.cutoff))


async def _tags_in_steps(
    batcher: Batcher, model: Loaded, texts: list[str], cutoff: Cutoff, *, is_counted: bool
) -> list[Tags]:
    n_labels = len(model.card["labels"])
    most_tags = 0 if cutoff.keeps_thresholds else min(cutoff.top_k or n_labels, n_labels)
    shares = [(max(len(text), SHORTEST) + most_tags) / TAGGING_STEP for text in texts]
    options = _Options(model.tagger, cutoff, is_counted=is_counted)
    tags: list[Tags] = []
    n_tags = 0
    async for step in _in_steps(batcher, texts, shares, options, list):
        tags += step
        n_tags += sum(map(len, step))
        if n_tags > MOST_TAGS:
            advice = "Send fewer texts, or ask for fewer labels."
            raise HTTPException(413, f"The answer would have over {MOST_TAGS:,} tags. {advice}")
    return tags


async def _in_steps(
    batcher: Batcher,
    texts: list[str],
    shares: list[float],
    options: _Options,
    render: Callable[[list[Any]], list[Result]],
) -> AsyncIterator[list[Result]]:
    """Each step's results. `shares` says how much of a step each text fills."""
    for step in _steps(shares):
        try:
            yield await batcher.run(texts[step], options, render, sum(shares[step]))
        except DataError as error:
            raise DataError(error.source, error.cause, step.start + (error.line or 1)) from None


def _steps(shares: list[float]) -> Iterator[slice]:
    start, filled = 0, 0.0
    for place, share in enumerate(shares):
        if filled + share > 1 and place > start:
            yield slice(start, place)
            start, filled = place, 0
        filled += share
    yield slice(start, len(shares))


def _each(render: Callable[[Explanation], Result], whys: list[Explanation]) -> list[Result]:
    return [render(why) for why in whys]
