"""What only a real process shows: imports, pipes, signals and the built package."""

import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path
from subprocess import PIPE

import pytest
from support.command import NEW_TICKETS, PROGRAM, ROOT, TICKETS, cflda, write_jsonl

import cflda as library

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "cflda", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "Examples:" in done.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "scipy", "sklearn", "numba", "jinja2", "matplotlib"}


@posix_only
def test_a_closed_standard_output_is_no_error():
    done = subprocess.run(["sh", "-c", '"$@" >&-', "sh", *PROGRAM, "--version"], stderr=PIPE)
    assert (done.returncode, done.stderr) == (0, b"")


def test_version_and_bare_help():
    assert cflda("--version").out == f"cflda {library.__version__}\n"
    assert cflda().out == cflda("--help").out


@posix_only
@pytest.mark.parametrize("verb", ["predict", "explain"])
def test_a_closed_pipe_ends_quietly_whatever_the_locale(model, verb):
    data = write_jsonl(Path("d.jsonl"), [{"id": "包裹", "text": "late parcel"}] * 5000)
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    with subprocess.Popen(
        [*PROGRAM, verb, model, data], stdout=PIPE, stderr=PIPE, env=ascii_only
    ) as process:
        assert "包裹" in process.stdout.readline().decode()
        process.stdout.close()
        assert all(line.startswith(b"Note: ") for line in process.stderr)
    assert process.returncode == 141


@posix_only
def test_ctrl_c_does_not_wait_for_the_training_threads():
    script = """if True:
        import signal, threading
        from cflda import Tagger
        from cflda.cli import main
        from cflda.native.threads import map_threads

        def endless(*_, **__):
            print("training", flush=True)
            map_threads(lambda _: threading.Event().wait(), range(2), 2)

        Tagger.fit = endless
        signal.signal(signal.SIGINT, signal.default_int_handler)
        main()
    """
    command = [sys.executable, "-c", script, "train", TICKETS, "-o", "m"]
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "training\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[1].endswith("Interrupted.\n")
        finally:
            process.kill()
    assert process.returncode == 130
    assert not list(Path().iterdir())


def test_the_wheel_works_alone_with_nowhere_to_cache():
    """Files stand where the cache folders would go, which stops even root from writing."""
    hatchling = pytest.importorskip("hatchling.builders.wheel")
    [wheel] = hatchling.WheelBuilder(str(ROOT)).build(directory="dist", versions=["standard"])
    zipfile.ZipFile(wheel).extractall("site")
    for package in list(Path("site").rglob("__init__.py")):
        (package.parent / "__pycache__").touch()
    shutil.copy(TICKETS, "home")
    script = f"""if True:
        import sys
        sys.modules.update(dict.fromkeys(["snakemake", "matplotlib", "pandas", "yaml", "pooch"]))
        import cflda.cli
        assert cflda.cli.__file__.startswith({str(Path("site").resolve())!r})
        train = ["train", {str(TICKETS)!r}, "-o", "m", "--model", "svm"]
        explain = ["explain", "m", {str(NEW_TICKETS)!r}, "--html", "why.html"]
        sys.exit(cflda.cli.run(train) or cflda.cli.run(explain))
    """
    blocked = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(Path.cwd() / "home"))
    environment = os.environ | blocked | {"PYTHONPATH": str(Path("site").resolve())}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert "<mark" in Path("why.html").read_text()


@posix_only
def test_sigterm_during_predict_leaves_only_the_old_output(model):
    Path("out").write_text("old")
    line = [*PROGRAM, "predict", model, "-", "-o", "out", "--force"]
    with subprocess.Popen(line, stdin=PIPE) as process:
        # More than a pipe holds, so the command is at work when this returns.
        process.stdin.write(b'{"text": "late parcel"}\n' * 20_000)
        process.stdin.flush()
        assert len(list(Path().iterdir())) == 2
        process.terminate()
        process.wait()
    assert process.returncode == -signal.SIGTERM
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out", "old")]
