"""How an encoder reads a text, from the files that sentence-transformers keeps beside a model."""

import json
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


class Settings(NamedTuple):
    """A model that says nothing of them has mean pooling and no prompt."""

    modules: list[str]  # the kinds of its layers, such as "Transformer" and "Pooling"
    pooling: str  # several are joined by "+"
    prompt: str  # goes before every text
    pools_prompt: bool
    lowercase: bool
    most_tokens: int


def read_settings(folder: Path) -> Settings:
    """Refuses a model that has code of its own."""
    modules = _read(folder / "modules.json") or []
    for module in modules:
        if not module["type"].startswith("sentence_transformers."):
            raise InputError(
                f"The encoder in {folder} has code of its own, {module['type']}, and cflda never "
                "runs a model's code."
            )
    paths = {module["type"].rpartition(".")[2]: module["path"] for module in modules}
    pooling = _read(folder / paths.get("Pooling", "1_Pooling") / "config.json")
    modes = pooling.get("pooling_mode") or [
        mode for key, mode in _OLD_POOLINGS.items() if pooling.get(key)
    ]
    transformer = _read(folder / "sentence_bert_config.json")
    whole = _read(folder / "config_sentence_transformers.json")
    return Settings(
        list(paths),
        modes if isinstance(modes, str) else "+".join(modes) or "mean",
        whole.get("prompts", {}).get(whole.get("default_prompt_name")) or "",
        pooling.get("include_prompt", True),
        transformer.get("do_lower_case", False),
        transformer.get("max_seq_length") or _most_tokens(folder, is_bare=not modules),
    )


def _most_tokens(folder: Path, is_bare: bool) -> int:
    limits = [
        _read(folder / "tokenizer_config.json").get("model_max_length"),
        _read(folder / "config.json").get("max_position_embeddings") or DEFAULT_TOKENS,
    ]
    if is_bare:  # an export keeps the sentence model's limit only here
        limits.append((_read(folder / "tokenizer.json").get("truncation") or {}).get("max_length"))
    return int(min(limit for limit in limits if limit and limit > 0))


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as fault:
        raise InputError(f"{path} is not JSON: {fault}") from None
