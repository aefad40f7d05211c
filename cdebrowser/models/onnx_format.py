"""A graph as plain values, and in the ONNX format that the runtime reads."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from cdebrowser.parallel import Worker

Attribute = int | float | list[int]
_RUNTIME = "com.microsoft"  # the domain of onnxruntime's own operators
_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "FastGelu", "MatMulNBits", "MultiHeadAttention"}
_DIGEST_BYTES = 16


class Node(NamedTuple):
    operator: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Attribute]


class Constant(NamedTuple):
    name: str
    dtype: str
    shape: tuple[int, ...]
    values: bytes | None  # None for a matrix, which is handed to the runtime apart


@dataclass
class Outline:
    """All of a graph but the values of its matrices."""

    nodes: list[Node] = field(default_factory=list)
    constants: list[Constant] = field(default_factory=list)
    input_ranks: dict[str, int] = field(default_factory=dict)
    input_dtypes: dict[str, str] = field(default_factory=dict)  # of those that are not float32
    outputs: list[str] = field(default_factory=list)

    def add_constant(self, name: str, values: NDArray[Any], *, apart: bool) -> None:
        self.constants.append(
            Constant(name, values.dtype.str, values.shape, None if apart else values.tobytes())
        )

    def digest(self) -> str:
        shapes = [(one.name, one.dtype, one.shape) for one in self.constants]
        inputs = self.input_ranks, self.input_dtypes
        digest = xxhash.xxh3_64(repr((self.nodes, shapes, inputs, self.outputs)).encode())
        for constant in self.constants:
            digest.update(constant.values or b"")
        return digest.hexdigest()


def as_onnx(outline: Outline, folder: Path | None = None) -> bytes:
    """Importing `onnx` takes about a second, so the result is kept in `folder`, behind its checksum."""
    if folder is None:
        return _serialize_without_stalling(outline)
    path = folder / f"{outline.digest()}.graph"
    with suppress(OSError):
        kept = path.read_bytes()
        if xxhash.xxh3_128_digest(kept[_DIGEST_BYTES:]) == kept[:_DIGEST_BYTES]:
            return kept[_DIGEST_BYTES:]
    serialized = _serialize_without_stalling(outline)
    with suppress(OSError):  # the folder may be read-only
        path.write_bytes(xxhash.xxh3_128_digest(serialized) + serialized)
    return serialized


def _serialize_without_stalling(outline: Outline) -> bytes:
    """The import holds Python's lock, which would freeze a window on the main thread."""
    if threading.current_thread() is threading.main_thread():
        return _serialize(outline)
    with Worker() as worker:
        return worker.call(partial(_serialize, outline))


def _serialize(outline: Outline) -> bytes:
    from onnx import TensorProto, helper

    nodes = []
    for node in outline.nodes:
        made = helper.make_node(node.operator, node.inputs, node.outputs)
        made.domain = _RUNTIME if node.operator in _RUNTIME_OPERATORS else ""
        made.attribute.extend(helper.make_attribute(name, value) for name, value in node.attributes.items())
        nodes.append(made)

    tensors = []
    for constant in outline.constants:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(constant.dtype))
        tensor = TensorProto(name=constant.name, dims=constant.shape, data_type=kind)
        if constant.values is None:
            tensor.data_location = TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value=constant.name)
        else:
            tensor.raw_data = constant.values
        tensors.append(tensor)

    inputs = []
    for name, rank in outline.input_ranks.items():
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(outline.input_dtypes.get(name, "float32")))
        inputs.append(helper.make_tensor_value_info(name, kind, [None] * rank))
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outline.outputs]
    graph = helper.make_graph(nodes, "tower", inputs, outputs, tensors)
    operator_sets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
    serialized: bytes = helper.make_model(
        graph, ir_version=8, opset_imports=operator_sets
    ).SerializeToString()
    return serialized
