"""Fixtures of the tests that run the command."""

import pytest
from support.command import sample_tagger


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """A quick topic model of the sample."""
    path = tmp_path_factory.mktemp("model") / "tickets.cflda"
    sample_tagger("l-lda").save(path)
    return path


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
