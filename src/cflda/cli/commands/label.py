"""`cflda label`."""

from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

from cflda.cli.inputs import beside_labelled, outputs_of
from cflda.cli.new_tagger import MODEL, labelled_corpus, make_tagger, unlabelled_texts
from cflda.cli.output.messages import say
from cflda.cli.verbs import Label
from cflda.errors import InputError
from cflda.formats.data_file import DataFile

# The page is another front, which the command only starts: by name, as any server would.
PAGE = "cflda.labelling.running:label_texts"


def run(options: Label) -> None:
    if not all(map(find_spec, ("pydantic", "starlette", "uvicorn"))):
        raise InputError("The labelling page needs more packages: pip install 'cflda[serve]'")
    if options.work == "-" or not Path(options.work).name or Path(options.work).is_dir():
        raise InputError("--work must name a file, such as answers.db.")
    model_path = options.output or str(Path(options.work).with_suffix(".cflda"))
    if Path(model_path).resolve() == Path(options.work).resolve():
        raise InputError(f"{model_path}: the answers and the model can't share this. Give -o.")
    saved = outputs_of(options, options.work).claim(model_path, MODEL)
    is_anothers = Path(model_path).exists() and not Path(options.work).exists()
    if is_anothers and not (options.output or options.force):
        raise InputError(
            f"{model_path} exists already, and isn't from these answers. Say where to save the "
            "model with -o."
        )
    reading = options.reading
    tagger = make_tagger(options.tagger, reading, options.labelled or ())
    labelled = labelled_corpus(options.labelled, options.tagger, reading)
    pool = beside_labelled(options.pool, reading) if options.labelled else None
    resolve_name(PAGE)(
        pool or DataFile(options.pool, **asdict(reading)),
        options.work,
        tagger,
        labelled,
        unlabelled_texts(options.tagger, reading, labelled),
        port=options.port,
        allowed_hosts=options.allow_host or [],
        model_path=model_path,
        check_model_path=saved.check,
        say=say,
    )
