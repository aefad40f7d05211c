"""Proofs for pairs of pictures: from the cache, or else made now and stored."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache

from cdebrowser.engine.duplicates import Relation
from cdebrowser.library.duplicates.judged_picture import JudgedPicture
from cdebrowser.library.duplicates.judging import Proof, judge
from cdebrowser.library.duplicates.pictures import Pictures
from cdebrowser.library.parallel import batched, core_count, parallel_map
from cdebrowser.progress import Task
from cdebrowser.store.proofs import ProofRow, Proofs

Pair = tuple[int, int]
_MOST_WORKERS = 4  # each holds two pictures at full size
_PAGE = 500


class Prover:
    def __init__(self, store: Proofs, source: Pictures, task: Task) -> None:
        self._store, self._source, self._task = store, source, task
        self._known: dict[Pair, Proof] = {}
        self._loaded: set[int] = set()

    def __getitem__(self, pair: Pair) -> Proof:
        first, second = pair
        ordered = pair if first < second else (second, first)
        if ordered not in self._known:
            self.prepare([ordered])
        proof = self._known[ordered]
        return proof if first < second else proof.flipped()

    def prepare(self, pairs: Iterable[Pair]) -> None:
        """Have these at hand. The missing ones are judged on several cores."""
        wanted = {(min(pair), max(pair)) for pair in pairs}.difference(self._known)
        if unseen := {first for first, _ in wanted} - self._loaded:
            self._loaded |= unseen
            self._known.update((row[:2], _proof_of(*row[2:])) for row in self._store.of(unseen))
        if missing := sorted(wanted.difference(self._known)):
            self._judge(missing)

    def _judge(self, pairs: list[Pair]) -> None:
        fresh: list[ProofRow] = []
        next_commit = time.monotonic() + 2
        try:
            workers = min(core_count(), _MOST_WORKERS)
            with closing(parallel_map(_judge_both, self._judged_pairs(pairs), workers)) as proofs:
                for done, (pair, proof) in enumerate(zip(pairs, proofs, strict=True), 1):
                    self._known[pair] = proof
                    if proof.proved and pair[0] > 0:
                        fresh.append(ProofRow(*pair, proof.relation, proof.winner, json.dumps(proof[2:6])))
                    if fresh and time.monotonic() > next_commit:
                        self._store.put(fresh)
                        fresh, next_commit = [], time.monotonic() + 2
                    self._task.report("Comparing the files", done, len(pairs))
        finally:
            if fresh:
                self._store.put(fresh)

    def _judged_pairs(self, pairs: list[Pair]) -> Iterator[tuple[JudgedPicture | None, JudgedPicture | None]]:
        for page in batched(pairs, _PAGE):
            judged = self._source.judged({picture for pair in page for picture in pair})
            yield from ((judged.get(first), judged.get(second)) for first, second in page)


def _judge_both(judged: tuple[JudgedPicture | None, JudgedPicture | None]) -> Proof:
    first, second = judged
    return judge(first, second) if first and second else Proof(proved=False)


@lru_cache(1024)  # most proofs say one of a few things
def _proof_of(relation: str | None, winner: int, details: str) -> Proof:
    reason, changes, extras, tags = json.loads(details)
    return Proof(
        Relation(relation) if relation else None, winner, reason, tuple(changes), tuple(extras), tuple(tags)
    )
