"""`cflda train`."""

import time
from dataclasses import asdict

from cflda.cli.inputs import counting_of, read_corpus
from cflda.cli.options import Reading, Training, WordOptions
from cflda.cli.output.files import check_output
from cflda.cli.output.messages import counted, json_line, listed, say
from cflda.cli.output.terminal import interruptibly, progress_bar
from cflda.cli.settings import model_params
from cflda.tagging.held_out import FEWEST_TO_LEARN, Estimate
from cflda.tagging.tagger import Tagger


def train_and_save(
    data: list[str],
    output: str,
    name: str,
    precision: float | None,
    training: Training,
    counting: WordOptions,
    reading: Reading,
    *,
    as_json: bool,
) -> None:
    """Train the named model and save it. What can be refused is refused before the work."""
    check_output(output, *data, *reading.files, counting.stop_words)
    tagger = Tagger(
        name, ngrams=training.ngrams, precision=precision, **model_params([name], training)[name]
    )
    start = time.perf_counter()
    corpus = read_corpus(data, reading, counting_of(counting))
    with progress_bar(f"Training {name}") as update:
        interruptibly(lambda: tagger.fit(corpus))
        update(description="Saving")
        tagger.save(output)
        if tagger.held_out is None:
            update(description="Scoring held-out documents")
            tagger.held_out = interruptibly(lambda: tagger.cross_validate(corpus))
            tagger.save(output)
    held_out = tagger.held_out
    seconds = round(time.perf_counter() - start, 1)
    (documents, words), labels = corpus.X.shape, len(corpus.labels)
    if as_json:
        estimate = {"held_out": held_out and asdict(held_out)}
        sizes = {"documents": documents, "words": words, "labels": labels}
        print(json_line({"model": name, "path": output, **sizes, "seconds": seconds} | estimate))
    else:
        say(
            f"Trained {name} on {counted(documents, 'document')} ({counted(words, 'word')}, "
            f"{counted(labels, 'label')}) in {seconds} s. Saved {output}."
        )
        _tell(held_out, precision)


def _tell(held_out: Estimate | None, precision: float | None) -> None:
    if held_out is None:
        say("There are too few documents to hold any out.")
        return
    if rare := list(held_out.rare_labels):
        few = f"under {FEWEST_TO_LEARN} documents, too few to learn"
        say(f"{counted(len(rare), 'label').capitalize()} with {few}: {listed(rare, 10)}.")
    if precision is not None:
        say(
            f"Expect a precision of {held_out.precision:.3f} and a recall of {held_out.recall:.3f}."
        )
    scores = f"Micro-F1 {held_out.micro_f1:.3f}, Macro-F1 {held_out.macro_f1:.3f}"
    say(f"On {counted(held_out.documents, 'held-out document')}: {scores}.")
