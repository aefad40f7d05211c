"""From likely pairs to groups of copies.

A group grows around a leader. Every member is a proven copy of the leader, or of one such copy, so a slow
drift from frame to frame cannot chain unlike pictures together.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Floats, Pixels
from cdebrowser.engine.duplicates.batches import batches
from cdebrowser.engine.duplicates.links import Links, find_links
from cdebrowser.engine.duplicates.miniature import has_content
from cdebrowser.engine.duplicates.registration import Fit, Thumbnail
from cdebrowser.engine.duplicates.relation import Strictness
from cdebrowser.engine.duplicates.verdict import copy_placement
from cdebrowser.progress import Task

LEAST_LIKENESS = {Strictness.STRICT: 0.9, Strictness.NORMAL: 0.5, Strictness.LOOSE: 0.5}
PATIENCE = 2  # after so many failed looks, a picture is compared only with its closest


def group_copies(
    miniatures: NDArray[np.uint8],
    thumbnail_of: Callable[[int], Pixels | None],
    strictness: Strictness,
    apart: Iterable[tuple[int, int]],
    task: Task,
) -> list[list[int]]:
    """Groups of two or more rows of a stack of miniatures. The pairs in `apart` never share a group."""
    if strictness is Strictness.IDENTICAL or len(miniatures) < 2:
        return []
    parts = batches(len(miniatures), "Setting blank pictures aside", task)
    rows = np.flatnonzero(np.concatenate([has_content(miniatures[part]) for part in parts]))
    if len(rows) < 2:
        return []
    links = find_links(miniatures[rows], LEAST_LIKENESS[strictness], task)
    links = Links(rows[links.first], rows[links.second], links.placements, links.likeness)
    return _Grouping(links, len(miniatures), thumbnail_of, strictness, apart, task).run()


class _Grouping:
    def __init__(
        self,
        links: Links,
        count: int,
        thumbnail_of: Callable[[int], Pixels | None],
        strictness: Strictness,
        apart: Iterable[tuple[int, int]],
        task: Task,
    ) -> None:
        self._strictness, self._task = strictness, task
        self._apart: dict[int, set[int]] = defaultdict(set)
        for one, other in apart:
            self._apart[one].add(other)
            self._apart[other].add(one)

        @lru_cache(maxsize=128)
        def thumbnail(row: int) -> Thumbnail | None:
            pixels = thumbnail_of(row)
            return None if pixels is None else Thumbnail(pixels)

        self._thumbnail = thumbnail
        # Every link in both directions, by picture, the closest first.
        sources, likeness = np.concatenate([links.first, links.second]), np.tile(links.likeness, 2)
        order = np.lexsort((-likeness, sources))
        self._targets = np.concatenate([links.second, links.first])[order]
        self._placements = np.concatenate([links.placements, np.linalg.inv(links.placements)])[order]
        self._starts = np.searchsorted(sources[order], np.arange(count + 1))
        # An original is closer to each of its copies than they are to each other.
        closeness = np.bincount(sources, likeness**4, count)
        self._leaders: list[int] = np.argsort(-closeness, kind="stable")[
            : np.count_nonzero(closeness)
        ].tolist()
        self._settled: set[int] = set()
        self._failures = np.zeros(count, np.int32)

    def run(self) -> list[list[int]]:
        groups = (self._grow(leader) for leader in self._leaders if leader not in self._settled)
        return [group for group in groups if len(group) > 1]

    def _grow(self, leader: int) -> list[int]:
        self._settled.add(leader)
        placed: dict[int, Floats] = {leader: np.eye(3)}  # from the leader to each member
        direct: set[int] = set()
        refused: set[int] = set()
        waiting = deque([leader])
        while waiting:
            member = waiting.popleft()
            for link in range(self._starts[member], self._starts[member + 1]):
                row = int(self._targets[link])
                if row in self._settled or not placed.keys().isdisjoint(self._apart.get(row, ())):
                    continue
                if not self._worth_a_look(member, row):
                    continue
                guess = self._placements[link] @ placed[member]
                placement = None if row in refused else self._look(leader, row, guess)
                if placement is not None:
                    direct.add(row)
                else:
                    refused.add(row)
                    if member not in direct or not self._resembles(leader, row, guess):
                        continue
                    if self._look(member, row, self._placements[link]) is None:
                        continue
                placed[row] = guess if placement is None else placement
                self._settled.add(row)
                waiting.append(row)
        return sorted(placed)

    def _worth_a_look(self, one: int, other: int) -> bool:
        """Bounds the work on thousands of pictures that are alike without being copies."""
        if self._failures[other] < PATIENCE:
            return True
        return bool(self._targets[self._starts[other]] == one or self._targets[self._starts[one]] == other)

    def _look(self, one: int, other: int, guess: Floats) -> Floats | None:
        self._task.report("Checking likely copies", len(self._settled), len(self._leaders))
        first, second = self._thumbnail(one), self._thumbnail(other)
        placement = copy_placement(first, second, guess, self._strictness) if first and second else None
        self._failures[other] += placement is None
        return placement

    def _resembles(self, one: int, other: int, guess: Floats) -> bool:
        first, second = self._thumbnail(one), self._thumbnail(other)
        return bool(first and second and Fit.of(first, second, guess).likeness > 0.5)
