"""What requests and answers hold. They check the former, and describe both in OpenAPI."""

from dataclasses import fields
from typing import Annotated, Any, Self
from urllib.parse import parse_qsl

from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator
from starlette.exceptions import HTTPException

from cflda.option import Option
from cflda.tagging.cutoff import Cutoff
from cflda.web.bodies import checked, each_once

LARGEST_COUNT = 10**6
MOST_TAGGED, MOST_EXPLAINED = 1000, 100
JSON, FORM = "application/json", "application/x-www-form-urlencoded"


def _request_fields(group: Any) -> dict[str, Any]:
    """A dataclass of options, as pydantic takes a model's fields."""
    found = {}
    for field in fields(group):
        option = Option.of(field)
        least = option.settings.get("min")
        most = LARGEST_COUNT if field.type == int | None else None
        default: Any = field.default
        found[field.name] = field.type, Field(default, description=option.help, ge=least, le=most)
    return found


_CutoffFields: Any = create_model("Cutoff", **_request_fields(Cutoff))


class TagRequest(_CutoffFields):
    """Give `text` or `texts`. With no `top_k` or `threshold`, the model's own thresholds decide."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    text: str | None = None
    texts: Annotated[list[str], Field(max_length=MOST_TAGGED)] | None = None
    passages: bool = Field(False, description="Also do so for each passage of a text.")

    @model_validator(mode="after")
    def _has_texts_in_one_way(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError('give either "text" or "texts"')
        return self

    @property
    def cutoff(self) -> Cutoff:
        return Cutoff(**self.model_dump(include=set(_CutoffFields.model_fields)))

    @property
    def all_texts(self) -> list[str]:
        return self.texts or [] if self.text is None else [self.text]


class ExplainRequest(TagRequest):
    """As for `/tag`, with the options of `cflda explain`."""

    texts: Annotated[list[str], Field(max_length=MOST_EXPLAINED)] | None = None
    words: int = Field(6, ge=1, le=LARGEST_COUNT, description="Words to list for each label.")
    why_not: list[str] = Field([], max_length=100, description="Explain these, given or not.")


class TextForm(BaseModel):
    """A text, and the most labels to suggest. Other fields are ignored."""

    text: str
    limit: int = Field(10, ge=1, le=LARGEST_COUNT)


class Passage(BaseModel):
    """A paragraph, or a part of a long one. From `/explain`, it has its reasons too."""

    model_config = ConfigDict(extra="allow")

    start: int = Field(description="In code points, as is `end`.")
    end: int
    labels: list[str]
    scores: dict[str, float]


class Tags(BaseModel):
    """A line of `cflda predict`."""

    id: int = Field(description="The text's place in the request, from 1.")
    labels: list[str] = Field(description="Best first.")
    scores: dict[str, float]
    passages: list[Passage] = Field([], description="Only if they were asked for.")


class Reasons(Tags):
    """A line of `cflda explain --json`."""

    words: dict[str, dict[str, float]] = Field(description="For each label, the words for it.")
    against: dict[str, dict[str, float]] = Field(description="And the words against it.")
    withheld: dict[str, dict[str, float | None]] = Field(
        description="The `score` and the `threshold` of each label in `why_not` that isn't given."
    )
    spans: list[dict[str, float | str]] = Field(
        description="Highlights: `start` and `end` in code points, `label` and `strength`."
    )


class Suggestion(BaseModel):
    uri: str
    label: str
    score: float


class TagAnswer(BaseModel):
    results: list[Tags]


class ExplainAnswer(BaseModel):
    results: list[Reasons]


class AnnifAnswer(BaseModel):
    results: list[Suggestion]


class Refusal(BaseModel):
    error: str


def described(body: type[BaseModel], media_type: str, answer: type[BaseModel]) -> dict[str, Any]:
    """The OpenAPI settings of a route that reads its own body."""
    content = {media_type: {"schema": body.model_json_schema()}}
    return {
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
        "responses": {
            200: {"model": answer},
            "4XX": {"model": Refusal, "description": "The request is wrong, or too large"},
            503: {"model": Refusal, "description": "Too many requests are waiting"},
        },
    }


def from_form(body: bytes) -> TextForm:
    try:
        values = parse_qsl(body.decode(), True, errors="strict", max_num_fields=100)
    except ValueError:
        raise HTTPException(400, "The body is not a form of a few fields, in UTF-8.") from None
    return checked(TextForm, each_once(pair for pair in values if pair[0] in TextForm.model_fields))
