"""Which text comes next, and what an answer does. The routes call this, on one thread."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from cflda.display.look import direction, excerpt
from cflda.errors import InputError
from cflda.formats.documents import Document
from cflda.formats.work_file import FOUND, PICKED, RANDOM, SUSPECT, Work, text_key
from cflda.labelling.learner import Advice, Lesson, Suggestion
from cflda.labelling.pool import ONE_IN, Pool, Text, by_key
from cflda.labelling.store import Store
from cflda.labels import LabelSet

SUSPECTS_APART = 3  # questions
DRAWS_AHEAD = 300  # that each model tags before anybody has labelled them


class Question(NamedTuple):
    key: str
    reason: str


class AnsweredAlready(Exception):
    """In another tab, and otherwise."""


class Desk:
    """The pool, the user's labelled documents, the answers, and the last model's advice."""

    def __init__(
        self,
        store: Store,
        pool: dict[str, Text],
        labelled: list[Document],
        descriptions: dict[str, str],
        seed: int,
    ) -> None:
        self.store = store
        names = dict.fromkeys((name for own in labelled for name in own.labels or ()), "")
        self._numbers = store.adopt(names | descriptions)
        self._given = {
            text_key(own.text or ""): [self._numbers[name] for name in own.labels or ()]
            for own in labelled
            if not own.is_blank
        }
        if "seed" not in store.settings:  # The same texts must stay set aside.
            store.set("seed", seed)
        unlabelled = {key: own for key, own in pool.items() if key not in self._given}
        self.pool = Pool(unlabelled, store.settings["seed"])
        earlier = {text_key(own.text): Text(own.text_id, own.text) for own in self.work.answers}
        self.texts = earlier | by_key(labelled) | pool
        self._advice, self._suspects = Advice([], {}, {}), dict[str, Suggestion]()
        self._advised_labels: dict[str, int] = {}
        self._question: Question | None = None
        self._keep_given_labels()

    @property
    def work(self) -> Work:
        return self.store.work

    @property
    def one_label(self) -> bool:
        """As it was last set, and else as the user's documents have it."""
        if "one_label" not in self.store.settings:
            self.store.set("one_label", all(len(own) <= 1 for own in self._given.values()))
        return bool(self.store.settings["one_label"])

    @property
    def n_labelled(self) -> int:
        """With the user's documents."""
        return len(self._given) + sum(key not in self._given for key in self.work.labelled)

    def shown(self, key: str | None = None) -> dict[str, Any]:
        """The text to label, which stays until it is answered, or else the one with this key."""
        if self._question is None or not self._is_open(self._question):
            self._question = next(filter(self._is_open, self._questions()), None)
        question = self._question if key is None else self._question_on(key)
        last = None
        if self.work.answers:
            answer = self.work.answers[-1]
            labels = None if answer.labels is None else self.work.names(answer.labels)
            last = {"answer": answer.id, "text": excerpt(answer.text, 80), "labels": labels}
        return {
            "text": question and self._described(question),
            "last": last,
            "one_label": self.one_label,
            "label_changes": self.store.label_changes,
        }

    def answer(self, key: str, labels: list[str] | None, replaces: int | None) -> None:
        """None skips the text. `replaces` is the answer that it had when it was shown."""
        question, earlier = self._question_on(key), self.work.labelled.get(key)
        numbers = None if labels is None else list(dict.fromkeys(map(self.number_of, labels)))
        if earlier and earlier.id != replaces:
            has = self.work.names(earlier.labels or ())
            if labels is None or set(labels) == set(has):  # as when a request is sent again
                return
            raise AnsweredAlready(", ".join(has) or "no label")
        # A second look settles a doubt however the text came up, as after a restart.
        is_second_look = numbers is not None and self.labels_of(key) is not None
        self.store.answer(*self.texts[key], numbers, SUSPECT if is_second_look else question.reason)

    def undo(self, number: int) -> str | None:
        """Take an answer back, and return its text's key, to ask again."""
        for answer in self.work.answers:
            if answer.id == number:
                self.store.undo(number)
                self.texts.setdefault(key := text_key(answer.text), Text(*answer[1:3]))
                self._keep_given_labels()
                if answer.reason not in (FOUND, SUSPECT) or key in self._suspects:
                    self._question = Question(key, answer.reason)
                return key
        return None

    def number_of(self, label: str) -> int:
        if label not in (in_use := self.work.in_use):
            raise InputError(f"There is no label “{excerpt(label, 100)}”.")
        return in_use[label]

    def labels_of(self, key: str) -> list[str] | None:
        """Those that a person gave the text."""
        answer = self.work.labelled.get(key)
        numbers = answer.labels if answer else self._given.get(key)
        return None if numbers is None else self.work.names(numbers)

    def label_counts(self) -> Counter[str]:
        keys = self._given.keys() | self.work.labelled.keys()
        return Counter(name for key in keys for name in self.labels_of(key) or ())

    def counts(self) -> dict[str, int]:
        labelled, reasons = self.work.labelled, self.work.reasons
        return {
            "answers": len(labelled),
            "random": sum(RANDOM in reasons[key] for key in labelled),
            "skipped": len(reasons) - len(labelled),
            "random_skipped": sum(RANDOM in reasons[key] for key in reasons.keys() - labelled),
            "left": len(self.pool.texts) - sum(key in self.pool.texts for key in reasons),
        }

    def lesson(self, n_unlabelled: int, *, is_final: bool = False) -> Lesson:
        """Only the model that is saved learns from the random texts."""
        work, pool = self.work, self.pool
        keys = chain(pool.to_pick_from, pool.set_aside if is_final else ())
        answers = {
            key: (answer.text, work.names(answer.labels or ()))
            for key, answer in work.labelled.items()
            if is_final or RANDOM not in work.reasons[key]
        }
        unlabelled = {k: pool.texts[k].text for k in pool.first(keys, work.reasons, n_unlabelled)}
        renamed = work.new_names(self._numbers)
        return Lesson(answers, work.descriptions, renamed, self.one_label, unlabelled)

    def trial(self) -> dict[str, str]:
        """The random texts so far, and the next ones."""
        work, pool = self.work, self.pool
        drawn = {key: own.text for key, own in work.labelled.items() if RANDOM in work.reasons[key]}
        coming = pool.first(pool.set_aside, work.reasons, DRAWS_AHEAD)
        return drawn | {key: pool.texts[key].text for key in coming}

    def take(self, advice: Advice, labels: dict[str, int], is_review: bool) -> None:
        """From a model that knew the labels by these names."""
        self._advice, self._advised_labels = advice, self._advised_labels | labels
        self._suspects = advice.suspects if is_review else self._suspects

    def _keep_given_labels(self) -> None:
        """A removed label that a text has again comes back, as part of any that took its name."""
        answered = {key: own.labels or [] for key, own in self.work.labelled.items()}
        given = set(chain.from_iterable((self._given | answered).values()))
        for number in set(map(self.work.label_now, given)):
            if (label := self.work.labels[number]).is_removed:
                in_use = self.work.in_use
                namesake = in_use.get(LabelSet.of(in_use).name(label.name))
                self.store.change_label(number, is_removed=False, merged_into=namesake)

    def _questions(self) -> Iterator[Question]:
        """In the order of their turn. Some are answered already."""
        counts, recent = self.counts(), self.work.answers[-SUSPECTS_APART:]
        suspects = [Question(key, SUSPECT) for key in self._suspects if key in self.texts]
        if ONE_IN * counts["random"] <= counts["answers"]:
            yield from self._draws()
        if all(answer.reason != SUSPECT for answer in recent):
            yield from suspects
        yield from (Question(k, PICKED) for k in chain(self._advice.picks, self.pool.to_pick_from))
        yield from suspects
        yield from self._draws()

    def _draws(self) -> Iterator[Question]:
        for key in self.pool.set_aside:
            # One that a search turned up counts once it is drawn, or its kind would be missing.
            if key in self.work.labelled and RANDOM not in self.work.reasons[key]:
                self.store.change_reason(self.work.labelled[key].id, RANDOM)
            yield Question(key, RANDOM)

    def _is_open(self, question: Question) -> bool:
        reasons = self.work.reasons.get(question.key, set())
        return question.reason not in reasons if question.reason == SUSPECT else not reasons

    def _question_on(self, key: str) -> Question:
        if key not in self.texts:
            raise InputError("That text is not in this pool. Reload the page.")
        is_asked = self._question and self._question.key == key
        return self._question if self._question and is_asked else Question(key, FOUND)

    def _described(self, question: Question) -> dict[str, Any]:
        key, reason = question
        source = self._suspects if reason == SUSPECT else self._advice.suggestions
        tags, likeliest = source.get(key) or Suggestion([], {})
        in_use, earlier = self.work.in_use, self.work.labelled.get(key)

        def today(names: Any) -> list[str]:
            numbers = [self._advised_labels[name] for name in names if name in self._advised_labels]
            return [name for name in self.work.names(numbers) if name in in_use]

        scores = Counter[str]()
        for name, score in likeliest.items():
            scores.update(dict.fromkeys(today([name]), score))
        return {
            "key": key,
            **self.texts[key]._asdict(),
            "direction": direction(self.texts[key].text),
            "reason": reason,
            "labels": self.labels_of(key),
            "answer": earlier and earlier.id,
            "suggested": today(tags),
            "likeliest": scores.most_common(),
        }
