"""Refusing work that the memory at hand can't hold."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from cflda.errors import input_error

OVERRIDE = "CFLDA_IGNORE_MEMORY"
TOO_LITTLE_TO_CHECK = 2**26
OWN_GROUPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def check_memory(needed: float, work: str, advice: str) -> None:
    """Raise an `InputError` that is also a `MemoryError`, if so many more bytes can't be had."""
    if needed < TOO_LITTLE_TO_CHECK or os.environ.get(OVERRIDE, "0") not in ("", "0"):
        return
    if needed > (free := free_memory()):
        raise input_error(
            MemoryError,
            f"{work} needs about {needed / 2**30:.2f} GB of memory, and {free / 2**30:.2f} GB is "
            f"at hand. {advice} To go on regardless, set {OVERRIDE}=1 in the environment.",
        )


def free_memory() -> int:
    """The least of what the machine, a container and `ulimit -v` leave to this process."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *(limit - used.rss for limit in _group_limits())]
    if hasattr(psutil, "RLIMIT_AS") and (addresses := process.rlimit(psutil.RLIMIT_AS)[0]) >= 0:
        room.append(addresses - used.vms)
    return max(min(room), 0)


def _group_limits() -> Iterator[int]:
    """Of this process's control groups and all above them, in either version."""
    for line in OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        name, own = "memory.limit_in_bytes" if controllers else "memory.max", Path(path.lstrip("/"))
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # no such limit, or "max"
                yield int((GROUPS / controllers / group / name).read_text())
