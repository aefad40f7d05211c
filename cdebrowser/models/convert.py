"""From the published float weights to the 8-bit ones that are kept, a tensor at a time.

A matrix `name` becomes `name.weight` (int8, outputs × inputs), `name.scale` and `name.bias`. It has a scale
for each output, or one for each block of each output's inputs.
"""

import math
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from safetensors import safe_open
from safetensors.numpy import save

from cdebrowser.models import folder, source
from cdebrowser.models.graph import HEADS, Weights, layer_input_graph
from cdebrowser.models.inputs import patches_of, token_row
from cdebrowser.models.runtime import Session
from cdebrowser.progress import Task

Array: TypeAlias = NDArray[Any]
Read: TypeAlias = Callable[[str], Array]
_BLOCK = 128
_TABLE = "text_model.embeddings.token_embedding.weight"
_TABLE_ROWS_AT_ONCE = 8000
_SOURCE_NAMES = {"norm1": "layer_norm1", "norm2": "layer_norm2", "out": "self_attn.out_proj"}
_NORM_BEFORE = {"qkv": "norm1", "fc1": "norm2"}
_MATRIX_AFTER = {"qkv": "out", "fc1": "fc2"}


def convert(files: Path, target: Path, task: Task) -> None:
    def write(name: str, weights: Weights) -> None:
        (target / name).write_bytes(save({key: np.ascontiguousarray(one) for key, one in weights.items()}))

    path, stage = files / source.WEIGHTS, "Preparing the model"
    with safe_open(path, "np") as tensors:
        depth = sum(name.endswith("layer_norm1.bias") for name in list(tensors.keys())) // 2
    read_picture, read_text = (partial(_read, path, f"{tower}_model.") for tower in ("vision", "text"))

    task.report(stage, 0, 4)
    weights = _picture_ends(read_picture) | _layers(read_picture, depth, task)
    task.report(stage, 1, 4)
    _speed_up(weights, read_picture, task)
    write(folder.PICTURE_TOWER, weights)
    task.report(stage, 2, 4)
    weights.clear()
    write(folder.TEXT_TOWER, _text_ends(read_text) | _layers(read_text, depth, task))
    task.report(stage, 3, 4)
    _write_token_table(path, target / folder.TOKEN_TABLE, task)
    shutil.copyfile(files / source.TOKENIZER, target / folder.TOKENIZER)


def _read(path: Path, prefix: str, name: str) -> Array:
    # Opened anew for each tensor, so that the pages of the large file do not pile up in memory.
    with safe_open(path, "np") as tensors:
        tensor: Array = tensors.get_tensor(prefix + name)
    return tensor


def _pair(read: Read, name: str) -> tuple[Array, Array]:
    return read(f"{name}.weight"), read(f"{name}.bias")


def _layer_pair(read: Read, layer: int, part: str) -> tuple[Array, Array]:
    prefix = f"encoder.layers.{layer}"
    if part != "qkv":
        return _pair(read, f"{prefix}.{_SOURCE_NAMES.get(part, f'mlp.{part}')}")
    weights, biases = zip(*(_pair(read, f"{prefix}.self_attn.{one}_proj") for one in "qkv"), strict=True)
    return np.concatenate(weights), np.concatenate(biases)


def _floats(name: str, weight: Array, bias: Array) -> Weights:
    return {f"{name}.weight": weight, f"{name}.bias": bias}


def _quantized(name: str, weight: Array, bias: Array, *, in_blocks: bool = True) -> Weights:
    outputs, inputs = weight.shape
    levels, scale = _to_int8(weight.reshape(outputs, -1, math.gcd(inputs, _BLOCK) if in_blocks else inputs))
    scale = scale if in_blocks else scale.ravel()
    return _floats(name, levels.reshape(weight.shape), bias) | {f"{name}.scale": scale}


def _to_int8(values: Array) -> tuple[Array, Array]:
    """Whole numbers up to ±127, and a scale for each run along the last axis."""
    scale = np.maximum(np.abs(values).max(axis=-1), 1e-12) / 127
    return np.rint(values / scale[..., None]).astype(np.int8), scale


def _layers(read: Read, depth: int, task: Task) -> Weights:
    weights: Weights = {}
    for layer in range(depth):
        task.check()
        for part in ("norm1", "norm2"):
            weights |= _floats(f"{layer}.{part}", *_layer_pair(read, layer, part))
        for part in ("qkv", "out", "fc1", "fc2"):
            weights |= _quantized(f"{layer}.{part}", *_layer_pair(read, layer, part))
    return weights


def _picture_ends(read: Read) -> Weights:
    """What comes before the layers, and the pooling head after them."""
    embedding, bias = _pair(read, "embeddings.patch_embedding")
    matrices = np.split(read("head.attention.in_proj_weight"), 3)
    biases = np.split(read("head.attention.in_proj_bias"), 3)
    # The head has one fixed query, so each patch's attention is a linear function of the patch alone.
    query = (matrices[0] @ read("head.probe").ravel() + biases[0]).reshape(HEADS, -1)
    attention = np.einsum("hd,hdw->hw", query, matrices[1].reshape(*query.shape, -1)) / query.shape[1] ** 0.5
    positions = bias + read("embeddings.position_embedding.weight")
    return (
        _floats("embedding", embedding.reshape(len(embedding), -1), positions)
        | _floats("norm", *_pair(read, "post_layernorm"))
        | _floats("head.attention", attention, np.zeros(HEADS, np.float32))
        | _quantized("head.values", matrices[2], biases[2])
        | _quantized("head.out", *_pair(read, "head.attention.out_proj"))
        | _floats("head.norm2", *_pair(read, "head.layernorm"))
        | _quantized("head.fc1", *_pair(read, "head.mlp.fc1"))
        | _quantized("head.fc2", *_pair(read, "head.mlp.fc2"))
    )


def _text_ends(read: Read) -> Weights:
    return (
        {"positions": read("embeddings.position_embedding.weight")}
        | _floats("norm", *_pair(read, "final_layer_norm"))
        | _floats("head", *_pair(read, "head"))
    )


def _speed_up(weights: Weights, read: Read, task: Task) -> None:
    """Give each layer's four matrices a single scale for each output, which runs twice as fast.

    Their inputs then share one 8-bit range, which a few large channels would use up. So each channel is
    centered and evened out against its weights (SmoothQuant, Xiao et al. 2023), inside the layer norm before
    it. The graph evens out the input of the last matrix, patch by patch.
    """
    inputs = Session(layer_input_graph(weights)).run_named(patches=_calibration_patches())
    for name, values in inputs.items():
        task.check()
        layer, part = name.split(".")
        seen = values.reshape(-1, values.shape[-1])
        weight, bias = _layer_pair(read, int(layer), part)
        center = seen.mean(axis=0)
        spread = np.sqrt((np.abs(seen - center).max(axis=0) + 1e-3) / (np.linalg.norm(weight, axis=0) + 1e-6))
        norm = f"{layer}.{_NORM_BEFORE[part]}"
        gain, shift = _pair(weights.__getitem__, norm)
        weights |= _floats(norm, gain / spread, (shift - center) / spread)
        weights |= _quantized(name, weight * spread, bias + weight @ center, in_blocks=False)
        after = _MATRIX_AFTER[part]
        weights |= _quantized(f"{layer}.{after}", *_layer_pair(read, int(layer), after), in_blocks=False)


def _calibration_patches() -> Array:
    """Flat fields, blobs and grain. Every picture has the same large channels, so no photo is needed."""
    random = np.random.default_rng(0)
    kinds = ((3, Image.Resampling.NEAREST), (8, Image.Resampling.BICUBIC), (40, Image.Resampling.BICUBIC))
    pictures = (
        Image.fromarray(random.integers(0, 256, (side, side, 3), np.uint8)).resize((224, 224), resampling)
        for side, resampling in kinds
    )
    return np.concatenate([patches_of(np.asarray(picture)) for picture in pictures])


def _write_token_table(path: Path, target: Path, task: Task) -> None:
    with safe_open(path, "np") as tensors:
        count, width = tensors.get_slice(_TABLE).get_shape()
    with target.open("wb") as stream:
        for start in range(0, count, _TABLE_ROWS_AT_ONCE):
            task.check()
            rows = np.empty(min(_TABLE_ROWS_AT_ONCE, count - start), token_row(width))
            with safe_open(path, "np") as tensors:
                rows["levels"], rows["scale"] = _to_int8(tensors.get_slice(_TABLE)[start : start + len(rows)])
            stream.write(rows.tobytes())
