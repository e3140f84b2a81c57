"""`cflda train`."""

import time
from dataclasses import asdict
from functools import partial

from cflda.cli.inputs import outputs_of
from cflda.cli.new_tagger import MODEL, labelled_corpus, make_tagger, unlabelled_texts
from cflda.cli.output.messages import held_out_how, listed, say
from cflda.cli.output.terminal import interruptibly, progress_bar
from cflda.cli.verbs import Train
from cflda.core.held_out import FEWEST_TO_LEARN, Estimate
from cflda.display.as_json import json_line
from cflda.formats.notes import counted


def run(options: Train) -> None:
    """Train the named model and save it. What can be refused is refused before the work."""
    saved = outputs_of(options).claim(options.output, MODEL)
    name, few = options.tagger.model, options.tagger.few
    tagger = make_tagger(options.tagger, options.reading, options.data or ())
    start = time.perf_counter()
    corpus = labelled_corpus(options.data, options.tagger, options.reading)
    unlabelled = unlabelled_texts(options.tagger, options.reading, corpus)
    with progress_bar(f"Training {name}") as update:

        def progress(step: str, done: int, n_parts: int) -> None:
            update(description=step, completed=done, total=n_parts + 1)  # other steps may follow

        fit = partial(tagger.fit, unlabelled=unlabelled, progress=progress, cross_validate=True)
        interruptibly(lambda: fit(corpus))
        update(description="Saving")
        saved.check()  # People type while a job runs.
        tagger.save(saved.name)
    held_out = tagger.held_out
    seconds = round(time.perf_counter() - start, 1)
    documents, words, labels = tagger.card["documents"], corpus.X.shape[1], len(tagger.labels)
    if options.json:
        estimate = {"held_out": held_out and asdict(held_out)}
        sizes = {"documents": documents, "words": words, "labels": labels}
        print(
            json_line({"model": name, "path": saved.name, **sizes, "seconds": seconds} | estimate)
        )
    else:
        say(
            f"Trained {name} on {counted(documents, 'document')} ({counted(words, 'word')}, "
            f"{counted(labels, 'label')}) in {seconds} s. Saved {saved.name}."
        )
        has_target = bool(tagger.get_params()["precision"])
        _tell(held_out, has_target=has_target, has_names=bool(few.encoder or few.descriptions))


def _tell(held_out: Estimate | None, *, has_target: bool, has_names: bool) -> None:
    if held_out is None:
        say("There are too few documents to hold any out.")
        return
    if (rare := list(held_out.rare_labels)) and not has_names:
        few = f"under {FEWEST_TO_LEARN} documents, too few to learn"
        say(f"{counted(len(rare), 'label').capitalize()} with {few}: {listed(rare, 10)}.")
    if has_target:
        say(
            f"Expect a precision of {held_out.precision:.3f} and a recall of {held_out.recall:.3f}."
        )
    scores = f"Micro-F1 {held_out.micro_f1:.3f}, Macro-F1 {held_out.macro_f1:.3f}"
    say(f"On {counted(held_out.documents, 'held-out document')}: {scores}.")
    say(held_out_how(held_out.held_out_by, held_out.near_copies or 0))
