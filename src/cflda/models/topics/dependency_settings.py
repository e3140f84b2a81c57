"""The paper's Table 3: the settings of Dependency-LDA that vary with the data set."""

from typing import NamedTuple


class DependencySettings(NamedTuple):
    """A row of Table 3, under the names of `DependencyLDA`'s parameters."""

    n_topics: int  # T
    topic_label_prior: float  # β′
    test_topic_prior_sum: float  # α′ (sum), in testing
    prior_strength: float = 50.0  # η_d, in training
    label_word_prior: float = 0.01  # β
    doc_topic_prior: float = 0.01  # α′, in training
    test_prior_strength: float = 100.0  # η_d, in testing
    test_label_prior_sum: float = 1.0  # α_d (sum), in testing


_FEW = DependencySettings(20, 1.0, 1.0)
_SOME = DependencySettings(100, 10.0, 10.0)
_MANY = DependencySettings(200, 10.0, 10.0)
_BY_LABEL_COUNT = {26: _FEW, 32: _FEW, 45: _SOME, 53: _SOME, 101: _SOME, 159: _MANY, 208: _MANY}


def table_3_settings(n_labels: int) -> DependencySettings:
    """The row whose data set is nearest in label count; the smaller one in a tie."""
    return _BY_LABEL_COUNT[min(_BY_LABEL_COUNT, key=lambda count: abs(count - n_labels))]
