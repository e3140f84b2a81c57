"""The measures that a study can name: what each is called, and which way is better."""

import re

F1_METRICS = ("micro_f1", "macro_f1", "macro_f1_mulan", "rare_macro_f1", "frequent_macro_f1")
RANKING_METRICS = ("average_precision", "ranking_loss", "macro_auc")
METRICS = (*F1_METRICS, *RANKING_METRICS)  # every study stores these; others only if it names them
LOSSES = ("ranking_loss", "hamming_loss")  # less is better; in any other measure, more
# The columns of scores.csv that tell its rows apart.
KEYS = ("dataset", "method", "variant", "eta", "split", "cutoff")

TITLES = {
    "micro_f1": "Micro-F1",
    "macro_f1": "Macro-F1",
    "macro_f1_mulan": "Mulan's Macro-F1",
    "rare_macro_f1": "Macro-F1 of rare labels",
    "frequent_macro_f1": "Macro-F1 of frequent labels",
    "average_precision": "Average precision",
    "ranking_loss": "Ranking loss",
    "macro_auc": "Macro AUC",
    "hamming_loss": "Hamming loss",
    "subset_accuracy": "Subset accuracy",
}
_AT_K = re.compile(r"(p|precision|ndcg)(?:@|_at_)([1-9]\d*)", re.IGNORECASE)


def at_k(name: str) -> tuple[str, int] | None:
    """("precision", 5) for precision_at_5 or P@5, and likewise for "ndcg"."""
    match = _AT_K.fullmatch(name)
    return match and ("ndcg" if match[1].lower() == "ndcg" else "precision", int(match[2]))


def canonical(name: str) -> str:
    return "{}_at_{}".format(*cut) if (cut := at_k(name)) else name


def is_ours(name: str) -> bool:
    return name in TITLES or bool(at_k(name))


def needs_cutoff(name: str) -> bool:
    """Whether it may depend on the label sets, and not on the scores alone."""
    return not (name in RANKING_METRICS or at_k(name))


def title(name: str) -> str:
    if cut := at_k(name):
        return f"{'nDCG' if cut[0] == 'ndcg' else 'P'}@{cut[1]}"
    return TITLES.get(name, name)
