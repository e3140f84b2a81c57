"""What the report and the article make of the readings."""

import re

import pypdf
import pytest
from support.report_folder import (
    ALL_RUNS,
    MAIN_RUNS,
    PUBLISHED,
    WEIGHTED,
    add_readings,
    read_csv,
    write_csv,
    write_study,
)

from cflda.study.report.claims import CLAIMS
from cflda.study.report.markup import typst_prose
from cflda.study.report.readings import Reading
from cflda.study.report.render import render, typeset
from cflda.study.report.study import read_study

CLAIM = {claim.name: claim for claim in CLAIMS}


def helps_one_sample(method, samples="averaged", metric="", cutoff="", **_):
    if metric == "ceiling":
        return 0.79
    gain = (0.1 if samples == "1" else -0.1) * (method in WEIGHTED)
    return 0.5 + (-gain if metric == "ranking_loss" else gain) + 0.2 * (cutoff == "true-count")


def article_text(folder):
    render(folder, PUBLISHED, folder, figures=True)
    typeset(folder, folder / "article.pdf")
    pages = pypdf.PdfReader(folder / "article.pdf").pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    write_study(folder, helps_one_sample, datasets=["medical", "enron"], runs=ALL_RUNS)
    study = add_readings(folder, helps_one_sample)
    return study, article_text(folder), (folder / "README.md").read_text(encoding="utf-8")


def test_a_verdict_has_the_share_of_the_readings_that_agree(planted):
    rows = {row["claim"]: row for row in read_csv(planted[0].folder / "tables/verdicts.csv")}
    found = {name: (row["readings"], row["readings_share"]) for name, row in rows.items()}
    assert found["weight-helps-dep-lda"] == ("48", "0.666667")
    assert rows["weight-helps-dep-lda"]["readings_firm"] == "32"
    assert found["variational-beats-gibbs"][0] == "16"
    assert (
        found["best-eta"] == found["large-eta-hurts"] == found["more-labels-more-gain"] == ("", "")
    )


def test_runs_are_paired_within_a_reading_and_baselines_keep_their_headline(planted):
    study = planted[0]
    reading = Reading("1", "10", "5", "true-count")
    rows = read_csv(study.folder / "readings.csv")

    def first(method, log_base):
        wanted = reading._replace(log_base=log_base)._asdict() | {"method": method}
        return next(float(row["micro_f1"]) for row in rows if wanted.items() <= row.items())

    family = CLAIM["weight-helps-l-lda"].judge_readings(study)[reading]
    assert family.titles == ["WL-LDA_G − L-LDA"]
    assert family.cells[0].contrast.differences[0] == first("wl-lda-g", "10") - first("l-lda", "e")
    against_baselines = CLAIM["wd-lda-beats-baselines"].judge_readings(study)[reading]
    assert against_baselines.mean == pytest.approx(0.3, abs=0.01)


def test_a_topic_model_with_no_readings_is_left_out_of_them(tmp_path):
    write_study(tmp_path, datasets=["enron"], runs=ALL_RUNS, splits=2)
    add_readings(tmp_path)
    rows = read_csv(tmp_path / "readings.csv")
    write_csv(tmp_path / "readings.csv", [row for row in rows if row["method"] != "wl-lda-v"])
    study = read_study(tmp_path, PUBLISHED)
    assert CLAIM["variational-beats-gibbs"].judge_readings(study) == {}
    assert CLAIM["best-eta"].judge_readings(study) == {}


def test_published_figures_are_placed_against_the_range_and_the_ceiling(planted):
    rows = read_csv(planted[0].folder / "tables/published-ranges.csv")
    cells = {(row["dataset"], row["method"], row["metric"]): row for row in rows}
    keys = ("place", "place_with_true_count", "above_ceiling")
    # The range is 0.4 to 0.6, or to 0.8, and the paper has 0.805, 0.782, 0.523 and 0.149.
    assert [cells["medical", "wd-lda", "micro_f1"][key] for key in keys] == ["above", "above", "1"]
    assert [cells["medical", "wl-lda-g", "micro_f1"][k] for k in keys] == ["above", "inside", "0"]
    assert [cells["enron", "wd-lda", "micro_f1"][key] for key in keys] == ["inside", "inside", "0"]
    assert [cells["enron", "wd-lda", "macro_f1"][key] for key in keys] == ["below", "below", ""]


@pytest.mark.parametrize(
    "finding",
    [
        "in 4 of 4 comparisons (on medical and enron) and lowers it in 0.",
        "falls significantly in 4 of 4 cells and rises in 0. That fits the guess",
        "gains +0.010, and breaking them by the true labels +0.020.",
        "better in 0 of 18 cells and worse in 18. With one sample it is better in 12 of 12",
        "and changes sign in 4 of 4 cells.",
        "within the range of the chains in 0 of 12 traces",
        "within the range of the chains in 12 of 12 traces",
    ],
)
def test_the_report_says_a_finding_once_and_the_article_says_the_same(planted, finding):
    _, article, report = planted
    assert report.count(finding) == 1
    # A page may end, or a figure float, within a sentence of the PDF.
    assert typst_prose(finding) in (planted[0].folder / "article.typ").read_text(encoding="utf-8")
    assert "The cflda project" in article


@pytest.mark.parametrize(
    ("runs", "splits"),
    [(MAIN_RUNS[:1], 2), (MAIN_RUNS[1:4], 1), ([("l-lda-v", "", "")], 2)],
    ids=["one model", "one split", "none of the paper's models"],
)
def test_a_part_of_the_study_still_makes_an_article(tmp_path, runs, splits):
    write_study(tmp_path, datasets=["enron"], runs=runs, splits=splits)
    add_readings(tmp_path)
    text = article_text(tmp_path)
    assert "ran them on 1 of their 7" in text
    assert not re.search(r"\bnan\b|None|could not reproduce", text)


def test_text_stays_text_in_typst(tmp_path):
    text = r"#panic() $x$ a_b @c <d> [e] // f = g - h ~ 1. i"
    (tmp_path / "article.typ").write_text(typst_prose(f"**`{text}`**"), encoding="utf-8")
    typeset(tmp_path, tmp_path / "out.pdf")
    assert pypdf.PdfReader(tmp_path / "out.pdf").pages[0].extract_text() == text
