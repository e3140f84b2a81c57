"""Which files an encoder is made of, and where to find them again."""

import hashlib
import logging
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path
from types import ModuleType

from cflda.encoders.settings import is_static, read_layers
from cflda.errors import InputError
from cflda.state import stored

LOG = logging.getLogger("cflda")

SETTINGS = (
    "config.json",
    "config_sentence_transformers.json",
    "modules.json",
    "sentence_bert_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "[0-9]_*/config.json",
)
NETWORKS = ("onnx/model.onnx", "model.onnx")
EIGHT_BIT = "onnx/model_quantized.onnx"  # It is used only by the alias that names it.
ONNX_FILES = (*SETTINGS, *NETWORKS, *(f"{network}[._]data" for network in NETWORKS))
# PyTorch's other format is a pickle, which can run code.
LAYER_WEIGHTS = "[0-9]_*/model.safetensors"
WEIGHTS = ("model*.safetensors", "model.safetensors.index.json", LAYER_WEIGHTS)
TORCH_FILES = (*SETTINGS, *WEIGHTS, "vocab.*", "merges.txt", "*.model")
STATIC_FILES = (*SETTINGS, "model.safetensors", LAYER_WEIGHTS, "[0-9]_*/tokenizer.json")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
# The E5 models were trained with a prefix that none of their settings names. Those for
# instructions need none. A folder may be a snapshot in Hugging Face's cache.
_E5 = re.compile(r"(^|[/_-])e5-(small|base|large)(?![^/]*instruct)[^/]*(/snapshots/\w+)?$", re.I)
_SECONDS_FOR_AN_ANSWER = 10


@stored("encoder-source")
@dataclass(frozen=True)
class Source:
    """A Hugging Face model at a revision or, with no revision, a folder."""

    name: str
    revision: str | None
    checksums: dict[str, str]  # SHA-256, by each file's path within the model
    # How it is run. The defaults are how models ran that were stored before these fields.
    prefix: str = ""  # goes before every text, unless the model's files name a prompt
    is_static: bool = False  # a table of token vectors, which needs no network to be run

    def __str__(self) -> str:
        return self.name if self.revision is None else f"{self.name}@{self.revision}"

    @property
    def is_eight_bit(self) -> bool:
        return EIGHT_BIT in self.checksums

    def check(self) -> None:
        """Raise `ValueError` unless a source from a model file asks only for an encoder's files."""
        if self.revision is not None and not (
            _HUB_NAME.fullmatch(self.name) and re.fullmatch("[0-9a-f]{40}", self.revision)
        ):
            raise ValueError("its encoder is not a Hugging Face model at a commit")
        patterns = (*ONNX_FILES, EIGHT_BIT, *TORCH_FILES, *STATIC_FILES)
        if not self.checksums or not all(
            re.fullmatch(r"(\w+/)?\w[\w.-]*", file) and _matches(file, patterns)
            for file in self.checksums
        ):
            raise ValueError("its encoder's files are not those of an encoder")


def _minilm(network: str, checksum: str) -> Source:
    checksums = {
        "config.json": "7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7",
        network: checksum,
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "tokenizer_config.json": "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
    }
    return Source("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", checksums)


ALIASES = {
    "minilm": _minilm(
        NETWORKS[0], "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"
    ),
    "minilm-8bit": _minilm(
        EIGHT_BIT, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
    ),
}


def find(encoder: str | os.PathLike[str]) -> tuple[Source, Path]:
    """The source and the folder of an alias, a folder, or `owner/model` with any `@revision`."""
    if isinstance(encoder, str) and encoder in ALIASES:
        return ALIASES[encoder], find_again(ALIASES[encoder])
    if (folder := Path(encoder).expanduser()).is_dir():
        return _source_in(folder, str(folder.resolve()), None), folder
    name, _, revision = os.fspath(encoder).partition("@")
    if not _HUB_NAME.fullmatch(name):
        raise InputError(
            f"There is no encoder {os.fspath(encoder)!r}. Give {', '.join(ALIASES)}, a folder, "
            "or a Hugging Face name such as sentence-transformers/all-mpnet-base-v2."
        )
    _announce(name, revision or None, f"Fetching the encoder {name} from Hugging Face, if needed.")
    folder = _download(name, revision or None, SETTINGS)
    if not is_static(folder) and network_of(_download(name, folder.name, ONNX_FILES)) is None:
        needed("sentence_transformers")
    folder = _download(name, folder.name, _patterns(folder, is_static(folder)))
    return _source_in(folder, name, folder.name), folder


def find_again(source: Source) -> Path:
    """The folder that has exactly this source's files. A download is announced first."""
    if source.revision is None:
        if not (folder := Path(source.name)).is_dir():
            raise InputError(
                f"The encoder's folder {source.name} is missing. Say where it now is with "
                "--encoder, or encoder= in Python."
            )
    else:
        hub = needed("huggingface_hub")
        paths = [
            hub.try_to_load_from_cache(source.name, file, revision=source.revision)
            for file in sorted(source.checksums, key=lambda file: "/" in file)
        ]
        if all(isinstance(path, str) for path in paths):
            folder = Path(paths[0]).parent
        else:
            notice = f"Downloading the encoder {source} from Hugging Face."
            _announce(source.name, source.revision, notice)
            folder = _download(source.name, source.revision, tuple(source.checksums))
    check_same(source, folder, folder)
    return folder


def check_same(source: Source, folder: Path, place: object) -> None:
    """Raise `InputError` unless the folder, which was found at `place`, has the source's files."""
    patterns = (
        (*SETTINGS, EIGHT_BIT) if source.is_eight_bit else _patterns(folder, source.is_static)
    )
    checksums = _checksums(folder, patterns)
    changed = sorted({file for file, _ in source.checksums.items() ^ checksums.items()})
    if changed:
        raise InputError(
            f"The encoder in {place} is not {source}, as the model was trained with it. "
            f"These files are changed, missing or new: {', '.join(changed)}."
        )


def network_of(folder: Path) -> Path | None:
    """The model's ONNX file, if it has one."""
    return next((folder / file for file in NETWORKS if (folder / file).is_file()), None)


def needed(module: str) -> ModuleType:
    """Import one of the libraries that an encoder needs, or say how to install it."""
    try:
        return import_module(module)
    except ImportError:
        if module == "sentence_transformers":
            cause = "This encoder has no ONNX file, so it needs: pip install sentence-transformers"
        else:
            cause = f"An encoder needs {module}: pip install 'cflda[encoder]'"
        raise InputError(cause) from None


def _source_in(folder: Path, name: str, revision: str | None) -> Source:
    prefix = "query: " if _E5.search(Path(name).as_posix()) else ""
    static = is_static(folder)
    return Source(name, revision, _checksums(folder, _patterns(folder, static)), prefix, static)


def _announce(name: str, revision: str | None, notice: str) -> None:
    """Give the notice only if Hugging Face can be reached and has the model."""
    hub = needed("huggingface_hub")
    with suppress(Exception):  # The download says what is wrong, unless its files are here.
        hub.HfApi().model_info(name, revision=revision, timeout=_SECONDS_FOR_AN_ANSWER)
        LOG.warning(notice)


def _download(name: str, revision: str | None, patterns: tuple[str, ...]) -> Path:
    hub = needed("huggingface_hub")
    try:
        return Path(hub.snapshot_download(name, revision=revision, allow_patterns=list(patterns)))
    except Exception as fault:  # the client's own errors, its HTTP library's, and the disk's
        raise InputError(f"Can't fetch the encoder {name}: {_why_not(fault, revision)}") from fault


def _why_not(fault: BaseException, revision: str | None) -> str:
    """Why a download failed, and what to do about it."""
    errors, cause = needed("huggingface_hub.errors"), fault.__cause__ or fault
    if isinstance(fault, errors.RevisionNotFoundError):
        return f"it has no revision {revision}."
    if isinstance(fault, errors.GatedRepoError):
        return "it is gated. Accept its terms on Hugging Face, and set HF_TOKEN."
    if getattr(getattr(cause, "response", None), "status_code", None) in (401, 403, 404):
        return (
            "there is no such folder, and Hugging Face offers no model of that name. Check the "
            "spelling, or set HF_TOKEN if it is private."
        )
    if needed("huggingface_hub.constants").HF_HUB_OFFLINE:
        return "it is not on this machine, and HF_HUB_OFFLINE is set. Give --encoder its folder."
    words = str(cause).strip().partition("\n")[0].rstrip(".")
    if isinstance(cause, OSError) and cause.filename:  # the disk's
        return f"{words}."
    return f"{words}. Without a network, give --encoder its folder."


def _patterns(folder: Path, static: bool) -> tuple[str, ...]:
    """The files that the model in this folder is run from."""
    if static:
        return STATIC_FILES
    if network_of(folder) is None:
        return TORCH_FILES
    has_dense = any(layer.kind == "Dense" for layer in read_layers(folder))
    return (*ONNX_FILES, LAYER_WEIGHTS) if has_dense else ONNX_FILES


def _checksums(folder: Path, patterns: tuple[str, ...]) -> dict[str, str]:
    checksums = {}
    for path in sorted({path for pattern in patterns for path in folder.glob(pattern)}):
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        checksums[path.relative_to(folder).as_posix()] = digest
    return checksums


def _matches(file: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(file, pattern) for pattern in patterns)
