"""Lists of labels, as people save them."""

import pytest

from cflda.errors import DataError
from cflda.tagging.descriptions import read_descriptions, read_label_list

DESCRIBED = {"billing": "invoices, and refunds", "lost card": ""}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", 'label,description\nbilling,"invoices, and refunds"\nlost card,\n', DESCRIBED),
        ("a.txt", 'label,description\nbilling,"invoices, and refunds"\nlost card,\n', DESCRIBED),
        (
            "a.csv",
            "\ufeffDescription;Label\r\ninvoices, and refunds;billing\r\n;lost card\r\n",
            DESCRIBED,
        ),
        ("a.tsv", "label\tdescription\nbilling\tinvoices, and refunds\nlost card\t\n", DESCRIBED),
        ("a.txt", "billing: invoices, and refunds\nlost card:\n", DESCRIBED),
        ("a.txt", "Labels:\n- billing - invoices, and refunds\n- lost card:\n", DESCRIBED),
        (
            "a.csv",
            "billing: an invoice\nlate: see: above\n",
            {"billing": "an invoice", "late": "see: above"},
        ),
        (
            "a.txt",
            "type: bug\ntype: new idea\ndc:title\n",
            dict.fromkeys(["type: bug", "type: new idea", "dc:title"], ""),
        ),
        ("a.txt", "label\nDune: Part Two\n", {"Dune: Part Two": ""}),
        (
            "a.txt",
            'Ours\n\nlabel,description\nbilling,"invoices, and refunds"\nlost card,\n',
            DESCRIBED,
        ),
        ("a.csv", 'Ours,\n,\nlabel,\n"food, drink",\n', {"food, drink": ""}),
        ("a.csv", "```csv\n# Exported: today\nlabel\n#tag\n```\n", {"#tag": ""}),
        ("a.jsonl", '{"label": "a;b", "description": "both"}\n', {"a;b": "both"}),
        ("a.txt", "food, drink\n\n  café \nfood, drink", {"food, drink": "", "café": ""}),
        ("a.csv", "Label\r\nbilling\r\nlost card\r\n", {"billing": "", "lost card": ""}),
    ],
)
def test_tables_and_lists(name, content, expected, tmp_path):
    (tmp_path / name).write_bytes(content.encode())
    assert read_descriptions(tmp_path / name) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "label,description\na,one\na,two\n", "line 3: 'a' has another description"),
        ("a.csv", "label,description\na,one\n,two\n", "line 3: this description has no label"),
        ("a.csv", "billing,invoices\ncard,lost or stolen\n", "headed label and description"),
        ("a.txt", "billing\tinvoices\ncard\tlost\n", "headed label and description"),
        ("a.txt", "card\nbilling: an invoice\n", "line 2: 'billing: an invoice' could be a label"),
        ("a.txt", "billing: invoices\ncard: lost\n", "line 1: .* could be a label, or"),
        ("a.txt", "\n\n", "a.txt"),
        ("a.csv", "id,label,parent\n1,a,\n2,b,1\n", "line 3: the parent '1' looks like an id"),
    ],
)
def test_what_is_unclear_is_refused(name, content, message, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(DataError, match=message):
        read_descriptions(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'label,parent\na,-\nb,NULL\nc,"a, b"\n'),
        ("a.csv", "label,parent\na,[]\nb,N/A\nc,\"['a', 'b']\"\n"),
        ("a.jsonl", '{"label": "a", "parents": []}\n{"label": "c", "parents": ["a", "b"]}\n'),
    ],
)
def test_parents_as_other_programs_write_them(name, content, tmp_path):
    (tmp_path / name).write_text(content)
    assert read_label_list(tmp_path / name).parents == {"c": ["a", "b"]}


def test_discovered_names_merge_in_any_case_and_a_total_is_no_category(tmp_path):
    rows = ["label,description,size", "Post,van,5", "post,depot,3", "fees,bank,2", "Total,,10"]
    (tmp_path / "a.csv").write_text("\n".join([*rows, "other,,"]))
    wanted = {"Post": "van, depot", "fees": "bank", "other": ""}
    assert read_descriptions(tmp_path / "a.csv") == wanted
