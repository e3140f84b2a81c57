"""Fetching a data file from its address or a mirror, checked and whole or not at all."""

import hashlib
import os
import shutil
import time
from pathlib import Path

from cflda.atomic import atomic_path
from cflda.errors import CfldaError
from cflda.study.jobs.job import run_job

MIRROR_VARIABLE = "CFLDA_DATA_MIRROR"
PAUSES = (0.5, 1.0)  # seconds before the second and the third try
TIMEOUTS = (3, 10)  # seconds to connect, and to wait for the next bytes


class DownloadError(CfldaError):
    """A file that can't be had, or isn't the one that its checksum names."""


def download(url: str, checksum: str, output: Path, skip_option: str) -> None:
    """Put the file at `output`. `skip_option` is the config entry that does without it."""
    mirror = os.environ.get(MIRROR_VARIABLE)
    try:
        if mirror:
            copy_checked(Path(mirror).expanduser() / output.name, checksum, output)
        else:
            fetch(url, checksum, output)
    except DownloadError as error:
        raise DownloadError(
            f"Could not get {output.name}: {error}.\n"
            f"Its address is {url}\n"
            f"  To use your own copy, put it in a folder and set {MIRROR_VARIABLE} to that.\n"
            f"  To leave its data set out:  ./run --config {skip_option}\n"
            f"  To try without any data:    ./run demo"
        ) from None


def fetch(url: str, checksum: str, output: Path) -> None:
    """Download to `output`, trying again after a failure that may pass."""
    import pooch
    import requests

    for pause in (*PAUSES, None):
        try:
            with atomic_path(output) as temporary:
                pooch.HTTPDownloader(timeout=TIMEOUTS)(url, temporary, None)
                check_file(temporary, checksum, "the download")
            return
        except DownloadError as error:
            cause = str(error)
        except requests.HTTPError as error:
            status = getattr(error.response, "status_code", 500)
            cause = f"the server answered {status}"
            if status < 500 and status not in (408, 429):
                break
        except requests.exceptions.ChunkedEncodingError:
            cause = "the transfer was cut"
        except requests.exceptions.SSLError:
            cause = "the secure connection failed"
        except requests.RequestException:
            cause = "the server can't be reached or stopped answering"
        if pause is not None:
            time.sleep(pause)
    raise DownloadError(cause)


def copy_checked(source: Path, checksum: str, output: Path) -> None:
    """Copy a local file under the same test as a download."""
    if not source.is_file():
        raise DownloadError(f"the mirror {source.parent} has no such file")
    with atomic_path(output) as temporary:
        shutil.copyfile(source, temporary)
        check_file(temporary, checksum, str(source))


def check_file(path: Path, checksum: str, name: str) -> None:
    """Raise unless the file has this checksum."""
    found = file_checksum(path, checksum.split(":")[0])
    if found != checksum:
        raise DownloadError(f"{name} has the wrong checksum, {found} instead of {checksum}")


def file_checksum(path: Path, kind: str = "sha256") -> str:
    """A file's SHA-256, or with "git_blob" the id that git gives it, as "kind:digits"."""
    header = f"blob {path.stat().st_size}\0".encode()
    digest = hashlib.sha1(header) if kind == "git_blob" else hashlib.sha256()
    with path.open("rb") as file:
        return f"{kind}:{hashlib.file_digest(file, lambda: digest).hexdigest()}"


if __name__ == "__main__":
    run_job("download", download)
