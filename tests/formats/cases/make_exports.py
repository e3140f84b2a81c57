"""Write the files in exported/ with the exporters themselves.

Needs `pip install datasets label-studio-sdk xlsxwriter`, which the tests don't.
"""

import json
import tempfile
from pathlib import Path

import datasets
import xlsxwriter
from label_studio_sdk.converter import Converter

OUT = Path(__file__).parent / "exported"
NAMES = ["pests", "soil", "watering"]
TEXTS = ["Slugs ate the lettuce", "Clay stays soggy, and cold", "The hose leaks", "Nobody did this"]
CONFIG = """<View><Text name="text" value="$text"/><Choices name="{}" toName="text" choice="{}">
<Choice value="pests"/><Choice value="soil"/><Choice value="watering"/></Choices></View>"""


def label_studio(name, control, choice, answers):
    """Each task has the data's own `source` and `label`. An answer is a list of results."""

    def annotation(number, results):
        kind = {"from_name": control, "to_name": "text", "type": "choices"}
        result = [kind | {"value": {"choices": choices}} for choices in results]
        return {"id": number, "completed_by": number % 10, "result": result}

    tasks = [
        {
            "id": n,
            "data": {"text": text, "source": "web", "label": "OLD"},
            "annotations": [annotation(10 * n + k, one) for k, one in enumerate(own, 1)],
        }
        for n, (text, own) in enumerate(zip(TEXTS, answers, strict=True), 1)
    ]
    (full := OUT / f"{name}.json").write_text(json.dumps(tasks))
    for format, suffix in {"CSV": "csv", "TSV": "tsv", "JSON_MIN": "min.json"}.items():
        with tempfile.TemporaryDirectory() as folder:
            converter = Converter(CONFIG.format(control, choice), folder)
            converter.convert(str(full), folder, format, is_dir=False)
            (OUT / f"{name}.{suffix}").write_bytes(next(Path(folder).glob("result*")).read_bytes())


def hugging_face(name, column, feature, values):
    features = datasets.Features({"text": datasets.Value("string"), column: feature})
    data = datasets.Dataset.from_dict({"text": TEXTS, column: values}, features)
    data.to_parquet(OUT / f"{name}.parquet")


def workbook(name, *value):
    with xlsxwriter.Workbook(OUT / f"{name}.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", "one\vtwo", *TEXTS[1:3]])
        sheet.write("B1", "labels")
        sheet.merge_range("B2:B3", "soil", book.add_format())
        sheet.write_formula("B4", '=LOWER("WATERING")', None, *value)


OUT.mkdir(exist_ok=True)
one = [[[["pests"]], [["soil"]], [["pests"]]], [[["soil"]]], [[["watering"]]], []]
label_studio("studio-single", "kind", "single", one)
label_studio("studio-same-name", "label", "single", one)
many = [[[["pests"]]], [[["soil"], ["watering"]]], [[["watering", "soil"]], [], [["watering"]]], []]
label_studio("studio-many", "kind", "multiple", many)
classes = datasets.ClassLabel(names=NAMES)
hugging_face("hf-one", "garden", classes, [0, 1, 2, -1])
hugging_face("hf-many", "labels", datasets.Sequence(classes), [[0], [1, 2], [2], [-1]])
hugging_face("hf-two", "kind", datasets.ClassLabel(names=NAMES[:2]), [0, 1, 1, -1])
workbook("formula-saved", "watering")
workbook("formula-unsaved")
