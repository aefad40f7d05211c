"""Vectors that go out of a library and come into one.

Those that were made elsewhere are the user's data, and follow their pictures by content.
"""

import os
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import xxhash
from numpy.typing import ArrayLike

from cdebrowser.engine.core.arrays import Descriptor, Floats
from cdebrowser.engine.core.contract import Feature, Method
from cdebrowser.engine.core.matrix import BLOCK_SIZE
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.custom import (
    METRICS,
    CustomMethod,
    as_vector,
    checked_name,
    custom_method,
)
from cdebrowser.engine.plugins import register_entry_points
from cdebrowser.engine.registry import METHODS, MethodsByName, check_not_built_in
from cdebrowser.errors import DescriptorError, Error, ParameterError
from cdebrowser.library.catalog.scope import Scope
from cdebrowser.library.disk.atomic import whole_file
from cdebrowser.library.disk.paths import PathLike, printable
from cdebrowser.library.indexing.descriptors import fetch_descriptors
from cdebrowser.library.indexing.extraction import check_lengths
from cdebrowser.library.search.picture_source import PictureSource
from cdebrowser.library.search.searcher import Searcher
from cdebrowser.progress import Progress, Task
from cdebrowser.store.cache import Cache

_NUMPY_FAULTS = (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile)
_FORMAT = 1
_LAST_SEEN: dict[str, type[Method]] = {}  # the sets of this program's libraries, by name


def read_vectors(file: Path, path_list: Path | None = None) -> tuple[list[Path], Floats]:
    """From an .npz with `paths` and `rows`, or an .npy with a text file that has one path on each line.

    A relative path starts from the folder of the file that names it.
    """
    try:
        loaded = np.load(file, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            arrays = {"rows": loaded}
        else:
            with loaded:
                arrays = dict(loaded)
        listed = path_list.read_text("utf-8-sig").splitlines() if path_list else arrays.get("paths")
    except _NUMPY_FAULTS as error:
        if isinstance(error, OSError):
            cause = f"{error.filename}: {error.strerror}"
        elif isinstance(error, UnicodeError):
            cause = f"{path_list} is not UTF-8 text"
        else:
            cause = "it is no .npy or .npz file of plain arrays, and pickles are never loaded"
        raise Error(printable(f"The vectors in “{file}” cannot be read: {cause}.")) from error
    tables = [array for array in arrays.values() if array.ndim == 2 and array.dtype.kind in "biuf"]
    if (rows := arrays.get("rows", tables[0] if len(tables) == 1 else None)) is None:
        raise Error(f"“{printable(file)}” needs one 2-D array named rows, with a row for each picture.")
    if listed is None or np.ndim(listed) != 1 or np.asarray(listed).dtype.kind not in "US":
        raise Error(
            f"“{printable(file)}” does not say which picture each row is for. "
            "Save an .npz with the arrays paths and rows, or name a text file with one path on each line."
        )
    folder = (path_list or file).parent
    return [folder / os.fsdecode(path) for path in list(listed) if path], rows


def write_vectors(file: Path, paths: Sequence[Path], rows: Floats) -> None:
    """An .npz that `read_vectors` takes."""
    with whole_file(file) as stream:
        np.savez(stream, paths=np.array([str(path) for path in paths], str), rows=rows)


@dataclass(frozen=True)
class _ImportedVectors(Feature):
    input = "content hash"
    by_hash: ClassVar[Mapping[bytes, Descriptor]]

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype("<f4")

    def look_up(self, content_hash: bytes) -> Descriptor | None:
        return self.by_hash.get(content_hash)

    def extract(self, picture: Picture) -> Descriptor:
        raise DescriptorError(f"It is not one of the files that {self.name} has a vector for.")


class VectorSets:
    """Each set is one .npz file in `folder`, and a method under that file's name."""

    def __init__(self, folder: Path, cache: Cache) -> None:
        self._folder, self._cache = folder, cache
        self._methods: dict[tuple[Path, int, int], type[Method]] = {}  # by file, its time and its size
        self.methods()

    def names(self) -> list[str]:
        return sorted(file.stem for file in self._folder.glob("*.npz"))

    def add(self, name: str, paths: Iterable[PathLike], rows: ArrayLike, metric: str, task: Task) -> None:
        """Replaces an earlier set of that name."""
        file = self._folder / f"{checked_name(name)}.npz"
        check_not_built_in(file.stem)
        metric = str(CustomMethod.accepted("metric", metric))
        paths = [paths] if isinstance(paths, str | bytes | os.PathLike) else list(paths)
        vectors = _checked(paths, rows)
        hashes = []
        for done, path in enumerate(paths):
            task.report("Reading the pictures", done, len(paths))
            hashes.append(PictureSource(self._cache, path).content_hash())
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with whole_file(file) as stream:
            packed = np.frombuffer(b"".join(hashes), np.uint8).reshape(len(hashes), -1)
            np.savez(stream, format=_FORMAT, metric=metric, hashes=packed, rows=vectors)
        self._methods = {}
        self.methods()

    def remove(self, name: str) -> None:
        if name.lower() not in self.names():
            raise Error(
                f"There are no vectors named {name!r}. There are: {', '.join(self.names()) or 'none'}."
            )
        (self._folder / f"{name.lower()}.npz").unlink()
        _LAST_SEEN.pop(name.lower(), None)

    def methods(self) -> MethodsByName:
        """A method for each set, as it is on disk now. Its rows are only read once it is used."""
        known, found = self._methods, {}
        for file in sorted(self._folder.glob("*.npz")):
            # It may just have been removed by another program, or be a stray file with an unusable name.
            with suppress(OSError, ParameterError):
                check_not_built_in(file.stem.lower())
                status = file.stat()
                key = (file, status.st_mtime_ns, status.st_size)
                found[key] = known.get(key) or _method(file)
        self._methods = found
        by_name = {method.name: method for method in found.values()}
        _LAST_SEEN.update(by_name)
        return by_name


def methods_without_a_library() -> MethodsByName:
    """For `evaluate` and the like: a set's name means that of the library which was last seen to have it."""
    register_entry_points()
    return METHODS | _LAST_SEEN


def _method(file: Path) -> type[Method]:
    return custom_method(file.stem, "Your own vectors.", _metric(file), cache(partial(_feature, file)))


def _checked(paths: Sequence[PathLike], rows: Any) -> Floats:
    count = len(rows) if hasattr(rows, "__len__") else 0
    if not count or len(paths) != count:
        raise ParameterError(f"Give each picture one row. There are {len(paths):,} paths and {count:,} rows.")
    vectors = []
    for path, row in zip(paths, rows, strict=True):
        try:
            vectors.append(as_vector(row))
        except ValueError as error:
            raise ParameterError(f"The vector for “{printable(os.fsdecode(path))}” {error}.") from error
    check_lengths(vectors, lambda place: os.fsdecode(paths[place]))
    return np.array(vectors)


def _metric(file: Path) -> str:
    try:
        with np.load(file) as stored:
            return str(stored["metric"])
    except _NUMPY_FAULTS:
        return METRICS[0]  # using the set then says what is wrong with it


def _feature(file: Path) -> Feature:
    try:
        with np.load(file) as stored:
            if stored["format"] > _FORMAT:
                raise Error(f"“{printable(file)}” was written by a newer version. Update CDE Browser.")
            hashes, rows = stored["hashes"], stored["rows"]
    except _NUMPY_FAULTS as error:
        raise Error(f"“{printable(file)}” is damaged or gone. Add the vectors again.") from error
    digest = xxhash.xxh3_64(hashes.data)
    digest.update(rows.data)
    by_hash = dict(zip(map(bytes, hashes), rows, strict=True))
    members = {"name": file.stem, "version": digest.intdigest(), "by_hash": by_hash}
    kind: type[Feature] = type("Imported", (_ImportedVectors,), members)
    return kind()


def vectors_of(searcher: Searcher, method: Method, scope: Scope, task: Task) -> tuple[list[Path], Floats]:
    """Any method's vectors in the order of the paths, without the pictures that it cannot describe now."""
    method.require_available()
    catalog = searcher.catalog()
    learned = searcher.prepared(method, catalog, task).matrix.learned if method.sample_size else {}
    files = catalog.select(scope).files.tolist()
    entries = sorted(searcher.entries(files).values(), key=lambda entry: entry.path)
    paths, blocks = [], []
    for start in range(0, len(entries), BLOCK_SIZE):
        page, progress = entries[start : start + BLOCK_SIZE], Progress("Exporting", start, len(entries))
        task.report(progress.stage, start, len(entries))
        pictures = [entry.picture for entry in page]
        found = fetch_descriptors(searcher.cache, method.feature, pictures, task, progress)
        if described := [entry for entry in page if entry.picture in found]:
            paths += [entry.path for entry in described]
            blocks.append(method.vectors([found[entry.picture] for entry in described], learned))
    return paths, np.vstack(blocks) if blocks else np.empty((0, 0), np.float32)
