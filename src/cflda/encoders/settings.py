"""How an encoder reads a text, from the files that sentence-transformers keeps beside a model."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from cflda.errors import InputError

DEFAULT_TOKENS = 512
_OLD_POOLINGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


class Layer(NamedTuple):
    """One of a model's modules."""

    kind: str  # such as "Transformer", "Pooling" or "Dense"
    path: str  # of its files, within the model's folder


class Settings(NamedTuple):
    """A model that says nothing of them has mean pooling and no prompt."""

    layers: list[Layer]
    pooling: str  # several are joined by "+"
    prompt: str  # goes before every text
    pools_prompt: bool
    lowercase: bool
    most_tokens: int


def read_layers(folder: Path) -> list[Layer]:
    """The modules that a model lists, in order. Refuses a model that has code of its own."""
    path = folder / "modules.json"
    try:
        modules = [(str(module["type"]), str(module["path"])) for module in read_json(path)]
    except (KeyError, TypeError):
        raise InputError(f"{path} is not a list of modules, each with a type and a path.") from None
    for kind, _ in modules:
        if not kind.startswith("sentence_transformers."):
            raise InputError(
                f"The encoder in {folder} has code of its own, {kind}, and cflda never runs a "
                "model's code."
            )
    return [Layer(kind.rpartition(".")[2], place) for kind, place in modules]


def files_of(layer: Layer, folder: Path) -> Path:
    """A layer's folder, which must be one whose files get checksums."""
    if not re.fullmatch(r"\.?|[0-9]_\w*", layer.path):
        raise InputError(f"The encoder in {folder} has a layer in an unusual place, {layer.path}.")
    return folder / layer.path


def is_static(folder: Path) -> bool:
    """Whether the model is a table of token vectors, from model2vec or sentence-transformers."""
    if layers := read_layers(folder):
        return layers[0].kind == "StaticEmbedding"
    config = read_json(folder / "config.json")
    return isinstance(config, dict) and config.get("model_type") == "model2vec"


def read_settings(folder: Path) -> Settings:
    """What the model's files say, and the defaults where they say nothing."""
    layers = read_layers(folder)
    paths = {layer.kind: layer.path for layer in layers}
    pooling = read_json(folder / paths.get("Pooling", "1_Pooling") / "config.json")
    modes = pooling.get("pooling_mode") or [
        mode for key, mode in _OLD_POOLINGS.items() if pooling.get(key)
    ]
    transformer = read_json(folder / "sentence_bert_config.json")
    whole = read_json(folder / "config_sentence_transformers.json")
    return Settings(
        layers,
        modes if isinstance(modes, str) else "+".join(modes) or "mean",
        whole.get("prompts", {}).get(whole.get("default_prompt_name")) or "",
        pooling.get("include_prompt", True),
        transformer.get("do_lower_case", False),
        transformer.get("max_seq_length") or _most_tokens(folder, is_bare=not layers),
    )


def _most_tokens(folder: Path, is_bare: bool) -> int:
    limits = [
        read_json(folder / "tokenizer_config.json").get("model_max_length"),
        read_json(folder / "config.json").get("max_position_embeddings") or DEFAULT_TOKENS,
    ]
    if is_bare:  # an export keeps the sentence model's limit only here
        limits.append(
            (read_json(folder / "tokenizer.json").get("truncation") or {}).get("max_length")
        )
    return int(min(limit for limit in limits if limit and limit > 0))


def read_json(path: Path) -> Any:
    """A file's value, or an empty dict if there is no such file."""
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as fault:
        raise InputError(f"{path} is not JSON: {fault}") from None
