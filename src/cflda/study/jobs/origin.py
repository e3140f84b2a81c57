"""Where a result comes from: the commit, the machine and the software."""

import hashlib
import os
import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

from cflda.study.project import ROOT

NUMERICAL = ("numpy", "scipy", "numba", "llvmlite", "scikit-learn")
PACKAGES = ("cflda", *NUMERICAL, "snakemake")
# What can change a result. An edit to a page of the manual, or a published report, can't.
SOURCES = ("src", "workflow", "config", "Snakefile", "pyproject.toml", "requirements.txt")
# These make a library use other instructions than the processor's own.
_OVERRIDES = ("NUMBA_CPU_", "NUMBA_ENABLE_AVX", "NUMBA_OPT", "NPY_", "OPENBLAS_CORETYPE")


def source_state(root: Path = ROOT) -> dict[str, Any]:
    """The commit, and whether the sources are as it has them. Outside a clone neither is known."""

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(root), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    unknown = {"commit": None, "clean": None}
    if not (root / ".git").exists():  # git would answer for any repository above it
        return unknown
    try:
        changes = git("status", "--porcelain", "--untracked-files=normal", "--", *SOURCES)
        return {"commit": git("rev-parse", "HEAD"), "clean": not changes}
    except (OSError, subprocess.CalledProcessError):
        return unknown


def machine() -> dict[str, Any]:
    """The software and the hardware."""
    packages = {name: version(name) for name in PACKAGES}
    return {"packages": packages, "python": platform.python_version(), "hardware": hardware()}


def hardware() -> dict[str, Any]:
    """This machine, for a record of timings."""
    import joblib  # which most jobs don't need

    memory = round(psutil.virtual_memory().total / 2**30)
    return {"cpu": _cpu_name(), "cores": joblib.cpu_count(), "memory_gb": memory}


def arithmetic() -> str:
    """A hash of what decides how sums are rounded: the processor, its features, the libraries."""
    facts = [_cpu_name(), *map(_cpu_fact, ("model", "flags", "CPU part", "Features"))]
    facts += [platform.python_version(), *platform.libc_ver(), platform.mac_ver()[0]]
    facts += map(version, NUMERICAL)
    facts += sorted(f"{k}={v}" for k, v in os.environ.items() if k.startswith(_OVERRIDES))
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _cpu_name() -> str:
    if sys.platform == "darwin":
        return subprocess.getoutput("/usr/sbin/sysctl -n machdep.cpu.brand_string")
    return _cpu_fact("model name") or platform.machine()


def _cpu_fact(name: str) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else []:
        key, _, value = line.partition(":")
        if key.strip() == name:
            return value.strip()
    return ""
