"""The map of a collection or of the library: pictures with their places, and the ways to color them."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cdebrowser.engine.core.arrays import Descriptor, Floats, Ints, Mask
from cdebrowser.engine.core.contract import Method
from cdebrowser.evaluation.collection import Collection
from cdebrowser.evaluation.corpus import Corpus, DescriptorMemory, features_of
from cdebrowser.evaluation.map import layout
from cdebrowser.library.catalog.catalog import Catalog
from cdebrowser.library.catalog.dates import months_of, undated_of
from cdebrowser.library.catalog.scope import Scope
from cdebrowser.library.disk.paths import joined, natural_key
from cdebrowser.library.indexing.extraction import stored_key
from cdebrowser.library.library import Library
from cdebrowser.progress import Task
from cdebrowser.store.database import StorageError
from cdebrowser.store.records import FeatureKey

LABEL, FOLDER, YEAR = "Label", "Folder", "Year"
NO_LABEL = "No label"


@dataclass(frozen=True, eq=False)
class Grouping:
    names: Sequence[str]  # in their natural order
    groups: Ints  # each picture's place in `names`

    @classmethod
    def of(cls, keys: Ints, name_of: Callable[[int], str]) -> "Grouping":
        """Keys with the same name become one group."""
        distinct, places = np.unique(keys, return_inverse=True)
        named = [name_of(key) for key in distinct.tolist()]
        names = sorted(set(named), key=lambda name: natural_key(name.encode(errors="replace")))
        numbers = {name: number for number, name in enumerate(names)}
        return cls(names, np.array([numbers[name] for name in named], int)[places])


@dataclass(frozen=True, eq=False)
class PictureMap:
    """One row for each file, in an order that depends on content alone."""

    points: Floats  # n×2
    path_of: Callable[[int], Path]
    pictures: Ints | None  # the library's id for each; None for a collection
    groupings: Mapping[str, Grouping]  # by LABEL, FOLDER and YEAR
    passing: Callable[[Scope], Mask]  # which rows pass the library's filters; may be slow
    left_out: int  # files that the method could not describe

    def __len__(self) -> int:
        return len(self.points)


def collection_map(
    collection: Collection,
    method: Method,
    memory: DescriptorMemory,
    library: Library,
    task: Task,
    seed: int = 0,
) -> tuple[PictureMap, Corpus]:
    """The map, and the corpus whose rows it has. Filters apply to the pictures that `library` holds too."""
    corpus = Corpus(replace(collection, database=None, judged=()), features_of([method]), memory, task)
    method = layout.without_reranking(method)
    descriptors, hashes = corpus.descriptors[method.feature], corpus.tiebreak.tolist()
    key = (method, method.feature, seed)
    known, earlier = memory.places.get(key, {}), layout.no_places(len(corpus))
    for row, one in enumerate(hashes):
        earlier[row] = known.get(one, earlier[row])
    places = layout.lay_out(
        method,
        corpus.tiebreak,
        lambda rows: {row: descriptors[row] for row in rows.tolist()},
        earlier,
        task,
        seed,
    )
    memory.places[key] = dict(zip(hashes, places, strict=True))

    def passing(scope: Scope) -> Mask:
        catalog = library.catalog()
        if not (scope.filters and np.isin(corpus.tiebreak, catalog.tiebreak).any()):
            return np.ones(len(corpus), bool)
        return np.isin(
            corpus.tiebreak, catalog.tiebreak[np.isin(catalog.pictures, catalog.select(scope).pictures)]
        )

    rows = np.arange(len(corpus))
    groupings = {
        LABEL: Grouping.of(rows, lambda row: corpus.labels[row] or NO_LABEL),
        FOLDER: Grouping.of(rows, lambda row: corpus.names[row].rpartition("/")[0] or collection.root.name),
        YEAR: Grouping.of(np.array(corpus.years), str),
    }
    made = PictureMap(places["point"], corpus.paths.__getitem__, None, groupings, passing, len(corpus.failed))
    return made, corpus


def library_map(library: Library, method: Method, task: Task, seed: int = 0) -> PictureMap:
    """The whole library is laid out, so that pictures keep their places under any filter."""
    catalog = library.catalog()
    places, files = _places(library, catalog, layout.without_reranking(method), task, seed), catalog.select()
    owners = np.searchsorted(catalog.pictures, files.pictures)
    names = catalog.names(files.rows)
    placed = np.flatnonzero(layout.has_place(places)[owners] & np.array([bool(name) for name in names], bool))
    order = placed[np.argsort(catalog.tiebreak[owners[placed]], kind="stable")]
    rows, directories = files.rows[order], files.directories[order]
    folders = {directory.id: joined(directory.path) for directory in catalog.directories}
    added = library.folders.added()

    def parts(directory: int) -> tuple[str, ...]:
        """The added folder's name, and the folders below it."""
        folder = folders[directory]
        root = next((one for one in added if folder.is_relative_to(one)), folder)
        return root.name or str(root), *folder.relative_to(root).parts

    def path_of(row: int) -> Path:
        name = names[order[row]] or ""
        return folders[int(directories[row])] / os.fsdecode(name.encode(errors="surrogateescape"))

    years = np.where(catalog.derived(undated_of), 0, catalog.derived(months_of) // 12 + 1970)
    groupings = {
        LABEL: Grouping.of(directories, lambda directory: (*parts(directory), NO_LABEL)[1]),
        FOLDER: Grouping.of(directories, lambda directory: "/".join(parts(directory))),
        YEAR: Grouping.of(years[rows], lambda year: str(year or "No date")),
    }
    return PictureMap(
        places["point"][owners[order]],
        path_of,
        files.pictures[order],
        groupings,
        lambda scope: catalog.passing(scope)[rows],
        len(files) - len(order),
    )


def _places(library: Library, catalog: Catalog, method: Method, task: Task, seed: int) -> layout.Places:
    pictures, store = catalog.pictures, library.cache.descriptors
    feature = stored_key(method.feature)
    settings = [text for text in method.setting_texts if not text.startswith("rerank=")]
    key = FeatureKey(
        " ".join(["map", method.name, *settings]),
        f"{layout.VERSION}/{seed}/{method.version}/{feature.key}/{feature.version}",
    )
    stored, earlier = store.get(key, pictures.tolist()), layout.no_places(len(pictures))
    earlier[np.searchsorted(pictures, list(stored))] = np.frombuffer(b"".join(stored.values()), layout.PLACE)

    def fetch(rows: Ints) -> Mapping[int, Descriptor]:
        wanted = pictures[rows].tolist()
        if method.feature in library.searcher.matrices.in_background:
            wanted = list(store.get(feature, wanted))
        found = library.descriptors(method.feature, wanted, task)
        return {
            row: found[one]
            for row, one in zip(rows.tolist(), pictures[rows].tolist(), strict=True)
            if one in found
        }

    places = layout.lay_out(method, catalog.tiebreak, fetch, earlier, task, seed)
    new = layout.has_place(places)
    with suppress(StorageError):  # a full disk need not hide the map
        if (places != earlier)[layout.has_place(earlier)].any():
            store.clear(key.key)
        else:
            new &= ~layout.has_place(earlier)
        if new.any():
            store.put(key, dict(zip(pictures[new].tolist(), map(np.void.tobytes, places[new]), strict=True)))
    return places
