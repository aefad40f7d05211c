"""Clusters of signatures that are alike, whichever way they are turned."""

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Floats, Ints
from cdebrowser.engine.duplicates.alignment import TURNS
from cdebrowser.engine.duplicates.batches import BATCH, batches
from cdebrowser.engine.duplicates.signatures import WINDOWS, turn_matrices
from cdebrowser.progress import Task

CLUSTER_SIZE = 200
MOST_CLUSTERS = 1024
PROBES = 48  # clusters searched for each picture, counting each turn of one
WHOLE_FRAME_FAVOR = 1.15  # or a picture's many crops would take all its probes


def find_centers(vectors: NDArray[np.int8], task: Task) -> Floats:
    """Spherical k-means in which a vector may be turned to fit a center."""
    count = min(max(len(vectors) // CLUSTER_SIZE, 1), MOST_CLUSTERS)
    sample = np.random.default_rng(0).permutation(vectors)[: 60 * count].astype(np.float32)
    centers = sample[:count].copy()
    for _ in range(6):
        task.check()
        cells = _cells(centers)
        parts = np.array_split(sample, -(-len(sample) // BATCH))
        cluster, turn = np.divmod(
            np.concatenate([(part @ cells).argmax(axis=1) for part in parts]), len(TURNS)
        )
        np.add.at(centers, cluster, turned_by(sample, turn))
        centers /= np.linalg.norm(centers, axis=1, keepdims=True) + 1e-6
    return centers


def nearest_cells(views: NDArray[np.int8], centers: Floats, task: Task) -> tuple[Ints, Ints]:
    """Each picture's own cell, and the cells that it searches. A cell is a cluster in one turn."""
    cells = _cells(centers)
    count = min(PROBES, cells.shape[1])
    homes, probes = np.empty(len(views), np.int32), np.empty((len(views), count), np.int16)
    for part in batches(len(views), "Sorting pictures by look", task):
        scores = views[part, 0].astype(np.float32) @ cells
        homes[part] = scores.argmax(axis=1)
        scores *= WHOLE_FRAME_FAVOR
        for window in range(1, len(WINDOWS)):
            np.maximum(scores, views[part, window].astype(np.float32) @ cells, out=scores)
        probes[part] = np.argpartition(scores, -count, axis=1)[:, -count:]
    return homes, probes


def turned_by(vectors: NDArray[np.int8] | Floats, turns: Ints) -> Floats:
    turned = vectors.astype(np.float32)
    for turn, matrix in enumerate(turn_matrices()):
        turned[turns == turn] = turned[turns == turn] @ matrix
    return turned


def _cells(centers: Floats) -> Floats:
    """Waves × cells: what a signature is multiplied by to score it, in every turn, against every center."""
    return np.einsum("tij,cj->ict", turn_matrices(), centers).reshape(centers.shape[1], -1)  # type: ignore[no-any-return]
