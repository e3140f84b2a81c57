"""`cflda train`."""

import time
from dataclasses import asdict, replace
from functools import partial

from cflda.cli.inputs import counting_of, is_model, outputs_of, read_corpus
from cflda.cli.output.files import Kind
from cflda.cli.output.messages import held_out_how, listed, say
from cflda.cli.output.terminal import interruptibly, progress_bar
from cflda.cli.settings import model_params
from cflda.cli.verbs import Train
from cflda.core.held_out import FEWEST_TO_LEARN, Estimate
from cflda.display.as_json import json_line
from cflda.features.corpus import Corpus
from cflda.formats.data_file import DataFile
from cflda.formats.notes import counted
from cflda.formats.options import ReadOptions
from cflda.tagging.descriptions import LabelList, is_skos, read_label_list
from cflda.tagging.inputs import empty_corpus, plain_texts
from cflda.tagging.tagger import Tagger

MODEL = Kind("a model", is_model, streams=False)


def run(options: Train) -> None:
    """Train the named model and save it. What can be refused is refused before the work."""
    saved = outputs_of(options).claim(options.output, MODEL)
    name, precision, few, training = options.model, options.precision, options.few, options.training
    data, counting, reading = options.data, options.counting, options.reading
    descriptions, targets, parents = LabelList({}, {}, {})
    if few.descriptions:
        descriptions, targets, parents = read_label_list(few.descriptions, reading.label_language)
        if data and reading.label_names is None and is_skos(few.descriptions):
            reading = replace(reading, label_names=few.descriptions)  # DATA may have the URIs
    by_label = ({} if precision is None else {None: precision}) | targets
    tagger = Tagger(
        name,
        trainer=options.trainer,
        ngrams=training.ngrams,
        precision=by_label if targets else precision,
        one_label=few.one_label,
        descriptions=descriptions,
        parents=parents,
        encoder=few.encoder,
        blank_labels=few.blank_labels,
        **model_params([name], training)[name],
    )
    start, words_by = time.perf_counter(), counting_of(counting)
    corpus = read_corpus(data, reading, words_by) if data else empty_corpus(words_by)
    unlabelled = [text for file in few.unlabelled or () for text in _texts(file, reading, corpus)]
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
        _tell(held_out, has_target=bool(by_label), has_names=bool(few.encoder or few.descriptions))


def _texts(file: str, reading: ReadOptions, corpus: Corpus) -> list[str]:
    """The reading options are for DATA, or for these files if there is none."""
    for_any_file = {"skip_unreadable": reading.skip_unreadable, "keep_html": reading.keep_html}
    options = for_any_file if corpus.X.shape[0] else asdict(reading)
    return plain_texts(DataFile(file, **options), corpus.text_columns)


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
