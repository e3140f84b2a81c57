"""What the default tagger adds to its estimator: n-grams, doubt, precision and reasons."""

import os
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import label_ranking_average_precision_score, ndcg_score
from sklearn.preprocessing import MultiLabelBinarizer
from support.command import LABELS, NEW_TICKETS, TICKETS, cflda, read_sample, sample_tagger
from support.corpora import small_corpus

from cflda import CfldaError, Tagger, Tokenizer, load_corpus
from cflda.features.counting import Counting
from cflda.tagging.trials import random_splits

TEXTS, TRUE = read_sample()
FOREIGN = [
    "Knights and dragons fought beneath a purple moon.",
    "The referee blew his whistle twice, and the stadium roared.",
    "Simmer the onions with thyme until golden.",
    "qwfp zxcv",
]


def generated_texts(documents):
    X, Y = small_corpus(documents=documents, words=300)
    X = np.random.default_rng(0).binomial(X.astype(int), 0.25)
    texts = [" ".join(f"w{word} " * count for word, count in enumerate(row) if count) for row in X]
    return texts, [np.flatnonzero(row).tolist() for row in Y]


def test_ngrams_know_a_word_in_another_form(tmp_path):
    cflda("train", TICKETS, "-o", tmp_path / "words", "--no-ngrams")
    words, both = Tagger.load(tmp_path / "words"), sample_tagger("fused")
    assert words.tag(["couriers trackings"], top_k=6) == words.tag(["zzzzzzzz yyyyyyy"], top_k=6)
    [why] = both.explain(["Couriers, trackings"], top_k=1)
    assert set(why.words["delivery"]) == {"couriers", "trackings"}
    assert words.vocabulary == both.vocabulary


def test_copies_of_a_text_teach_the_stage_nothing():
    """Each text has words of its own and a random label, so only a leak gives confidence."""
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("abcdefghijklmnop "), 20)) for _ in range(100)]
    tagger = Tagger(random_state=0).fit(texts * 4, list(random.integers(4, size=100)) * 4)
    assert tagger.held_out.micro_f1 < 0.45


def test_compare_keeps_copies_on_one_side():
    corpus = load_corpus({"text": TEXTS * 2, "labels": TRUE * 2})
    for train, test in random_splits(corpus, 3, 0.66, 0, Counting()):
        assert not set(train.texts) & set(test.texts)
        assert len(train.texts) == 158


def test_one_label_each_gives_exactly_one_unless_the_text_is_unknown(tmp_path):
    single = [(text, own) for text, own in zip(TEXTS, TRUE, strict=True) if len(own) == 1]
    Tagger(random_state=0).fit(*zip(*single, strict=True)).save(tmp_path / "m")
    tags = Tagger.load(tmp_path / "m").tag([*TEXTS, "qwfp zxcv", ""])
    assert list(map(len, tags)) == [1] * len(TEXTS) + [0, 0]


def test_foreign_texts_get_no_sure_tag_and_new_tickets_do():
    tagger = sample_tagger("fused")
    assert tagger.scores(FOREIGN).max() < 0.5
    assert all(tagger.tag(read_sample(NEW_TICKETS)[0]))


def test_the_sample_model_on_reddit_comments():
    if not (folder := os.environ.get("CFLDA_TEXT_DATA")):
        pytest.skip("CFLDA_TEXT_DATA is not set")
    tags = sample_tagger("fused").tag(
        load_corpus(Path(folder, "goemotions/dev.tsv"), header=False).texts
    )
    best = np.array([max(own.values(), default=0) for own in tags])
    assert (best > 0).mean() <= 0.45
    assert (best > 0.8).mean() <= 0.08


def test_emoji_can_carry_a_label():
    """Generated: the words are noise. Most occur once, so a fold knows fewer than the whole."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefghijklmnop"), 6)) for _ in range(200)]
    labels, signs = ["a", "b"] * 130, {"a": "😡💢", "b": "😀🎉"}
    texts = [" ".join(random.choice(words, 2)) + signs[label] for label in labels]
    tagger = Tagger(random_state=0).fit(texts[:60], labels[:60])
    tags = tagger.tag([*texts[60:], *signs.values()])
    assert np.mean([list(own) == [a] for own, a in zip(tags, labels[58:], strict=True)]) > 0.97
    assert tagger.held_out.micro_f1 > 0.97


def test_cross_validate_scores_the_model_that_tags():
    corpus = load_corpus(TICKETS)
    assert Tagger(random_state=0).cross_validate(corpus) == sample_tagger("fused").held_out


def test_evaluate_counts_the_training_documents():
    texts, labels = [*map(str.upper, TEXTS[:7]), "The parcel!", ""], [*TRUE[:7], ["app"], []]
    with pytest.warns(UserWarning, match="trained on 7 of these 9 documents"):
        sample_tagger("fused").evaluate(texts, labels)


def test_a_shortlist_says_what_it_leaves_out(caplog):
    with caplog.at_level("INFO", "cflda"):
        tagger = Tagger(shortlist=4, random_state=0).fit(TEXTS, TRUE)
        tagger.tag(FOREIGN, top_k=4)
        assert ["no n-grams" in line for line in caplog.messages] == [True]
        assert len(tagger.tag(FOREIGN, top_k=5)[0]) == 4
    assert "scores 4 labels for a document" in caplog.messages[-1]


def text_corpus(name, *files):
    if not (folder := os.environ.get("CFLDA_TEXT_DATA")):
        pytest.skip("CFLDA_TEXT_DATA is not set")
    return load_corpus([Path(folder, name, file) for file in files])


def test_the_default_taggers_accuracy_on_real_texts():
    """A floor just under the figure in docs/accuracy.md."""
    train = text_corpus("nlupp-banking", *(f"fold{n}.json" for n in range(2, 20)))
    test = text_corpus("nlupp-banking", "fold0.json", "fold1.json")
    assert Tagger(random_state=0).fit(train).score(test) >= 0.875


def test_a_precision_holds_on_new_documents_and_is_kept(tmp_path):
    texts, labels = generated_texts(3000)
    recalls = []
    for precision in (0.9, 0.97):
        tagger = Tagger(precision=precision, random_state=0).fit(texts[:1500], labels[:1500])
        tagger.save(tmp_path / "m")
        result = Tagger.load(tmp_path / "m").evaluate(texts[1500:], labels[1500:])
        assert result.micro_precision == pytest.approx(precision, abs=0.03)
        assert result.micro_recall == pytest.approx(tagger.held_out.recall, abs=0.06)
        recalls.append(result.micro_recall)
    assert recalls[0] > recalls[1]


def test_train_says_what_to_expect(tmp_path):
    assert (
        "and a recall of 0."
        in cflda("train", TICKETS, "-o", tmp_path / "m", "--precision", 0.9).err
    )
    (tmp_path / "d.csv").write_text(TICKETS.read_text() + "T0,One of a kind,odd\n")
    for model in ("fused", "svm"):
        *_, rare, scores, how = cflda(
            "train", tmp_path / "d.csv", "-o", tmp_path / "m", "-m", model
        ).err.splitlines()
        assert rare == "1 label with under 5 documents, too few to learn: odd."
        assert scores.startswith("On 121 held-out documents: Micro-F1 0.")
        assert how == "Held out at random. Near-copies, which stayed with their originals: 0."
    with pytest.raises(CfldaError, match="would ignore precision"):
        Tagger("svm", precision=0.9)


def test_the_ranking_measures_are_scikit_learns():
    tagger = Tagger("l-lda", random_state=0).fit(TEXTS[::3], TRUE[::3])
    labels = [[], *TRUE[1:]]
    result, scores = tagger.evaluate(TEXTS, labels), tagger.scores(TEXTS)
    Y = MultiLabelBinarizer(classes=LABELS).fit_transform(labels)
    assert result.average_precision == pytest.approx(
        label_ranking_average_precision_score(Y, scores)
    )
    for k in (1, 3, 5):
        assert result.ndcg_at[str(k)] == pytest.approx(ndcg_score(Y, scores, k=k))
        best = np.take_along_axis(Y, np.argsort(-scores)[:, :k], axis=1)
        assert result.precision_at[str(k)] == pytest.approx(best.mean())
    assert tagger.evaluate(["parcel courier"], [["delivery", "new"]]).average_precision == 0.5


@pytest.mark.parametrize(
    "name", ["fused", "tuned-lda", "l-lda", "wl-lda-v", "wd-lda", "svm", "rakel"]
)
def test_a_tags_best_words_matter_more_than_others(name):
    tagger, random = (
        Tagger(name, random_state=0).fit(TEXTS[::2], TRUE[::2]),
        np.random.default_rng(0),
    )
    drops = []
    for why in tagger.explain(TEXTS[1::2], top_k=1):
        [(label, score)], tokens = why.tags.items(), Tokenizer().tokens(why.text)
        best = list(why.words[label])[:3]
        others = random.permutation(sorted(set(tokens) - set(best)))[:3]
        texts = [" ".join(t for t in tokens if t not in gone) for gone in (best, others)]
        drops.append(score - tagger.scores(texts)[:, tagger.labels.index(label)])
    of_best, of_others = np.mean(drops, axis=0)
    assert of_best > max(2 * of_others, 0)


@pytest.mark.parametrize("name", ["fused", "l-lda", "svm"])
def test_words_against_a_label_and_why_it_was_not_given(name):
    tagger, text = sample_tagger(name), "The courier lost my parcel, and the driver my password."
    [why] = tagger.explain([text], why_not=["billing", "delivery"])
    assert list(why.withheld) == ["billing"]
    assert why.withheld["billing"].score < why.withheld["billing"].threshold
    assert {"parcel", "courier", "driver"} & set(list(why.against["billing"])[:3])
    assert "password" in why.against["delivery"]
    with pytest.raises(CfldaError, match="Did you mean 'billing'"):
        tagger.explain([text], why_not="biling")
