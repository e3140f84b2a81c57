import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest
from support.report_folder import (
    ALL_RUNS,
    MAIN_RUNS,
    PUBLISHED,
    add_readings,
    read_csv,
    write_csv,
    write_study,
)

from cflda.errors import DataError
from cflda.study.release.differences import first_difference
from cflda.study.report.render import render, typeset


def rendered(folder, *args, **options):
    write_study(folder, *args, **options)
    return readme(folder)


def readme(folder):
    render(folder, PUBLISHED, folder)
    return (folder / "README.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    write_study(
        folder, datasets=["medical", "enron", "mine"], runs=ALL_RUNS, splits=3, fresh=["mine"]
    )
    add_readings(folder)
    files = render(folder, PUBLISHED, folder, figures=True)
    typeset(folder, folder / "article.pdf")
    return folder, files


def test_table_4_has_the_mean_the_deviation_and_the_papers_figure(full):
    folder, _ = full
    wanted = {"dataset": "enron", "method": "wd-lda", "variant": "", "eta": ""}.items()
    rows = [row for row in read_csv(folder / "scores.csv") if wanted <= row.items()]
    values = [float(row["micro_f1"]) for row in rows if row["headline"] == "1"]
    (cell,) = (row for row in read_csv(folder / "tables/table-4.csv") if wanted <= row.items())
    mean, deviation = np.mean(values), np.std(values, ddof=1)
    keys = ("mean", "std", "published_mean", "published_std", "difference")
    expected = [mean, deviation, 0.523, 0.0114, mean - 0.523]
    assert [float(cell[key]) for key in keys] == pytest.approx(expected, abs=1e-6)
    text = (folder / "README.md").read_text(encoding="utf-8")
    assert f"{mean:.3f} ±{f'{deviation:.3f}'[1:]}" in text
    assert "| bookmarks | ours | not run |" in text


def test_every_table_of_the_paper_comes_as_csv_and_ascii_latex(full):
    folder, files = full
    names = {path.as_posix() for path in files}
    assert {f"tables/table-{n}.{kind}" for n in range(2, 8) for kind in ("csv", "tex")} <= names
    for path in folder.glob("tables/*.tex"):
        text = path.read_text(encoding="ascii")
        columns = len(re.search(r"\\begin\{tabular\}\{(\w+)\}", text)[1])
        rows = [line for line in text.splitlines() if line.endswith(r"\\")]
        assert {row.count(" & ") + 1 for row in rows} == {columns}
        assert (r"\pm" in "".join(rows)) <= ("standard deviation" in text), path.name


def test_links_lead_somewhere_and_the_page_needs_no_other_file(full):
    folder, _ = full
    text, page = (
        (folder / name).read_text(encoding="utf-8") for name in ("README.md", "index.html")
    )
    for link in re.findall(r"\]\(([^)]+)\)", text):
        assert link.startswith("../") or f'id="{link[1:]}"' in page or (folder / link).is_file()
    figures = list(folder.glob("figures/*.svg"))
    assert len(figures) == 11
    assert all(ElementTree.parse(path).getroot().tag.endswith("svg") for path in figures)
    assert re.findall(r'src="(\w+)', page) == ["data"] * len(figures)
    assert page.count("<table>") == text.count("\n|:--")


def test_every_figure_comes_as_a_pdf_in_which_verify_sees_a_change(full, tmp_path):
    figures = full[0] / "figures"
    assert {p.stem for p in figures.glob("*.pdf")} == {p.stem for p in figures.glob("*.svg")}
    writer = pypdf.PdfWriter(clone_from=figures / "mean-ranks.pdf")
    writer.write(tmp_path / "copy.pdf")
    assert not first_difference(figures / "mean-ranks.pdf", tmp_path / "copy.pdf")

    write_study(tmp_path, datasets=["medical", "enron"], splits=2)
    render(tmp_path, PUBLISHED, tmp_path, figures=True)
    assert first_difference(figures / "mean-ranks.pdf", tmp_path / "figures/mean-ranks.pdf")


def test_another_process_in_another_locale_writes_the_same_bytes(full, tmp_path):
    folder, files = full
    script = "import sys; from cflda.study.report.render import render; render(*sys.argv[1:])"
    other = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONHASHSEED": "7"}
    command = [sys.executable, "-c", script, folder, PUBLISHED, tmp_path]
    subprocess.run(command, env=os.environ | other, check=True)
    assert [p for p in files if (tmp_path / p).read_bytes() != (folder / p).read_bytes()] == []


def test_generated_data_gets_no_verdict_and_no_published_figure(tmp_path):
    names = ["demo", "medical"]
    write_study(tmp_path, datasets=names, generated=names, runs=ALL_RUNS, splits=2)
    add_readings(tmp_path)
    text = readme(tmp_path)
    assert "Specification curve" in text
    assert not list(tmp_path.glob("article.*"))
    everything = text + (tmp_path / "summary.txt").read_text(encoding="utf-8")
    assert "| medical (generated) |" in text
    assert not re.search(r"Verdict|Holds|[Nn]ot shown|\| [Pp]aper \||bookmarks|0\.805", everything)
    assert {row["published_mean"] for row in read_csv(tmp_path / "tables/table-4.csv")} == {""}


@pytest.mark.parametrize("dataset", ["enron", "mine"])
@pytest.mark.parametrize(
    "runs",
    [
        [("svm", "", "")],
        [("wd-lda", "", 4)],
        [("svm-selected", "chi-square", "")],
        [("fused", "svm-only", "")],
        [("chi-lda", "", ""), ("dep-lda", "", "")],
        [("my-method", "", "")],
        ALL_RUNS,
    ],
    ids=lambda runs: f"{runs[0][0]}-{len(runs)}",
)
def test_any_subset_on_one_split_is_reported(tmp_path, dataset, runs):
    generated = [dataset] if dataset == "mine" else []
    text = rendered(tmp_path, datasets=[dataset], generated=generated, runs=runs, splits=1)
    last = read_csv(tmp_path / "scores.csv")[-1]
    run = {key: last[key] for key in ("method", "variant", "eta")} | {"headline": "1"}
    (row,) = (row for row in read_csv(tmp_path / "scores.csv") if run.items() <= row.items())
    assert f"{float(row['micro_f1']):.3f}" in text
    assert not re.search(r"\bnan\b|None|Holds|Not shown", text)


def test_users_names_stay_text(tmp_path):
    name = "=<b>x</b>|$1_*"
    runs = [*MAIN_RUNS, ("svm", name, ""), (name, "", "")]
    rendered(tmp_path, datasets=["medical", name], runs=runs, splits=2)
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    assert "SVM (=&lt;b&gt;x&lt;/b&gt;|$1_*) − SVM</td>" in page
    assert read_csv(tmp_path / "tables/table-4.csv")[-1]["dataset"] == f"'{name}"
    assert r"\textbar{}\$1\_" in (tmp_path / "tables/table-4.tex").read_text()


@pytest.mark.parametrize(
    ("gain", "sentences"),
    [
        (0.0, ["topic model adds little to", "Dep-LDA and WD-LDA on 1 of 1 (significantly on 1)"]),
        (0.4, ["topic model adds to", "best published figure in Micro-F1 on 1 of 1"]),
        (-0.1, ["topic model adds little to", "best published figure in Micro-F1 on 0 of 1"]),
    ],
)
def test_the_findings_beyond_the_paper_follow_the_scores(tmp_path, gain, sentences):
    def level(method, variant, **_):
        return 0.5 + {("fused", ""): gain, ("chi-lda", ""): 0.1}.get((method, variant), 0)

    text = rendered(tmp_path, level, datasets=["medical"], runs=ALL_RUNS)
    assert [sentence for sentence in sentences if sentence not in text] == []


def test_a_verdict_that_moves_is_named(tmp_path):
    def level(method, cutoff, **_):
        return 0.5 if method != "wd-lda" else 0.4 if cutoff == "top-k" else 0.6

    text = rendered(tmp_path, level, datasets=["medical"], runs=MAIN_RUNS[2:5])
    assert (
        "| Holds (2/0) | same (2/0) | same (2/0) | **Does not hold (0/2)** | same (2/0) |" in text
    )
    assert "reading, 2 firmly hold and 9 were not run." in text
    assert "stays the same throughout for 0 of 2." in text
    assert "Beyond the paper" not in text


def test_methods_are_ranked_under_the_same_cutoff(tmp_path):
    def level(method, cutoff, **_):
        if method == "svm":
            return 0.4 if cutoff == "native" else 0.7
        return 0.6 if method == "dep-lda" else 0.5

    text = rendered(tmp_path, level, datasets=["medical"])
    assert "best mean rank in Macro-F1 goes to SVM;" in text
    assert "It goes to Dep-LDA if each method keeps its headline cutoff" in text


def test_the_report_says_where_chi_lda_trails(tmp_path):
    def level(dataset, method, cutoff, **_):
        ahead = (method, cutoff) == ("svm", "proportional") or (dataset, method) == ("a", "l-lda")
        return 0.7 if ahead else 0.6 if method == "chi-lda" else 0.5

    runs = [*MAIN_RUNS, ("chi-lda", "", "")]
    text = rendered(tmp_path, level, datasets=["medical", "a", "b"], fresh=["a", "b"], runs=runs)
    assert "never trails the SVM with its own decisions." in text
    assert "trails the SVM under the same cutoff in Micro-F1 on 2 of them" in text
    assert "trails L-LDA in Micro-F1 on a" in text


def test_what_the_headline_cutoff_hides_is_named(tmp_path):
    def level(dataset, variant, cutoff, **_):
        return 0.5 - 0.2 * (
            variant == "uniform-topics" and (cutoff == "top-k" or dataset == "bibtex")
        )

    runs = [("dep-lda", "", ""), ("dep-lda", "uniform-topics", "")]
    text = rendered(tmp_path, level, datasets=["medical", "bibtex"], runs=runs)
    assert re.search(r"On medical they add nothing .* first, and \+0.(20|19)", text)


def test_tables_2_and_3_say_where_they_differ_from_the_paper(tmp_path):
    text = rendered(tmp_path, datasets=["medical", "enron"], splits=1)
    assert text.count("agree with the paper's on 2 of 2") == 2
    rows = read_csv(tmp_path / "datasets.csv")
    write_csv(tmp_path / "datasets.csv", [rows[0], rows[1] | {"labels": 200}])
    assert readme(tmp_path).count("on 1 of 2 data sets. They differ on enron.") == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: [*lines, lines[1]], r"line \d+: the row repeats line 2"),
        (lambda lines: [lines[0], lines[1][:20]], "line 2: the row and the header differ"),
        (lambda lines: [lines[0], lines[1].replace(",0.", ",7.")], "line 2: micro_f1 can't be"),
        (lambda lines: lines[1:], "line 1: there is no column dataset"),
    ],
)
def test_damaged_scores_are_refused(tmp_path, change, message):
    write_study(tmp_path, datasets=["medical"], splits=1)
    path = tmp_path / "scores.csv"
    path.write_text("\n".join(change(path.read_text().splitlines())))
    with pytest.raises(DataError, match=f"scores.csv, {message}"):
        render(tmp_path, PUBLISHED, tmp_path)
