"""Pairs that may be versions of one shot, found without comparing all pairs.

Each picture is filed in one cluster by its whole frame. It then seeks with each of its windows, but only in
the few clusters nearest to that window. A cell is a cluster in one of the eight turns.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Floats, Ints
from cdebrowser.engine.duplicates.alignment import TURNS
from cdebrowser.engine.duplicates.signatures import UNIT, turn_matrices

CLUSTER_SIZE = 600
MOST_CLUSTERS = 1024
PROBES = 3  # cells searched for each window
WHOLE_FRAME_PROBES = 16  # more for the whole frame, since captions and tones move it to another cluster
NEIGHBORS = 6  # pairs kept for each picture
LEAST_SCORE = 0.64  # the correlation of signatures below which versions are rare and strangers common
SURE_SCORE = 0.9
_BATCH = 256  # rows whose scores fit the processor's cache

PAIR = np.dtype([("first", "i4"), ("second", "i4"), ("score", "f4"), ("window", "u1"), ("turns", "u1", 2)])
Pairs = NDArray[np.void]
Signatures = NDArray[np.int8]


def find_centers(signatures: Signatures) -> Floats:
    """Spherical k-means in which a signature may be turned to fit a center."""
    count = min(max(len(signatures) // CLUSTER_SIZE, 1), MOST_CLUSTERS)
    sample = np.random.default_rng(0).permutation(signatures)[: 80 * count]
    centers = sample[:count].astype(np.float32)
    for _ in range(6):
        cluster, turn = np.divmod(nearest_cells(sample, centers, 1)[:, 0], len(TURNS))
        np.add.at(centers, cluster, _turned_by(sample, turn))
        centers /= np.linalg.norm(centers, axis=1, keepdims=True) + 1e-6
    return centers


def nearest_cells(signatures: Signatures, centers: Floats, count: int) -> Ints:
    """For each signature, its `count` best cells, numbered cluster × 8 + turn."""
    cells = np.einsum("tij,cj->ict", turn_matrices(), centers, optimize=True).reshape(centers.shape[1], -1)
    nearest = np.empty((len(signatures), min(count, cells.shape[1])), np.int16)
    for start in range(0, len(signatures), _BATCH):
        scores = signatures[start : start + _BATCH].astype(np.float32) @ cells
        for place in range(nearest.shape[1]):
            best = nearest[start : start + _BATCH, place] = scores.argmax(axis=1)
            scores[np.arange(len(best)), best] = -np.inf
    return nearest


@dataclass(frozen=True)
class Filing:
    """Every picture's whole-frame signature and the cell that it is filed in."""

    centers: Floats
    signatures: Signatures
    homes: Ints  # -1 for a picture that shows too little to be filed

    def seek(self, views: Signatures, rows: Ints, check: Callable[[], None]) -> Pairs:
        """A few likely versions for each of `rows`. `views` has the signatures of their windows."""
        windows, flat = views.shape[1], views.reshape(-1, views.shape[2])
        whole = nearest_cells(views[:, 0], self.centers, WHOLE_FRAME_PROBES)
        parts = nearest_cells(views[:, 1:].reshape(-1, views.shape[2]), self.centers, PROBES)
        numbers = np.arange(len(flat)).reshape(-1, windows)
        seekers = np.concatenate(
            [numbers[:, 0].repeat(whole.shape[1]), numbers[:, 1:].repeat(parts.shape[1])]
        )
        cells = np.concatenate([whole.ravel(), parts.ravel()])
        order = np.argsort(cells, kind="stable")
        starts = np.searchsorted(cells[order], np.arange(len(self.centers) + 1) * len(TURNS))
        clusters, home_turns = np.divmod(self.homes, len(TURNS))
        near, hubs = [np.empty(0, PAIR)], [np.empty(0, PAIR)]
        for cluster in np.flatnonzero(np.diff(starts)):
            if not len(members := np.flatnonzero(clusters == cluster)):
                continue
            check()
            filed = _turned_by(self.signatures[members], home_turns[members]).T / UNIT**2
            visits = order[starts[cluster] : starts[cluster + 1]]
            for some in np.array_split(visits, -(-len(visits) // (4 * _BATCH))):
                turns, (seeker, window) = cells[some] % len(TURNS), np.divmod(seekers[some], windows)
                scores = _turned_by(flat[seekers[some]], turns) @ filed
                own = np.searchsorted(members, rows[seeker]).clip(max=len(members) - 1)
                itself = np.flatnonzero(members[own] == rows[seeker])
                scores[itself, own[itself]] = 0
                for (visit, member), found in zip(_best_members(scores), (near, hubs), strict=True):
                    pairs = np.empty(len(visit), PAIR)
                    pairs["first"], pairs["second"] = rows[seeker[visit]], members[member]
                    pairs["score"], pairs["window"] = scores[visit, member], window[visit]
                    pairs["turns"] = np.transpose([turns[visit], home_turns[members[member]]])
                    found.append(pairs)
        best, hub = distinct(np.concatenate(near)), np.concatenate(hubs)
        ranks = _ranks(np.concatenate([best["first"], best["second"]]), -np.tile(best["score"], 2)).reshape(
            2, -1
        )
        best = best[(ranks[0] < NEIGHBORS) | ((ranks[1] < NEIGHBORS) & np.isin(best["second"], rows))]
        hub = hub[np.argsort(-hub["score"], kind="stable")]
        return np.concatenate([best, hub[_ranks(hub["first"], hub["second"]) == 0]])


def distinct(pairs: Pairs) -> Pairs:
    """Each pair once, with its best direction, window and turn."""
    low, high = np.sort([pairs["first"], pairs["second"]], axis=0).astype(np.int64)
    best: Pairs = pairs[_ranks(low << 32 | high, -pairs["score"]) == 0]
    return best


def _best_members(scores: Floats) -> tuple[tuple[Ints, Ints], tuple[Ints, Ints]]:
    """Rows and columns of each row's best scores, and of its earliest sure one.

    Without the earliest, a large family would split into cliques that are each other's nearest.
    """
    rows = np.flatnonzero(scores.max(axis=1) > LEAST_SCORE)
    scores = scores[rows]
    likely, sure = scores > LEAST_SCORE, scores > SURE_SCORE
    if len(crowded := np.flatnonzero(likely.sum(axis=1) > NEIGHBORS)):
        likely[crowded] = False
        likely[crowded[:, None], np.argpartition(scores[crowded], -NEIGHBORS)[:, -NEIGHBORS:]] = True
    row, column = np.nonzero(likely)
    certain = np.flatnonzero(sure.any(axis=1))
    return (rows[row], column), (rows[certain], sure[certain].argmax(axis=1))


def _turned_by(signatures: Signatures, turns: Ints) -> Floats:
    turned = signatures.astype(np.float32)
    for turn, matrix in enumerate(turn_matrices()[1:], 1):
        some = np.flatnonzero(turns == turn)
        turned[some] = turned[some] @ matrix
    return turned


def _ranks(owners: Ints, keys: Floats | Ints) -> Ints:
    """Each entry's rank by key among those of its owner."""
    order = np.lexsort((keys, owners))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    return ranks
