"""Taking model files apart and putting them together again, with valid checksums."""

import io
import json
import zipfile

import numpy as np

MANIFEST = "cflda-model.json"


def unpack(path):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(members.pop(MANIFEST)), members


def pack(path, manifest, members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest))
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def npy_bytes(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def estimator_record(manifest):
    """Of a model that is one estimator."""
    return manifest["predictor"]["state"]["fitted"]["state"]


def estimator_fields(manifest):
    return estimator_record(manifest)["fields"]["items"]
