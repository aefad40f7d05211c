"""Pairs that may be copies, without comparing all pairs.

Each picture is filed in one cluster, and is compared only with those in the few clusters nearest to it.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Floats, Ints, Mask
from cdebrowser.engine.duplicates.alignment import TURNS
from cdebrowser.engine.duplicates.batches import BATCH, batches
from cdebrowser.engine.duplicates.clusters import CLUSTER_SIZE, find_centers, nearest_cells, turned_by
from cdebrowser.engine.duplicates.signatures import UNIT, WINDOWS, signatures, turn_matrices
from cdebrowser.progress import Task

CROWD = 1000  # a picture meets at most this many of one cluster
NEIGHBORS = 6
LEAST_SCORE = 0.6
SURE_SCORE = 0.9

PAIR = np.dtype([("first", "i4"), ("second", "i4"), ("score", "f4"), ("window", "u1"), ("turns", "u1", 2)])
Pairs = NDArray[np.void]


def propose(miniatures: NDArray[np.uint8], task: Task) -> Pairs:
    """A bounded number of likely copies for each of at least one picture."""
    count = len(miniatures)
    views = np.concatenate(
        [signatures(miniatures[part]) for part in batches(count, "Summing up pictures", task)]
    )
    centers = find_centers(views[:, 0], task)
    homes, probes = nearest_cells(views, centers, task)
    seekers = np.argsort(probes.ravel(), kind="stable")
    starts = np.searchsorted(probes.ravel()[seekers], np.arange(len(centers) + 1) * len(TURNS))
    found, hubs = [np.empty(0, PAIR)], [np.empty(0, PAIR)]
    for cluster in range(len(centers)):
        members = np.flatnonzero(homes // len(TURNS) == cluster)
        visits = seekers[starts[cluster] : starts[cluster + 1]]
        rows, turns = visits // probes.shape[1], probes.ravel()[visits] % len(TURNS)
        for met, meeting in _meetings(views, members, rows):
            filed = turned_by(views[met, 0], homes[met] % len(TURNS)) / UNIT**2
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
