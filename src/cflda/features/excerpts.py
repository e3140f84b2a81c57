"""Evenly spaced stretches of a long text, for the views whose cost must stay bounded."""

Stretch = tuple[int, int]  # `text[start:end]`
LONGEST_WORD = 20  # characters, as far as an edge moves to find a space


def evenly_spaced(text: str, length: int, most: int, first: int = 0) -> list[Stretch]:
    """At most so many stretches of about this length. Where they can, they cover the text.

    Those before the `first` are left out.

    >>> text = "one two three four five six seven eight nine ten"
    >>> [text[start:end] for start, end in evenly_spaced(text, 10, 3)]
    ['one two ', 'four five ', 'seven eight ']
    """
    size, stretches = len(text), []
    count = min(max(-(-size // length), 1), most)
    for n in range(first, count):
        start, limit = n * size // count, (n + 1) * size // count
        start, end = _word_start(text, start), _word_start(text, min(start + length, limit))
        if text[start:end].strip():
            stretches.append((start, end))
    return stretches or [(0, 0)]


def _word_start(text: str, at: int) -> int:
    """The start of the word that has this place, so that no word is cut."""
    if not 0 < at < len(text):
        return at
    before = text[max(at - LONGEST_WORD, 0) : at]
    space = before.replace("\n", " ").rfind(" ")
    return at if space < 0 else at - len(before) + space + 1
