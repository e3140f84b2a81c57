"""JSON for scripts."""

import json
import re
from typing import Any

# json escapes the C0 controls alone. These steer a terminal too, or can't be encoded.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False)


def json_line(value: Any) -> str:
    """One line of JSON that keeps other scripts readable and holds no control character."""
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", _ENCODER.encode(value))


def tags_object(id: str | int, tags: dict[str, float]) -> dict[str, Any]:
    """One document's tags, as `predict` and the service give them."""
    return {"id": id, "labels": list(tags), "scores": rounded(tags)}


def passage_objects(passages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One document's passages, from `Tagger.passages`."""
    return [
        {"start": own["start"], "end": own["end"]}
        | {"labels": list(own["tags"]), "scores": rounded(own["tags"])}
        for own in passages
    ]


def rounded(scores: dict[str, float]) -> dict[str, float]:
    """Six significant digits are more than any score deserves."""
    return {name: float(f"{score:.6g}") for name, score in scores.items()}
