import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cflda.errors import InputError
from cflda.features.tokenizer import Tokenizer, read_stop_words

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
TRICKY = "aZ9_ '-éİßΣ\u0301\u0345\xad\u200d\u0640北京のｶﾞก้ำहिं्한½ﬁ\ud800"
texts = st.text(st.characters(max_codepoint=127)) | st.text() | st.text(st.sampled_from(TRICKY))
tokenizers = st.builds(
    Tokenizer, st.booleans(), st.booleans(), st.booleans(), st.sampled_from([(), ("a", "北")])
)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("It's 5.30, __snake_case__!", "it s 5 30 snake_case"),
        ("CAFÉ cafe\u0301 co\xadop ﬁn ＡＢＣ", "café café coop fin abc"),
        ("Straße İstanbul ΟΔΟΣ οδος", "strasse istanbul οδοσ οδοσ"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("한국어 뉴스", "한국어 뉴스"),
        ("北京大学，iPhone手机", "北 北京 京 京大 大 大学 学 iphone 手 手机 机"),
        ("ｶﾞｽ・か\u3099", "ガ ガス ス が"),
        ("ไม่ดี", "ไ ไม่ ม่ ม่ดี ดี"),
    ],
)
def test_scripts(text, tokens):
    assert Tokenizer().tokens(text) == tokens.split()


def test_settings():
    assert Tokenizer(lowercase=False, stop_words=["the"]).tokens("The Café") == ["Café"]
    assert Tokenizer(strip_accents=True).tokens("Café हिन्दी") == ["cafe", "हिन्दी"]
    assert Tokenizer(keep_numbers=False).tokens("b2b 2024") == ["b2b"]
    assert Tokenizer(stop_words=["Don’t", "ÉTÉ"]).tokens("don't go, été") == ["go"]
    assert Tokenizer(stop_words="english").tokens("It's the bank's") == ["bank"]


def test_spans_point_into_the_original_text():
    text = "İİ ﬁn Cafe\u0301 北京"
    found = [text[start:end] for _, start, end in Tokenizer().spans(text)]
    assert found == ["İİ", "ﬁn", "Cafe\u0301", "北", "北京", "京"]


@seeded
@given(tokenizers, texts)
def test_the_fast_paths_agree_with_the_spans(tokenizer, text):
    spans = tokenizer.spans(text)
    assert tokenizer.tokens(text) == [token for token, _, _ in spans]
    assert tokenizer.tokens(text, 2) == tokenizer.tokens(text)[:2]
    assert all(token in tokenizer.tokens(text[start:end]) for token, start, end in spans)


@seeded
@given(texts)
def test_composed_and_decomposed_text_give_the_same_tokens(text):
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert Tokenizer().tokens(composed) == Tokenizer().tokens(decomposed)


@pytest.mark.parametrize("settings", [{"lowercase": 1}, {"stop_words": "the"}, {"stop_words": [1]}])
def test_malformed_settings(settings):
    with pytest.raises(InputError):
        Tokenizer(**settings)


def test_a_file_of_stop_words(tmp_path):
    (tmp_path / "stop.txt").write_text("# French\r\nle, la\r\nété\r\n", "utf-16")
    assert read_stop_words(tmp_path / "stop.txt") == ("la", "le", "été")
