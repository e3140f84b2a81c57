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
    "stra(?:ss|ß)e|str\\.|weg|platz|allee|gasse|straat|laan|gatan|vägen|vej|veien|katu|tie"
)
_STREET_FIRST = re.compile(
    rf"""\b(?:
        [A-ZÄÖÜÅ]\w+(?:\ (?=[A-Z]))?(?i:{_STREET_ENDINGS})           # Mühlweg 12
      | (?:Via|Viale|Calle|Avenida|Rua|ul\.)(?:\ [^\W\d]+){{1,3}},?  # Via Roma 12
      | P\.?O\.?\ Box
    )\ \d{{1,5}}""",
    re.VERBOSE,
)
_STREET_SIGNS = (
    *("traße", "trasse", "tr. ", "eg ", "latz ", "llee ", "asse ", "straat", "laan ", "gatan"),
    *("vägen", "vej ", "veien", "katu ", "tie ", "Via", "Calle", "Avenida", "Rua ", "ul. ", " Box"),
)
# Each pattern starts at a rare sign, which is quick to find. A match takes its whole words.
_ADDRESS = re.compile(r"@[\w-]+\.[\w.-]+|://\S+")
_WEB_ADDRESS = re.compile(r"\.(?:(?<=www\.)|(?<=\w\w\.)[a-z]{2,4}/)\S+")
_WITH_DIGITS = re.compile(
    rf"""[0-9](?<!\d\d)(?:
        (?:[\s()./–-]{{0,3}}+\d){{6,}}+                                  # a card, phone or account
      | (?:[A-Za-z]*+\d){{5}}                                          # a word with six digits
      | \d{{0,2}}+(?:\.\d{{1,3}}+){{3}}                                  # an IP address
      | \d{{0,4}}+[a-zA-Z]?,?(?:\ [\w'’]++\.?){{1,3}}\ (?:{_STREET})\b   # 12 Mill Road
      | \d{{0,3}}+,?\ [Rr]ue(?:\ (?:d\w+|l\w))*\ [\w'’-]+                # 12 rue de Rivoli
      | (?<=[A-Z]\d)[A-Z\d]?\ \d[A-Z]{{2}}\b                          # a British postcode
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
    patterns = [_WITH_DIGITS]
    if "/" in text or "www." in text:
        patterns.append(_WEB_ADDRESS)
    if "@" in text or "://" in text:
        patterns.append(_ADDRESS)
    if any(map(text.__contains__, _STREET_SIGNS)):
        patterns.append(_STREET_FIRST)
    return sorted(_whole_words(match) for pattern in patterns for match in pattern.finditer(text))


def _whole_words(match: re.Match[str]) -> tuple[int, int]:
    text, (start, end) = match.string, match.span()
    before = _WORD_BEFORE.match(text[max(start - 100, 0) : start][::-1])
    after = _WORD_AFTER.match(text, end)
    assert before
    assert after
    return start - before.end(), after.end()
