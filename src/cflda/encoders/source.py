"""Which files an encoder is made of, and where to find them again."""

import hashlib
import logging
import os
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path
from types import ModuleType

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
# A quantised network scales by its whole batch, so only the plain one is used.
NETWORKS = ("onnx/model.onnx", "model.onnx")
ONNX_FILES = (*SETTINGS, *NETWORKS, *(f"{network}[._]data" for network in NETWORKS))
# PyTorch's other format is a pickle, which can run code.
WEIGHTS = ("model*.safetensors", "model.safetensors.index.json", "[0-9]_*/model.safetensors")
TORCH_FILES = (*SETTINGS, *WEIGHTS, "vocab.*", "merges.txt", "*.model")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


@stored("encoder-source")
@dataclass(frozen=True)
class Source:
    """A Hugging Face model at a revision or, with no revision, a folder."""

    name: str
    revision: str | None
    checksums: dict[str, str]  # SHA-256, by each file's path within the model

    def __str__(self) -> str:
        return self.name if self.revision is None else f"{self.name}@{self.revision}"

    def check(self) -> None:
        """Raise `ValueError` unless a source from a model file asks only for an encoder's files."""
        if self.revision is not None and not (
            _HUB_NAME.fullmatch(self.name) and re.fullmatch("[0-9a-f]{40}", self.revision)
        ):
            raise ValueError("its encoder is not a Hugging Face model at a commit")
        if not self.checksums or not all(
            re.fullmatch(r"(\w+/)?\w[\w.-]*", file) and _matches(file, ONNX_FILES + TORCH_FILES)
            for file in self.checksums
        ):
            raise ValueError("its encoder's files are not those of an encoder")


ALIASES = {
    "minilm": Source(
        "Xenova/all-MiniLM-L6-v2",
        "751bff37182d3f1213fa05d7196b954e230abad9",
        {
            "config.json": "7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7",
            "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
            "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
            "tokenizer_config.json": (
                "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3"
            ),
        },
    )
}


def find(encoder: str | os.PathLike[str]) -> tuple[Source, Path]:
    """The source and the folder of an alias, a folder, or `owner/model` with any `@revision`."""
    if isinstance(encoder, str) and encoder in ALIASES:
        return ALIASES[encoder], find_again(ALIASES[encoder])
    if (folder := Path(encoder).expanduser()).is_dir():
        return Source(str(folder.resolve()), None, _checksums(folder)), folder
    name, _, revision = os.fspath(encoder).partition("@")
    if not _HUB_NAME.fullmatch(name):
        raise InputError(
            f"There is no encoder {os.fspath(encoder)!r}. Give {' or '.join(ALIASES)}, a folder, "
            "or a Hugging Face name such as sentence-transformers/all-mpnet-base-v2."
        )
    LOG.warning("Fetching the encoder %s from Hugging Face, unless it is already here.", name)
    folder = _download(name, revision or None, ONNX_FILES)
    if network_of(folder) is None:
        needed("sentence_transformers")
        folder = _download(name, folder.name, TORCH_FILES)
    return Source(name, folder.name, _checksums(folder)), folder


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
            LOG.warning("Downloading the encoder %s from Hugging Face.", source)
            folder = _download(source.name, source.revision, tuple(source.checksums))
    check_same(source, _checksums(folder), folder)
    return folder


def check_same(source: Source, checksums: dict[str, str], place: object) -> None:
    """Raise `InputError` unless the files found at `place` are the source's."""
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


def _download(name: str, revision: str | None, patterns: tuple[str, ...]) -> Path:
    hub = needed("huggingface_hub")
    try:
        return Path(hub.snapshot_download(name, revision=revision, allow_patterns=list(patterns)))
    except Exception as fault:  # the client's own errors, its HTTP library's, and the disk's
        cause = str(fault).strip().partition("\n")[0]
        raise InputError(
            f"Can't fetch the encoder {name}: {cause} Without a network, give --encoder its folder."
        ) from fault


def _checksums(folder: Path) -> dict[str, str]:
    patterns = TORCH_FILES if network_of(folder) is None else ONNX_FILES
    checksums = {}
    for path in sorted({path for pattern in patterns for path in folder.glob(pattern)}):
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        checksums[path.relative_to(folder).as_posix()] = digest
    return checksums


def _matches(file: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(file, pattern) for pattern in patterns)
