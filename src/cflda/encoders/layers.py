"""The layers that follow a model's pooling, in NumPy."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from cflda.encoders.settings import Layer, files_of, read_json
from cflda.encoders.source import needed
from cflda.errors import InputError

Step = Callable[[np.ndarray], np.ndarray]
_ACTIVATIONS: dict[str, Step] = {
    "Identity": lambda values: values,
    "ReLU": lambda values: np.maximum(values, 0),
    "Tanh": np.tanh,
}


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1, or 0 if it was."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)


def unsupported(folder: Path, what: str) -> InputError:
    """The error for a model that is sound, but that we can't run."""
    return InputError(
        f"The encoder in {folder} has {what}, which cflda can't run. If it also has PyTorch's "
        "weights, a copy without the ONNX file runs through sentence-transformers."
    )


def read_tensors(folder: Path) -> dict[str, np.ndarray]:
    """The arrays of a layer, by name."""
    if not (path := folder / "model.safetensors").is_file():
        raise InputError(f"{path} is missing. No other format is read, as a pickle can run code.")
    return needed("safetensors.numpy").load_file(path)


def steps_after_pooling(folder: Path, layers: Sequence[Layer]) -> list[Step]:
    """What to do to the pooled vectors, short of bringing them to unit length at the end."""
    steps: list[Step] = []
    for layer in layers:
        if layer.kind == "Dense":
            steps.append(_dense(files_of(layer, folder)))
        elif layer.kind == "Normalize":
            steps.append(unit_rows)
        else:
            raise unsupported(folder, f"a {layer.kind} layer")
    while steps and steps[-1] is unit_rows:
        steps.pop()
    return steps


def _dense(folder: Path) -> Step:
    config = read_json(folder / "config.json")
    name = config.get("activation_function", "Tanh").rpartition(".")[2]
    if name not in _ACTIVATIONS:
        raise unsupported(folder, f"a Dense layer with the activation {name}")
    if config.get("use_residual"):
        raise unsupported(folder, "a Dense layer with a residual connection")
    if config.get("module_input_name", "sentence_embedding") != "sentence_embedding":
        raise unsupported(folder, "a Dense layer over tokens")
    tensors = {key: array.astype(np.float32) for key, array in read_tensors(folder).items()}
    weight, bias = tensors["linear.weight"], tensors.get("linear.bias", np.float32(0))
    # Unlike a matrix product, einsum rounds a row the same in any batch.
    return lambda vectors: _ACTIVATIONS[name](np.einsum("ij,kj->ik", vectors, weight) + bias)
