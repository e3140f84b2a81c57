"""Reading and checking the study's config, so that a mistake stops the workflow at once."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from cflda.checks import suggestion
from cflda.errors import CfldaError
from cflda.models.registry import NAMED_MODELS
from cflda.study.plan.own_code import is_reference
from cflda.study.plan.tagger import TAGGER
from cflda.study.project import ROOT

DEFAULT_CONFIG = ROOT / "config" / "config.yaml"
SCHEMA = ROOT / "workflow" / "schemas" / "config.schema.yaml"

Config = dict[str, Any]
_PAPERS_STUDY_ONLY = ("fresh", "main_only", "skip_methods")


class ConfigError(CfldaError):
    """A config that is mistyped or contradicts itself."""

    def __init__(self, place: str, cause: str) -> None:
        super().__init__(f"Error in the config{f', at {place}' if place else ''}: {cause}")


def read_config(*paths: Path) -> Config:
    """Lay each file over those before it, as Snakemake does."""
    config: Config = {}
    for path in paths:
        check_unique_keys(path)
        config = overlaid(config, yaml.safe_load(path.read_bytes()) or {})
    return config


def check_config(config: Config) -> None:
    """Check the config against its schema, and each name against what it refers to.

    The config is completed in place.
    """
    if config.get("standalone") and isinstance(config.get("datasets"), dict):
        _add_our_datasets(config["datasets"])
    validator = jsonschema.Draft202012Validator(yaml.safe_load(SCHEMA.read_bytes()))
    for error in list(validator.iter_errors(config)):
        _read_as_typed(config, error)
    # An unknown key comes first: it is the likely cause of a missing one.
    errors = sorted(
        validator.iter_errors(config), key=lambda error: error.validator != "additionalProperties"
    )
    if errors:
        _raise_readably(errors[0])
    if config.get("standalone"):
        _add_our_methods(config)
    if folds := config.get("folds"):
        # With this share, the corrected t-test is Bouckaert and Frank's for k folds.
        config |= {"splits": folds, "train_share": (folds - 1) / folds}
    for place, kind, names in _references(config):
        known = [*NAMED_MODELS, TAGGER] if kind == "model" else config[kind.replace(" ", "") + "s"]
        check_names(place, kind, names, known)


def check_names(place: str, kind: str, names: Iterable[Any], known: Collection[str]) -> None:
    """Raise for the first of `names` that isn't known, and suggest what was meant."""
    for name in names:
        if name not in known:
            hint = suggestion(str(name), known)
            raise ConfigError(place, f"there is no {kind} {name!r}. {hint}")


def check_unique_keys(path: str | Path) -> None:
    """YAML lets the second of two equal keys silently replace the first."""
    try:
        nodes = [yaml.compose(Path(path).read_bytes(), yaml.SafeLoader)]
    except (OSError, yaml.YAMLError) as error:
        raise ConfigError(str(path), str(error)) from None
    while nodes:
        node = nodes.pop()
        if isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if str(key.value) in seen:
                    line = key.start_mark.line + 1
                    raise ConfigError(f"{path}, line {line}", f"{key.value!r} is given twice.")
                seen.add(str(key.value))
                nodes.append(value)


def picks(config: Config, key: str) -> list[str]:
    """The names under `key`: a list, or on a command line one string with commas."""
    value = config.get(key) or []
    return value.replace(",", " ").split() if isinstance(value, str) else value


def typed_params(entry: Config) -> Config:
    """An entry's `params`, each as `typed`."""
    return {name: typed(value) for name, value in entry.get("params", {}).items()}


def typed(value: Any) -> Any:
    """YAML reads 1e-3 as text, and --config reads every nested value so."""
    with suppress(ValueError):
        return json.loads(value) if isinstance(value, str) else value
    return value


def sides(comparison: Config) -> tuple[str, str]:
    """The two runs of a comparison, each a method or `method.variant`."""
    return comparison["better"], comparison["than"]


def _read_as_typed(config: Any, error: jsonschema.ValidationError) -> None:
    """--config gives `true`, and every nested number, as text."""
    if error.validator == "type" and isinstance(error.instance, str) and error.absolute_path:
        *parents, key = error.absolute_path
        with suppress(ValueError):
            reduce(getitem, parents, config)[key] = json.loads(error.instance.lower())


def _add_our_datasets(datasets: Config) -> None:
    """An entry that names no data is one of ours, with its addresses, checksums and preparation."""
    ours = read_config(DEFAULT_CONFIG)["datasets"]
    for name, entry in datasets.items():
        if not entry:
            check_names("datasets", "data set of ours", [name], ours)
        given = entry or {}
        if name in ours and isinstance(given, dict) and not {"data", "generate"} & set(given):
            base = {key: ours[name][key] for key in ours[name] if key not in _PAPERS_STUDY_ONLY}
            datasets[name] = overlaid(base, given)


def _add_our_methods(config: Config) -> None:
    """A method of ours has the paper's settings and cutoff, and only the variants named."""
    ours = read_config(DEFAULT_CONFIG)["methods"]
    named = [run for each in config.get("comparisons", {}).values() for run in sides(each)]
    for name in dict.fromkeys([*config["methods"], *(run.partition(".")[0] for run in named)]):
        if name in ours and config["methods"].get(name, {}).get("model", name) == name:
            variants = ours[name].get("variants", {})
            if not ours[name].get("variants_only"):
                variants = {key: variants[key] for key in variants if f"{name}.{key}" in named}
            base = ours[name] | {"variants": variants}
            config["methods"][name] = overlaid(base, config["methods"].get(name, {}))


def _references(config: Config) -> Iterator[tuple[str, str, Iterable[str]]]:
    """Each place that names something, with the kind of thing and the names."""
    for key in ("only_datasets", "skip_datasets"):
        yield key, "data set", picks(config, key)
    yield "only_methods", "method", picks(config, "only_methods")
    for name, method in config["methods"].items():
        model = method.get("model", name)
        yield f"methods.{name}", "model", [] if is_reference(model) else [model]
        for label, variant in method.get("variants", {}).items():
            yield f"methods.{name}.variants.{label}", "data set", variant.get("datasets", [])
    for name, dataset in config["datasets"].items():
        yield f"datasets.{name}.skip_methods", "method", dataset.get("skip_methods", [])
    for name, comparison in config.get("comparisons", {}).items():
        yield f"comparisons.{name}", "method", [run.partition(".")[0] for run in sides(comparison)]
        yield f"comparisons.{name}.datasets", "data set", comparison.get("datasets", [])
    for key in ("eta_study", "readings"):
        if section := config.get(key):
            yield f"{key}.datasets", "data set", section["datasets"]
            yield f"{key}.methods", "method", section["methods"]
    if reconstruction := config.get("reconstruction"):
        yield "reconstruction.datasets", "data set", reconstruction["datasets"]
    if verify := config.get("verify"):
        yield "verify", "data set", [*verify["every_method"], *verify["one_method"]]
        yield "verify.readings", "data set", verify.get("readings", {})
        yield "verify.reconstruction", "data set", verify.get("reconstruction", {})
        yield "verify.evidence", "data set", verify.get("evidence", [])
        yield "verify.one_method", "method", verify["one_method"].values()


def _raise_readably(error: jsonschema.ValidationError) -> None:
    place = ".".join(map(str, error.absolute_path))
    schema: Any = error.schema
    instance: Any = error.instance
    if error.validator == "additionalProperties":
        check_names(place, "key", instance, schema["properties"])
    if error.validator == "oneOf":
        raise ConfigError(place, f"{schema['description']}.")
    if error.validator == "pattern" and "description" in schema:
        raise ConfigError(place, f"{instance!r} won't do: {schema['description']}.")
    raise ConfigError(place, f"{error.message}.")


def overlaid(base: Any, overlay: Any) -> Any:
    """Mappings are merged, and anything else is replaced."""
    if isinstance(base, dict) and isinstance(overlay, dict):
        return base | {key: overlaid(base.get(key), value) for key, value in overlay.items()}
    return overlay
