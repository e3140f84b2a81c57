"""How the report writes names, numbers and lists."""

from collections.abc import Iterable

from cflda.study.plan import measures
from cflda.study.plan.protocols import Protocol
from cflda.study.report.scores import Run
from cflda.study.report.significance import Verdict

NOT_RUN = "not run"
NOTHING = "–"
MARKS = {Verdict.HOLDS: "✓", Verdict.FAILS: "✗", Verdict.MIXED: "◐", Verdict.NOT_SHOWN: "○"}

# In the order of the paper's Tables 4 and 5.
PAPER_METHODS = {
    "wl-lda-v": "WL-LDA_V",
    "wl-lda-g": "WL-LDA_G",
    "l-lda": "L-LDA",
    "wd-lda": "WD-LDA",
    "dep-lda": "Dep-LDA",
    "svm": "SVM",
    "rakel": "RAkEL",
}
OUR_METHODS = ("chi-lda", "tuned-lda", "fused")
CHOICES = {
    "samples": "Samples",
    "log_base": "Base",
    "min_documents": "Least documents",
    "cutoff": "Cutoff",
}
_METHODS = PAPER_METHODS | {
    "l-lda-v": "L-LDA_V",
    "l-lda-flat": "L-LDA with a flat weight",
    "dep-lda-flat": "Dep-LDA with a flat weight",
    "dep-lda-idf": "Dep-LDA with IDF",
    "svm-selected": "SVM with selection",
    "rakel-selected": "RAkEL with selection",
}


class _MeasureTitles(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return measures.title(name)


METRICS = _MeasureTitles()


def decimals(measure: str) -> int:
    """Most labels are rightly absent, so Hamming losses are small and close together."""
    return 4 if measure == "hamming_loss" else 3


def run_title(run: Run) -> str:
    title = _METHODS.get(run.method, run.method)
    details = [run.variant] if run.variant else []
    if run.eta is not None:
        details.append(f"η = {run.eta:g}")
    return f"{title} ({', '.join(details)})" if details else title


def protocol_title(protocol: Protocol) -> str:
    """Its choices that aren't the headline's."""
    kind, _, size = protocol.training.partition("-")
    trainings = {"random": f"a random {size}%", "first": f"the first {size}%"}
    words = (
        trainings.get(kind, f"{int(size):,} documents"),
        f"β = {protocol.beta:g}",
        "β′ as a total",
        protocol.cutoff,
    )
    changed = [text for text, a, b in zip(words, protocol, Protocol(), strict=True) if a != b]
    return ", ".join(changed) or "the headline's"


def score(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.3f}"


def signed(value: float | None, places: int = 3) -> str:
    return NOTHING if value is None else f"{value:+z.{places}f}".replace("-", "−")


def percent(share: float | None) -> str:
    return NOTHING if share is None else f"{share:.0%}"


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else score(p)


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def listing(items: Iterable[str]) -> str:
    """At least one item, as in "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def span(texts: Iterable[str]) -> str:
    """The first and the last of some sorted figures, as a range."""
    figures = list(texts)
    return figures[0] if figures[0] == figures[-1] else f"{figures[0]} to {figures[-1]}"
