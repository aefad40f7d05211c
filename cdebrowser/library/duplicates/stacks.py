"""Which files show as one card: identical ones, and copies that an earlier search has proved."""

from dataclasses import dataclass

import numpy as np

from cdebrowser.engine.core.arrays import Ints
from cdebrowser.engine.duplicates import Relation
from cdebrowser.library.catalog import Catalog
from cdebrowser.library.duplicates.marks import Marks
from cdebrowser.library.duplicates.pictures import Pictures
from cdebrowser.store.proofs import Proofs


@dataclass(frozen=True, eq=False)
class Stacks:
    """`stack` and `rank` have a value for each file of the catalog, in the order of its columns."""

    catalog: Catalog
    stack: Ints  # equal within a stack; mostly the id of its best picture
    rank: Ints  # lowest for the best file of a stack

    def files_with(self, pictures: list[int]) -> dict[int, list[int]]:
        """For each of these pictures that is in a stack of several files, their ids, the best first."""
        own = self.catalog.listing.columns[2]
        asked = np.flatnonzero(np.isin(own, pictures))
        rows = np.flatnonzero(np.isin(self.stack, self.stack[asked]))
        rows = rows[np.isin(rows, self.catalog.select().rows, kind="table")]  # a file under two names is one
        files: dict[int, list[int]] = {}
        for row in rows[np.argsort(self.rank[rows], kind="stable")].tolist():
            files.setdefault(int(self.stack[row]), []).append(int(self.catalog.files[row]))
        found = {int(own[row]): files.get(int(self.stack[row]), []) for row in asked}
        return {picture: ids for picture, ids in found.items() if len(ids) > 1}


def find_stacks(catalog: Catalog, store: Proofs, marks: Marks, source: Pictures) -> Stacks:
    _, directories, pictures, _, _, linked = catalog.listing.columns[:6]
    proofs = store.with_relation(Relation.COPY)
    proofs = proofs[np.isin(proofs[:, :2], catalog.pictures).all(axis=1)]
    single: set[int] = set()
    if marks.any():
        ordered = np.sort(pictures)
        involved = np.union1d(proofs[:, :2], ordered[1:][np.diff(ordered) == 0]).tolist()
        apart = marks.among([files[0] for files in source.files(involved).values()], source)
        allowed = [not apart.separates(first, second) for first, second, _ in proofs.tolist()]
        proofs, single = proofs[np.array(allowed, bool)], apart.single
    # Each picture lies under one that beats it. Going only upward, a small copy cannot join two originals.
    first, second = np.searchsorted(catalog.pictures, proofs[:, :2].T)
    better, lesser = np.where(proofs[:, 2] < 0, [second, first], [first, second])
    order = np.argsort(np.bincount(better, minlength=len(catalog.pictures))[better], kind="stable")
    above = np.arange(len(catalog.pictures))
    above[lesser[order]] = better[order]
    for _ in range(8):
        above = above[above]
    stack = catalog.pictures[above][np.searchsorted(catalog.pictures, pictures)]
    offline = np.isin(directories, [one.id for one in catalog.listing.directories if one.offline])
    rank = 4 * (stack != pictures) + 2 * offline + (linked != 0)
    return Stacks(catalog, np.where(np.isin(pictures, list(single)), -catalog.files, stack), rank)
