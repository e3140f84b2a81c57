"""Text into tokens, in any script.

A token is a run of letters and digits, with their combining marks. Scripts that put no spaces
between words give each character and each pair of neighbours, which needs no dictionary.
"""

import inspect
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cache, cached_property
from itertools import islice
from typing import Any, NamedTuple

from cflda.errors import InputError
from cflda.formats.lines import Lines
from cflda.formats.options import AnyPath
from cflda.formats.source import Source
from cflda.state import stored

_UNSPACED = (
    "\u0e01-\u0e4e\u0e81-\u0ecf\u1000-\u103f\u1780-\u17d3"  # Thai, Lao, Burmese, Khmer
    "\u3005-\u3007\u3041-\u30ff\u31f0-\u31ff\uff66-\uff9f"  # kana
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # Han
)
# Soft hyphens, joiners, Arabic's stretching stroke and variation selectors only change the look.
_INVISIBLE = "\xad\u0640\u200c\u200d\u2060\ufe00-\ufe0f\U000e0100-\U000e01ef"
_DECORATION = re.compile(f"[{_INVISIBLE}]")
# Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel points. Other marks are spelling.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]++(?:_++[A-Za-z0-9]++)*+")
_ASCII_SPACES = bytes(byte if chr(byte).isalnum() else 32 for byte in range(256))
_LONGEST = 1000  # normalising a run of combining marks takes quadratic time
_CONTRACTIONS = ("d", "ll", "m", "s", "t", "ve")


class _Patterns(NamedTuple):
    run: re.Pattern[str]  # group 1 is a word, group 2 a stretch of unspaced script
    character: re.Pattern[str]


@cache
def _patterns() -> _Patterns:
    """`\\w` leaves out combining marks, which would cut Hindi or decomposed French apart."""
    found = "".join("m" if unicodedata.category(chr(c))[0] == "M" else " " for c in range(0x1F000))
    ranges = "".join(f"{chr(m.start())}-{chr(m.end() - 1)}" for m in re.finditer("m+", found))
    marks = rf"(?:(?![\x00-\x7f])[{ranges}{_INVISIBLE}\uff9e\uff9f])"
    letters = rf"[^\W_{_UNSPACED}]++"
    character = rf"(?=\w)[{_UNSPACED}]{marks}*+"
    run = rf"({letters}(?:{marks}++(?:{letters})?|_++{letters})*+)|((?:{character})++)"
    return _Patterns(re.compile(run), re.compile(character))


@stored("tokenizer")
@dataclass(frozen=True)
class Tokenizer:
    """Splits text into words.

    A subclass may override `tokens(text)`, say to stem. A tagger that has one can be pickled, but
    not saved: a model file holds no code.

    Parameters
    ----------
    lowercase : bool
        False tells "Apple" from "apple".
    strip_accents : bool
        Drop Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel points.
    keep_numbers : bool
        False leaves out tokens of digits alone.
    stop_words : "english" or list of str
        Words to leave out. "english" is scikit-learn's list, with the ends of contractions.

    Examples
    --------
    >>> Tokenizer(stop_words=("the",)).tokens("The CAFÉ in 北京")
    ['café', 'in', '北', '北京', '京']
    """

    lowercase: bool = True
    strip_accents: bool = False
    keep_numbers: bool = True
    stop_words: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("lowercase", "strip_accents", "keep_numbers"):
            if not isinstance(getattr(self, name), bool):
                raise InputError(f"{name} must be True or False, not {getattr(self, name)!r}.")
        words: Any = self.stop_words
        if isinstance(words, str) and words == "english":
            words = read_stop_words(words)
        is_collection = isinstance(words, list | tuple | set | frozenset)
        if not is_collection or not all(isinstance(word, str) for word in words):
            raise InputError('stop_words must be "english" or a list of words.')
        object.__setattr__(self, "stop_words", tuple(sorted(set(words))))

    def without_code(self) -> "Tokenizer":
        """A plain `Tokenizer` that does the same, if these four settings say all that it does."""
        return Tokenizer(
            **{option.name: getattr(self, option.name) for option in fields(Tokenizer)}
        )

    @staticmethod
    def is_plain(tokenizer: Any) -> bool:
        """Whether the four settings say all that this tokenizer does."""
        methods = (
            "tokens",
            "spans",
            "_unicode_tokens",
            "_spans",
            "_every_span",
            "_normal",
            "_keeps",
        )
        return not any(_overrides(tokenizer, name) for name in (*methods, "_stopped"))

    @staticmethod
    def keeps_every_token(tokenizer: Any) -> bool:
        return Tokenizer.is_plain(tokenizer) and tokenizer.keep_numbers and not tokenizer.stop_words

    def tokens(self, text: str, most: int | None = None) -> list[str]:
        """Return the tokens in order, or only the first `most`."""
        if most is not None and 2 * len(text) > most:
            return [token for token, _, _ in islice(self._spans(text), most)]
        if text.isascii():
            text = text.lower() if self.lowercase else text
            if "_" in text:
                tokens = _ASCII_WORD.findall(text)
            else:
                tokens = text.encode().translate(_ASCII_SPACES).decode().split()
        else:
            tokens = self._unicode_tokens(text)
        if self._stopped or not self.keep_numbers:
            return list(filter(self._keeps, tokens))
        return tokens

    def spans(self, text: str) -> list[tuple[str, int, int]]:
        """Return the same tokens, each with its start and end in `text`. Pairs overlap."""
        return list(self._spans(text))

    def _unicode_tokens(self, text: str) -> list[str]:
        patterns, tokens = _patterns(), []
        for word, stretch in patterns.run.findall(text):
            if word:
                tokens.append(self._normal(word))
                continue
            previous = None
            for character in map(self._normal, patterns.character.findall(stretch)):
                if previous is not None:
                    tokens.append(previous + character)
                tokens.append(previous := character)
        return list(filter(None, tokens))

    def _spans(self, text: str) -> Iterator[tuple[str, int, int]]:
        return (span for span in self._every_span(text) if span[0] and self._keeps(span[0]))

    def _every_span(self, text: str) -> Iterator[tuple[str, int, int]]:
        if text.isascii():
            case = str.lower if self.lowercase else str  # by word, as the rest may never be read
            yield from ((case(word[0]), *word.span()) for word in _ASCII_WORD.finditer(text))
            return
        patterns = _patterns()
        for run in patterns.run.finditer(text):
            if run[1]:
                yield self._normal(run[1]), *run.span()
                continue
            previous = None
            for match in patterns.character.finditer(text, *run.span()):
                character = self._normal(match[0])
                if previous is not None:
                    yield previous[0] + character, previous[1], match.end()
                previous = (character, *match.span())
                yield previous

    def _normal(self, word: str) -> str:
        if word.isascii():
            return word.lower() if self.lowercase else word
        word = unicodedata.normalize("NFKD", _DECORATION.sub("", word[:_LONGEST]))
        if self.lowercase:
            word = word.casefold().replace("i\u0307", "i")  # Turkish İ
        if self.strip_accents:
            word = _ACCENTS.sub("", word)
        return unicodedata.normalize("NFKC", word)

    def _keeps(self, token: str) -> bool:
        if not self.keep_numbers and token.isdigit():
            return False
        return (token if self.lowercase else token.casefold()) not in self._stopped

    @cached_property
    def _stopped(self) -> frozenset[str]:
        """The stop words as they are tokenised: "don't" stops both of its halves."""
        stopped = set()
        for entry in self.stop_words:
            for word, stretch in _patterns().run.findall(entry):
                token = self._normal(word or stretch)
                stopped.add(token if self.lowercase else token.casefold())
        return frozenset(stopped)


def first_tokens(tokenizer: Any, text: str, most: int) -> list[str]:
    """A text's tokens, from any subclass. One that can stops after `most`."""
    if _takes_a_limit(tokenizer.__class__):
        return list(tokenizer.tokens(text, most))
    return list(tokenizer.tokens(text))


def token_spans(tokenizer: Any, text: str) -> list[tuple[str, int, int]]:
    """A text's tokens with their places, also from a subclass that only overrides `tokens`.

    Its token is at the word that gives it alone, or else at the stretch between spaces that does.
    """
    has_own_spans = hasattr(tokenizer, "spans") and _overrides(tokenizer, "spans")
    if has_own_spans or not _overrides(tokenizer, "tokens"):
        return list(tokenizer.spans(text))
    spans, plain = [], Tokenizer()
    for stretch in re.finditer(r"\S+", text):
        piece, at = stretch[0], stretch.start()
        tokens = dict.fromkeys(first_tokens(tokenizer, piece, len(piece)), False)
        for _, start, end in plain.spans(piece):
            for token in first_tokens(tokenizer, piece[start:end], len(piece)):
                if token in tokens:
                    tokens[token] = True
                    spans.append((token, at + start, at + end))
        spans += [(token, *stretch.span()) for token, placed in tokens.items() if not placed]
    return spans


def _overrides(tokenizer: Any, method: str) -> bool:
    return getattr(type(tokenizer), method, None) is not getattr(Tokenizer, method)


@cache
def _takes_a_limit(kind: Any) -> bool:
    return "most" in inspect.signature(getattr(kind, "tokens", len)).parameters


def read_stop_words(name: AnyPath) -> tuple[str, ...]:
    """Return scikit-learn's list for "english", or a file's words. A # starts a comment."""
    if name == "english":
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return tuple(sorted(ENGLISH_STOP_WORDS.union(_CONTRACTIONS)))
    with Source(name) as source:
        lines = (line.partition("#")[0].replace(",", " ") for line in Lines(source))
        return tuple(sorted({word for line in lines for word in line.split()}))
