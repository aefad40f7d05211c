"""Running a graph in onnxruntime."""

import os
import threading
from contextlib import nullcontext
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from cdebrowser.models.graph import Arithmetic, Graph, product_graph

_CPU = "CPUExecutionProvider"
# Core ML is in every build for macOS, but lacks the attention operator and would hand each layer back.
_GPUS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider")


class Session:
    """Several threads may run it at once. Each run takes `threads` cores."""

    def __init__(self, graph: Graph, provider: str = _CPU, threads: int = 1) -> None:
        runtime = _onnxruntime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.enable_mem_pattern = provider == _CPU
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        matrices = [runtime.OrtValue.ortvalue_from_numpy(matrix) for matrix in graph.matrices.values()]
        options.add_external_initializers(list(graph.matrices), matrices)
        self._session = runtime.InferenceSession(
            graph.serialized, options, list(dict.fromkeys([provider, _CPU]))
        )
        self._session.disable_fallback()  # it would build the session again, from matrices that are freed
        self._turn = nullcontext() if provider == _CPU else threading.Lock()  # DirectML allows one run

    def run(self, **inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        (output,) = self.run_named(**inputs).values()
        return output

    def run_named(self, **inputs: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
        names = [output.name for output in self._session.get_outputs()]
        with self._turn:
            return dict(zip(names, self._session.run(names, inputs), strict=True))

    def uses(self, provider: str) -> bool:
        """False if the provider could not start, as without its driver."""
        return provider in self._session.get_providers()


def offered_gpu() -> str | None:
    offered = _onnxruntime().get_available_providers()
    return next((provider for provider in _GPUS if provider in offered), None)


def integer_arithmetic() -> Arithmetic:
    """x86 processors without VNNI add signed 8-bit products in 16 bits, where large ones overflow."""
    size = 64
    session = Session(product_graph(np.full((size, size), 127, np.int8)))
    products = session.run(rows=np.ones((size, size), np.float32))
    return Arithmetic.SIGNED if np.allclose(products, 127 * size, rtol=0.01) else Arithmetic.UNSIGNED


def _onnxruntime() -> ModuleType:
    # Its official builds report to Microsoft from the moment of the import, unless this is set.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # builds that trace through Windows ignore the variable
    runtime: ModuleType = onnxruntime
    return runtime
