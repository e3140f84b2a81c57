import pytest

from cflda.features.private import without_private


@pytest.mark.parametrize(
    "detail",
    [
        *("4111 1111 1111 1111", "4111-1111-1111-1111", "4111111111111111", "AB12C34D56"),
        *("010-555-9999", "10.0.0.1", "jane.roe+shop@example.org", "https://example.org/a?b=1"),
        *("www.example.org/jane", "42 Wallaby Way", "350 5th Avenue", "12 mill road", "NW1 6XE"),
        *("Mühlweg 12a", "Hauptstr. 5", "Berliner Straße 12", "Via Roma 12", "PO Box 1234"),
        *("12 St. John's Road", "12 rue de Rivoli", "example.com/u/bob", "card4929 1837 6650 2214"),
        *("4111\u00a01111\n1111 - 1111", "4111–1111–1111–1111"),
    ],
)
def test_a_rare_detail_goes_and_a_common_one_stays(detail):
    texts = [f"Send it to {detail} please"]
    assert without_private(texts)[0].split() == ["Send", "it", "to", "please"]
    assert without_private(texts * 5) == texts * 5


@pytest.mark.parametrize(
    "text",
    [
        "I paid 1,234,567.00 in 2024",
        "Error 404 on iOS 17.2",
        "3 days the other way",
        "@jo",
        "and/or 1.5/2",
    ],
)
def test_ordinary_numbers_stay(text):
    assert without_private([text]) == [text]
