"""Add a version-1 file, and its predictions, for each model that has none.

Run `python tests/storage/make_version_1.py` after adding a model. Never remake a file that a
release has shipped: it stands for the files that users hold.
"""

import json
import sys
from pathlib import Path

import cflda
from cflda.storage.model_file import FORMAT_VERSION

FOLDER = Path(__file__).parent / "version_1"
SAMPLE = Path(__file__).parents[2] / "examples" / "tickets.csv"
TEXTS = [
    "The courier lost my PARCEL.",
    "It is faulty, so I want to return it for a refund to my card.",
    "The äpp rejects my password.",
    "",
]


def main():
    if FORMAT_VERSION != 1:
        sys.exit("This release no longer writes version 1.")
    FOLDER.mkdir(exist_ok=True)
    tokenizer = cflda.Tokenizer(strip_accents=True, stop_words=("the", "and"))
    corpus = cflda.load_corpus(SAMPLE, tokenizer=tokenizer, min_documents=3)
    for name in cflda.MODEL_NAMES:
        path = FOLDER / f"{name}.cflda"
        if path.exists():
            continue
        tagger = cflda.Tagger(name, random_state=0).fit(corpus)
        rows = zip(TEXTS, tagger.tag(TEXTS), tagger.tag(TEXTS, top_k=6), strict=True)
        expected = [{"text": t, "labels": sorted(tags), "scores": all_} for t, tags, all_ in rows]
        path.with_suffix(".jsonl").write_text("".join(json.dumps(row) + "\n" for row in expected))
        tagger.save(path)
        print(f"Wrote {path.name}")


if __name__ == "__main__":
    main()
