"""What a job records of its commit and its machine."""

import subprocess

from cflda.study.jobs.origin import arithmetic, source_state


def test_the_commit_is_clean_until_a_source_differs(tmp_path):
    def git(*arguments):
        command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    unknown = {"commit": None, "clean": None}
    (tmp_path / "src").mkdir()
    (tmp_path / "src/a.py").write_text("")
    git("init")
    assert source_state(tmp_path) == unknown
    git("add", ".")
    git("commit", "--no-verify", "--no-gpg-sign", "-m", "First")
    (tmp_path / "notes.md").write_text("")
    assert source_state(tmp_path) == {"commit": git("log", "--format=%H"), "clean": True}
    assert source_state(tmp_path / "src") == unknown
    (tmp_path / "src/b.py").write_text("")
    assert source_state(tmp_path)["clean"] is False


def test_other_instructions_are_other_arithmetic(monkeypatch):
    before = arithmetic()
    monkeypatch.setenv("NUMBA_CPU_NAME", "another")
    assert arithmetic() != before
