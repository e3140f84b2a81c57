"""A text with no evidence gets no tag."""

import pytest
from support.command import read_sample, sample_tagger

from cflda import Tagger

NO_EVIDENCE = ["the", "The.", "and", "of the", "the the the", "Is it?", "I", "my", "?", ""]


@pytest.mark.parametrize("size", [24, 120], ids=["few examples", "stack"])
def test_idle_words_alone_get_no_tag(size, tmp_path):
    texts, labels = (own[:: 120 // size] for own in read_sample())
    Tagger(random_state=0).fit(texts, labels).save(path := tmp_path / "m")
    tagger = Tagger.load(path)
    assert tagger.tag(NO_EVIDENCE) == [{}] * len(NO_EVIDENCE)
    assert [tagger.tag([text]) for text in NO_EVIDENCE] == [[{}]] * len(NO_EVIDENCE)
    assert tagger.explain(["the"], top_k=1)[0].spans == []
    assert "app" in tagger.tag(["the app"])[0]


def test_a_common_word_is_idle_in_any_language_unless_it_tells():
    things = {"post": ["Paket", "Bote", "Brief"], "geld": ["Rechnung", "Konto", "Preis"]}
    pairs = [
        (f"das {word} ist {(label == 'post' and 'nicht ') or ''}da {n}", label)
        for label, words in things.items()
        for word in words
        for n in range(8)
    ]
    tagger = Tagger(random_state=0).fit(*zip(*pairs, strict=True))
    assert [list(tags) for tags in tagger.tag(["das ist", "nicht", "das Konto ist da"])] == [
        [],
        ["post"],
        ["geld"],
    ]


def test_a_text_of_such_words_that_people_labelled_keeps_its_meaning():
    texts, labels = read_sample()
    tagger = Tagger(random_state=0).fit([*texts, "It is me."], [*labels, ["account"]])
    assert "account" in tagger.tag(["It is me."])[0]
    assert sample_tagger("fused").tag(["It is me."]) == tagger.tag(["It is."]) == [{}]
