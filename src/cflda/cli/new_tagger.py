"""From the options of the verbs that train, to a tagger and what it learns from."""

import re
from collections.abc import Iterable
from dataclasses import asdict, replace

from cflda.cli.inputs import counting_of, is_model, read_corpus
from cflda.cli.options import NewTagger
from cflda.cli.output.files import Kind
from cflda.cli.settings import model_params
from cflda.errors import DataError
from cflda.features.corpus import Corpus
from cflda.formats.data_file import DataFile
from cflda.formats.options import FOR_ANY_FILE, ReadOptions
from cflda.formats.work_file import is_work_file, read_work
from cflda.tagging.descriptions import LabelList, is_skos, read_label_list
from cflda.tagging.inputs import empty_corpus, plain_texts
from cflda.tagging.tagger import Tagger

MODEL = Kind("a model", is_model, streams=False)
_OPTION_FOR_DATA = re.compile(f" --(?!{'|'.join(FOR_ANY_FILE).replace('_', '-')})[a-z]")


def make_tagger(options: NewTagger, reading: ReadOptions, data: Iterable[str] = ()) -> Tagger:
    """Not fitted yet. A work file among the `data` has the last word on the labels' names."""
    few, precision = options.few, options.precision
    labels = LabelList({}, {}, {})
    if few.descriptions:
        labels = read_label_list(few.descriptions, reading.label_language)
        for path in () if is_work_file(few.descriptions) else filter(is_work_file, data):
            labels = labels.beside(read_work(path))
    descriptions, targets, parents = labels
    by_label = ({} if precision is None else {None: precision}) | targets
    return Tagger(
        options.model,
        trainer=options.trainer,
        ngrams=options.training.ngrams,
        precision=by_label if targets else precision,
        one_label=few.one_label,
        descriptions=descriptions,
        parents=parents,
        encoder=few.encoder,
        blank_labels=few.blank_labels,
        **model_params([options.model], options.training)[options.model],
    )


def labelled_corpus(data: list[str] | None, options: NewTagger, reading: ReadOptions) -> Corpus:
    """It is empty if there is no data."""
    counting, descriptions = counting_of(options.counting), options.few.descriptions
    if not data:
        return empty_corpus(counting)
    if descriptions and reading.label_names is None and is_skos(descriptions):
        reading = replace(reading, label_names=descriptions)  # The data may have the URIs.
    return read_corpus(data, reading, counting)


def unlabelled_texts(options: NewTagger, reading: ReadOptions, corpus: Corpus) -> list[str]:
    """The reading options are for DATA, or for these files if there is none."""
    for_any_file = {name: getattr(reading, name) for name in FOR_ANY_FILE}
    has_data = corpus.X.shape[0] > 0
    given = for_any_file if has_data else asdict(reading)
    files = (DataFile(file, **given) for file in options.few.unlabelled or ())
    try:
        return [text for file in files for text in plain_texts(file, corpus.text_columns)]
    except DataError as error:
        if not (has_data and _OPTION_FOR_DATA.search(error.cause)):
            raise
        cause = (
            f"{error.cause.rstrip('.')}. But such options are for DATA, and don't reach "
            "--unlabelled: save its texts as a CSV in UTF-8 with one column, text, or as a "
            "folder of files"
        )
        raise DataError(error.source, cause, error.line) from None
