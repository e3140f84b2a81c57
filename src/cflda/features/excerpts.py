"""Evenly spaced stretches of a long text, for the views whose cost must stay bounded."""

Stretch = tuple[int, int]  # `text[start:end]`
LONGEST_WORD = 20  # characters, as far as an edge moves to find a space


def evenly_spaced(text: str, length: int, most: int) -> list[Stretch]:
    """At most so many stretches of about this length. Where they can, they cover the text.

    >>> text = "one two three four five six seven eight nine ten"
    >>> [text[start:end] for start, end in evenly_spaced(text, 10, 3)]
    ['one two ', 'four five ', 'seven eight ']
    """
    count = min(max(-(-len(text) // length), 1), most)
    starts = [n * len(text) // count for n in range(count + 1)]
    edges = [(starts[n], min(starts[n] + length, starts[n + 1])) for n in range(count)]
    stretches = [(_word_start(text, start), _word_start(text, end)) for start, end in edges]
    return [(start, end) for start, end in stretches if text[start:end].strip()] or [(0, 0)]


def _word_start(text: str, at: int) -> int:
    """The start of the word that has this place, so that no word is cut."""
    if not 0 < at < len(text):
        return at
    earliest = max(at - LONGEST_WORD, 0)
    space = max(text.rfind(" ", earliest, at), text.rfind("\n", earliest, at))
    return at if space < 0 else space + 1
