"""The few ONNX messages that the towers' graphs are made of."""

import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from onnx import onnx_ml_pb2 as schema
else:
    # `import onnx` registers number types with numpy, which holds up every thread for most of a second and
    # would freeze the window. Its schema alone loads at once.
    _file = Path(importlib.util.find_spec("onnx").origin).with_name("onnx_ml_pb2.py")
    _spec = importlib.util.spec_from_file_location("onnx_schema", _file)
    schema = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(schema)

Attribute = int | float | list[int]
_RUNTIME = "com.microsoft"  # the domain of onnxruntime's own operators
_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "FastGelu", "MatMulNBits", "MultiHeadAttention"}


class Model:
    def __init__(self) -> None:
        self._model = schema.ModelProto(ir_version=8)
        self._model.opset_import.add(domain="", version=17)
        self._model.opset_import.add(domain=_RUNTIME, version=1)
        self._graph = self._model.graph
        self._graph.name = "tower"

    def add_node(self, operator: str, inputs: list[str], outputs: list[str], **attributes: Attribute) -> None:
        domain = _RUNTIME if operator in _RUNTIME_OPERATORS else ""
        node = self._graph.node.add(op_type=operator, domain=domain, input=inputs, output=outputs)
        for name, value in attributes.items():
            if isinstance(value, list):
                node.attribute.add(name=name, type="INTS", ints=value)
            elif isinstance(value, int):
                node.attribute.add(name=name, type="INT", i=value)
            else:
                node.attribute.add(name=name, type="FLOAT", f=value)

    def add_constant(self, name: str, values: NDArray[Any], *, external: bool) -> None:
        """An external one is only declared, and its values are given to the runtime."""
        kind = schema.TensorProto.DataType.Value(
            "FLOAT" if values.dtype == np.float32 else values.dtype.name.upper()
        )
        tensor = self._graph.initializer.add(name=name, dims=values.shape, data_type=kind)
        if external:
            tensor.data_location = schema.TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value=name)
        else:
            tensor.raw_data = values.tobytes()

    def add_input(self, name: str, rank: int) -> None:
        tensor = self._graph.input.add(name=name).type.tensor_type
        tensor.elem_type = schema.TensorProto.FLOAT
        for _ in range(rank):
            tensor.shape.dim.add()

    def add_output(self, name: str, value: str) -> None:
        self.add_node("Identity", [value], [name])
        self._graph.output.add(name=name).type.tensor_type.elem_type = schema.TensorProto.FLOAT

    def serialized(self) -> bytes:
        data: bytes = self._model.SerializeToString()
        return data
