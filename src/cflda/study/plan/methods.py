"""The config's methods and measures, checked against the models and the measures that exist."""

from functools import cache
from typing import Any

import cflda
from cflda.errors import CfldaError
from cflda.models.registry import NAMED_MODELS, make_model
from cflda.study.plan.config import Config, ConfigError, check_names, typed, typed_params
from cflda.study.plan.measures import KEYS, METRICS, TITLES, canonical, is_ours
from cflda.study.plan.own_code import is_reference
from cflda.study.plan.protocols import METHODS
from cflda.study.plan.search import Search
from cflda.study.plan.tagger import TAGGER, TEXT

# Seeds come from the config's `seed`, and threads from the rule.
RESERVED_PARAMS = ("random_state", "n_jobs")
# The columns of scores.csv that aren't measures.
NO_MEASURES = (*KEYS, "headline", "chosen")


def further_measures(config: Config) -> dict[str, str | None]:
    """The measures that it names beyond METRICS, each with its `module:name` if it is not ours."""
    theirs = {name: given for name, given in config.get("measures", {}).items() if given}
    for name in theirs:
        if is_ours(name) or name in (*NO_MEASURES, "ceiling"):
            raise ConfigError(f"measures.{name}", "that name is taken. Give yours another.")
    named = {"measures": list(config.get("measures", {}))}
    for name, comparison in config.get("comparisons", {}).items():
        named[f"comparisons.{name}.metrics"] = comparison.get("metrics", [])
    for name, method in config["methods"].items():
        named[f"methods.{name}.search_by"] = [method.get("search_by", METRICS[0])]
    known = [*TITLES, "precision_at_5", "ndcg_at_5", *theirs]
    for place, names in named.items():
        check_names(place, "measure", [name for name in names if not is_ours(name)], known)
    every = (canonical(name) for names in named.values() for name in names)
    return {name: theirs.get(name) for name in every if name not in METRICS}


def search_of(method: Config, variant: Config, measures: dict[str, str | None]) -> Search | None:
    """A parameter that a variant sets is not searched."""
    values = {
        name: [*map(typed, tried)]
        for name, tried in method.get("search", {}).items()
        if name not in variant.get("params", {})
    }
    measure = canonical(method.get("search_by", METRICS[0]))
    cutoff = variant.get("headline") or method.get("headline", "native")
    return Search(values, measure, measures.get(measure), cutoff) if values else None


def reads_text(name: str, method: Config) -> bool:
    """Whether it gets raw texts. Only a researcher's own model has the choice."""
    model = method.get("model", name)
    usual = TEXT if model == TAGGER else "counts"
    given = method.get("input", usual)
    if given != usual and not is_reference(model):
        cause = f"{model} takes only {usual}. The choice is for a model of your own, module:name."
        raise ConfigError(f"methods.{name}.input", cause)
    return bool(given == TEXT)


def check_method(config: Config, name: str) -> None:
    """Check the names of its parameters, and that it fits the parts of the study that name it."""
    method, place = config["methods"][name], f"methods.{name}"
    model = method.get("model", name)
    known = [key for key in default_params(model) if key not in RESERVED_PARAMS]
    entries = {f"{place}.params": typed_params(method)}
    entries[f"{place}.search"] = {k: typed(v[0]) for k, v in method.get("search", {}).items()}
    for label, variant in method.get("variants", {}).items():
        entries[f"{place}.variants.{label}.params"] = typed_params(variant)
    for where, params in entries.items() if model in (*NAMED_MODELS, TAGGER) else ():
        if reserved := set(params) & set(RESERVED_PARAMS):
            raise ConfigError(where, f"the workflow sets {min(reserved)} itself.")
        if model == TAGGER:
            _check_tagger(where, typed_params(method) | params)
        else:
            check_names(where, "parameter", params, known)
    in_readings, in_etas = (
        name in config.get(part, {}).get("methods", []) for part in ("readings", "eta_study")
    )
    if in_readings and "estimate" not in known:
        raise ConfigError("readings.methods", f"{name} is not L-LDA or Dependency-LDA.")
    if in_etas:
        check_names(f"eta_study.methods.{name}", "parameter", ["weight_scale"], known)
    is_papers = in_readings or in_etas or ("reconstruction" in config and name in METHODS)
    if is_papers and "search" in method:
        cause = f"the paper's study needs {name} as it is. Search in a method with another name."
        raise ConfigError(f"{place}.search", cause)


@cache
def default_params(model: str) -> dict[str, Any]:
    """Those of one of our estimators."""
    return make_model(model).get_params(deep=False) if model in NAMED_MODELS else {}


def _check_tagger(place: str, params: Config) -> None:
    try:
        cflda.Tagger(**params)
    except CfldaError as error:
        raise ConfigError(place, str(error)) from None
