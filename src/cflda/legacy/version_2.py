"""Files of format 2 and the pickles of their time, whose tagger kept no specification."""

from dataclasses import replace
from typing import Any, NamedTuple

from cflda.features.counting import Counting
from cflda.features.ngrams import NGRAMS
from cflda.features.tokenizer import Tokenizer
from cflda.models.stacking.decision_rule import DecisionRule
from cflda.models.stacking.ngram_scorer import SparseLinearScorer
from cflda.models.stacking.proposers import AllLabels
from cflda.models.stacking.stack import Panel, Stack
from cflda.storage.values import ValueReader
from cflda.tagging.model import TextModel
from cflda.tagging.specification import Specification


class Recipe:
    """The attributes `ngrams`, `precision`, `scorers` and `views` of a pickled tagger."""


class TrainedModel(NamedTuple):
    """What a tagger had learned. Format 1 has the first four fields."""

    name: str
    estimator: Any
    words: Any
    labels: list[str]
    views: Any = ()
    stack: Any = None
    one_label_from: float | None = None
    training_keys: Any = None

    def text_model(self, asked: dict[str, Any] | None, **known: Any) -> TextModel:
        """Where it isn't known what was `asked` for, the model shows some of that."""
        stack = self.stack
        own: Any = getattr(self.estimator, "stack_", None)
        if asked is None:
            asked = {"ngrams": stack is None or NGRAMS in self.views}
            added = stack.panel.scorers[len(own.panel.scorers) :] if stack else []
            if others := [type(s).__name__ for s in added if type(s) is not SparseLinearScorer]:
                asked["missing"] = {"scorers": f"the learners of {', '.join(others)}"}
        if own is not None:
            self.estimator.stack_, stack = self._ruled(own), stack and self._ruled(stack)
        counting = Counting(self.words.tokenizer or Tokenizer())
        specification = Specification(self.name, self.estimator, counting=counting, **asked)
        parts = self.words, self.labels, dict(self.views), stack
        return TextModel(specification, *parts, word_keys=self.training_keys, **known)

    def _ruled(self, stack: Stack) -> Stack:
        return replace(stack, rule=replace(stack.rule, one_label_from=self.one_label_from))


def part_fields(kind: type, fields: dict[str, Any]) -> dict[str, Any]:
    """A part's fields as they are today."""
    fields = dict(fields)
    if kind is Panel:
        fields["proposer"] = fields.pop("shortlist") or AllLabels(len(fields["label_share"]))
    if kind is Stack:
        fields["rule"] = DecisionRule(fields.pop("thresholds"))
    return fields


class SecondDecoder(ValueReader):
    """Reads format 2."""

    def build(self, kind: Any, values: dict[str, Any]) -> Any:
        return super().build(kind, part_fields(kind, values))
