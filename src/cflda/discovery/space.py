"""Texts as short vectors, in which like texts are near each other."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.utils.extmath import randomized_svd

from cflda.features.counting import Counting
from cflda.features.ngrams import NgramView
from cflda.features.sentences import SentenceView
from cflda.features.tfidf import inverse_document_frequency, recounted, weigh_words
from cflda.features.words import WordView
from cflda.models.likeness.merging import lengths, unit_rows

# Chosen once, for all corpora, on training parts.
OF_SENTENCES, OF_TERMS = 192, 128  # dimensions
MOST_WORDS = 30_000
SHORT_TEXT = 200  # characters, beyond which words say more than n-grams
TEXTS_A_DIMENSION = 4  # more dimensions would only tell single texts apart

Embedding = Callable[[Sequence[str]], np.ndarray]  # a text with nothing to go by is all 0


def learn_space(
    texts: list[str], sentences: SentenceView | None, seed: int
) -> tuple[Embedding, np.ndarray]:
    """The way to place any text, and these texts' vectors. Each has unit length."""
    return _of_sentences(texts, sentences) if sentences else _of_terms(texts, seed)


def _of_sentences(texts: list[str], sentences: SentenceView) -> tuple[Embedding, np.ndarray]:
    """An encoder's vectors, on their principal axes."""
    rows = sentences.transform(texts)
    mean = rows.mean(axis=0)
    axes = np.linalg.eigh((rows - mean).T @ (rows - mean))[1][:, ::-1][:, :OF_SENTENCES]

    def placed(rows: np.ndarray) -> np.ndarray:
        return unit_rows((rows - mean) @ axes) * (lengths(rows) > 0)[:, None]

    return lambda others: placed(sentences.transform(others)), placed(rows)


def _of_terms(texts: list[str], seed: int) -> tuple[Embedding, np.ndarray]:
    """Latent semantic analysis of the words and the n-grams that texts share."""
    counting = Counting(min_documents=2, max_words=MOST_WORDS)
    (words, counts), (ngrams, of_ngrams) = (v.learn(texts, counting) for v in (WordView, NgramView))
    rarity = inverse_document_frequency(counts)
    ngram_weight = min(SHORT_TEXT / np.median(list(map(len, texts))).clip(1), 1)

    def joined(counts: csr_matrix, of_ngrams: csr_matrix) -> csr_matrix:
        of_words = weigh_words(recounted(counts, "damped"), rarity, unit_length=True)
        return hstack([of_words, ngram_weight * of_ngrams], "csr", np.float32)

    rows = joined(counts, of_ngrams)
    if not rows.nnz:
        return lambda others: np.zeros((len(others), 1), np.float32), np.zeros((len(texts), 1))
    n_axes = min(OF_TERMS, len(texts) // TEXTS_A_DIMENSION + 2, *rows.shape)
    axes = randomized_svd(rows, n_axes, n_iter=3, random_state=seed)[2].T.copy()
    mean = unit_rows(rows @ axes).mean(axis=0)

    def placed(rows: csr_matrix) -> np.ndarray:
        return unit_rows(unit_rows(rows @ axes) - mean) * (lengths(rows) > 0)[:, None]

    return lambda new: placed(joined(words.transform(new), ngrams.transform(new))), placed(rows)
