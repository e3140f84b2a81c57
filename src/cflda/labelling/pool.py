"""The texts to label, in a random order that stays the same from one day to the next."""

from collections.abc import Container, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from cflda.features.copies import shuffling
from cflda.formats.documents import Document, whole_text
from cflda.formats.work_file import text_key

ONE_IN = 9  # of the texts, and of the questions, is drawn at random
MOST_CHARACTERS = 20_000_000  # of the texts that one round of learning looks at


class Text(NamedTuple):
    id: str
    text: str


def by_key(documents: Iterable[Document]) -> dict[str, Text]:
    """The first of each text's copies. Blank ones are left out."""
    texts: dict[str, Text] = {}
    for document in documents:
        if (text := whole_text(document.text or "")).strip():
            texts.setdefault(text_key(text), Text(whole_text(str(document.id)), text))
    return texts


class Pool:
    """A ninth of the texts is set aside for the random draws before anything is picked.

    Drawn from what picking leaves over, they would be easier than texts are.
    """

    def __init__(self, texts: dict[str, Text], seed: int) -> None:
        self.texts, shuffled = texts, shuffling(seed)
        draws = {key: shuffled(int(key[:16], 16)) for key in texts}
        order = sorted(texts, key=draws.__getitem__)
        self.set_aside = [key for key in order if draws[key] < 2**64 // ONE_IN]
        self.to_pick_from = order[len(self.set_aside) :]

    def first(self, keys: Iterable[str], done: Container[str], most: int) -> Iterator[str]:
        """Of these texts, those that aren't done. Of long ones it gives fewer."""
        room = MOST_CHARACTERS
        for key in islice((key for key in keys if key not in done), most):
            yield key
            if (room := room - len(self.texts[key].text)) < 0:
                return


def search(texts: dict[str, Text], query: str) -> list[str]:
    """The keys of the texts that have every word of the query, or that have it as their id."""
    words = query.casefold().split()

    def matches(own: Text) -> bool:
        text = own.text.casefold()
        return own.id == query.strip() or all(word in text for word in words)

    return [key for key, own in texts.items() if words and matches(own)]
