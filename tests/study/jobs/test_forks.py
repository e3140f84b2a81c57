import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from cflda.study.jobs.fork_server import start_server
from cflda.study.jobs.forks import SERVER_VARIABLE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the server")

JOB = """
import os, sys, time
print(os.getpid(), "sklearn" in sys.modules, os.environ.get("GIVEN"), flush=True)
exec(sys.argv[1])
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forks")
    (folder / "job.py").write_text(JOB)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv(SERVER_VARIABLE, "")
        with start_server() as server:
            address = Path(json.loads(os.environ[SERVER_VARIABLE])[1])
            yield folder
        # Leaving the block closed its input, as the end of Snakemake does.
        assert (server.returncode, address.parent.exists()) == (0, False)


def start(code, **variables):
    command = [sys.executable, "-m", "cflda.study.jobs.forks", "job", code]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=os.environ | {"GIVEN": "this"} | variables, **pipes)


@pytest.mark.parametrize(
    ("code", "status", "said"),
    [
        ("pass", 0, ""),
        ("sys.exit(3)", 3, ""),
        ("sys.exit('No such file.')", 1, "No such file."),
        ("1 / 0", 1, "ZeroDivisionError"),
        ("os.kill(os.getpid(), 9)", 1, "job was killed"),
    ],
)
def test_a_fork_has_the_libraries_and_ends_as_the_job_would(folder, code, status, said):
    with start(code) as job:
        out, errors = job.communicate(timeout=120)
    assert (out.split()[1:], job.returncode) == (["True", "this"], status)
    assert said in errors


def test_a_fork_ends_when_its_job_is_killed(folder):
    with start("time.sleep(600)") as job:
        fork = psutil.Process(int(job.stdout.readline().split()[0]))
        job.kill()
    assert psutil.wait_procs([fork], timeout=60)[1] == []


@pytest.mark.parametrize("other", ["environment", "socket"])
def test_a_job_with_no_server_of_its_own_runs_by_itself(folder, other):
    prefix, address = json.loads(os.environ[SERVER_VARIABLE])
    named = ["/other", address] if other == "environment" else [prefix, f"{address}-gone"]
    with start("pass", **{SERVER_VARIABLE: json.dumps(named)}) as job:
        assert job.communicate(timeout=120)[0].split() == [str(job.pid), "False", "this"]
