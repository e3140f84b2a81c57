"""From a request's body to checked values, or to a refusal that says what is wrong."""

import json
from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException

Body = TypeVar("Body", bound=BaseModel)


def from_json(kind: type[Body], body: bytes) -> Body:
    """Whatever its Content-Type says, since curl calls everything a form."""
    try:
        values = json.loads(body, object_pairs_hook=each_once)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"The body is not valid JSON: {error}.") from None
    if not isinstance(values, dict):
        raise HTTPException(422, 'The body must be an object, such as {"text": "..."}.')
    return checked(kind, values)


def each_once(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Of two values for one field, the last never wins in silence."""
    values: dict[str, Any] = {}
    for name, value in pairs:
        if name in values and values[name] != value:
            raise HTTPException(422, f"{name[:100]}: it is given twice, with different values.")
        values[name] = value
    return values


def checked(kind: type[Body], values: dict[str, Any]) -> Body:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors(include_input=False, include_url=False)[0]
        place = ".".join(map(str, first["loc"]))[:100] or "The body"
        raise HTTPException(
            422, f"{place}: {first['msg'].removeprefix('Value error, ')}."
        ) from None
