"""What the name of a column says of it."""

import re
import unicodedata
from collections.abc import Sequence

from cflda.formats import limits
from cflda.formats.options import ReadOptions

# fmt: off
TEXT_NAMES = frozenset({
    "abstract", "article", "body", "comment", "comment_text", "content", "contents", "description",
    "document", "full_text", "headline", "message", "plot", "question", "review", "sentence",
    "subject", "summary", "synopsis", "text", "texts", "title", "tweet",
})
# These win over whatever stands beside them.
PLAIN_LABEL_NAMES = frozenset({"label", "labels", "tag", "tags"})
LABEL_NAMES = PLAIN_LABEL_NAMES | {
    "categories", "category", "class", "classes", "genre", "genres", "keywords", "topic", "topics",
}
# These count only where nothing else could be the labels.
WEAK_LABEL_NAMES = LABEL_NAMES | {"emotion", "emotions", "intent", "intents", "subjects"}
# fmt: on
ID_NAMES = ("id", "doc_id", "docid", "document_id", "identifier", "uid", "uuid")
_RANK = "primary|main|first|1st|second(?:ary)?|2nd|third|3rd|tertiary|other|additional|extra|more"
_RANKED = re.compile(rf"(?:{_RANK})_?(.+)|(.+?)_?\(?(?:{_RANK})\)?")
_NOT_GIVEN = re.compile("pred|suggest|model|auto|guess|old|prev|orig|former|before")
_QUALIFIER = re.compile("(short|long|brief|full|detailed)_?(.+)")


def header_key(name: str) -> str:
    """Give one spelling to headers that differ only in case, spacing or Unicode form."""
    name = unicodedata.normalize("NFKC", name[: limits.MAX_LABEL_LENGTH]).casefold()
    return re.sub(r"[\s_\-\u200b\ufeff]+", "_", name).strip("_")


def stem(key: str) -> str:
    """The name that `tag2`, `tag_2` and pandas' `tag.1` repeat."""
    return key.rstrip("0123456789").rstrip("._")


def suggests_labels(key: str) -> bool:
    """Whether a name is, or ends in, one for labels, as "Manual Tags" does."""
    return stem(key).rpartition("_")[2] in WEAK_LABEL_NAMES


def label_kind(key: str) -> str | None:
    """The word for labels, in the singular, that `tags`, `tag2` and `second_tag` all have."""
    ranked = _RANKED.fullmatch(stem(key))
    word = ranked[1] or ranked[2] if ranked else stem(key)
    return (
        re.sub("(?<=s)es$|(?<!s)s$", "", word.replace("ies", "y"))
        if word in WEAK_LABEL_NAMES
        else None
    )


def is_ranked(key: str) -> bool:
    """Whether a name is that of a first or a further label, as `secondary_category` is."""
    return bool(_RANKED.fullmatch(stem(key)) and label_kind(key))


def is_not_given(key: str) -> bool:
    """Whether a name says that a column's labels are a model's, or out of date."""
    return bool(_NOT_GIVEN.search(key))


def is_further_text(key: str) -> bool:
    """Whether a name qualifies one for a text, as `short_description` does."""
    return bool((found := _QUALIFIER.search(key)) and found[2] in TEXT_NAMES)


def group_and_date_keys(options: ReadOptions) -> set[str]:
    """Those of the columns that hold the groups and the dates, or that hold them within."""
    given = filter(None, (options.group_column, options.date_column))
    return {header_key(key) for name in given for key in (name, name.partition(".")[0])}


def header_evidence(cells: Sequence[str], options: ReadOptions) -> tuple[int, bool]:
    """How many of text, labels and id a row names, and whether that leaves no doubt."""
    keys = {header_key(cell) for cell in cells if len(cell) < 200} - {""}
    texts, labels, ids = (
        [header_key(name) for name in given if name and not name.isdecimal()]
        for given in (options.text_columns, options.label_columns, [options.id_column])
    )
    roles = ([*texts, *TEXT_NAMES], [*labels, *LABEL_NAMES], [*ids, *ID_NAMES])
    count = sum(not keys.isdisjoint(names) for names in roles)
    return count, count > 1 or not keys.isdisjoint(["text", *texts])
