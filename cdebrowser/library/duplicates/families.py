"""From likely pairs to families: pictures that proofs tie together, directly or through others."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from cdebrowser.engine.duplicates import Strictness
from cdebrowser.library.duplicates.nomination import Links
from cdebrowser.library.duplicates.prover import Pair, Prover

PATIENCE = 3  # failures after which a picture stops proposing, which bounds the work on look-alikes

Ties = Mapping[int, set[int]]


def tie(tiers: Iterable[Links], prover: Prover, strictness: Strictness) -> Ties:
    """For each picture, some that it is proved to go with. They are just enough to connect each family.

    In each round, every picture proposes its closest link to another family, so the proofs can run side by
    side.
    """
    ties: dict[int, set[int]] = defaultdict(set)
    parents: dict[int, int] = {}

    def root(picture: int) -> int:
        while (parent := parents.get(picture, picture)) != picture:
            parents[picture] = parents.get(parent, parent)
            picture = parent
        return picture

    for links in tiers:
        waiting: list[Pair] = links[["first", "second"]].tolist()
        failures: Counter[int] = Counter()
        while waiting:
            proposed: list[Pair] = []
            later: list[Pair] = []
            busy: set[int] = set()
            for pair in waiting:
                patient = {end for end in pair if failures.get(end, 0) < PATIENCE}
                if not patient or root(pair[0]) == root(pair[1]):
                    continue
                (later if patient <= busy else proposed).append(pair)
                busy |= patient
            prover.prepare(proposed)
            for first, second in proposed:
                if strictness.accepts(prover[first, second].relation):
                    ties[first].add(second)
                    ties[second].add(first)
                    one, other = sorted((root(first), root(second)))
                    parents[other] = one
                else:
                    failures.update((first, second))
            waiting = later
    return ties


def connected(pictures: Iterable[int], ties: Ties) -> list[list[int]]:
    """These pictures, split into the families that the ties among them form."""
    left, families = dict.fromkeys(pictures, True), []
    while left:
        family = [left.popitem()[0]]
        for picture in family:
            family += [other for other in sorted(ties.get(picture, ())) if left.pop(other, False)]
        families.append(family)
    return families
