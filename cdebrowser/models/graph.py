"""The model's two towers as ONNX graphs, built from the converted weights when they are first used."""

from enum import Enum, auto
from itertools import count, takewhile
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cdebrowser.models.onnx_format import Attribute, Node, Outline

Weights: TypeAlias = dict[str, NDArray[Any]]
HEADS = 12
_FLOAT32 = 1  # as ONNX numbers its types
_GELU_DEPTH = np.array(0.2, np.float32)  # GELU never falls this far below 0, so a peak plus this is positive


class Graph(NamedTuple):
    outline: Outline
    matrices: Weights  # handed to the runtime apart, which spares copying them through the serialized form


class Arithmetic(Enum):
    FULL = auto()  # 8 bits
    NARROWED = auto()  # a little less, for processors whose products would overflow
    FLOAT = auto()  # the measure for the other two


def picture_graph(weights: Weights, arithmetic: Arithmetic) -> Graph:
    """`patches` (1 × patches × values) and `masks` (n × patches) give n vectors.

    A mask is added to the pooling head's attention: zeros for the whole picture, and a large negative
    number for each patch to leave out.
    """
    graph = _Builder(weights, arithmetic)
    patches = graph.layers(graph.linear("embedding", "patches"))
    attention = graph.add("Transpose", graph.linear("head.attention", patches), perm=[2, 0, 1])
    shares = graph.add("Softmax", graph.add("Add", attention, "masks"))
    values = graph.add(
        "Reshape", graph.linear("head.values", patches), np.array([-1, HEADS, graph.width // HEADS])
    )
    pooled = graph.add("MatMul", shares, graph.add("Transpose", values, perm=[1, 0, 2]))
    joined = graph.add("Reshape", graph.add("Transpose", pooled, perm=[1, 0, 2]), np.array([-1, graph.width]))
    vectors = graph.feed_forward("head", graph.linear("head.out", joined))
    return graph.finish({"patches": 3, "masks": 2}, {"vectors": vectors})


def text_graph(weights: Weights) -> Graph:
    """`tokens` (1 × positions × width), which are rows of the token table, give one vector."""
    graph = _Builder(weights)
    positions = graph.layers(graph.add("Add", "tokens", weights["positions"]))
    last = graph.add("Gather", positions, np.array(-1), axis=1)
    return graph.finish({"tokens": 3}, {"vectors": graph.linear("head", last)})


def layer_input_graph(weights: Weights) -> Graph:
    """`patches` give the input of each matrix that follows a layer norm, under that matrix's name."""
    graph = _Builder(weights)
    graph.layers(graph.linear("embedding", "patches"))
    wanted = {name: value for name, value in graph.inputs.items() if name.endswith(("qkv", "fc1"))}
    return graph.finish({"patches": 3}, wanted)


def product_graph(matrix: NDArray[np.int8]) -> Graph:
    """`rows` times one matrix in full 8-bit arithmetic, to try the processor."""
    ones = np.ones(len(matrix), np.float32)
    graph = _Builder({"only.weight": matrix, "only.scale": ones, "only.bias": np.zeros_like(ones)})
    return graph.finish({"rows": 2}, {"products": graph.linear("only", "rows")})


def byte_product_graph() -> Graph:
    """`rows` of unsigned bytes times `columns` of signed ones. It is exact for rows of up to 127."""
    graph = _Builder({})
    products = graph.add("Cast", graph.add("MatMulInteger", "rows", "columns"), to=_FLOAT32)
    finished = graph.finish({"rows": 2, "columns": 2}, {"products": products})
    finished.outline.input_dtypes = {"rows": "uint8", "columns": "int8"}
    return finished


class _Builder:
    def __init__(self, weights: Weights, arithmetic: Arithmetic = Arithmetic.FULL) -> None:
        self._weights, self._arithmetic = weights, arithmetic
        self._outline = Outline()
        self._matrices: Weights = {}
        self._names = map(str, count())
        self.inputs: dict[str, str] = {}  # of each matrix

    @property
    def width(self) -> int:
        return len(self._weights["norm.bias"])

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Attribute) -> str:
        """Add a node and return the name of its output. Arrays among the inputs become constants."""
        return self._add(operator, inputs, 1, attributes)[0]

    def layers(self, x: str) -> str:
        """The transformer's layers and its last layer norm."""
        for layer in takewhile(lambda layer: f"{layer}.qkv.bias" in self._weights, count()):
            joined = self.linear(f"{layer}.qkv", self._norm(f"{layer}.norm1", x))
            queries, keys, values = self._add("Split", (joined,), 3, {"axis": -1})
            attended = self.add("MultiHeadAttention", queries, keys, values, num_heads=HEADS)
            x = self.feed_forward(str(layer), self.add("Add", x, self.linear(f"{layer}.out", attended)))
        return self._norm("norm", x)

    def feed_forward(self, layer: str, x: str) -> str:
        hidden = self.add("FastGelu", self.linear(f"{layer}.fc1", self._norm(f"{layer}.norm2", x)))
        return self.add("Add", x, self.linear(f"{layer}.fc2", hidden))

    def linear(self, name: str, x: str) -> str:
        self.inputs[name] = x
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        scale, (outputs, inputs) = self._weights.get(f"{name}.scale"), weight.shape
        if scale is None:
            return self.add("Add", self.add("MatMul", x, weight.T), bias)
        blocks = weight.reshape(outputs, scale.size // outputs, -1)
        if self._arithmetic is Arithmetic.FLOAT:
            floats = (blocks * scale.reshape(outputs, -1, 1)).reshape(weight.shape)
            return self.add("Add", self.add("MatMul", x, floats.T), bias)
        if scale.ndim == 2:
            sizes = {"K": inputs, "N": outputs, "block_size": blocks.shape[2], "bits": 8}
            product = self.add("MatMulNBits", x, _unsigned(blocks), scale.ravel(), accuracy_level=4, **sizes)
            return self.add("Add", product, bias)
        if not name.endswith("fc2"):
            return self._integer_product(x, weight, scale, bias)
        # Single patches reach values of over a thousand here, which would use up the 8 bits of all.
        peaks = self.add("Add", self.add("ReduceMax", x, axes=[-1]), _GELU_DEPTH)
        product = self._integer_product(self.add("Div", x, peaks), weight, scale, np.zeros_like(bias))
        return self.add("Add", self.add("Mul", product, peaks), bias)

    def finish(self, input_ranks: dict[str, int], outputs: dict[str, str]) -> Graph:
        self._outline.input_ranks = input_ranks
        for name, value in outputs.items():
            self._outline.nodes.append(Node("Identity", [value], [name], {}))
            self._outline.outputs.append(name)
        return Graph(self._outline, self._matrices)

    def _integer_product(self, x: str, weight: NDArray[Any], scale: NDArray[Any], bias: NDArray[Any]) -> str:
        if self._arithmetic is Arithmetic.NARROWED:
            weight, scale = _narrowed(weight, scale)
        return self.add("DynamicQuantizeMatMul", x, weight.T, scale, "", bias)

    def _norm(self, name: str, x: str) -> str:
        gain, shift = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self.add("LayerNormalization", x, gain, shift, epsilon=1e-6)

    def _add(
        self,
        operator: str,
        inputs: tuple[str | NDArray[Any], ...],
        outputs: int,
        attributes: dict[str, Attribute],
    ) -> list[str]:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        results = [next(self._names) for _ in range(outputs)]
        self._outline.nodes.append(Node(operator, names, results, attributes))
        return results

    def _constant(self, values: NDArray[Any]) -> str:
        name = next(self._names)
        self._outline.add_constant(name, values, apart=values.ndim > 1)
        if values.ndim > 1:
            self._matrices[name] = np.ascontiguousarray(values)
        return name


def _narrowed(levels: NDArray[np.int8], scale: NDArray[Any]) -> tuple[NDArray[np.int8], NDArray[Any]]:
    """Coarser levels, of which no two neighbors add up to more than 128, even once they are rounded.

    The processor adds their products with inputs of up to 255 in 16 bits. Unsigned levels would not overflow
    either, but take a quarter longer. Levels of 7 bits lose much more.
    """
    sums = np.add(levels[:, ::2], levels[:, 1::2], dtype=np.int16)
    factors = np.maximum(np.abs(sums).max(axis=1) / 127, 1).astype(np.float32)
    return np.rint(levels / factors[:, None]).astype(np.int8), scale * factors


def _unsigned(levels: NDArray[np.int8]) -> NDArray[np.uint8]:
    """The same levels, with 128 for zero."""
    return levels.view(np.uint8) ^ np.uint8(128)
