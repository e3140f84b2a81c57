"""`cflda distill`."""

import time
from dataclasses import asdict

from cflda.cli.inputs import beside_labelled, load_tagger, outputs_of
from cflda.cli.new_tagger import MODEL
from cflda.cli.output.messages import say
from cflda.cli.output.terminal import interruptibly, progress_bar
from cflda.cli.verbs import Distill
from cflda.display.as_json import json_line
from cflda.formats.data_file import DataFile
from cflda.formats.notes import counted
from cflda.progress import watched
from cflda.tagging.tagger import Tagger


def run(options: Distill) -> None:
    """Teach a student, save it, and say how like its teacher it is."""
    saved = outputs_of(options).claim(options.output, MODEL)
    teacher, reading, start = load_tagger(options.model), options.reading, time.perf_counter()
    pool, labelled = DataFile(options.texts, **asdict(reading)), None
    if options.labelled:
        pool = beside_labelled(options.texts, reading)
        labelled = DataFile(options.labelled, **asdict(reading))
    with progress_bar("Reading") as update:

        def work() -> Tagger:
            with watched(
                lambda step, done, n: update(description=step, completed=done, total=n + 1)
            ):
                return teacher.distill(pool, labelled, precision=options.precision)

        student = interruptibly(work)
        saved.check()  # People type while a job runs.
        student.save(saved.name)
    seconds, card = round(time.perf_counter() - start, 1), student.card
    agreement, held_out = card["agreement"], student.held_out
    if options.json:
        figures = {"agreement": agreement, "held_out": card["held_out"]}
        print(json_line({"path": saved.name, "seconds": seconds} | figures))
        return
    say(f"Taught a student in {seconds} s. Saved {saved.name}.")
    texts = counted(agreement["texts"], "held-out text")
    say(f"Agreement with the teacher, on {texts}: {agreement['micro_f1']:.3f}.")
    if held_out:
        scores = f"precision {held_out.precision:.3f}, recall {held_out.recall:.3f}"
        say(f"On {counted(held_out.documents, 'held-out document')} with true labels: {scores}.")
    else:
        say("Both may be wrong together. To see how often, evaluate it on labelled documents.")
