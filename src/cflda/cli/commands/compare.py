"""`cflda compare`."""

from dataclasses import replace
from functools import partial
from statistics import fmean, median, stdev
from typing import NamedTuple

from cflda.cli.inputs import counting_of, read_corpus
from cflda.cli.options import Reading, Training, WordOptions
from cflda.cli.output.files import Outputs
from cflda.cli.output.messages import json_line, say
from cflda.cli.output.plot import PLOT, check_plot, draw_scores
from cflda.cli.output.terminal import interruptibly, print_table, progress_bar
from cflda.cli.settings import model_params
from cflda.formats.notes import counted
from cflda.tagging.comparison import Run, random_splits, run_model
from cflda.tagging.specification import Specification


class Design(NamedTuple):
    """What is compared, and how."""

    models: list[str]
    splits: int
    train_share: float
    proportional: bool


def show_comparison(
    data: list[str],
    design: Design,
    training: Training,
    counting: WordOptions,
    reading: Reading,
    *,
    plot: str | None,
    as_json: bool,
    force: bool,
) -> None:
    """Run every model on every split, then print the scores and draw them."""
    drawing = None
    if plot is not None:
        check_plot(plot)
        inputs = [*data, *reading.files, counting.stop_words]
        drawing = Outputs(inputs, force=force).claim(plot, PLOT)
    params = model_params(design.models, training)
    models = {n: Specification.of(n, ngrams=training.ngrams, **params[n]) for n in design.models}
    # Rare words are dropped within each training part, which leaves the test part out of it.
    words = counting_of(counting)
    every_word = replace(words, min_count=1, min_documents=1, max_words=None)
    corpus = read_corpus(data, reading, every_word)
    splits = random_splits(corpus, design.splits, design.train_share, training.seed, words)
    runs: dict[str, list[Run]] = {name: [] for name in models}
    with progress_bar("Comparing", design.splits * len(models)) as update:
        for number, split in enumerate(splits, 1):
            for name, model in models.items():
                update(description=f"Split {number} of {design.splits}: {name}")
                work = partial(run_model, model, split, proportional=design.proportional)
                runs[name].append(interruptibly(work))
                update(advance=1)
    runs = dict(sorted(runs.items(), key=lambda pair: -fmean(run.micro_f1 for run in pair[1])))
    caption = (
        f"{counted(design.splits, 'split')} of {counted(corpus.X.shape[0], 'document')}, "
        f"{design.train_share:.0%} for training, with "
        + ("the proportional cutoff" if design.proportional else "each model's own thresholds")
    )
    if as_json:
        _print_json(runs, design, training.seed)
    else:
        _print_table(runs, caption)
    if drawing:
        draw_scores(runs, caption, drawing)
        say(f"Wrote {plot}.")


def _print_json(runs: dict[str, list[Run]], design: Design, seed: int) -> None:
    models = {
        name: Run(*map(fmean, zip(*results, strict=True)))._asdict()
        | {"runs": [run._asdict() for run in results]}
        for name, results in runs.items()
    }
    print(json_line(design._asdict() | {"seed": seed, "models": models}))


def _print_table(runs: dict[str, list[Run]], caption: str) -> None:
    best = [max(run.micro_f1 for run in split) for split in zip(*runs.values(), strict=True)]
    rows = [("Model", "Micro-F1", "Macro-F1", "Wins", "Seconds")]
    for name, results in runs.items():
        micro, macro, seconds = zip(*results, strict=True)
        wins = sum(score == top for score, top in zip(micro, best, strict=True))
        # The median leaves out the first run's compiling.
        rows.append((name, _spread(micro), _spread(macro), str(wins), f"{median(seconds):.1f}"))
    print_table(rows, "<>>>>")
    print(f"\n{caption}.")
    print("Mean ± standard deviation. Wins are the splits with the best Micro-F1.")


def _spread(values: tuple[float, ...]) -> str:
    return f"{fmean(values):.3f}" + (f" ± {stdev(values):.3f}" if len(values) > 1 else "")
