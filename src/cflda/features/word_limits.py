"""The options that leave out rare words, for the library and the command."""

from dataclasses import dataclass

from cflda.option import option


@dataclass(frozen=True, kw_only=True)
class WordLimits:
    min_count: int = option("Leave out words seen fewer than N times.", "N", default=1, min=1)
    min_documents: int = option("Leave out words in fewer than N documents.", "N", default=1, min=1)
    max_words: int | None = option("Keep only the N commonest words.", "N", min=1)
