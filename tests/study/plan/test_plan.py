"""From a config to the runs that it asks for, or to a message."""

import re

import pytest
import yaml
from support.workflow import read_rows

from cflda.study.launch import PAPER_CONFIG
from cflda.study.plan.config import DEFAULT_CONFIG, ROOT, SCHEMA, ConfigError, read_config
from cflda.study.plan.study import Study


@pytest.fixture
def plan(tmp_path):
    def make(text=""):
        (tmp_path / "mine.yaml").write_text(text)
        return Study(read_config(DEFAULT_CONFIG, tmp_path / "mine.yaml"))

    return make


def test_the_default_study_has_every_published_cell(plan):
    planned = {(d, c.method, c.eta) for d, cells in plan().cells.items() for c in cells}
    published = {
        (row["dataset"], row["method"], row["eta"])
        for row in read_rows(ROOT / "config/published.csv")
    }
    assert published < planned
    assert {cell for cell in planned if cell[2] not in ("", "0.25", "0.5")} == {
        cell for cell in published if cell[2]
    }


def test_the_repaired_set_has_only_main_runs(plan):
    assert not any(cell.variant or cell.eta for cell in plan().cells["rcv1subset1-repaired"])


@pytest.mark.parametrize(("method", "usual"), [("wl-lda-v", "2"), ("wd-lda", "3")])
def test_each_eta_is_trained_once(plan, method, usual):
    cells = [cell for cell in plan().cells["enron"] if cell.method == method and cell.eta]
    assert [cell.run.grid[cell.position]["weight_scale"] for cell in cells] == [
        0.25,
        0.5,
        *range(1, 9),
    ]
    assert [cell.eta for cell in cells if cell.run.name == method] == [usual]
    assert [len(cell.run.grid) for cell in (cells[0], cells[-1])] == [2, 7]


def test_only_weighted_runs_with_no_held_out_fit_take_the_counted_frequencies(plan):
    study = plan("methods: {auto: {model: wd-lda}}\nonly_methods: wd-lda,dep-lda,svm,auto")
    runs = study.runs("rcv1subset1-repaired").values()
    assert [run.name for run in runs if run.takes_frequencies] == ["wd-lda"]


def test_picks(plan):
    study = plan("only_datasets: enron, medical, bibtex\nskip_datasets: [bibtex]\nmain_only: true")
    assert list(study.datasets) == ["medical", "enron"]
    assert set(study.downloads) == {"medical.arff", "medical.xml", "enron.arff", "enron.xml"}
    assert not any("." in run for run in study.runs("enron"))


def test_a_variant_can_keep_to_some_data_sets(plan):
    study = plan("methods: {svm: {variants: {v: {params: {cost: 1e-1}, datasets: [enron]}}}}")
    assert [dataset for dataset in study.datasets if "svm.v" in study.runs(dataset)] == ["enron"]
    assert study.runs("enron")["svm.v"].grid == [{"cost": 0.1}]


def test_a_failed_download_costs_every_set_that_needs_the_file_and_a_failed_fit_none(plan):
    study, output = plan("skip_datasets: bookmarks"), "results/downloads/rcv1sub1.rda"
    lost = study.unavailable({"stage": "download", "output": output})
    assert lost == ["rcv1subset1", "rcv1subset1-repaired"]
    assert not study.unavailable({"stage": "train", "output": "results/runs/enron/svm.npz"})


def test_each_of_our_files_has_a_second_address_by_its_checksum(plan):
    for name, (urls, checksum) in plan("{}").downloads.items():
        assert urls[0].endswith(f"/{name}")
        assert urls[1].endswith(f"/content/{checksum.replace('git_blob', 'sha1_git')}/raw/")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("split: 2", "no key 'split'. Did you mean 'splits'?"),
        ("splits: 0", "at splits: 0 is less than"),
        ("only_methods: svn", "no method 'svn'. Did you mean 'svm'?"),
        ("skip_datasets: bookmark", "no data set 'bookmark'"),
        ("only_datasets: enron\nskip_datasets: enron", "nothing to run"),
        ("datasets: {enron: {drop_emtpy: true}}", "at datasets.enron: there is no key"),
        ("datasets: {a: {dta: a.arff}}", "Did you mean 'data'?"),
        ("datasets: {a: {}}", "give either data or generate"),
        ("datasets: {a: {data: nowhere.arff}}", "at datasets.a.data: there is no file"),
        ("datasets: {a: {data: {url: 'http://127.0.0.1/a.arff'}}}", "give one checksum"),
        ("datasets: {enron: {data: {sha256: abc}}}", "64 hexadecimal digits"),
        ("datasets: {enron: {data: {url: ['http://127.0.0.1/raw/']}}}", "ends in the file's name"),
        ("datasets: {enron: {data: {url: 'http://127.0.0.1/medical.arff'}}}", "a different file"),
        ("datasets: {../a: {data: a.arff}}", "a name starts with a letter"),
        ("methods: {wd_lda: {}}", "no model 'wd_lda'. Did you mean 'wd-lda'?"),
        ("methods: {svm: {params: {cots: 1}}}", "no parameter 'cots'. Did you mean 'cost'?"),
        ("methods: {svm: {params: {random_state: 1}}}", "sets random_state itself"),
        ("methods: {svm: {headline: top}}", "at methods.svm.headline"),
        ("methods: {svm: {variants: {v: {params: {c: 1}}}}}", "svm.variants.v.params"),
        ("methods: {svm: {variants: {v: {params: {}, datasets: [x]}}}}", "no data set 'x'"),
        ("eta_study: {datasets: [arts]}", "at eta_study.datasets"),
        ("eta_study: {methods: [svm]}", "no parameter 'weight_scale'"),
        ("verify: {one_method: {bibtex: lda}}", "no method 'lda'"),
        ("seed: 1\nsplits: 2\nseed: 3", "line 3: 'seed' is given twice"),
        ("seed: [", "mine.yaml"),
    ],
)
def test_a_mistake_is_named(plan, text, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        plan(text)


def test_the_guide_explains_every_key():
    guide = (ROOT / "config/README.md").read_text(encoding="utf-8")

    def keys(schema):
        if isinstance(schema, dict):
            yield from schema.get("properties", {})
            for part in schema.values():
                yield from keys(part)

    assert {
        key for key in keys(yaml.safe_load(SCHEMA.read_bytes())) if f"`{key}`" not in guide
    } == set()


def test_the_paper_alone_has_the_published_cells_and_the_whole_studys_jobs():
    paper, whole = (Study(read_config(DEFAULT_CONFIG, *more)) for more in ([PAPER_CONFIG], []))
    planned = {(d, c.method, c.eta) for d, cells in paper.cells.items() for c in cells}
    rows = read_rows(ROOT / "config" / "published.csv")
    assert planned == {(row["dataset"], row["method"], row["eta"]) for row in rows} | {
        (row["dataset"], "l-lda-v", "") for row in rows
    }
    assert not paper.reconstruction.datasets
    for dataset in paper.datasets:
        assert all(whole.runs(dataset)[name] == run for name, run in paper.runs(dataset).items())
        assert not paper.readings[dataset]


def test_each_reading_is_fitted_once_and_the_headline_never_again(plan):
    fits = {method: job.fits for method, job in plan().readings["medical"].items()}
    counts = {method: len(own) for method, own in fits.items()}
    assert counts.pop("l-lda-v") == 1
    assert counts == {"wl-lda-v": 3, "wl-lda-g": 7, "l-lda": 3, "wd-lda": 7, "dep-lda": 3}
    assert fits["l-lda"] == [
        ("e", 1, ["1", "2", "4", "8", "16"]),
        ("e", 5, ["averaged"]),
        ("e", 5, ["1", "4"]),
    ]
    assert not plan().readings["ohsumed"]
