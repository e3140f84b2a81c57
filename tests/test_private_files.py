"""An unfinished file is its owner's alone. A finished one has the usual permissions."""

import os

import pytest

from cflda.atomic import atomic_path


@pytest.mark.parametrize(
    ("umask", "old_mode", "mode"),
    [(0o022, None, 0o644), (0o002, None, 0o664), (0o077, None, 0o600), (0o022, 0o640, 0o640)],
)
def test_a_file_is_private_until_it_is_finished(umask, old_mode, mode, tmp_path):
    target, before = tmp_path / "tags.csv", os.umask(umask)
    try:
        if old_mode:
            target.touch(old_mode)
        with atomic_path(target) as temporary:
            temporary.write_text("a customer's words")
            assert temporary.stat().st_mode & 0o777 == 0o600
    finally:
        os.umask(before)
    assert target.stat().st_mode & 0o777 == mode
    assert list(tmp_path.iterdir()) == [target]
