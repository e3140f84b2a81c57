"""Running a step's function as a job: flags in, a short error or a record of its time out.

python -m cflda.study.jobs.job STAGE MODULE:FUNCTION [FLAGS]
"""

import argparse
import gc
import inspect
import json
import os
import resource
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_args, get_origin

import psutil

from cflda.atomic import write_text
from cflda.errors import CfldaError, DataError
from cflda.models.registry import NAMED_MODELS, make_model
from cflda.study.jobs.origin import arithmetic, source_state

# Names the folder where each job leaves its record. The workflow sets it.
RECORDS_VARIABLE = "CFLDA_JOB_RECORDS"


def run_job(stage: str, step: Callable[..., None], flags: list[str]) -> None:
    """Call `step` with one command-line flag for each of its parameters."""
    arguments = vars(_parser(step).parse_args(flags))
    record: dict[str, Any] = {"stage": stage, "output": str(arguments["output"])}
    # A commit may be made, or a node differ, within one run of the workflow.
    record |= source_state() | {"arithmetic": arithmetic()}
    loading: list[float] = []
    try:
        with ExitStack() as stack:
            if arguments.get("model") in NAMED_MODELS:
                stack.enter_context(_load_model(arguments["model"], loading.append))
            began = time.perf_counter()
            _call(step, arguments)
    except CfldaError as error:
        _leave(record | {"error": str(error), "in_data": isinstance(error, DataError)})
        sys.exit(str(error))
    except Exception as error:
        _leave(record | {"error": f"The {stage} step failed on {record['output']}: {error!r}"})
        raise
    _leave(record | {"work": time.perf_counter() - began - sum(loading)})
    gc.freeze()  # Python then exits at once


def process_age() -> float:
    """Seconds since this process started."""
    started = psutil.Process().create_time()
    if sys.platform == "linux":
        # Linux gives the time of boot only to the second, but the time since then exactly.
        return time.clock_gettime(time.CLOCK_BOOTTIME) - (started - psutil.boot_time())
    return time.time() - started


def _load_model(name: str, on_exit: Callable[[float], None]) -> AbstractContextManager[Any]:
    """Import a model, and time the loading of its kernels: both are start-up, and not work."""
    # Collecting garbage among the libraries' many lasting objects would take a fifth of the time.
    gc.disable()
    from numba.core.event import install_timer

    make_model(name)
    gc.freeze()
    gc.enable()
    return install_timer("numba:compiler_lock", on_exit)


def _maker(kind: Any) -> Callable[..., Any] | None:
    """A named tuple has no flag, but those of its method `read`, or else of its fields."""
    return getattr(kind, "read", kind) if hasattr(kind, "_fields") else None


def _flagged(function: Callable[..., Any]) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(function).parameters.values():
        maker = _maker(parameter.annotation)
        yield from _flagged(maker) if maker else [parameter]


def _call(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    values = {}
    for name, parameter in inspect.signature(function).parameters.items():
        maker = _maker(parameter.annotation)
        values[name] = _call(maker, arguments) if maker else arguments[name]
    return function(**values)


def _parser(step: Callable[..., None]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=step.__doc__)
    for parameter in _flagged(step):
        kind = parameter.annotation
        options: dict[str, Any] = {"required": parameter.default is parameter.empty}
        if kind == list[Path]:
            options |= {"type": Path, "nargs": "*"}
        elif Path in get_args(kind):  # Path | None: a rule may pass the flag with nothing after it
            options |= {"type": Path, "nargs": "?"}
        else:
            options["type"] = json.loads if get_origin(kind) in (dict, list) else kind
        if not options["required"]:
            options["default"] = parameter.default
        parser.add_argument(f"--{parameter.name.replace('_', '-')}", **options)
    return parser


def _leave(record: dict[str, Any]) -> None:
    if folder := os.environ.get(RECORDS_VARIABLE):
        record |= {"ended": time.time(), "seconds": process_age(), "peak_mb": _peak_mb()}
        write_text(Path(folder, f"{uuid.uuid4().hex}.json"), json.dumps(record))


def _peak_mb() -> float:
    if sys.platform == "linux":
        # getrusage would report the peak of the parent that forked this process, if larger.
        status = Path("/proc/self/status").read_text()
        own = int(status.split("VmHWM:")[1].split()[0]) if "VmHWM:" in status else 0
        return max(own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2


if __name__ == "__main__":
    run_job(sys.argv[1], resolve_name(sys.argv[2]), sys.argv[3:])
