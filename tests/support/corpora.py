"""Small generated corpora for the tests of the models."""

from cflda.study.steps.generate import generate_corpus


def small_corpus(documents=150, words=80, labels=6, seed=0):
    """Dense counts and labels that a model can learn."""
    corpus = generate_corpus(
        documents=documents, words=words, labels=labels, cardinality=1.7, length=40, seed=seed
    )
    return corpus.X.toarray(), corpus.Y.toarray().astype(int)


def tokens_of(counts):
    """A document's (word, size) pairs. A fractional count ends in a partial token."""
    return [
        (word, min(count - repeat, 1.0))
        for word, count in enumerate(counts)
        for repeat in range(int(-(-count // 1)))
    ]
