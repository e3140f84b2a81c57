"""Each figure in the README's list of results is what the benchmarks' records give."""

import json
import re

import pandas as pd
import pytest

from benchmarks.__main__ import RECORDS
from benchmarks.data import ROOT
from cflda import __version__

README = (ROOT / "README.md").read_text("utf-8")
RESULTS = " ".join(README.partition("### How good it is")[2].partition("\n## ")[0].split())
# These numbers describe the trials.
SET_UP = ["77 kinds", "6,000 texts", "21,265 labels", "F1", "banking77"]


def discover(rows):
    means = rows.groupby("contender").agg({"nmi": "mean", "seconds": "median"})
    ours, theirs = means.loc["cflda"], means.loc["BERTopic"]
    yield f"is {ours.nmi:.2f}, against BERTopic's {theirs.nmi:.2f}"
    yield f"in {ours.seconds / theirs.seconds:.0%} of its time"


def labelling(rows):
    for n_answers, accuracy in rows.groupby("answers").accuracy.mean().items():
        yield f"{accuracy:.1%} after {n_answers:,}"


def few_labels(rows):
    banking = rows.groupby(["corpus", "setting", "size"]).mean().p_at_1["banking77"]
    yield f"{banking['`minilm`', 0]:.0%} right from the labels' names"
    yield f"{banking['`minilm`', 3]:.0%} with three examples"
    yield f"{banking['`minilm`, with unlabelled texts', 3]:.0%} with unlabelled texts"


def long_texts(rows):
    means = rows.groupby(["corpus", "setting"]).score.mean()
    yield f"only {means['nlupp-banking', 'Descriptions alone']:.2f} Micro-"


def text(rows):
    scores = rows.pivot(index="corpus", columns="contender", values="micro_f1")
    for peer in ("scikit-learn", "fastText"):
        gaps = scores["cflda"] - scores[peer]
        yield f"{gaps.min():.3f} to {gaps.max():.3f} above tuned {peer}"


def many_labels(rows):
    best = rows.groupby("contender").p_at_1.median()
    yield f"right for {best['cflda']:.1%} of library titles"
    yield f"with its defaults, for {best['Omikuji']:.1%}"


def distill(rows):
    means = rows.groupby(["setting", "contender"]).mean().unstack()
    losses = means.score["teacher"] - means.score["student"]
    yield f"loses {losses.min():.3f} to {losses.max():.3f}"
    speeds = means.seconds["teacher"] / means.seconds["student"]
    yield f"at least {speeds.min() // 10 * 10:.0f} times"
    yield f"takes {rows.students_time.max():.1f} times fastText's time"


def latency(rows):
    times = rows.groupby("contender").story_ms.median()
    yield f"takes {times['now'] / times['fastText']:.0f} times fastText's"


CITED = {
    each.__name__.replace("_", "-"): each
    for each in (discover, labelling, few_labels, long_texts, text, many_labels, distill, latency)
}


def phrases(name):
    return list(CITED[name](pd.read_csv(RECORDS / f"{name}.csv")))


@pytest.mark.parametrize("name", CITED)
def test_the_readme_quotes_a_record_of_this_version(name):
    assert not [phrase for phrase in phrases(name) if phrase not in RESULTS]
    machine = json.loads((RECORDS / f"{name}.json").read_text("utf-8"))
    assert machine["packages"]["cflda"] == __version__, f"Run ./run bench {name}."


def test_it_has_no_other_figure():
    rest = re.sub(r"\]\(.*?\)", "", RESULTS)
    for phrase in [*(phrase for name in CITED for phrase in phrases(name)), *SET_UP]:
        rest = rest.replace(phrase, "")
    assert not re.findall(r"\S*\d\S*", rest)
