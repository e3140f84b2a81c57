"""Generated counts in which each label raises the rate of its own few words."""

import numpy as np
from scipy.sparse import csr_matrix

WORDS_PER_LABEL = 3


def tagged_counts(n_documents=240, n_labels=5, n_noise_words=40, seed=0):
    """Label c owns the words 3c to 3c + 2."""
    random = np.random.default_rng(seed)
    Y = (random.random((n_documents, n_labels)) < 0.25).astype(int)
    own = 0.03 + 1.2 * np.repeat(Y, WORDS_PER_LABEL, axis=1)
    noise = np.tile(1.5 / np.arange(1, n_noise_words + 1), (n_documents, 1))
    return csr_matrix(random.poisson(np.hstack([own, noise])).astype(float)), Y
