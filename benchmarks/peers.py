"""Installing the peers by package name. A peer that can't be had is named and left out."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from benchmarks.data import WORK
from benchmarks.trees import j48_missing

PYTHON_PEERS = WORK / "peers" / "python"
MALLET = WORK / "peers" / "mallet"
# Without their dependencies, which would bring a second NumPy. Those that ours lack are listed.
PACKAGES = {
    "bertopic": ["bertopic==0.17.4", "umap-learn", "pynndescent", "hdbscan", "plotly", "tqdm"],
    "fasttext": ["fasttext==0.9.3"],
    "napkinxc": ["napkinxc==0.7.2"],
    "omikuji": ["omikuji==0.5.2", "milksnake", "cffi", "pycparser"],
    "tomotopy": ["tomotopy==0.14.0"],
    "libmultilabel": ["libmultilabel==0.10.0", "liblinear-multicore==2.50.0", "tqdm"],
}


@cache
def available(peer: str) -> bool:
    """Install a peer if need be, or say why not."""
    installers = {"mallet": _install_mallet, "weka": _install_weka}
    reason = installers[peer]() if peer in installers else _install_from_pypi(peer)
    if reason:
        print(f"Going on without {peer}: {reason}.", file=sys.stderr)
    return not reason


def use_python_peers() -> None:
    """Make the installed packages importable in this process."""
    sys.path.append(str(PYTHON_PEERS))


def _install_from_pypi(peer: str) -> str | None:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--upgrade"]
    if (PYTHON_PEERS / peer).is_dir() or _run(*pip, "--target", PYTHON_PEERS, *PACKAGES[peer]):
        return None
    return "pip could not install it"


def _install_mallet() -> str | None:
    if (MALLET / "dist" / "mallet.jar").is_file():
        return None
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        return "it comes from conda-forge, which needs micromamba, mamba or conda"
    create = [conda, "create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge"]
    return None if _run(*create, "--prefix", MALLET, "mallet=2.0.8") else "it did not install"


def _install_weka() -> str | None:
    if j48_missing() and shutil.which("apt-get") and os.geteuid() == 0:
        _run("apt-get", "update", "-qq")
        _run("apt-get", "install", "-y", "-qq", "weka", "default-jdk-headless")
    return j48_missing()


def _run(*command: str | Path) -> bool:
    return subprocess.call(command, stdout=sys.stderr) == 0
