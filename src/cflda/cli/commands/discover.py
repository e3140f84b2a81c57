"""`cflda discover`."""

from functools import partial
from io import StringIO
from pathlib import Path
from typing import TextIO

from cflda.cli import verbs
from cflda.cli.inputs import outputs_of, watched_file
from cflda.cli.output.checksum import checksum, matches_checksum
from cflda.cli.output.files import Kind
from cflda.cli.output.messages import say
from cflda.cli.output.table import row_writer, written_rows
from cflda.cli.output.terminal import interruptibly, print_table
from cflda.discovery import layout
from cflda.discovery.categories import EXAMPLES, Discovery, discover
from cflda.display.as_json import json_line
from cflda.display.look import excerpt
from cflda.display.pages import is_page, write_page
from cflda.formats.notes import counted
from cflda.tagging.descriptions import DISCOVERED
from cflda.tagging.tagger import Tagger

HEADER = [*DISCOVERED, *(f"example {n}" for n in range(2, EXAMPLES + 1)), "checksum"]


def _is_untouched(path: Path) -> bool:
    rows = written_rows(path)
    return next(rows) == HEADER and (not any(rows) or matches_checksum(path))


TABLE = Kind("a table of categories", _is_untouched, suffixes=".csv")
PAGE = Kind("a map of texts", lambda path: is_page(path, "Categories in "))


def run(options: verbs.Discover) -> None:
    """Find categories, and write them in each form that is asked for."""
    outputs = outputs_of(options)
    table = None if options.output is None else outputs.claim(options.output, TABLE)
    page = None if options.html is None else outputs.claim(options.html, PAGE)
    if options.json:
        outputs.claim("-", PAGE)
    tagger, encoder, n_jobs = None, options.encoder, options.jobs or -1
    if options.model is not None:
        tagger = Tagger.load(options.model, n_jobs=n_jobs)
        if encoder and tagger.get_params()["encoder"]:  # Then it says where that one now is.
            tagger, encoder = Tagger.load(options.model, n_jobs=n_jobs, encoder=encoder), None
    with watched_file(options.texts, options.reading, "Reading") as file:
        work = partial(discover, file, options.n, encoder, tagger)
        found = interruptibly(partial(work, random_state=options.seed, n_jobs=n_jobs))
    if table:
        _write_table(unsigned := StringIO(), found, "")
        with table.open() as stream:
            _write_table(stream, found, checksum(unsigned.getvalue()))
    if page:
        dots, captions = found._map()
        drawing = {"dots": dots, "captions": captions, "width": layout.WIDTH}
        drawing |= {"height": layout.HEIGHT, "categories": found.categories}
        drawing |= {"n_texts": len(found.assignments), "has_model": tagger is not None}
        with page.open() as stream:
            write_page(stream, "discover.html", options.texts, **drawing)
    paths = [output.name for output in (table, page) if output]
    if options.json:
        print(json_line({"categories": found.categories, "assignments": found.assignments}))
    elif "-" not in paths and found.categories:
        rows = [
            [own["name"], f"{own['size']:,}", excerpt(own["examples"][0], 60)]
            for own in found.categories
        ]
        print_table([["Category", "Texts", "A typical text"], *rows], "<><")
    n_found, files = len(found.categories), [path for path in paths if path != "-"]
    what = "1 category" if n_found == 1 else f"{n_found:,} categories"
    what += " for which the model seems to have no label" if tagger else ""
    wrote = f" Wrote {' and '.join(files)}." if files else ""
    say(f"Found {what}, in {counted(len(found.assignments), 'text')}.{wrote}")


def _write_table(stream: TextIO, found: Discovery, last_cell: str) -> None:
    """A model keeps its descriptions, so the typical texts stand beside them and not in them."""
    write_row = row_writer(stream)
    write_row(HEADER)
    for number, own in enumerate(found.categories, 1):
        examples = [*map(excerpt, own["examples"]), *[""] * EXAMPLES][:EXAMPLES]
        last = last_cell if number == len(found.categories) else ""
        write_row([own["name"], found.descriptions[own["name"]], own["size"], *examples, last])
