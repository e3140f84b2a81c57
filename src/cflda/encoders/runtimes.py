"""The ways to run an encoder: ONNX Runtime, a table of tokens, or else sentence-transformers."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cflda.encoders.layers import read_tensors, steps_after_pooling, unit_rows, unsupported
from cflda.encoders.settings import Layer, Settings, files_of, read_json
from cflda.encoders.source import needed
from cflda.errors import InputError
from cflda.native.threads import map_threads

TOKENS_PER_BATCH = 512  # larger batches fall out of the CPU's cache
MOST_WORDS = 256  # that are left out of a text in turn
# Words, signs, and single characters of the scripts that have no spaces.
_PIECE = re.compile(r"[^\W\u3040-\u9fff]+|\S")
# Each takes texts × tokens × dimensions.
POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda tokens: tokens.mean(axis=1),
    "mean_sqrt_len_tokens": lambda tokens: tokens.mean(axis=1),  # the same at unit length
    "cls": lambda tokens: tokens[:, 0],
    "max": lambda tokens: tokens.max(axis=1),
    "lasttoken": lambda tokens: tokens[:, -1],
}
_INPUTS = {"input_ids", "attention_mask", "token_type_ids", "position_ids"}

Span = tuple[int, int]


def _tokenizer(folder: Path, most_tokens: int) -> Any:
    tokenizers = needed("tokenizers")
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(most_tokens)
        return tokenizer.compile()
    # tokenizers before 1.0, which sentence-transformers installs
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_tokens)
    return tokenizer


class Runtime(ABC):
    """An opened model."""

    @abstractmethod
    def vectors(self, texts: Sequence[str], n_jobs: int | None) -> np.ndarray:
        """Texts × dimensions, at unit length, for one text or more."""

    def word_parts(self, text: str) -> tuple[list[Span], np.ndarray]:
        """Each word's place, and its part of the text's vector: what is lost without the word."""
        spans = [word.span() for word in _PIECE.finditer(text)][:MOST_WORDS]
        vectors = self.vectors([text, *(text[:start] + text[end:] for start, end in spans)], None)
        return spans, vectors[0] - vectors[1:]


class OnnxRuntime(Runtime):
    """A batch holds texts of one length and runs on one thread, so none affects another."""

    def __init__(
        self,
        folder: Path,
        network: Path,
        settings: Settings,
        tokens_per_batch: int = TOKENS_PER_BATCH,
    ) -> None:
        onnxruntime, self._tokens_per_batch = needed("onnxruntime"), tokens_per_batch
        self._settings, self._tokenizer = settings, _tokenizer(folder, settings.most_tokens)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        if unknown := sorted(set(self._inputs) - _INPUTS):
            raise unsupported(folder, f"an ONNX file that asks for {', '.join(unknown)}")
        # Some exports hold the pooling and all later layers, and give only the finished vector.
        self._is_finished = self._tokens([self._ids("a")]).ndim != 3
        if self._is_finished and not self._output.startswith("sentence_embedding"):
            raise unsupported(folder, f"an ONNX file that gives {self._output} in place of vectors")
        if not self._is_finished and settings.pooling not in POOLINGS:
            raise unsupported(folder, f"an ONNX file with {settings.pooling} pooling")
        later = [layer for layer in settings.layers if layer.kind not in ("Transformer", "Pooling")]
        self._steps = [] if self._is_finished else steps_after_pooling(folder, later)
        self._n_opening = self._ids("a").index(self._ids("a", special=False)[0])  # such as [CLS]
        is_skipped = settings.prompt and not settings.pools_prompt
        self._n_skipped = self._n_tokens_in("") if is_skipped else 0

    def vectors(self, texts: Sequence[str], n_jobs: int | None) -> np.ndarray:
        ids, by_length = [self._ids(self._prompted(text)) for text in texts], defaultdict(list)
        for row, tokens in enumerate(ids):
            by_length[len(tokens)].append(row)
        batches = [
            rows[start : start + size]
            for length, rows in by_length.items()
            for size in [max(self._tokens_per_batch // length, 1)]
            for start in range(0, len(rows), size)
        ]
        pooled = map_threads(lambda rows: self._pooled([ids[row] for row in rows]), batches, n_jobs)
        return unit_rows(np.vstack(pooled)[np.argsort(np.concatenate(batches))])

    def word_parts(self, text: str) -> tuple[list[Span], np.ndarray]:
        """A mean is a sum over tokens, so a word's part is that of its own tokens."""
        if self._is_finished or self._steps or not self._settings.pooling.startswith("mean"):
            return super().word_parts(text)
        [tokens] = self._tokens([self._ids(self._prompted(text))])
        tokens = tokens / np.linalg.norm(tokens[self._n_skipped :].sum(axis=0)).clip(1e-12)
        n_closing = len(self._ids("")) - self._n_opening
        spans, parts, start, last = [], [], self._n_tokens_in(""), len(tokens) - n_closing
        # tokenizers 1.0 gives no offsets, so each word's tokens are found by counting up to it.
        for word in _PIECE.finditer(text):
            if (end := min(self._n_tokens_in(text[: word.end()]), last)) > start:
                spans.append(word.span())
                parts.append(tokens[start:end].sum(axis=0))
                start = end
            if start >= last:
                break
        return spans, np.array(parts, np.float32).reshape(len(spans), tokens.shape[1])

    def _pooled(self, batch: list[list[int]]) -> np.ndarray:
        if self._is_finished:
            return self._tokens(batch)
        tokens = self._tokens(batch)[:, self._n_skipped :]
        vectors = POOLINGS[self._settings.pooling](tokens)
        if self._steps and self._settings.pooling == "mean_sqrt_len_tokens":
            vectors = vectors * tokens.shape[1] ** 0.5
        for step in self._steps:
            vectors = step(vectors)
        return vectors

    def _prompted(self, text: str) -> str:
        text = (self._settings.prompt + text).strip()
        return text.lower() if self._settings.lowercase else text

    def _ids(self, text: str, special: bool = True) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=special).ids

    def _n_tokens_in(self, start_of_text: str) -> int:
        return self._n_opening + len(self._ids(self._prompted(start_of_text), special=False))

    def _tokens(self, batch: list[list[int]]) -> np.ndarray:
        ids = np.array(batch, np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.indices(ids.shape, np.int64)[1],
        }
        [tokens] = self._session.run([self._output], {name: known[name] for name in self._inputs})
        return tokens.astype(np.float32, copy=False)


class StaticRuntime(Runtime):
    """A text's vector is the mean of its tokens' rows in a table."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        first, *later = settings.layers or [Layer("StaticEmbedding", "")]
        files = files_of(first, folder)
        self._prompt, self._steps = settings.prompt, steps_after_pooling(folder, later)
        self._tokenizer = _tokenizer(files, settings.most_tokens)
        tensors = read_tensors(files)
        is_model2vec = "embeddings" in tensors
        self._table = tensors["embeddings" if is_model2vec else "embedding.weight"]
        # model2vec may let tokens share a row, each with a weight, and it skips unknown words.
        self._rows = tensors.get("mapping", np.arange(len(self._table)))
        self._weights = tensors.get("weights", np.ones(len(self._rows))).astype(np.float32)
        self._skipped = _unknown_token(files) if is_model2vec else None

    def vectors(self, texts: Sequence[str], n_jobs: int | None) -> np.ndarray:
        vectors = np.zeros((len(texts), self._table.shape[1]), np.float32)
        for row, text in enumerate(texts):
            tokens = self._tokenizer.encode(self._prompt + text, add_special_tokens=False).ids
            if ids := [token for token in tokens if token != self._skipped]:
                rows = self._table[self._rows[ids]] * self._weights[ids, None]
                vectors[row] = rows.mean(axis=0)
        for step in self._steps:
            vectors = step(vectors)
        return unit_rows(vectors)


def _unknown_token(folder: Path) -> int | None:
    model = read_json(folder / "tokenizer.json")["model"]
    return model["vocab"].get(model["unk_token"]) if "unk_token" in model else model.get("unk_id")


class TorchRuntime(Runtime):
    """PyTorch chooses its own number of threads."""

    def __init__(self, folder: Path, prefix: str) -> None:
        self._prefix = prefix
        library = needed("sentence_transformers")
        if int(library.__version__.partition(".")[0]) < 6:
            raise InputError(
                "This encoder needs sentence-transformers 6 or later. Earlier ones can run code "
                "that a model's folder holds."
            )
        self._model: Any = library.SentenceTransformer(
            str(folder),
            device="cpu",
            local_files_only=True,
            trust_remote_code=False,
            model_kwargs={"use_safetensors": True},
        )

    def vectors(self, texts: Sequence[str], n_jobs: int | None) -> np.ndarray:
        vectors = self._model.encode(
            [self._prefix + text for text in texts], show_progress_bar=False
        )
        return unit_rows(np.asarray(vectors, np.float32))
