"""The process that `forks` hands its jobs to."""

import contextlib
import gc
import importlib
import json
import os
import signal
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from pathlib import Path

from cflda.study.jobs.forks import SERVER_VARIABLE, STREAMS, run_module

LIBRARIES = ("scipy.stats", "sklearn.base", "sklearn.linear_model", "sklearn.utils.multiclass")
# Snakemake sets these for each job, but a library reads them once, when it is imported.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def start_server() -> subprocess.Popen[bytes]:
    """Start a server for the jobs that this process starts. It lives while the result does."""
    command, pipe = [sys.executable, "-m", __name__], subprocess.PIPE
    server = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | ONE_THREAD)
    if server.stdout and (announcement := server.stdout.readline()):
        os.environ[SERVER_VARIABLE] = announcement.decode().strip()
    return server


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = request_queue_size = 4096  # Snakemake decides how many jobs run at once

    def service_actions(self) -> None:
        super().service_actions()
        with contextlib.suppress(BlockingIOError):
            if not os.read(0, 1):  # Snakemake has ended, in whatever way
                sys.exit()


class _Job(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        _, streams, _, _ = socket.recv_fds(self.connection, 1, len(STREAMS))
        for theirs, ours in zip(streams, STREAMS, strict=True):
            os.dup2(theirs, ours)
        command, environment = json.loads(self.rfile.readline())
        os.environ.clear()
        os.environ.update(environment)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=self._end_with_the_client, daemon=True).start()
        status = _status_of(lambda: run_module(*command))
        sys.stdout.flush()
        self.connection.sendall(bytes([status]))

    def _end_with_the_client(self) -> None:
        self.connection.recv(1)
        os._exit(1)


def _status_of(job: Callable[[], None]) -> int:
    """Run a job, and deal with its end as Python would."""
    try:
        job()
    except SystemExit as end:
        if not isinstance(end.code, str):
            return end.code or 0
        print(end.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    else:
        return 0
    return 1


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.set_blocking(0, False)
    # Only this user can enter the folder, and so reach the socket.
    with tempfile.TemporaryDirectory(prefix="cflda-") as folder:
        address = str(Path(folder, "jobs"))
        try:
            server = _Server(address, _Job)
        except OSError:  # such as a path too long for a socket; the jobs then start by themselves
            return
        print(json.dumps([sys.prefix, address]), flush=True)
        for library in LIBRARIES:
            importlib.import_module(library)
        importlib.import_module("numba.core.registry").cpu_target.target_context.refresh()
        gc.freeze()
        server.serve_forever(poll_interval=0.1)


if __name__ == "__main__":
    _serve()
