"""From --set, --optimize, --seed and --jobs to estimators."""

import json
from contextlib import suppress
from typing import Any

from cflda.checks import suggestion
from cflda.cli.options import Training
from cflda.errors import InputError
from cflda.models.registry import make_model

CONSTANTS = {"none": None, "null": None, "true": True, "false": False}


def model_params(names: list[str], training: Training) -> dict[str, dict[str, Any]]:
    """Each named model's parameters. A setting goes to every model that has it, and one must."""
    settings = [_parse(setting) for setting in training.settings or []]
    if training.optimize is not None:
        if training.optimize not in ("micro", "macro"):
            raise InputError(f"--optimize takes micro or macro, not {training.optimize!r}.")
        settings.append(("optimize", training.optimize))
    wanted: dict[str, Any] = {}
    for param, value in settings:
        if repr(wanted.setdefault(param, value)) != repr(value):  # 1, 1.0 and true all differ
            raise InputError(f"{param} is set twice, to {wanted[param]!r} and to {value!r}.")
    known = {name: make_model(name).get_params(deep=False) for name in names}
    offered = sorted({param for params in known.values() for param in params})
    for param in wanted:
        if param not in offered:
            raise InputError(
                f"There is no parameter {param!r} in {', '.join(names)}. "
                + suggestion(param, offered)
            )
    common = {"random_state": training.seed, "n_jobs": training.jobs or -1}
    return {
        name: common | {param: value for param, value in wanted.items() if param in params}
        for name, params in known.items()
    }


def _parse(setting: str) -> tuple[str, Any]:
    name, equals, text = (part.strip() for part in setting.partition("="))
    if not (name and equals):
        raise InputError(f"--set takes NAME=VALUE, not {setting!r}.")
    name = name.replace("-", "_")
    if name in ("random_state", "n_jobs"):
        raise InputError(f"Set {name} with {'--jobs' if name == 'n_jobs' else '--seed'}.")
    if text.lower() in CONSTANTS:
        return name, CONSTANTS[text.lower()]
    for convert in (int, float, json.loads):
        with suppress(ValueError):
            return name, convert(text)
    return name, text
