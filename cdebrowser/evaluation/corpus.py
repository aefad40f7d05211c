"""A collection's readable pictures, described in memory and ready to be ranked, apart from the library."""

import math
import os
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from numbers import Integral
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import xxhash

from cdebrowser import imaging
from cdebrowser.engine.core.arrays import Descriptor, Floats, Ints, Mask, Pixels
from cdebrowser.engine.core.contract import Feature, Method
from cdebrowser.engine.core.matrix import Examples, Matrix, Ranking
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.points import Agreement, Points, agreement
from cdebrowser.errors import Error, ParameterError
from cdebrowser.evaluation.collection import LAYOUT, Collection
from cdebrowser.evaluation.truth import JudgedQuery
from cdebrowser.library.disk.content import stamp_at, tiebreak_of
from cdebrowser.library.disk.paths import natural_key, printable
from cdebrowser.library.indexing import extraction
from cdebrowser.library.indexing.reading import read_content
from cdebrowser.library.indexing.report import Failure
from cdebrowser.library.search.verifying import find_points
from cdebrowser.parallel import batched, parallel_map
from cdebrowser.progress import Task
from cdebrowser.store.records import Stamp
from cdebrowser.wording import score_places

Edit: TypeAlias = Callable[[Pixels], Pixels]
_POINTS_KEPT = 4000  # pictures, at up to 0.1 MB each


def unedited(pixels: Pixels) -> Pixels:
    return pixels


@dataclass(frozen=True)
class Thumbnail(Feature):
    """The JPEG that a library would hold. Points are found in it, so that they are those of a search."""

    name = "thumbnail"

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.uint8)

    def extract(self, picture: Picture) -> Descriptor:
        return np.frombuffer(imaging.pack_thumbnail(picture.pixels), np.uint8)


def features_of(methods: Iterable[Method]) -> list[Feature]:
    """All that ranking by these methods takes."""
    features = []
    for method in methods:
        features += [method.feature, Thumbnail()] if method.reranks else [method.feature]
    return features


@dataclass
class Described:
    """What is known of one file while it stays as it is."""

    stamp: Stamp
    tiebreak: int = 0
    year: int = 0  # when it was taken, or else last changed
    descriptors: dict[tuple[Edit, Feature], Descriptor] = field(default_factory=dict)

    def of(self, edit: Edit, feature: Feature) -> Descriptor:
        return self.descriptors[edit, feature]


class DescriptorMemory:
    """Decodes a file only when it has changed or lacks a descriptor that is asked for."""

    def __init__(self) -> None:
        self._files: dict[Path, Described] = {}
        self.places: dict[Hashable, dict[int, Any]] = {}  # on each map, by tiebreak
        self.points_in = lru_cache(maxsize=_POINTS_KEPT)(find_points)

    def describe(
        self, paths: Sequence[Path], features: Sequence[Feature], edits: Sequence[Edit], task: Task
    ) -> tuple[dict[Path, Described], list[Failure]]:
        """Each feature of each edit of each readable picture, from one decoding of it."""
        stage = "Describing pictures" if unedited in edits else "Describing changed copies"
        described: dict[Path, Described] = {}
        failed: list[Failure] = []
        batches = batched(paths, max(feature.batch_size for feature in features))
        for found, faults in parallel_map(
            partial(self._describe, list(dict.fromkeys(features)), edits, task), batches
        ):
            described |= found
            failed += faults
            task.report(stage, len(described) + len(failed), len(paths))
        for feature in features:
            if feature.fixed_length:
                vectors = [one.descriptors[edit, feature] for edit in edits for one in described.values()]
                extraction.check_lengths(vectors, lambda place: list(described)[place % len(described)])
        return described, failed

    def describe_box(self, query: JudgedQuery, features: Sequence[Feature]) -> Described:
        """The query's picture, or the box in it. The whole picture must have been described."""
        whole = self._files[query.path]
        if not query.box:
            return whole
        if any(feature.input == "content hash" for feature in features):
            raise Error("Vectors that were made elsewhere are of whole files, so they cannot answer a box.")
        picture = Picture(cut_out(query))
        found = {feature: extraction.describe(feature, [picture], [query.path])[0] for feature in features}
        return replace(whole, descriptors={(unedited, feature): one for feature, one in found.items()})

    def _describe(
        self, features: Sequence[Feature], edits: Sequence[Edit], task: Task, paths: Sequence[Path]
    ) -> tuple[dict[Path, Described], list[Failure]]:
        known, decoded, failed = {}, {}, []
        for path in paths:
            task.check()
            try:
                one = self._current(path)
                if any((edit, feature) not in one.descriptors for edit in edits for feature in features):
                    decoded[path] = _read(path, one)
                known[path] = one
            except imaging.UnreadableError as error:
                failed.append(Failure(path, error.reason))
            except (FileNotFoundError, ValueError):
                failed.append(Failure(path, "there is no such file"))
            except OSError as error:
                failed.append(Failure(path, error.strerror or str(error)))
        for edit in edits:
            pictures = {path: Picture(edit(pixels)) for path, pixels in decoded.items()}
            for feature in features:
                task.check()
                lacking = [path for path in pictures if (edit, feature) not in known[path].descriptors]
                found = extraction.describe(feature, [pictures[path] for path in lacking], lacking)
                for path, descriptor in zip(lacking, found, strict=True):
                    known[path].descriptors[edit, feature] = descriptor
        return known, failed

    def _current(self, path: Path) -> Described:
        stamp = stamp_at(path)
        if path not in self._files or self._files[path].stamp != stamp:
            self._files[path] = Described(stamp)
        return self._files[path]


def _read(path: Path, described: Described) -> Pixels:
    original = read_content(path)
    assert original.decoded
    taken, modified = original.decoded.metadata.taken, max(described.stamp.mtime / 1e9, 0)
    described.tiebreak = tiebreak_of(original.hash)
    described.year = int(taken[:4]) if taken else time.localtime(modified).tm_year
    return original.decoded.pixels


def cut_out(query: JudgedQuery) -> Pixels:
    """The working picture of a query's box."""
    assert query.box
    left, top, right, bottom = (max(side, 0) for side in query.box)
    whole = imaging.read(query.path, None).pixels
    part = whole[math.floor(top) : math.ceil(bottom), math.floor(left) : math.ceil(right)]
    if not part.size:
        size = f"{whole.shape[1]} × {whole.shape[0]}"
        raise Error(
            f"The box of the query {printable(query.name)} lies outside its picture of {size} pixels."
        )
    return imaging.load(part)


@dataclass(frozen=True)
class JudgedRanking:
    """One query's whole ranking, with right and wrong."""

    method: Method
    query: int  # a row of the corpus, as `rows` are
    ranking: Ranking
    right: Mask

    @property
    def rows(self) -> Ints:
        return self.ranking.rows

    @property
    def scores(self) -> Floats:
        return self.ranking.scores

    def at(self, places: Ints) -> "JudgedRanking":
        """Only the results at these places."""
        return replace(self, ranking=_at_places(self.ranking, places), right=self.right[places])

    def score_text(self, rank: int) -> str:
        """With the distance in its place, for a method that is known by one."""
        score = float(self.scores[rank - 1])
        distance = self.method.distance_of(score)
        return f"{score:.{score_places(score, 3)}f}" if distance is None else f"distance {distance:.4g}"

    @property
    def ranks(self) -> Ints:
        """Of the relevant pictures, from 1."""
        return np.flatnonzero(self.right) + 1

    @property
    def missed_ranks(self) -> Ints:
        """Of the relevant pictures that lie past the places which a perfect ranking would fill."""
        return self.ranks[self.ranks > len(self.ranks)]


class Corpus:
    """One row per picture, in an order that says nothing about folders or labels.

    Equal scores fall by the content hash, as in search, and copies of one file by row. So rows are sorted
    by that hash and then by a hash of the name. The database comes first, and it alone is in the matrices.

    The queries of a ground truth follow in rows of their own, since one picture can be asked with two boxes.
    """

    def __init__(
        self, collection: Collection, features: Sequence[Feature], memory: DescriptorMemory, task: Task
    ) -> None:
        described, failed = memory.describe(list(collection.labels), features, [unedited], task)
        if not described:
            raise _nothing_readable(collection, failed)
        names = {path: collection.name_of(path) for path in described}
        self.collection = collection
        self.failed = [*collection.failed, *failed]
        apart = set() if collection.database is None else described.keys() - collection.database
        hashes = {path: xxhash.xxh3_64_intdigest(os.fsencode(name)) for path, name in names.items()}
        self.paths = sorted(
            described, key=lambda path: (path in apart, described[path].tiebreak, hashes[path])
        )
        self.database_size = len(described) - len(apart)
        self.picture_count = len(self.paths)
        self.names = [names[path] for path in self.paths]
        self.labels = [collection.labels[path] for path in self.paths]
        known = [described[path] for path in self.paths]
        self._database_rows = {path: row for row, path in enumerate(self.paths[: self.database_size])}

        judged = [query for query in collection.judged if query.path in described]
        self.judged = dict(enumerate(judged, self.picture_count))  # by row
        boxes = parallel_map(partial(memory.describe_box, features=features), judged)
        for done, (query, box) in enumerate(zip(judged, boxes, strict=True)):
            task.report("Describing the queries", done, len(judged))
            self.paths.append(query.path)
            self.names.append(query.name)
            self.labels.append(query.label)
            known.append(box)
        if collection.judged:
            self.query_rows: Ints = np.array(list(self.judged), np.intp)
        else:
            listed = collection.queries
            self.query_rows = np.flatnonzero([listed is None or path in listed for path in self.paths])

        self.years = [one.year for one in known]
        self.tiebreak = np.array([one.tiebreak for one in known], np.uint64)
        self.descriptors = {feature: [one.of(unedited, feature) for one in known] for feature in features}
        labels = dict.fromkeys(filter(None, self.labels))
        self.class_labels = sorted(labels, key=lambda label: natural_key(label.encode(errors="replace")))
        places = {label: place for place, label in enumerate(self.class_labels)}
        # Each unlabeled picture is a class of its own, past the labeled ones.
        self.classes: Ints = np.array(
            [places[label] if label else len(places) + row for row, label in enumerate(self.labels)]
        )
        searched = np.arange(len(self)) < self.database_size
        self.relevant_counts: Ints = np.bincount(self.classes, searched)[self.classes].astype(int)
        self.relevant_counts[searched] -= 1  # no picture finds itself
        for row in self.judged:
            self.relevant_counts[row] = len(self.relevant(row))
        self._built: tuple[str, Matrix] | None = None
        self._points_in = memory.points_in

    def __len__(self) -> int:
        return len(self.paths)

    @property
    def notes(self) -> list[str]:
        alone = int((self.relevant_counts[self.query_rows] == 0).sum())
        if not alone:
            return list(self.collection.notes)
        note = f"Pictures with no other in their class ({alone:,}) are among the results, but no queries."
        if self.judged:
            note = f"Queries with no relevant picture to find ({alone:,}) were left out."
        elif self.collection.queries is not None:
            note = f"Queries with nothing of their class to find ({alone:,}) were left out."
        return [*self.collection.notes, note]

    def sample(self, rows: Ints, size: int | None, seed: int) -> Ints:
        """`size` of the rows, each equally likely, with every class in proportion. None is all."""
        if seed < 0:
            raise ParameterError(f"The seed must be 0 or more, not {seed}.")
        if not (size is None or (isinstance(size, Integral) and size >= 1)):
            raise ParameterError(f"The number of queries must be a whole number of 1 or more, not {size!r}.")
        if size is None or size >= len(rows):
            return rows
        rng = np.random.default_rng(seed)
        shuffled = rng.permutation(rows)
        _, first, members = np.unique(self.classes[shuffled], return_index=True, return_inverse=True)
        by_class = shuffled[np.argsort(first[members], kind="stable")]
        return np.sort(by_class[(np.arange(size) * len(rows) + rng.integers(len(rows))) // size])

    def matrix(self, method: Method) -> Matrix:
        """Only the last one is kept, so that memory does not grow with the number of methods."""
        built = self._built
        if built is None or built[0] != method.matrix_key:
            size = self.database_size
            matrix = method.build(self.descriptors[method.feature][:size], self.tiebreak[:size])
            built = self._built = method.matrix_key, matrix
        return built[1]

    def examples(self, method: Method, descriptor_of: Callable[[Feature], Descriptor]) -> Examples:
        """A query as a search would put it, of a picture with these descriptors."""

        def points(thumbnail: Descriptor) -> Points:
            return self._points_in(thumbnail.tobytes())

        def verify(rows: Ints) -> list[Agreement | None]:
            ours, thumbnails = points(descriptor_of(Thumbnail())), self.descriptors[Thumbnail()]
            return [agreement(ours, points(thumbnails[row])) for row in rows]

        return Examples(descriptor_of(method.feature), verify=verify)

    def relevant(self, row: int) -> Ints:
        """The rows that are right for a query, in rising order."""
        if row in self.judged:
            return self._rows_of(self.judged[row].relevant)
        same_class = np.flatnonzero(self.classes[: self.database_size] == self.classes[row])
        return np.delete(same_class, same_class == row)

    def search(self, method: Method, row: int, k: int) -> Ranking:
        """The best k for a query, without its junk. Its own picture is left out, unless it is relevant."""
        allowed, asked = np.arange(self.database_size) != row, self.judged.get(row)
        if asked:
            allowed[self._rows_of({asked.path} - asked.relevant)] = False
        junk = self._rows_of(asked.junk if asked else ())
        query = self.examples(method, lambda feature: self.descriptors[feature][row])
        # Junk leaves only after the ranking, so that re-ranking learns nothing from the ground truth.
        ranking = method.rank(query, self.matrix(method), min(k + len(junk), int(allowed.sum())), allowed)
        if not len(junk):
            return ranking
        return _at_places(ranking, np.flatnonzero(~np.isin(ranking.rows, junk))[:k])

    def judged_ranking(self, method: Method, row: int) -> JudgedRanking:
        ranking = self.search(method, row, len(self))
        right = np.zeros(self.database_size, bool)
        right[self.relevant(row)] = True
        return JudgedRanking(method, row, ranking, right[ranking.rows])

    def _rows_of(self, paths: Iterable[Path]) -> Ints:
        return np.array(
            sorted(self._database_rows[path] for path in paths if path in self._database_rows), np.intp
        )


def _at_places(ranking: Ranking, places: Ints) -> Ranking:
    moved = {old: new for new, old in enumerate(places.tolist())}
    return Ranking(
        ranking.rows[places],
        ranking.scores[places],
        {label: parts[places] for label, parts in ranking.context.items()},
        {moved[place]: rows for place, rows in ranking.supporters.items() if place in moved},
        {moved[place]: found for place, found in ranking.agreements.items() if place in moved},
    )


def _nothing_readable(collection: Collection, failed: Sequence[Failure]) -> Error:
    name = printable(collection.source.name)
    if not failed:
        return Error(f"“{name}” has no pictures. {LAYOUT}")
    hint = "" if collection.source == collection.root else " Paths in a CSV start at its own folder."
    return Error(
        f"No picture of “{name}” could be read. {printable(failed[0].path)}: {failed[0].reason}.{hint}"
    )
