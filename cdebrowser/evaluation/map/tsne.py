"""scikit-learn's t-SNE, run as a program of its own, since nothing else can stop it halfway."""

import io
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

PERPLEXITY = 20
NEIGHBORS = 3 * PERPLEXITY + 2  # what scikit-learn asks for, with each point itself
_ITERATIONS, _ANGLE = 600, 0.7  # more, or a finer angle, takes longer and keeps no more neighbors together


def embed(
    neighbors: NDArray[Any],
    distances: NDArray[Any],
    profiles: NDArray[Any],
    seed: int,
    check: Callable[[], None],
) -> NDArray[np.float32]:
    """n×2 places, from each point's nearest neighbors, nearest first.

    The layout starts from the principal components of `profiles`, which keeps the large-scale order.
    `check` is called while waiting, and stops the work by raising.
    """
    # With one thread, sums are always added in the same order, so a seed gives one layout.
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as found,
        tempfile.TemporaryFile() as errors,
    ):
        np.savez(given, neighbors=neighbors, distances=distances, profiles=profiles, seed=seed)
        given.seek(0)
        os.lseek(given.fileno(), 0, os.SEEK_SET)
        command = [sys.executable, "-P", __file__]
        with subprocess.Popen(command, stdin=given, stdout=found, stderr=errors, env=environment) as process:
            try:
                while process.poll() is None:
                    check()
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(0.1)
            finally:
                process.kill()
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(f"t-SNE failed: {errors.read().decode(errors='replace')}")
        found.seek(0)
        return np.frombuffer(found.read(), np.float32).reshape(-1, 2)


def _main() -> None:
    from scipy.sparse import csr_matrix
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    given = np.load(io.BytesIO(sys.stdin.buffer.read()))
    neighbors, seed = given["neighbors"], int(given["seed"])
    count, width = neighbors.shape
    graph = csr_matrix(
        (given["distances"].ravel(), neighbors.ravel(), np.arange(count + 1) * width), (count, count)
    )
    start = PCA(2, random_state=seed).fit_transform(given["profiles"])
    # The noise parts pictures that score alike throughout.
    start = 1e-4 * start / max(start.std(), 1e-12) + np.random.default_rng(seed).normal(0, 1e-6, start.shape)
    tsne = TSNE(
        perplexity=min(PERPLEXITY, (width - 2) / 3),
        metric="precomputed",
        init=start,
        max_iter=_ITERATIONS,
        angle=_ANGLE,
        random_state=seed,
    )
    sys.stdout.buffer.write(tsne.fit_transform(graph).astype(np.float32).tobytes())


if __name__ == "__main__":
    _main()
