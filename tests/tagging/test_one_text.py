"""One text takes a compiled short cut, which must give just what a batch does."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.command import read_sample

from cflda import DataError, Tagger, Tokenizer
from cflda.features.ngrams import NgramView
from cflda.features.words import WordView
from cflda.formats import limits

TEXTS, LABELS = read_sample()
ODD = ["", " ", "the", "A_b __c_ d\x00e", "Café 東京 parcel 😀", " ".join(TEXTS), "APP\ncrash\t!"]
ascii_texts = st.text(st.characters(max_codepoint=127) | st.sampled_from("_aZ9 "), max_size=40)
seeded = settings(derandomize=True, deadline=None, max_examples=300)


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (LABELS, {}),
        ([own[0] for own in LABELS], {}),
        ([own[0] for own in LABELS], {"precision": 0.7, "one_label": True}),
        ([[str(len(name)) for name in own] for own in LABELS], {}),
        (LABELS, {"tokenizer": Tokenizer(lowercase=False, stop_words=["the"])}),
    ],
    ids=["many", "one", "one with a target", "numbers for names", "another tokenizer"],
)
def test_the_tags_are_a_batchs_to_the_last_bit(labels, options):
    tagger = Tagger(trainer="stack", random_state=0, **options).fit(TEXTS[:100], labels[:100])
    assert tagger._model.tag_one
    texts = [*TEXTS[80:], *ODD]
    alone = [list(tagger.tag([text])[0].items()) for text in texts]
    assert alone == [list(tags.items()) for tags in tagger.tag(texts)]
    assert sum(map(bool, alone)) > 20


def test_the_limit_on_tokens_holds(monkeypatch):
    tagger = Tagger(random_state=0).fit(TEXTS, LABELS)
    monkeypatch.setattr(limits, "MAX_TOKENS", 10)
    with pytest.raises(DataError, match="limit of 10 tokens"):
        tagger.tag(["parcel " * 11])


@seeded
@given(st.lists(ascii_texts).map("".join), st.booleans(), st.tuples(*[st.integers(0, 30)] * 3))
def test_ascii_is_cut_and_split_as_python_would(text, lowercase, sizes):
    start, n_passages, length = sizes
    view = NgramView(Tokenizer(lowercase), 3, 5, start + 1, None, None, n_passages % 8, length)
    excerpt = view._excerpt(text)
    pattern = r"[A-Za-z0-9]++(?:_++[A-Za-z0-9]++)*+|[^\w\s]"
    wanted = re.findall(pattern, excerpt.lower() if lowercase else excerpt)
    assert "".join(map(chr, view.codes_of(text))) == " ".join([*wanted, ""])


@seeded
@given(ascii_texts, st.booleans())
def test_ascii_words_are_counted_as_the_tokenizer_finds_them(text, lowercase):
    tokens = (tokenizer := Tokenizer(lowercase)).tokens(text)
    view = WordView(sorted({*tokens, "other"}), tokenizer)
    counts, lengths = view.count([text, text])
    assert np.array_equal(counts.toarray(), [list(map(tokens.count, view.vocabulary))] * 2)
    assert list(lengths) == [len(tokens)] * 2
