"""The model file's container: a zip of one JSON manifest and .npy arrays.

Reading raises `ValueError` or one of zipfile's errors for whatever is wrong. Every size that a
file claims is checked against the file's real size before any memory is taken for it.
"""

import json
import math
import zipfile
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

MANIFEST = "cflda-model.json"
# A zip's first member has its name at this offset, which identifies even a truncated file.
NAME_OFFSET = 30
# How many times the file's size its contents may be. Models reach about 10, and zip bombs 1,000.
MAX_EXPANSION = 250
# Parsed JSON is much larger than its text. We don't compress it, but another zip tool may have.
MAX_MANIFEST_EXPANSION = 10
ARRAY_KINDS = "biuf"


def write_archive(file: BinaryIO, manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """Write the same bytes for the same contents: the members carry no real date."""
    text = json.dumps(manifest, allow_nan=False, separators=(",", ":"))
    for compression in (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED):
        file.truncate(file.seek(0))
        with zipfile.ZipFile(file, "w", compression, compresslevel=1) as archive:
            archive.writestr(zipfile.ZipInfo(MANIFEST), text)
            for name, array in arrays.items():
                with archive.open(name, "w", force_zip64=True) as member:
                    npy.write_array(member, array, version=(1, 0), allow_pickle=False)
        if _unpacked_size(archive) <= MAX_EXPANSION * file.tell():
            return


def is_model_file(file: BinaryIO) -> bool:
    """Whether a seekable file is a model's, whole or not."""
    start = file.read(100)
    if start.startswith(b"PK") and start[NAME_OFFSET:].startswith(MANIFEST.encode()):
        return True
    with suppress(Exception), zipfile.ZipFile(file) as archive:  # bad bytes can raise anything
        return MANIFEST in archive.namelist()
    return False


class ArchiveReader:
    """The members of an open model file."""

    def __init__(self, archive: zipfile.ZipFile, file_size: int) -> None:
        self._archive, self._file_size = archive, file_size
        self._unread = {member.filename: member for member in archive.infolist()}

    def manifest(self) -> Any:
        member = self._take(MANIFEST)
        if member.file_size > MAX_MANIFEST_EXPANSION * self._file_size:
            raise ValueError(f"its manifest claims {member.file_size:,} bytes")
        with self._archive.open(member) as stream:
            return json.loads(stream.read(member.file_size).decode())

    def array(self, name: str) -> np.ndarray:
        if (claimed := _unpacked_size(self._archive)) > MAX_EXPANSION * self._file_size:
            raise ValueError(f"it has {self._file_size:,} bytes, but claims {claimed:,}")
        member = self._take(name)
        with self._archive.open(member) as stream:
            if npy.read_magic(stream) != (1, 0):
                raise ValueError(f"{name} is not in version 1.0 of NumPy's format")
            shape, _, dtype = npy.read_array_header_1_0(stream)
            if dtype.kind not in ARRAY_KINDS:
                raise ValueError(f"{name} doesn't hold numbers")
            if math.prod(shape) * dtype.itemsize != member.file_size - stream.tell():
                raise ValueError(f"{name} claims the shape {shape}, which isn't its size")
            stream.seek(0)
            array = npy.read_array(stream, allow_pickle=False)
        return array.astype(dtype.newbyteorder("="), copy=False)

    def _take(self, name: str) -> zipfile.ZipInfo:
        """Hand out each member once, or a short manifest could ask for any amount of memory."""
        if name not in self._unread:
            raise ValueError(f"{name} is missing, or is used twice")
        member = self._unread.pop(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} has an unknown compression")
        return member


def _unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())
