"""Settings for all tests."""

import os

import pytest

# `./run test` has a process on each core, so none needs a pool of BLAS threads.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


@pytest.fixture(autouse=True, scope="session")
def _own_cache_of_vectors(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CFLDA_CACHE_DIR", str(tmp_path_factory.mktemp("vectors")))
        yield


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep a file's tests on one worker, so that its fixtures are built once."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}.{item.path.stem}"))
