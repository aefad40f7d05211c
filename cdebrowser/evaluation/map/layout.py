"""Places for pictures, from a method's own scores.

t-SNE lays out a sample, the landmarks. Every other picture goes among its nearest landmarks, so that time
grows only in step with the number of pictures, and new pictures join a map without moving the others.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Descriptor, Floats, Ints
from cdebrowser.engine.core.contract import Method
from cdebrowser.engine.core.matrix import Matrix, sample_rows
from cdebrowser.evaluation.map import tsne
from cdebrowser.parallel import batched, parallel_map
from cdebrowser.progress import Task

VERSION = 1  # of PLACE and of the way to lay out
PLACE = np.dtype([("point", "<f4", (2,)), ("landmark", "?")])
LANDMARKS = 5000
# These methods score a pair 10 to 200 times more slowly than CDE. With this many landmarks they too take
# about half a minute for _TIMED_COUNT pictures. Fewer pictures leave time for more landmarks.
_FEWER_LANDMARKS = {"annular": 1800, "local-l1": 2000, "correlogram": 600, "pmm": 150}
_TIMED_COUNT = 10_000
# A layout is kept while it was made from this share of the pictures that would be the landmarks today.
_KEPT_FROM = 0.75
_FEWEST_FOR_TSNE = 6
_PROFILE_LENGTH = 128  # a picture's scores with this many landmarks say roughly where it belongs
_ANCHORS = 10  # the landmarks that place another picture
_REACH = 3.0  # anchors farther apart than this, in t-SNE's units, lie in different clusters
_SCATTER = 0.05  # keeps equal pictures apart at the highest zoom
_BATCH, _FETCHED = 32, 2048

Places: TypeAlias = NDArray[Any]  # of PLACE; the point of a picture that has no place is NaN
Fetch: TypeAlias = Callable[[Ints], Mapping[int, Descriptor]]  # by row, of those that can be described


def without_reranking(method: Method) -> Method:
    """A map shows the likeness of pairs, which re-ranking does not change."""
    method.require_available()
    return method.with_settings(rerank=False)


def landmark_count(method: Method, pictures: int) -> int:
    usual = _FEWER_LANDMARKS.get(method.name, LANDMARKS)
    return min(LANDMARKS, max(usual, usual * _TIMED_COUNT // max(pictures, 1)))


def no_places(count: int) -> Places:
    places = np.zeros(count, PLACE)
    places["point"] = np.nan
    return places


def has_place(places: Places) -> NDArray[np.bool_]:
    return np.asarray(~np.isnan(places["point"][:, 0]))


def lay_out(
    method: Method, tiebreak: NDArray[np.uint64], fetch: Fetch, earlier: Places, task: Task, seed: int = 0
) -> Places:
    """A place for every picture that can be described. `earlier` places stay, unless too much has changed."""
    places, sample = earlier.copy(), sample_rows(tiebreak, landmark_count(method, len(tiebreak)))
    candidates = fetch(sample[~has_place(places[sample])])
    described = np.array([row for row in sample.tolist() if row in candidates], int)
    known = sample[has_place(places[sample])]
    if places["landmark"][known].sum() < _KEPT_FROM * (len(known) + len(described)):
        candidates = {**candidates, **fetch(known)}
        rows = [row for row in sample.tolist() if row in candidates]
        places = no_places(len(places))
        places["point"][rows] = _embed(method, [candidates[row] for row in rows], tiebreak[rows], task, seed)
        places["landmark"][rows] = True
    if places["landmark"].any() and not has_place(places).all():
        _place_the_rest(method, tiebreak, fetch, places, task, seed)
    return places


def _embed(
    method: Method, descriptors: Sequence[Descriptor], tiebreak: NDArray[np.uint64], task: Task, seed: int
) -> Floats:
    count = len(descriptors)
    if count < _FEWEST_FOR_TSNE:
        angles = 2 * np.pi * np.arange(count) / max(count, 1)
        return np.stack([np.cos(angles), np.sin(angles)], axis=1)
    neighbors, scores, profiles = [], [], []
    for done, batch in _scores(method, descriptors, method.build(descriptors, tiebreak)):
        task.report("Finding neighbors", done, count)
        batch[np.arange(len(batch)), done + np.arange(len(batch))] = batch.max(axis=1) + 1e-6  # itself first
        nearest, best = _nearest(batch, tsne.NEIGHBORS)
        neighbors.append(nearest)
        scores.append(best)
        profiles.append(batch[:, :_PROFILE_LENGTH].copy())
    # t-SNE squares distances and fits a scale to each row, so only the differences between scores count.
    best = np.vstack(scores).astype(float)
    distances = np.sqrt(best[:, :1] - best + 1e-12)
    waiting = partial(task.report, "Laying out the map", 0, 0)
    return tsne.embed(np.vstack(neighbors), distances, np.vstack(profiles), seed, waiting)


def _place_the_rest(
    method: Method, tiebreak: NDArray[np.uint64], fetch: Fetch, places: Places, task: Task, seed: int
) -> None:
    marked, rest = np.flatnonzero(places["landmark"]), np.flatnonzero(~has_place(places))
    matrix, points, rng = None, np.empty((0, 2)), np.random.default_rng(seed)
    for start in range(0, len(rest), _FETCHED):
        if not (found := fetch(rest[start : start + _FETCHED])):
            continue
        if matrix is None:
            if not (landmarks := fetch(marked)):
                return
            matrix = method.build(list(landmarks.values()), tiebreak[list(landmarks)])
            points = places["point"][list(landmarks)]
        rows = list(found)
        for done, batch in _scores(method, list(found.values()), matrix):
            task.report("Placing pictures", start + done, len(rest))
            among = _among(points[_nearest(batch, _ANCHORS)[0]])
            places["point"][rows[done : done + len(batch)]] = among + rng.normal(0, _SCATTER, among.shape)


def _among(anchors: Floats) -> Floats:
    """From n×k×2 places, nearest first, the weighted middle of the largest cluster among each k."""
    weights = 1 / np.arange(1, anchors.shape[1] + 1)
    gaps = np.linalg.norm(anchors[:, :, None] - anchors[:, None], axis=3)
    pulls = np.exp(-np.square(gaps / _REACH)) * weights
    pull = pulls[np.arange(len(anchors)), pulls.sum(axis=2).argmax(axis=1)]
    middles: Floats = (anchors * pull[..., None]).sum(axis=1) / pull.sum(axis=1, keepdims=True)
    return middles


def _scores(
    method: Method, descriptors: Sequence[Descriptor], matrix: Matrix
) -> Iterator[tuple[int, Floats]]:
    """Batches of pictures × landmarks, each with the number of its first picture."""
    batches = parallel_map(lambda batch: method.scan(batch, matrix), batched(descriptors, _BATCH))
    return zip(range(0, len(descriptors), _BATCH), batches, strict=True)


def _nearest(scores: Floats, count: int) -> tuple[Ints, Floats]:
    """The columns of each row's highest scores, best first, and those scores."""
    count = min(count, scores.shape[1])
    columns = np.argpartition(-scores, count - 1, axis=1)[:, :count]
    order = np.argsort(-np.take_along_axis(scores, columns, 1), axis=1, kind="stable")
    columns = np.take_along_axis(columns, order, 1)
    return columns, np.take_along_axis(scores, columns, 1)
