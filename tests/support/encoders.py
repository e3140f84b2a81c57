"""The real encoder, for the tests that may download it."""

import json
import os

import pytest

needs_encoder = pytest.mark.skipif(
    not os.environ.get("CFLDA_TEST_DOWNLOADS"),
    reason="set CFLDA_TEST_DOWNLOADS=1 to let tests download minilm from Hugging Face",
)


def encoder_copy(folder, **files):
    """A folder with minilm's files, and other JSON files by name, with "__" for "/"."""
    from cflda.encoders.source import find

    source, original = find("minilm")
    for name in source.checksums:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to((original / name).resolve())
    for name, content in files.items():
        path = folder / f"{name.replace('__', '/')}.json"
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_text(json.dumps(content))
    return folder
