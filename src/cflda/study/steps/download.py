"""Fetching a data file from its address or a mirror, checked and whole or not at all."""

import hashlib
import math
import os
import re
import shutil
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cflda.atomic import atomic_path
from cflda.errors import CfldaError

MIRROR_VARIABLE = "CFLDA_DATA_MIRROR"
OWN_COPIES = "by-hand"
PAUSES: tuple[float, ...] = (1, 2, 4, 8, 16, 30)  # seconds between tries
LONGEST_PAUSE = 600  # that a server may ask for
QUICK_TRIES = 2  # after a failure that waiting is unlikely to mend
TIMEOUTS = (30, 60)  # seconds to connect, and to wait for the next bytes


class DownloadError(CfldaError):
    """A file that can't be had, or isn't the one that its checksum names."""


def download(urls: list[str], checksum: str, output: Path, downloads: Path | None = None) -> None:
    """Put the file at `output`: the user's own copy, or that of the first address that works.

    That copy is looked for under `downloads`, by default the folder of `output`. A mirror takes the
    place of every address.
    """
    own = (downloads or output.parent) / OWN_COPIES / output.name
    sources = {url: partial(fetch, url) for url in urls}
    if mirror := os.environ.get(MIRROR_VARIABLE):
        sources = {mirror: partial(copy_checked, Path(mirror).expanduser() / output.name)}
    if own.is_file():
        sources = {str(own): partial(copy_checked, own)} | sources
    causes = {}
    for name, get in sources.items():
        try:
            return get(checksum, output)
        except DownloadError as error:
            causes[name] = str(error)
    causes |= {url: "not tried" for url in urls if url not in causes}
    tried = [f"  {name}: {cause}" for name, cause in causes.items()]
    advice = f"  If you can get the file in another way, save it as {own.absolute()}"
    raise DownloadError("\n".join([f"Could not get {output.name}.", *tried, advice]))


class _Failure(NamedTuple):
    cause: str
    tries: float = math.inf  # the most that are worth making
    wait: float = 0  # seconds, as the server asked


def fetch(url: str, checksum: str, output: Path) -> None:
    """Download to `output`, trying again after a failure that may pass."""
    import pooch
    import requests

    for tries, pause in enumerate((*PAUSES, None), 1):
        try:
            with atomic_path(output) as temporary:
                pooch.HTTPDownloader(timeout=TIMEOUTS)(url, temporary, None)
                check_file(temporary, checksum, "the download")
            return
        except DownloadError as error:
            failure = _Failure(str(error), QUICK_TRIES)
        except requests.RequestException as error:
            failure = _diagnose(error)
        if pause is None or tries >= failure.tries:
            break
        wait = max(pause, failure.wait)
        print(f"{output.name}: {failure.cause}; trying again in {wait:.0f} s.", file=sys.stderr)
        time.sleep(wait)
    raise DownloadError(failure.cause)


def _diagnose(error: Any) -> _Failure:
    from requests import exceptions

    status = getattr(error.response, "status_code", None)
    if isinstance(error, exceptions.ProxyError) or status == 407:
        answer = status or next(iter(re.findall(r"connection failed: (\d+)", str(error))), None)
        what = f"refused the request ({answer})" if answer else "can't be reached"
        tries = math.inf if int(answer or 0) >= 500 else QUICK_TRIES
        return _Failure(f"your proxy {what}; see HTTPS_PROXY and NO_PROXY", tries)
    if status is not None:
        wait = _asked_wait(error.response.headers.get("Retry-After"))
        if wait > LONGEST_PAUSE:
            return _Failure(f"the server answered {status}, and asks to wait {wait:,.0f} s", 1)
        may_pass = wait or status >= 500 or status in (408, 429)
        return _Failure(f"the server answered {status}", math.inf if may_pass else 1, wait)
    if isinstance(error, exceptions.ChunkedEncodingError):
        return _Failure("the transfer was cut")
    if isinstance(error, exceptions.SSLError):
        return _Failure("the secure connection failed", QUICK_TRIES)
    is_offline = "NameResolutionError" in str(error)
    cause = "the server can't be reached or stopped answering"
    return _Failure(cause, QUICK_TRIES if is_offline else math.inf)


def _asked_wait(header: str | None) -> float:
    from urllib3 import Retry, exceptions

    try:
        return Retry().parse_retry_after(header) if header else 0
    except exceptions.InvalidHeader:
        return 0


def copy_checked(source: Path, checksum: str, output: Path) -> None:
    """Copy a local file under the same test as a download."""
    if not source.is_file():
        raise DownloadError("the mirror has no such file")
    with atomic_path(output) as temporary:
        shutil.copyfile(source, temporary)
        check_file(temporary, checksum, source.name)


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
