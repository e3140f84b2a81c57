"""The arithmetic behind the recorded times, and the lock on a results folder."""

import os

import pytest

from cflda.errors import CfldaError
from cflda.study.jobs.invocation import Invocation
from cflda.study.jobs.timing import summarise_origins, summarise_times


def start(at, cores=2):
    return {"stage": "invocation", "ended": at, "cores": cores}


def job(stage, output, ended, work, peak_mb=100):
    times = {"ended": ended, "work": work, "seconds": work + 2}
    return {"stage": stage, "output": output, "peak_mb": peak_mb, **times}


FIRST = [start(0), job("compile", "k", 12, 10), job("train", "a", 90, 70, 300)]
FIRST.append(job("train", "b", 100, 80))


def test_one_invocation():
    summary = summarise_times(FIRST, {"k", "a", "b"})
    assert summary["stages"]["train"] == {"jobs": 2, "seconds": 154, "peak_mb": 300}
    assert (summary["wall_seconds"], summary["invocations"]) == (100, 1)
    assert summary["overhead_share"] == pytest.approx(1 - (2 * 10 + 70 + 80) / 200)


def test_a_job_that_ran_again_counts_once_and_the_pause_not_at_all():
    records = [*FIRST, start(500), start(1000), job("train", "a", 1050, 40)]
    summary = summarise_times(records, {"k", "a", "b"})
    assert summary["stages"]["train"] == {"jobs": 2, "seconds": 124, "peak_mb": 100}
    assert (summary["wall_seconds"], summary["invocations"]) == (150, 2)


def test_what_is_not_known_is_not_given():
    assert summarise_times(FIRST, {"a", "unrecorded"})["wall_seconds"] is None
    assert summarise_times([start(0, cores=None), *FIRST[1:]], {"a"})["overhead_share"] is None


def test_only_the_commits_of_results_that_are_left_count():
    old, new = {"commit": "1", "clean": False}, {"commit": "2", "clean": True}
    records = [start(0), job("train", "a", 1, 1) | old, job("train", "b", 2, 1) | old]
    records += [start(5), job("train", "a", 6, 1) | new]
    assert summarise_origins(records, {"a"})["commits"] == [new | {"jobs": 1}]
    unknown = {"commit": None, "clean": None}
    assert summarise_origins(records, {"a", "b", "unrecorded"})["commits"] == [
        each | {"jobs": 1} for each in (new, old, unknown)
    ]


def test_two_runs_cannot_share_a_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    first, second = Invocation(str(tmp_path)), Invocation(str(tmp_path))
    first.begin(1)
    with pytest.raises(CfldaError, match="Another run is working"):
        second.begin(1)
    first._lock.close()
    second._lock.close()
