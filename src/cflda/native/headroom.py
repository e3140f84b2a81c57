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
# A control group's limit, its use, and the cached files within that use, which give way.
VERSION_1 = (
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    ("total_active_file", "total_inactive_file"),
)
VERSION_2 = "memory.max", "memory.current", ("active_file", "inactive_file")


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
    room = [psutil.virtual_memory().available, *_room_in_groups()]
    if hasattr(psutil, "RLIMIT_AS") and (addresses := process.rlimit(psutil.RLIMIT_AS)[0]) >= 0:
        room.append(addresses - process.memory_info().vms)
    return max(min(room), 0)


def _room_in_groups() -> Iterator[int]:
    """What all their processes leave of the limits of our control groups and those above them."""
    for line in OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        limit, use, cached = VERSION_1 if controllers else VERSION_2
        own = Path(path.lstrip("/"))
        for folder in (GROUPS / controllers / group for group in (own, *own.parents)):
            with suppress(OSError, ValueError):  # no such limit, or "max"
                room = int((folder / limit).read_text()) - int((folder / use).read_text())
                parts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield room + sum(int(parts.get(name, 0)) for name in cached)
