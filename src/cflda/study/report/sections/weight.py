"""What the class-frequency weight does to the words, and which part of that moves the scores."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from math import fsum
from statistics import fmean

from cflda.escaping import markdown_text
from cflda.study.report.csv_files import Record, number, optional_number
from cflda.study.report.document import Block, Figure, Folded, Heading, Table
from cflda.study.report.evidence.definitions import (
    AS_PUBLISHED,
    ETA,
    FREQUENCY_BINS,
    PLAIN,
    PROBES,
    RARE_WORD_DOCUMENTS,
)
from cflda.study.report.figures.words import weight_by_frequency
from cflda.study.report.study import Study
from cflda.study.report.wording import counted, listing, percent, score, signed, span

_SHARES = {
    "token_share": "Tokens",
    "weighted_share": "Weighted tokens",
    "training_reliability": "Right in training",
    "held_out_reliability": "Right held out",
    "commonest_label_reliability": "Commonest label right",
}
_CAUSES = {
    "rare-capped": "The high weight of rare words",
    "low-raised": "The low weight of words that occur with many labels",
    "rescaled": "The weight's overall size",
}
_LEAST_WORDS_DRAWN = 10  # a mean over fewer is mostly noise


def blocks(study: Study) -> Iterator[Block]:
    parts = [*_words(study), *_probes(study)]
    if parts:
        yield Heading("What the weight does")
        yield from parts


def _read(study: Study, name: str, columns: Record) -> dict[str, list[Record]]:
    rows = study.evidence(name, {"dataset": str} | columns)
    groups = {dataset: [row for row in rows if row["dataset"] == dataset] for dataset in study.run}
    return {dataset: group for dataset, group in groups.items() if group}


def _words(study: Study) -> Iterator[Block]:
    columns = {"least_documents": int, "words": number, "class_frequency": number, "weight": number}
    bins = _read(study, "word-weights", columns | dict.fromkeys(_SHARES, optional_number))
    if not bins:
        return
    yield " ".join(
        _findings([bins[name] for name in study.judged if name in bins] or [*bins.values()])
    )
    drawn = {
        study.title_of(name): [row for row in rows if row["words"] >= _LEAST_WORDS_DRAWN]
        for name, rows in bins.items()
    }
    yield Figure(
        "weight-by-frequency",
        f"The weight against word frequency. It is Eq. (2) with η = {ETA:g}. A word's label is the "
        "one that it shares most training documents with; it is right where a document has it. "
        f"Groups of under {_LEAST_WORDS_DRAWN} words aren't drawn.",
        partial(weight_by_frequency, {title: rows for title, rows in drawn.items() if rows}),
    )
    titles = {least: title for title, least in FREQUENCY_BINS.items()}
    rows = [
        [
            "" if index else study.title_of(dataset),
            titles.get(row["least_documents"], str(row["least_documents"])),
            f"{row['words']:,.0f}",
            f"{row['class_frequency']:.1f}",
            f"{row['weight']:.2f}",
            *(percent(row[key]) for key in _SHARES),
        ]
        for dataset, group in bins.items()
        for index, row in enumerate(group)
    ]
    header = ["Data set", "Documents", "Words", "Mean CF", "Mean weight", *_SHARES.values()]
    caption = (
        "Words by the number of training documents that hold them, over all splits. The last "
        "column guesses the commonest label for the same held-out documents."
    )
    records = [row for group in bins.values() for row in group]
    yield Folded("Words by frequency", [Table(header, rows, 2, "word-weights", caption, records)])


def _findings(groups: list[list[Record]]) -> Iterator[str]:
    falling = sum(group[0]["weight"] > group[-1]["weight"] for group in groups)
    yield (
        f"Eq. (2) weighs the rarest words more than the commonest on {falling} of "
        f"{counted(len(groups), 'data set')}."
    )
    rare = [
        [row for row in rows if row["least_documents"] <= RARE_WORD_DOCUMENTS] for rows in groups
    ]

    def total(key: str) -> str:
        return span(map(percent, sorted(fsum(row[key] for row in rows) for rows in rare)))

    yield (
        f"Words in at most {RARE_WORD_DOCUMENTS} training documents are {total('token_share')} of "
        f"the tokens, and {total('weighted_share')} after weighting."
    )
    once = [rows[0] for rows in groups if rows[0]["least_documents"] == 1]
    if once := [row for row in once if row["held_out_reliability"] is not None]:
        held_out = sorted(row["held_out_reliability"] for row in once)
        guessed = sorted(row["commonest_label_reliability"] for row in once)
        yield (
            "A word seen in one document fits that document's label perfectly, and that label is "
            f"right in {span(map(percent, held_out))} of the held-out documents with the word. "
            f"Guessing the commonest label is right in {span(map(percent, guessed))} of them."
        )


def _probes(study: Study) -> Iterator[Block]:
    scores = _read(study, "weight-probes", {"probe": str, "split": int, "micro_f1": number})
    if not scores:
        return
    plain, effects = {}, {}
    for dataset, rows in scores.items():
        series = defaultdict(list)
        for row in rows:
            series[row["probe"]].append(row["micro_f1"])
        plain[dataset] = fmean(series[PLAIN])
        effects[dataset] = {probe: fmean(series[probe]) - plain[dataset] for probe in PROBES}
    n_splits = len({row["split"] for rows in scores.values() for row in rows})

    yield Heading("Which part of it moves the scores", 3)
    yield (
        "L-LDA is trained again with three changes to Eq. (2), each of which undoes one thing that "
        "it does. The first caps the weight of a word in at most "
        f"{RARE_WORD_DOCUMENTS} documents at the mean token's. The second raises every lower "
        "weight to that mean. Both are then scaled to keep the mean. The third only divides by "
        "it, which restores the balance between counts and priors."
    )
    yield _causes({name: effects[name] for name in study.judged if name in effects} or effects)
    yield Table(
        ["Data set", "No weight", *PROBES.values()],
        [
            [study.title_of(name), score(plain[name]), *map(signed, effects[name].values())]
            for name in effects
        ],
        name="weight-probes",
        caption=f"L-LDA's Micro-F1 and its change under each weight, as the mean of "
        f"{counted(n_splits, 'split')}. This is a diagnosis on test documents, with no test of "
        "significance; no model is chosen by it.",
        records=[{"dataset": name, "no_weight": plain[name]} | effects[name] for name in effects],
    )


def _causes(effects: dict[str, dict[str, float]]) -> str:
    """For each data set that loses by Eq. (2), the change that wins most of the loss back."""
    found = defaultdict(list)
    for dataset, effect in effects.items():
        if (loss := -effect[AS_PUBLISHED]) > 0:
            best = max(_CAUSES, key=effect.__getitem__)
            share = 1 + effect[best] / loss
            regained = "all" if share >= 1 else percent(max(share, 0))
            cause = _CAUSES[best] if share > 0.5 else "No one change wins back most of it"
            found[cause].append(f"{markdown_text(dataset)} ({regained} of {score(loss)})")
    if not found:
        return "In these runs Eq. (2) lowers Micro-F1 on no data set."
    return (
        f"In these runs Eq. (2) lowers Micro-F1 on {sum(map(len, found.values()))} of "
        f"{counted(len(effects), 'data set')}. The change that wins most of the loss back points "
        "to its cause:\n\n" + "\n".join(f"- {cause}: {listing(found[cause])}." for cause in found)
    )
