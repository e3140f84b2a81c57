"""Keeping what points to one person out of a model: rare long numbers, and addresses."""

import re
from collections import Counter
from collections.abc import Sequence

FEWEST_TEXTS = 5  # what so many texts have is no one's own, if they are also this share of all
LEAST_SHARE = 0.002

_STREET = (
    "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Way|Boulevard|Blvd|Court|Ct|Place|Terrace|"
    "Square|Close|Crescent|Gardens|Highway|Parkway|(?i:street|road|avenue|boulevard|terrace)"
)
_STREET_ENDINGS = (
    *("strasse", "straße", r"str\.", "weg", "platz", "allee", "gasse", "straat", "laan"),
    *("gatan", "vägen", "vej", "veien", "katu", "tie"),
)
_AFTER_A_STREET = "|".join(rf"(?<={ending}\ \d)" for ending in _STREET_ENDINGS)
# Each pattern starts at a rare sign, which is quick to find. A match takes its whole words.
_ADDRESS = re.compile(r"@[\w-]+\.[\w.-]+|://\S+")
_WEB_ADDRESS = re.compile(r"www\.\S+")
_WITH_DIGITS = re.compile(
    rf"""[0-9](?<!\d\d)(?:
        (?:[ ()./-]{{0,2}}+\d){{6,}}+                                # a card, a phone or an account
      | (?:[A-Za-z]*+\d){{5}}                                       # a word with six digits
      | \d{{0,2}}+(?:\.\d{{1,3}}+){{3}}                               # an IP address
      | \d{{0,4}}+[a-zA-Z]?,?(?:\ \w++\.?){{1,3}}\ (?:{_STREET})\b     # 12 Mill Road
      | (?<=[a-zß.]\ \d)(?:{_AFTER_A_STREET})                      # Mühlweg 12
      | (?<=[A-Z]\d)[A-Z\d]?\ \d[A-Z]{{2}}\b                       # a British postcode
    )""",
    re.VERBOSE,
)
_WORD_BEFORE = re.compile(r"[\w.+%-]{0,64}+")  # in the reversed text
_WORD_AFTER = re.compile(r"\w*")


def without_private(texts: Sequence[str]) -> list[str]:
    """The texts with a space for each long number and address, unless many of them have it."""
    found = [_spans(text) for text in texts]
    holders = Counter(
        value
        for text, spans in zip(texts, found, strict=True)
        for value in {text[start:end] for start, end in spans}
    )
    fewest, result = max(FEWEST_TEXTS, LEAST_SHARE * len(texts)), []
    for text, spans in zip(texts, found, strict=True):
        pieces, position = [], 0
        for start, end in spans:
            if holders[text[start:end]] < fewest:
                pieces.append(text[position:start])
                position = max(position, end)
        result.append(" ".join([*pieces, text[position:]]))
    return result


def _spans(text: str) -> list[tuple[int, int]]:
    matches = list(_WITH_DIGITS.finditer(text))
    if "@" in text or "://" in text or "www." in text:
        matches += [*_ADDRESS.finditer(text), *_WEB_ADDRESS.finditer(text)]
    return sorted(_whole_words(text, *match.span()) for match in matches)


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    before = text[max(start - 100, 0) : start][::-1]
    if end - start == 1 and text[start].isdigit():  # a house's number, after its street
        start, before = start - 1, before[1:]
    n_before, n_after = (
        len(match[0]) if match else 0
        for match in (_WORD_BEFORE.match(before), _WORD_AFTER.match(text, end))
    )
    return start - n_before, end + n_after
