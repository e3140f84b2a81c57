"""Model files of formats 1 and 2."""

from cflda.legacy.version_1 import ReleasedDecoder
from cflda.legacy.version_2 import SecondDecoder, TrainedModel
from cflda.storage.manifest import Manifest
from cflda.tagging.model import TextModel, read_names


def read_old_model(manifest: Manifest) -> TextModel:
    manifest.decoder = (ReleasedDecoder if manifest.version == 1 else SecondDecoder)(manifest.array)
    estimator = manifest.value("estimator", object)
    later = ("stack", "views", "one_label_from", "training_keys") if manifest.version > 1 else ()
    values = {key: manifest.value(key, object) for key in later}
    model = TrainedModel(manifest.value("name", str), estimator, *read_names(manifest), **values)
    return model.text_model(None, cflda_version=manifest.written_by)
