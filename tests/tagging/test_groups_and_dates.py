"""Groups, dates and single labels' targets on their way to training."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.model_selection import GridSearchCV, GroupKFold

from cflda import DataError, DataFile, InputError, Tagger, load_corpus
from cflda.tagging import suspects, tagger
from cflda.tagging.descriptions import read_descriptions, read_label_list

FRAME = pd.DataFrame(
    {
        "text": [f"{['parcel', 'invoice'][n % 2]} w{n}" for n in range(24)],
        "label": ["delivery", "billing"] * 12,
        "thread": [n // 4 for n in range(24)],
        "day": pd.date_range("1970-01-01", periods=24),
    }
)
GROUPS, SECONDS = [str(n // 4) for n in range(24)], [86400 * n for n in range(24)]


def corpora_given_to(monkeypatch, module, name):
    corpora, real = [], getattr(module, name)

    def noted(specification, corpus, *rest):
        corpora.append(corpus)
        return real(specification, corpus, *rest)

    monkeypatch.setattr(module, name, noted)
    return corpora


@pytest.mark.parametrize("column", [list, np.asarray, pd.Series])
def test_fit_pairs_groups_and_dates_by_position(monkeypatch, column):
    corpora = corpora_given_to(monkeypatch, tagger, "train")
    for data in [(FRAME.text, FRAME.label), (FRAME,), (load_corpus(FRAME),), (DataFile(FRAME),)]:
        Tagger("l-lda").fit(*data, groups=column(FRAME.thread), dates=column(FRAME.day))
    assert [(own.groups, own.dates.tolist()) for own in corpora] == [(GROUPS, SECONDS)] * 4


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"groups": [1, 2]}, "24 documents, but 2 groups"),
        ({"groups": "thread"}, "a list of groups"),
        ({"groups": FRAME.thread[::-1]}, "different orders"),
        ({"dates": ["soon"] + ["2024"] * 23}, r"dates\[0\]: 'soon' is not a date\. Give"),
    ],
)
def test_fit_refuses_what_does_not_pair(given, cause):
    with pytest.raises(InputError, match=cause):
        Tagger("l-lda").fit(FRAME.text, FRAME.label, **given)


@pytest.mark.parametrize("is_routed", [False, True])
def test_a_search_by_groups(monkeypatch, is_routed):
    corpora = corpora_given_to(monkeypatch, tagger, "train")
    search = GridSearchCV(Tagger("l-lda"), {"min_count": [1]}, cv=GroupKFold(2))
    with sklearn.config_context(enable_metadata_routing=is_routed):
        search.fit(FRAME.text, FRAME.label, groups=FRAME.thread, dates=FRAME.day)
    assert search.best_score_ == 1
    assert [len(own.dates) for own in corpora] == [12, 12, 24]
    assert corpora[-1].groups == (GROUPS if is_routed else None)


def test_review_holds_out_as_training_did(monkeypatch, tmp_path):
    frame = FRAME.assign(label=[None, *FRAME.label[1:]])
    corpus = load_corpus(frame, group_column="thread", date_column="day")
    Tagger("l-lda", blank_labels="none").fit(corpus).save(tmp_path / "m.cflda")
    corpora = corpora_given_to(monkeypatch, suspects, "hold_out")
    for data in (frame, corpus):
        Tagger.load(tmp_path / "m.cflda").review(data)
    found = [(own.groups, own.dates, np.flatnonzero(own.blank_rows).tolist()) for own in corpora]
    assert found == [(GROUPS, None, [0])] * 2


@pytest.mark.parametrize("name", ["labels.csv", "labels.txt"])
def test_targets_beside_descriptions_or_alone(tmp_path, name):
    path = tmp_path / name
    path.write_text('label,description,Precision\na,An a,0.9\nb,,"0,8"\nc,A c,75%\nd,A d,\n')
    described = {"a": "An a", "b": "", "c": "A c", "d": "A d"}
    assert read_label_list(path) == (described, {"a": 0.9, "b": 0.8, "c": 0.75}, {})
    assert read_descriptions(path) == described
    path.write_text("label;precision\na;0,9\nb;\n")
    assert read_label_list(path) == ({"a": "", "b": ""}, {"a": 0.9}, {})


@pytest.mark.parametrize("row", ["b,90", "b,0", "b,yes", "b,high", "a,0.8", ",0.8"])
def test_a_bad_target_is_refused_with_its_line(tmp_path, row):
    (tmp_path / "labels.csv").write_text(f"label,precision\na,0.9\n{row}\n")
    with pytest.raises(DataError, match="precision") as caught:
        read_label_list(tmp_path / "labels.csv")
    assert caught.value.line == 3
