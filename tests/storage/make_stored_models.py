"""Store each model as this version of cflda does, with its predictions, unless that is done.

Run it after adding a model, and with the `src` of a release on PYTHONPATH to get that release's.
Never remake a file that a release has shipped: it stands for the files that users hold.
"""

import json
import pickle
from pathlib import Path

import cflda
from cflda.storage.manifest import FORMAT_VERSION

FOLDER = Path(__file__).parent / f"version_{FORMAT_VERSION}"
# Since the second release, one of each family is pickled.
PICKLED = ("fused", "fused.shortlist", "tuned-lda", "wd-lda", "wl-lda-v", "svm", "rakel")
SAMPLE = Path(__file__).parents[2] / "examples" / "tickets.csv"
TEXTS = [
    "The courier lost my PARCEL.",
    "It is faulty, so I want to return it for a refund to my card.",
    "The äpp rejects my password.",
    "",
]
# Settings that change what is stored, or what a None stands for.
VARIANTS = {
    "fused.no-topics": {"topics": False, "optimize": "macro"},
    "fused.shortlist": {"shortlist": 4},
    "fused.values": {"tfidf": False},
    "tuned-lda.undamped": {"damping": False},
    "wl-lda-v.gibbs": {"inference": "gibbs"},
    "dep-lda.expected": {"inference": "expected"},
}


def more_pickles(corpus):
    """Results, and taggers whose options change the decision rule."""
    rows = [row for row in range(corpus.Y.shape[0]) if corpus.Y[row].nnz == 1][::2]
    texts = [corpus.texts[row] for row in rows]
    names = [corpus.labels[corpus.Y[row].indices[0]] for row in rows]
    one_label = cflda.Tagger(ngrams=False, random_state=0).fit(texts, names)
    precise = cflda.Tagger(ngrams=False, precision=0.9, random_state=0).fit(corpus)
    one_label.top_words()
    return {
        "others": [(tagger, tagger.tag(TEXTS)) for tagger in (one_label, precise)],
        "results": [precise.evaluate(corpus), precise.review(corpus, limit=1), precise.held_out],
    }


def main():
    FOLDER.mkdir(exist_ok=True)
    tokenizer = cflda.Tokenizer(strip_accents=True, stop_words=("the", "and"))
    corpus = cflda.load_corpus(SAMPLE, tokenizer=tokenizer, min_documents=3)
    for name, params in ({name: {} for name in cflda.MODEL_NAMES} | VARIANTS).items():
        tagger = cflda.Tagger(name.partition(".")[0], random_state=0, **params).fit(corpus)
        if not (path := FOLDER / f"{name}.cflda").exists():
            rows = zip(TEXTS, tagger.tag(TEXTS), tagger.tag(TEXTS, top_k=6), strict=True)
            lines = [{"text": t, "labels": sorted(tags), "scores": all_} for t, tags, all_ in rows]
            path.with_suffix(".jsonl").write_text("".join(json.dumps(row) + "\n" for row in lines))
            tagger.save(path)
        if name in PICKLED and not (path := FOLDER / f"{name}.pickle").exists():
            single = corpus.Y.toarray().argmax(axis=1)
            one_class = cflda.make_model(tagger.name, random_state=0, **params).fit(
                corpus.X, single
            )
            things = {
                "tagger": tagger,
                "explanations": tagger.explain(TEXTS),
                "unfitted": cflda.Tagger(tagger.name, **params),
                "one_class": one_class,
                "X": corpus.X[:8],
                "decisions": one_class.decision_function(corpus.X[:8]),
            }
            if name == "fused":
                things |= more_pickles(corpus)
            path.write_bytes(pickle.dumps(things | ({"corpus": corpus} if name == "svm" else {})))


if __name__ == "__main__":
    main()
