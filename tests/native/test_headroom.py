import subprocess
import sys
from string import ascii_lowercase

import numpy as np
import pytest
from scipy.sparse import identity, random_array
from support.command import PROGRAM, TICKETS, write_jsonl

import cflda
from cflda.native import headroom

GB = 2**30


def wide(n_words, n_labels):
    X = random_array((n_labels, n_words), density=5 / n_words, rng=np.random.default_rng(0))
    return X.tocsr().sign(), identity(n_labels, format="csr")


@pytest.mark.parametrize(
    ("line", "folder", "limit", "use", "prefix"),
    [
        ("0::/jobs/7", "jobs", "memory.max", "memory.current", ""),
        ("4:memory:/7", "memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
    ],
)
def test_a_container_leaves_what_none_of_its_processes_holds(
    line, folder, limit, use, prefix, tmp_path, monkeypatch
):
    (tmp_path / "own").write_text(f"{line}\n2:cpu:/\n")
    (tmp_path / "memory.max").write_text("max\n")
    (group := tmp_path / folder).mkdir()
    (group / limit).write_text(f"{64 * GB}\n")
    (group / use).write_text(f"{64 * GB - 1000}\n")
    parts = f"{prefix}active_file 200\n{prefix}inactive_file 30\n{prefix}shmem 4\n"
    (group / "memory.stat").write_text(parts)
    monkeypatch.setattr(headroom, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(headroom, "GROUPS", tmp_path)
    assert headroom.free_memory() == 1230


def test_dense_weights_are_refused_unless_asked_for(monkeypatch):
    monkeypatch.setattr(headroom, "free_memory", lambda: GB // 16)
    X, Y = wide(100_000, 250)
    for model in (cflda.LinearSVM(cost=1), cflda.FusedLDA()):
        with pytest.raises(
            MemoryError, match=r"100,000 words and 250 labels needs about 0\.\d+ GB"
        ):
            model.fit(X, Y)
    assert cflda.FusedLDA(shortlist=16).fit(X, Y).predict(X[:2]).shape == (2, 250)
    monkeypatch.setenv(headroom.OVERRIDE, "1")
    assert cflda.LinearSVM(cost=1).fit(X, Y).predict(X[:2]).shape == (2, 250)


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
def test_the_command_refuses_under_a_cap(tmp_path):
    rows = (
        {"text": " ".join(f"w{n}{k}" for k in ascii_lowercase[:20]), "labels": [f"l{n}"]}
        for n in range(10_000)
    )
    data = write_jsonl(tmp_path / "wide.jsonl", rows)
    train = [*PROGRAM, "train", data, "-o", tmp_path / "m.cflda", "--model", "svm"]
    capped = ["sh", "-c", 'ulimit -v 6000000 && OPENBLAS_NUM_THREADS=1 exec "$@"', "sh", *train]
    done = subprocess.run(capped, capture_output=True, text=True)
    assert done.returncode == 1
    for part in ("needs about 7.4", "--max-words", headroom.OVERRIDE):
        assert part in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
def test_a_cap_too_low_for_the_libraries_is_a_clear_error(tmp_path):
    train = [*PROGRAM, "train", TICKETS, "-o", tmp_path / "m.cflda"]
    capped = ["sh", "-c", 'ulimit -v 60000 && exec "$@"', "sh", *train]
    done = subprocess.run(capped, capture_output=True, text=True)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert line.startswith("Error: Out of memory")
