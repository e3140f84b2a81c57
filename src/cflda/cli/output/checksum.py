"""Checksums within a file or attached to it, for edits that would leave no other trace."""

import os
import re
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path

_CHECKSUM = re.compile(r"cflda-[0-9a-f]{12}")
_ATTRIBUTE = "user.cflda.sha256"


def checksum(text: str) -> str:
    """The word to put near the end of this text."""
    return f"cflda-{sha256(text.encode(errors='backslashreplace')).hexdigest()[:12]}"


def matches_checksum(path: Path) -> bool:
    """Whether the file's last checksum is that of all the rest."""
    text = path.read_bytes().decode()
    if not (found := _CHECKSUM.findall(text)):
        return False
    before, _, after = text.rpartition(found[-1])
    return checksum(before + after) == found[-1]


def attach_checksum(path: Path) -> None:
    """As an extended attribute, where the system has those. No reader of the file sees it."""
    with suppress(OSError, AttributeError):
        os.setxattr(path, _ATTRIBUTE, _digest(path))


def differs_from_attached(path: Path) -> bool:
    """Whether the file has such a checksum, and has changed since."""
    with suppress(OSError, AttributeError):
        return os.getxattr(path, _ATTRIBUTE) != _digest(path)
    return False


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return file_digest(file, "sha256").digest()
