"""What the measurements are, for the jobs that make them and the sections that show them."""

# Words are grouped by the number of labelled training documents that they occur in.
FREQUENCY_BINS = {"1": 1, "2": 2, "3–5": 3, "6–20": 6, "21–100": 21, "over 100": 101}
RARE_WORD_DOCUMENTS = 5

# WL-LDA_G's settings in the paper.
ETA, GAMMA = 2.0, 0.01

PROBE_SPLITS = 3
PLAIN, AS_PUBLISHED = "none", "eq-2"
PROBES = {
    AS_PUBLISHED: "Eq. (2)",
    "rare-capped": "Rare words capped",
    "low-raised": "Low weights raised",
    "rescaled": "Rescaled",
}

TRACED = ("l-lda", "wl-lda-g", "dep-lda", "wd-lda")
TRACE_LENGTH = 4  # times the default number of sweeps
TRACE_DOCUMENTS = 200
