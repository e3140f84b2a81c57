"""`cflda train`."""

import time

from cflda.cli.inputs import counting_of, read_corpus
from cflda.cli.options import Counting, Reading, Training
from cflda.cli.output.files import check_output
from cflda.cli.output.messages import counted, json_line, say
from cflda.cli.output.terminal import interruptibly, progress_bar
from cflda.cli.settings import model_params
from cflda.tagging.tagger import Tagger


def train_model(
    data: list[str],
    output: str,
    name: str,
    training: Training,
    counting: Counting,
    reading: Reading,
    *,
    as_json: bool,
) -> None:
    """Train the named model and save it. What can be refused is refused before the work."""
    check_output(output, *data, *reading.files, counting.stop_words)
    tagger = Tagger(name, **model_params([name], training)[name])
    start = time.perf_counter()
    corpus = read_corpus(data, reading, counting_of(counting))
    with progress_bar(f"Training {name}") as update:
        interruptibly(lambda: tagger.fit(corpus))
        update(description="Saving")
        tagger.save(output)
    seconds = round(time.perf_counter() - start, 1)
    (documents, words), labels = corpus.X.shape, len(corpus.labels)
    if as_json:
        sizes = {"documents": documents, "words": words, "labels": labels}
        print(json_line({"model": name, "path": output, **sizes, "seconds": seconds}))
    else:
        say(
            f"Trained {name} on {counted(documents, 'document')} ({counted(words, 'word')}, "
            f"{counted(labels, 'label')}) in {seconds} s. Saved {output}."
        )
