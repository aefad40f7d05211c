"""Pairs that may be copies, without comparing all pairs.

Signatures are clustered, whichever way they are turned. Each picture is filed in one cluster, and is
compared only with those in the few clusters nearest to it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.arrays import Floats, Ints, Mask
from cdebrowser.engine.copies.alignment import TURNS, align, relief
from cdebrowser.engine.copies.signatures import UNIT, WINDOWS, signatures, turn_matrices
from cdebrowser.progress import Task

CLUSTER_SIZE = 200
MOST_CLUSTERS = 1024
CROWD = 1000  # a picture meets at most this many of one cluster
PROBES = 48  # clusters searched for each picture, counting each turn of one
WHOLE_FRAME_FAVOR = 1.15  # or a picture's many crops would take all its probes
NEIGHBORS = 6
LEAST_SCORE = 0.6
SURE_SCORE = 0.9
BATCH = 128

PAIR = np.dtype([("first", "i4"), ("second", "i4"), ("score", "f4"), ("window", "u1"), ("turns", "u1", 2)])
Pairs = NDArray[np.void]


@dataclass(frozen=True)
class Links:
    """Pairs of pictures whose miniatures agree."""

    first: Ints
    second: Ints
    placements: Floats  # from the first to the second
    likeness: Floats


def find_links(miniatures: NDArray[np.uint8], least_likeness: float, task: Task) -> Links:
    pairs = propose(miniatures, task)
    own, other = TURNS[pairs["turns"].T]
    placements = other @ np.linalg.inv(WINDOWS[pairs["window"]] @ own)
    likeness = np.zeros(len(pairs))
    for part in batches(len(pairs), "Lining up likely copies", task):
        fixed, moving = (
            relief(miniatures[pairs[end][part]].astype(np.float32)) for end in ("first", "second")
        )
        placed, alike = align(fixed, moving, placements[part], steps=2)
        close = alike > least_likeness - 0.15
        if close.any():
            placed[close], alike[close] = align(fixed[close], moving[close], placed[close], steps=3)
        placements[part], likeness[part] = placed, alike
    kept = likeness >= least_likeness
    return Links(pairs["first"][kept], pairs["second"][kept], placements[kept], likeness[kept])


def propose(miniatures: NDArray[np.uint8], task: Task) -> Pairs:
    """A bounded number of likely copies for each of at least one picture."""
    count = len(miniatures)
    views = np.concatenate(
        [signatures(miniatures[part]) for part in batches(count, "Summing up pictures", task)]
    )
    centers = _cluster(views[:, 0], task)
    homes, probes = _nearest_cells(views, _turned(centers), task)
    seekers = np.argsort(probes.ravel(), kind="stable")
    starts = np.searchsorted(probes.ravel()[seekers], np.arange(len(centers) + 1) * len(TURNS))
    found, hubs = [np.empty(0, PAIR)], [np.empty(0, PAIR)]
    for cluster in range(len(centers)):
        members = np.flatnonzero(homes // len(TURNS) == cluster)
        visits = seekers[starts[cluster] : starts[cluster + 1]]
        rows, turns = visits // probes.shape[1], probes.ravel()[visits] % len(TURNS)
        for met, meeting in _meetings(views, members, rows):
            filed = _turn(views[met, 0], homes[met] % len(TURNS)) / UNIT**2
            for turn in range(len(TURNS)):
                turned = turn_matrices()[turn] @ filed.T
                visitors = rows[meeting & (turns == turn)]
                for start in range(0, len(visitors), BATCH):
                    task.report("Finding likely copies", cluster * count // len(centers), count)
                    near, hub = _meet(views, visitors[start : start + BATCH], met, turned)
                    for pairs, into in ((near, found), (hub, hubs)):
                        pairs["turns"][:, 0], pairs["turns"][:, 1] = turn, homes[pairs["second"]] % len(TURNS)
                        into.append(pairs)
        if sum(map(len, found)) > 40 * count:
            found = [_best(np.concatenate(found))]
    hub = np.concatenate(hubs)
    hub = hub[_places(hub["first"], hub["second"]) == 0]
    return _distinct(np.concatenate([_best(np.concatenate(found)), hub]))


def _meet(views: NDArray[np.int8], rows: Ints, members: Ints, filed: Floats) -> tuple[Pairs, Pairs]:
    """The best members for each of `rows`, and the earliest that is surely alike.

    Without the earliest, a large family would split into cliques that are each other's nearest.
    """
    by_window = views[rows].astype(np.float32).transpose(1, 0, 2)
    all_scores = (by_window.reshape(-1, len(filed)) @ filed).reshape(len(WINDOWS), len(rows), -1)
    scores = all_scores.max(axis=0)
    scores[rows[:, None] == members] = 0

    def pairs(row: Ints, column: Ints) -> Pairs:
        made = np.zeros(len(row), PAIR)
        made["first"], made["second"] = rows[row], members[column]
        made["score"], made["window"] = scores[row, column], all_scores[:, row, column].argmax(axis=0)
        return made

    sure = scores > SURE_SCORE
    row = np.flatnonzero(sure.any(axis=1))
    hubs = pairs(row, sure[row].argmax(axis=1))
    row, column = np.divmod(np.flatnonzero(scores > LEAST_SCORE), len(members))
    if len(row) > 4 * NEIGHBORS * len(rows):
        column = np.argpartition(scores, -NEIGHBORS, axis=1)[:, -NEIGHBORS:].ravel()
        row = np.repeat(np.arange(len(rows)), NEIGHBORS)
    near = pairs(row, column)
    return near[near["score"] > LEAST_SCORE], hubs


def _meetings(views: NDArray[np.int8], members: Ints, rows: Ints) -> Iterator[tuple[Ints, Mask]]:
    """Members, and which of `rows` meet them. A crowd is sliced along a line that no turn changes."""
    if len(members) <= CROWD:
        if len(members):
            yield members, np.ones(len(rows), bool)
        return
    turn_free = np.abs(turn_matrices()).sum(axis=0) @ np.random.default_rng(0).normal(size=views.shape[2])
    along, seeking = (np.abs(views[some, 0]) @ turn_free for some in (members, rows))
    slices = np.array_split(np.argsort(along, kind="stable"), -(-len(members) // CROWD))
    chosen = np.searchsorted([along[part[-1]] for part in slices[:-1]], seeking)
    for index, part in enumerate(slices):
        yield np.union1d(members[part], members[:CLUSTER_SIZE]), chosen == index


def _cluster(vectors: NDArray[np.int8], task: Task) -> Floats:
    """Spherical k-means in which a vector may be turned to fit a center."""
    count = min(max(len(vectors) // CLUSTER_SIZE, 1), MOST_CLUSTERS)
    sample = np.random.default_rng(0).permutation(vectors)[: 60 * count].astype(np.float32)
    centers = sample[:count].copy()
    for _ in range(6):
        task.check()
        cells = _turned(centers)
        parts = np.array_split(sample, -(-len(sample) // BATCH))
        cluster, turn = np.divmod(
            np.concatenate([(part @ cells).argmax(axis=1) for part in parts]), len(TURNS)
        )
        np.add.at(centers, cluster, _turn(sample, turn))
        centers /= np.linalg.norm(centers, axis=1, keepdims=True) + 1e-6
    return centers


def _nearest_cells(views: NDArray[np.int8], cells: Floats, task: Task) -> tuple[Ints, Ints]:
    """Each picture's own cell, and the cells that it searches. A cell is a cluster in one turn."""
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


def _turned(centers: Floats) -> Floats:
    """Waves × cells: what a signature is multiplied by to score it, in every turn, against every center."""
    return np.einsum("tij,cj->ict", turn_matrices(), centers).reshape(centers.shape[1], -1)  # type: ignore[no-any-return]


def _turn(vectors: NDArray[np.int8] | Floats, turns: Ints) -> Floats:
    turned = vectors.astype(np.float32)
    for turn, matrix in enumerate(turn_matrices()):
        turned[turns == turn] = turned[turns == turn] @ matrix
    return turned


def _best(pairs: Pairs) -> Pairs:
    """The pairs that are among the best of either of their pictures."""
    pairs = _distinct(pairs)
    places = _places(np.concatenate([pairs["first"], pairs["second"]]), -np.tile(pairs["score"], 2))
    best: Pairs = pairs[places.reshape(2, -1).min(axis=0) < NEIGHBORS]
    return best


def _distinct(pairs: Pairs) -> Pairs:
    low, high = np.sort([pairs["first"], pairs["second"]], axis=0).astype(np.int64)
    best: Pairs = pairs[_places(low << 32 | high, -pairs["score"]) == 0]
    return best


def _places(owners: Ints, keys: Floats | Ints) -> Ints:
    """Each entry's rank by key among those of its owner."""
    order = np.lexsort((keys, owners))
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    return places


def batches(count: int, stage: str, task: Task) -> Iterator[slice]:
    for start in range(0, count, BATCH):
        task.report(stage, start, count)
        yield slice(start, start + BATCH)
