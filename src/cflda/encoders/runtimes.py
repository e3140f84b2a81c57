"""The two ways to run an encoder: ONNX Runtime, and sentence-transformers for all other models."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cflda.encoders.settings import Settings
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

Span = tuple[int, int]


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1, or 0 if it was."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)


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

    def __init__(self, folder: Path, network: Path, settings: Settings) -> None:
        onnxruntime, tokenizers = needed("onnxruntime"), needed("tokenizers")
        self._settings = settings
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        if hasattr(tokenizer, "compile"):
            tokenizer.padding = None
            tokenizer.truncation = tokenizers.Truncation(settings.most_tokens)
            tokenizer = tokenizer.compile()
        else:  # tokenizers before 1.0, which sentence-transformers installs
            tokenizer.no_padding()
            tokenizer.enable_truncation(settings.most_tokens)
        self._tokenizer = tokenizer
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        self._n_opening = self._ids("a").index(self._ids("a", special=False)[0])  # such as [CLS]
        is_skipped = settings.prompt and not settings.pools_prompt
        self._n_skipped = self._n_tokens_in("") if is_skipped else 0

    @staticmethod
    def can_run(settings: Settings) -> bool:
        """Whether the model is a transformer and a pooling, with no further layer."""
        is_plain = set(settings.modules) <= {"Transformer", "Pooling", "Normalize"}
        return is_plain and settings.pooling in POOLINGS

    def vectors(self, texts: Sequence[str], n_jobs: int | None) -> np.ndarray:
        ids, by_length = [self._ids(self._prompted(text)) for text in texts], defaultdict(list)
        for row, tokens in enumerate(ids):
            by_length[len(tokens)].append(row)
        batches = [
            rows[start : start + size]
            for length, rows in by_length.items()
            for size in [max(TOKENS_PER_BATCH // length, 1)]
            for start in range(0, len(rows), size)
        ]
        pool = POOLINGS[self._settings.pooling]
        pooled = map_threads(
            lambda rows: pool(self._tokens([ids[row] for row in rows])[:, self._n_skipped :]),
            batches,
            n_jobs,
        )
        return unit_rows(np.vstack(pooled)[np.argsort(np.concatenate(batches))])

    def word_parts(self, text: str) -> tuple[list[Span], np.ndarray]:
        """A mean is a sum over tokens, so a word's part is that of its own tokens."""
        if not self._settings.pooling.startswith("mean"):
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


class TorchRuntime(Runtime):
    """PyTorch chooses its own number of threads."""

    def __init__(self, folder: Path) -> None:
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
        vectors = self._model.encode(list(texts), show_progress_bar=False)
        return unit_rows(np.asarray(vectors, np.float32))
