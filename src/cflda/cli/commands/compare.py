"""`cflda compare`."""

from dataclasses import replace
from functools import partial
from statistics import fmean, median, stdev

from cflda.cli.commands.compare_saved import show_saved_comparison
from cflda.cli.inputs import counting_of, outputs_of, read_corpus
from cflda.cli.output.messages import held_out_how, say
from cflda.cli.output.plot import PLOT, check_plot, draw_scores
from cflda.cli.output.terminal import interruptibly, print_table, progress_bar
from cflda.cli.settings import model_params
from cflda.cli.verbs import Compare
from cflda.core.preparation import grouped, held_out_by
from cflda.display.as_json import json_line
from cflda.formats.notes import counted
from cflda.tagging.tagger import Tagger
from cflda.tagging.trials import Run, random_splits, run_model


def run(options: Compare) -> None:
    """Compare the saved models, or else the kinds of model."""
    (show_saved_comparison if options.files else show_comparison)(options)


def show_comparison(design: Compare) -> None:
    """Run every model on every split, then print the scores and draw them."""
    names, training = list(dict.fromkeys(design.names)), design.training
    drawing = None
    if design.plot is not None:
        check_plot(design.plot)
        drawing = outputs_of(design).claim(design.plot, PLOT)
    params = model_params(names, training)
    models = {n: Tagger(n, ngrams=training.ngrams, **params[n]) for n in names}
    # Rare words are dropped within each training part, which leaves the test part out of it.
    words = counting_of(design.counting)
    every_word = replace(words, min_count=1, min_documents=1, max_words=None)
    corpus = read_corpus(design.data, design.reading, every_word)
    (grouping, splitter), how = grouped(corpus), held_out_by(corpus)
    n_splits = 1 if how == "dates" else design.splits
    splits = random_splits(corpus, n_splits, design.train_share, training.seed, words, splitter)
    runs: dict[str, list[Run]] = {name: [] for name in models}
    with progress_bar("Comparing", n_splits * len(models)) as update:
        for number, split in enumerate(splits, 1):
            for name, model in models.items():
                update(description=f"Split {number} of {n_splits}: {name}")
                work = partial(run_model, model, split, proportional=design.proportional)
                runs[name].append(interruptibly(work))
                update(advance=1)
    runs = dict(sorted(runs.items(), key=lambda pair: -fmean(run.micro_f1 for run in pair[1])))
    caption = (
        f"{counted(n_splits, 'split')} of {counted(corpus.X.shape[0], 'document')}, "
        f"{design.train_share:.0%} for training, with "
        + ("the proportional cutoff" if design.proportional else "each model's own thresholds")
        + f".\n{held_out_how(how, grouping.n_near_copies).removesuffix('.')}"
    )
    if design.json:
        split_by = {"splits": n_splits, "held_out_by": how, "near_copies": grouping.n_near_copies}
        _print_json(runs, design, split_by)
    else:
        _print_table(runs, caption)
    if drawing:
        draw_scores(runs, caption, drawing)
        say(f"Wrote {drawing.name}.")


def _print_json(runs: dict[str, list[Run]], design: Compare, split_by: dict[str, object]) -> None:
    models = {
        name: Run(*map(fmean, zip(*results, strict=True)))._asdict()
        | {"runs": [run._asdict() for run in results]}
        for name, results in runs.items()
    }
    chosen = {name: getattr(design, name) for name in ("train_share", "proportional")}
    print(json_line({"models": models, **split_by, **chosen, "seed": design.training.seed}))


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
