"""Store each kind of model as this version of cflda does, with its scores, unless that is done.

Run it after adding a model, and with the `src` of a release on PYTHONPATH to get that release's.
Never remake a file that a release has shipped: it stands for the files that users hold.
"""

import csv
import json
import pickle
import sys
from pathlib import Path

import numpy as np

import cflda
from cflda.state import FORMAT_VERSION

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import own_parts

FOLDER = Path(__file__).parent / f"version_{FORMAT_VERSION}"
SAMPLE = Path(__file__).parents[2] / "examples" / "tickets.csv"
TEXTS = [
    "The courier lost my PARCEL.",
    "It is faulty, so I want to return it for a refund to my card.",
    "The äpp rejects my password.",
    "",
]
TOKENIZER = cflda.Tokenizer(strip_accents=True, stop_words=("the", "and"))
# Settings that change what is stored, or what a None stands for.
VARIANTS = {
    "fused.no-topics": {"topics": False, "optimize": "macro"},
    "fused.shortlist": {"shortlist": 4},
    "fused.values": {"tfidf": False},
    "fused.precision": {"precision": 0.9, "ngrams": False},
    "fused.new-label": {"descriptions": {"legal": "A lawyer or a court"}, "ngrams": False},
    "fused.encoder": {"encoder": "minilm", "ngrams": False},
    "fused.encoder-shortlist": {"encoder": "minilm", "shortlist": 4},
    "fused.own-parts": {
        "ngrams": False,
        "views": {"codes": own_parts.Codes(size=8)},
        "scorers": [own_parts.LikenessLearner(n_proposed=2)],
        "descriptions": {"app": "App"},
    },
    "tuned-lda.undamped": {"damping": False},
    "wl-lda-v.gibbs": {"inference": "gibbs"},
    "dep-lda.expected": {"inference": "expected"},
    "l-lda.own-weight": {"weighting": own_parts.by_position},
}
# One of each family, and of each way to train.
PICKLED = (
    *("fused", "fused.shortlist", "tuned-lda", "wd-lda", "wl-lda-v", "svm", "rakel"),
    *("fused.few", "fused.few-unlabelled", "fused.encoder-names", "fused.new-label"),
    *("fused.counts", "fused.own-parts", "l-lda.own-weight", "fused.own-code"),
    "fused.student",
)


def taggers(corpus):
    """Yield each kind's name, and a function that fits it."""

    def fitted(name, params, *data, **more):
        model = name.partition(".")[0]
        return name, lambda: cflda.Tagger(model, random_state=0, **params).fit(*data, **more)

    for name, params in ({name: {} for name in cflda.MODEL_NAMES} | VARIANTS).items():
        yield fitted(name, params, corpus)

    counts = cflda.Corpus(corpus.X, corpus.Y, corpus.vocabulary, corpus.labels)
    yield fitted("fused.counts", {}, counts)
    yield fitted("svm.counts", {}, counts)

    texts, labels = corpus.texts, [[corpus.labels[c] for c in row.indices] for row in corpus.Y]
    single = [(text, own[0]) for text, own in zip(texts, labels, strict=True) if len(own) == 1]
    with SAMPLE.with_name("categories.csv").open(newline="") as file:
        described = {"descriptions": dict(list(csv.reader(file))[1:])}
    encoded = described | {"encoder": "minilm"}
    yield fitted("fused.one-label", {"ngrams": False}, *zip(*single, strict=True))
    yield fitted("svm.matrix", {}, texts, corpus.Y.toarray())
    yield fitted("fused.names", described, [], [])
    yield fitted("fused.few", {}, texts[::3], labels[::3])
    yield fitted("fused.few-unlabelled", {}, *zip(*single[::8], strict=True), unlabelled=texts)
    yield fitted("fused.few-settings", {"cost": 2.0, "topics": False}, texts[::8], labels[::8])
    yield fitted("fused.encoder-names", encoded, [], [])
    yield fitted("fused.encoder-few", encoded, texts[::8], labels[::8], unlabelled=texts[::2])
    yield fitted(
        "fused.encoder-8bit", described | {"encoder": "minilm-8bit"}, [], [], unlabelled=texts
    )
    yield fitted("fused.tree", {"parents": {"app": "online", "account": "online"}}, texts, labels)
    footer = " Sent from the help desk of our shop, to which you may reply"
    yield fitted("fused.boilerplate", {"ngrams": False}, [text + footer for text in texts], labels)
    for name, data in {
        "student": (texts, labels),
        "student-one-label": zip(*single, strict=True),
    }.items():
        _, teacher = fitted("fused", {}, *data)
        yield f"fused.{name}", lambda teacher=teacher: teacher().distill(texts)
    code = {"tokenizer": own_parts.Stemmer(), "scorers": [own_parts.CentroidLearner()]}
    code |= {"views": {"capitals": own_parts.Capitals}, "ngrams": False, "min_documents": 3}
    yield fitted("fused.own-code", code, texts, labels)


def results(tagger, corpus):
    """All else that a program may have pickled."""
    simple = cflda.Tagger("svm", cost=1).fit(corpus)
    return {
        "loaded": cflda.Tagger.load(FOLDER / "fused.cflda"),
        "results": [tagger.evaluate(corpus), tagger.review(corpus, limit=1), tagger.held_out],
        "comparison": cflda.compare([simple, tagger], corpus),
        "tagged": list(tagger.stream(TEXTS, explain=True, why_not=["app"])),
        "data_file": cflda.DataFile("tickets.csv", text_columns=["text"], relabel={"app": "phone"}),
    }


def pickled(name, tagger, corpus):
    things = {"tagger": tagger, "explanations": tagger.explain(TEXTS)}
    things["unfitted"] = cflda.Tagger(**tagger.get_params())
    if name in cflda.MODEL_NAMES:
        classes = corpus.Y.toarray().argmax(axis=1)
        one_class = cflda.make_model(name, random_state=0).fit(corpus.X, classes)
        things |= {"one_class": one_class, "X": corpus.X[:8]}
        things["decisions"] = one_class.decision_function(corpus.X[:8])
    if name == "svm":
        things["corpus"] = corpus
    if name == "fused":
        things |= results(tagger, corpus)
    return pickle.dumps(things)


def recorded(tagger):
    """A line for each text, with the scores that it also gets as word counts."""
    for text in TEXTS:
        [tags], [scores] = tagger.tag([text]), tagger.tag([text], top_k=6)
        row = {"text": text, "labels": sorted(tags), "scores": scores}
        if hasattr(tagger, "estimator"):
            words = np.isin([tagger.vocabulary], cflda.Tokenizer().tokens(text))
            row["scores_of_counts"] = tagger.estimator.label_scores(1.0 * words)[0].tolist()
        yield json.dumps(row) + "\n"


def main():
    FOLDER.mkdir(exist_ok=True)
    corpus = cflda.load_corpus(SAMPLE, tokenizer=TOKENIZER, min_documents=3)
    for name, fit in taggers(corpus):
        if (scores := FOLDER / f"{name}.jsonl").exists():
            continue
        tagger = fit()
        if name != "fused.own-code":  # which no model file can hold
            tagger.save(FOLDER / f"{name}.cflda")
        if name in PICKLED:
            (FOLDER / f"{name}.pickle").write_bytes(pickled(name, tagger, corpus))
        scores.write_text("".join(recorded(tagger)))


if __name__ == "__main__":
    main()
