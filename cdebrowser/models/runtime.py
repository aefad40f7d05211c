"""Running a graph in onnxruntime."""

import os
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cdebrowser.models.graph import Arithmetic, Graph, byte_product_graph, product_graph
from cdebrowser.models.onnx_format import as_onnx


class Session:
    """Several threads may run it at once. Each run takes `threads` cores."""

    def __init__(self, graph: Graph, folder: Path | None = None, threads: int = 1) -> None:
        """`folder` is where the graph's ONNX form may be kept."""
        runtime = load_onnxruntime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        matrices = [runtime.OrtValue.ortvalue_from_numpy(matrix) for matrix in graph.matrices.values()]
        options.add_external_initializers(list(graph.matrices), matrices)
        self._session = runtime.InferenceSession(
            as_onnx(graph.outline, folder), options, ["CPUExecutionProvider"]
        )
        self._session.disable_fallback()  # it would build the session again, from matrices that are freed

    def run(self, **inputs: NDArray[Any]) -> NDArray[np.float32]:
        (output,) = self.run_named(**inputs).values()
        return output

    def run_named(self, **inputs: NDArray[Any]) -> dict[str, NDArray[np.float32]]:
        names = [output.name for output in self._session.get_outputs()]
        return dict(zip(names, self._session.run(names, inputs), strict=True))


class ByteMultiplier:
    """Three times as quick as numpy, which must first turn the bytes into floats."""

    def __init__(self, folder: Path | None) -> None:
        self._session = Session(byte_product_graph(), folder)

    def __call__(self, rows: NDArray[np.uint8], columns: NDArray[np.int8]) -> NDArray[np.float32]:
        return self._session.run(rows=rows, columns=columns)


def integer_arithmetic(folder: Path | None = None) -> Arithmetic:
    """x86 processors without VNNI add signed 8-bit products in 16 bits, where large ones overflow."""
    size = 64
    session = Session(product_graph(np.full((size, size), 127, np.int8)), folder)
    products = session.run(rows=np.ones((size, size), np.float32))
    return Arithmetic.FULL if np.allclose(products, 127 * size, rtol=0.01) else Arithmetic.NARROWED


def load_onnxruntime() -> ModuleType:
    # Its official builds report to Microsoft from the moment of the import, unless this is set.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # builds that trace through Windows ignore the variable
    runtime: ModuleType = onnxruntime
    return runtime
