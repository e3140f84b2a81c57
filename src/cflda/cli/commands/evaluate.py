"""`cflda evaluate`."""

from dataclasses import asdict

from cflda.cli.inputs import load_tagger, watched_file
from cflda.cli.output.messages import listed, say
from cflda.cli.output.terminal import print_table
from cflda.cli.verbs import Evaluate
from cflda.display.as_json import json_line
from cflda.formats.notes import counted
from cflda.tagging.evaluation import Evaluation, LabelScore

_COLUMNS = ("Precision", "Recall", "F1", "Support", "Predicted")


def run(options: Evaluate) -> None:
    """Print each label's scores, and the averages."""
    tagger = load_tagger(options.model)
    with watched_file(options.data, options.reading, "Tagging") as file:
        result = tagger.evaluate(file, **asdict(options.cutoff))
    if unseen := result.unseen_labels:
        say(
            f"Note: the model has never seen {counted(len(unseen), 'label')}, "
            f"counted as missed: {listed(unseen)}."
            + " Was it trained with --label-names?"
            * (not result.micro_recall)
        )
    if idle := [name for name, s in result.labels.items() if not (s.support or s.predicted)]:
        say(
            f"Note: Macro-F1 includes a 0 for {counted(len(idle), 'label')} that no document "
            f"has or was given: {listed(idle)}."
        )
    if options.json:
        print(json_line(asdict(result)))
    else:
        _print_tables(result)


def _print_tables(result: Evaluation) -> None:
    rows = [["Label", *_COLUMNS, ""]]
    unseen = set(result.unseen_labels)
    for name, score in sorted(result.labels.items(), key=lambda pair: -pair[1].support):
        remark = "never seen in training" if name in unseen else ""
        rows.append([name, *_cells(score), remark])
    print_table(rows, "<>>>>><")
    hierarchical = []
    if result.most_specific:
        levels = [[str(level), *_cells(score)] for level, score in enumerate(result.levels, 1)]
        print()
        levels.append(["Most specific", *_cells(result.most_specific)])
        print_table([["Level", *_COLUMNS], *levels], "<>>>>>")
        ratios = _ratios(result.hierarchical_precision, result.hierarchical_recall)
        hierarchical = [("Hierarchical F1", f"{result.hierarchical_f1:.3f}", ratios)]
    # The averages come last, where a long table leaves them on the screen.
    print()
    both = _ratios(result.micro_precision, result.micro_recall)
    print_table(
        [
            ("Documents", f"{result.documents:,}", ""),
            ("Micro-F1", f"{result.micro_f1:.3f}", both),
            ("Macro-F1", f"{result.macro_f1:.3f}", ""),
            *hierarchical,
            _at_cuts("Precision", result.precision_at),
            _at_cuts("nDCG", result.ndcg_at),
            ("Average precision", f"{result.average_precision:.3f}", ""),
        ],
        "<><",
    )


def _cells(score: LabelScore) -> list[str]:
    ratios = [f"{ratio:.3f}" for ratio in (score.precision, score.recall, score.f1)]
    return [*ratios, f"{score.support:,}", f"{score.predicted:,}"]


def _ratios(precision: float | None, recall: float | None) -> str:
    return f"(precision {precision:.3f}, recall {recall:.3f})"


def _at_cuts(name: str, scores: dict[str, float]) -> tuple[str, str, str]:
    (first, best), *others = scores.items()
    return (
        f"{name} at {first}",
        f"{best:.3f}",
        f"({', '.join(f'{x:.3f} at {k}' for k, x in others)})",
    )
