"""A checksum within a file, for those in which an edit would leave no other trace."""

import re
from hashlib import sha256
from pathlib import Path

_CHECKSUM = re.compile(r"cflda-[0-9a-f]{12}")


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
