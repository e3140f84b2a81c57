"""Starting a job as a fork of a process that has imported the libraries already.

    python -m cflda.study.jobs.forks MODULE [ARGUMENTS]

does what `python -m MODULE` does. Importing scikit-learn and numba takes as long as a fit, and the
study has hundreds of jobs. The server holds none of the steps' code, and ends with its Snakemake.
A job that has no server, as on a cluster or in another environment, simply runs by itself.
"""

import json
import os
import runpy
import socket
import sys

SERVER_VARIABLE = "CFLDA_JOB_SERVER"  # this environment's prefix, and the server's socket
STREAMS = (0, 1, 2)


def run_module(module: str, *arguments: str) -> None:
    """Be `python -m module`."""
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def main(command: list[str]) -> None:
    """Hand the command, our streams and our environment to the server, and end as the job does."""
    prefix, address = json.loads(os.environ.get(SERVER_VARIABLE, "[null, null]"))
    with socket.socket(socket.AF_UNIX) as connection:
        if prefix != sys.prefix or connection.connect_ex(address):
            return run_module(*command)
        socket.send_fds(connection, [b"\n"], STREAMS)
        connection.sendall(json.dumps([command, dict(os.environ)]).encode() + b"\n")
        status = connection.recv(1)
    sys.exit(status[0] if status else f"{command[0]} was killed, perhaps for lack of memory.")


if __name__ == "__main__":
    main(sys.argv[1:])
