"""When the model is trained again, and on how much."""

import asyncio
from contextlib import suppress
from typing import Any

from cflda.errors import InputError
from cflda.labelling.background import Background
from cflda.labelling.desk import Desk
from cflda.models.likeness.few_examples import MOST_UNLABELLED

# The first rounds see only some of the pool, so that suggestions needn't wait for an encoder.
FIRST_TEXTS, GROWTH = 400, 3
FEWEST_PICKS, MOST_PICKS = 20, 200
ANSWERS_A_CHANGE, MOST_CHANGES = 50, 10  # the more answers there are, the less one more matters
FEWEST_TO_REVIEW, REVIEW_GROWTH = 50, 2


class Rounds:
    """Trains whenever the answers have changed enough, while people go on."""

    def __init__(self, desk: Desk, background: Background) -> None:
        self._desk, self._background, self._woken = desk, background, asyncio.Event()
        self.is_training, self.problem = False, ""
        self.learned_from: int | None = None  # how many answers there were at the last round

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        """Until it is cancelled."""
        desk, store = self._desk, self._desk.store
        n_texts, n_picks, next_review, seen = FIRST_TEXTS, FEWEST_PICKS, FEWEST_TO_REVIEW, None
        while True:
            enough = min(1 + len(desk.work.labelled) // ANSWERS_A_CHANGE, MOST_CHANGES)
            set_up, changes = (store.label_changes, desk.one_label, n_texts), store.changes
            if not desk.work.in_use or (seen and seen[0] == set_up and changes - seen[1] < enough):
                self.is_training = False
                await self._woken.wait()
                self._woken.clear()
                continue
            seen, self.is_training = (set_up, changes), True
            is_review = desk.n_labelled >= next_review and self.learned_from is not None
            next_review = REVIEW_GROWTH * desk.n_labelled if is_review else next_review
            try:
                await self._round(n_texts, n_picks, is_review)
            except InputError as fault:
                self.problem = str(fault)
                continue
            # Enough picks for the next round's time, and no more: few are better spread.
            n_picks = min(max(3 * (store.changes - changes) // 2, FEWEST_PICKS), MOST_PICKS)
            if n_texts < len(desk.pool.to_pick_from) or desk.n_labelled >= next_review:
                n_texts = min(GROWTH * n_texts, MOST_UNLABELLED)

    async def save(self, path: str) -> dict[str, Any]:
        """Train on everything, and return what the learner says of the model."""
        lesson = self._desk.lesson(MOST_UNLABELLED, is_final=True)
        return await asyncio.to_thread(self._background.call, "save", lesson, path)

    async def _round(self, n_texts: int, n_picks: int, is_review: bool) -> None:
        desk = self._desk
        labels, n_answers, trial = desk.work.in_use, len(desk.work.labelled), desk.trial()
        arguments = desk.lesson(n_texts), trial, n_picks, is_review
        advice = await asyncio.to_thread(self._background.call, "advise", *arguments)
        desk.take(advice, labels, is_review)
        tags = {key: advice.suggestions[key].tags for key in trial}
        with suppress(InputError):  # The next answer will say that the file can't be written.
            numbers = {key: [labels[n] for n in own if n in labels] for key, own in tags.items()}
            desk.store.add_trial(n_answers, numbers)
        self.learned_from, self.problem = n_answers, ""
