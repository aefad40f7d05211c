"""A set of pictures to evaluate on, from class folders or from a CSV of file and label, and its queries."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from cdebrowser.errors import Error
from cdebrowser.evaluation.label_file import (
    PARTS,
    LabelList,
    Split,
    composed,
    label_key,
    locate,
    read_labels,
    read_names,
)
from cdebrowser.evaluation.truth import JudgedQuery, Names, read_truth
from cdebrowser.imaging import is_picture
from cdebrowser.library.disk.paths import PathLike, joined, printable
from cdebrowser.library.indexing.report import Failure
from cdebrowser.library.indexing.scan import Walker
from cdebrowser.progress import Task

LAYOUT = (
    "Give a folder with one subfolder for each class, such as buses/ and horses/, or a CSV of file and "
    "label. It needs two pictures in one class, and a picture outside that class."
)
_JUNK_LABEL = "-1"


@dataclass(frozen=True)
class Collection:
    source: Path  # the folder or the CSV
    root: Path  # where the names of pictures start
    labels: Mapping[Path, str | None]  # None for a picture that is in no class
    failed: tuple[Failure, ...] = ()
    notes: tuple[str, ...] = ()
    queries: frozenset[Path] | None = None  # None if every picture may be one
    database: frozenset[Path] | None = None  # the pictures that are searched; None for all
    judged: tuple[JudgedQuery, ...] = ()  # from a ground truth, in place of `queries` and the classes

    @cached_property
    def class_count(self) -> int:
        return len(set(self.labels.values()) - {None})

    @cached_property
    def class_fault(self) -> str | None:
        return None if self.judged else class_fault(self.source, self.labels.values())

    def name_of(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def find(self, name: PathLike, beside: Path | None = None) -> Path:
        """A picture by its path from the root or `beside`, by its own file name, or by a query's name."""
        text = os.fsdecode(name)
        for query in self.judged:
            if query.name == text:
                return query.path
        for folder in (self.root, beside or Path.cwd()):
            if (path := locate(folder, text)) in self.labels:
                return path
        found = self._by_file_name.get(composed(text), [])
        if len(found) > 1:
            example = printable(self.name_of(found[0]))
            raise Error(
                f"{len(found)} pictures are named “{printable(text)}”. Add the folder, as in {example}."
            )
        if not found:
            raise Error(f"“{printable(text)}” is not a picture of “{printable(self.source.name)}”.")
        return found[0]

    @cached_property
    def _by_file_name(self) -> dict[str, list[Path]]:
        paths = defaultdict(list)
        for path in self.labels:
            paths[composed(path.name)].append(path)
        return paths


def open_collection(
    source: PathLike,
    task: Task | None = None,
    *,
    queries: PathLike | Iterable[PathLike] | None = None,
    truth: PathLike | None = None,
) -> Collection:
    """List a collection's pictures. None is opened yet.

    `queries` limits the queries to some of them: a file that lists their names, or the names themselves.
    `truth` names the queries and their right answers: TREC qrels, or a folder of Oxford-style lists.
    """
    path = _absolute(source)
    failed: list[Failure] = []
    try:
        if path.is_dir():
            root, listed = path, _from_folders(path, failed, task or Task())
        elif not path.is_file():
            raise Error(f"There is no folder or file {printable(path)}. {LAYOUT}")
        elif is_picture(path):
            raise Error(f"“{printable(path.name)}” is one picture, and not a collection. {LAYOUT}")
        else:
            root, listed = path.parent, read_labels(path)
        collection = Collection(
            path, root, listed.labels, tuple(failed), tuple(listed.notes), listed.queries, listed.database
        )
        collection = _with_merged_labels(collection)
        collection = _without_junk(collection) if truth is None else _with_truth(collection, _absolute(truth))
        return collection if queries is None else _with_queries(collection, queries)
    except OSError as error:
        raise Error(f"{printable(error.filename or path)} could not be read: {error.strerror}.") from error


def require_collection(given: object) -> None:
    if isinstance(given, Collection):
        return
    what = f"a value of type {type(given).__name__}"
    if isinstance(given, str | bytes | os.PathLike):
        path = os.fsdecode(given)
        if not is_picture(path):
            raise Error(f"This takes a collection, not its path. Pass open_collection({path!r}).")
        what = "one picture"
    raise Error(
        f"This takes a collection of pictures, not {what}. Pass open_collection(FOLDER), "
        "or use cdebrowser.compare for two pictures."
    )


def class_fault(source: Path, labels: Iterable[str | None]) -> str | None:
    """What to tell the user if these labels leave nothing to find, or nothing to get wrong."""
    sizes = Counter(labels)
    largest = max((size for label, size in sizes.items() if label is not None), default=0)
    if not sizes:
        fault = "has no pictures"
    elif not largest:
        fault = "has no classes"
    elif largest == 1:
        fault = "has no class with two readable pictures"
    elif len(sizes) == 1:
        fault = "has only one class, so every result would be right"
    else:
        return None
    return f"“{printable(source.name or source)}” {fault}. {LAYOUT}"


def _from_folders(root: Path, failed: list[Failure], task: Task) -> LabelList:
    """ROOT/CLASS/, or ROOT/PART/CLASS/ where the parts are those of a split."""
    folders: dict[Path, tuple[str, ...]] = {}  # between the root and each picture
    start = os.fsencode(root)
    for visit in Walker([os.path.realpath(start)]).walk(start):
        task.report("Finding pictures", len(folders), 0)
        folder = joined(visit.path)
        if visit.error and folder == root:
            raise visit.error
        if visit.error:
            failed.append(Failure(folder, f"the folder could not be listed: {visit.error.strerror}"))
        between = folder.relative_to(root).parts
        for name in sorted([*visit.files, *visit.unseen]):
            if is_picture(name):
                folders[joined(visit.path, name)] = between

    split = _split_of(set(folders.values()))
    depth = 1 if split else 0  # of the class folders
    labels = {path: between[depth] if len(between) > depth else None for path, between in folders.items()}
    notes = []
    if deeper := sum(len(between) > depth + 1 for between in folders.values()):
        notes.append(f"Pictures in deeper folders ({deeper:,}) count toward the class folder above.")
    if not split:
        return LabelList(labels, notes)
    parts = defaultdict(set)
    for path, between in folders.items():
        parts[between[0].casefold() if between else ""].add(path)
    return LabelList(labels, notes).divided(split, parts)


def _split_of(folders: set[tuple[str, ...]]) -> Split | None:
    """A class may be called “train” too. Beside other folders, parts must have a class folder in common."""
    classes: dict[str, set[str]] = defaultdict(set)
    for part, *below in filter(None, folders):
        classes[part.casefold()].update(map(label_key, below[:1]))
    split = Split.among({part for part in classes if classes[part]})
    if split and any(classes[one] & classes[other] for one in split.asking for other in split.searched):
        return split
    return Split.among(set(classes)) if classes.keys() <= PARTS else None


def _without_junk(collection: Collection) -> Collection:
    """Junk is neither right nor wrong for any query, so it is in no ranking."""
    junk = {path for path, label in collection.labels.items() if label == _JUNK_LABEL}
    if not junk:
        return collection
    return replace(
        collection,
        labels={path: label for path, label in collection.labels.items() if path not in junk},
        notes=(*collection.notes, f"Pictures with the label -1 ({len(junk):,}) are junk, and were left out."),
        queries=collection.queries and collection.queries - junk,
    )


def _with_truth(collection: Collection, truth: Path) -> Collection:
    names = Names({path: collection.name_of(path) for path in collection.labels})
    judged = read_truth(truth, names, collection.labels)
    example = printable(min(names.unknown, default=""))
    if not judged:
        raise Error(
            f"No query of {printable(truth.name)}, such as “{example}”, is a picture of "
            f"“{printable(collection.source.name)}”. Name each query as its picture is named."
        )
    notes = list(collection.notes)
    if names.unknown:
        notes.append(
            f"Names in {printable(truth.name)} that match no picture ({len(names.unknown):,}), "
            f"such as “{example}”, were left out."
        )
    return replace(collection, judged=tuple(judged), notes=tuple(notes), queries=None)


def _absolute(path: PathLike) -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.fsdecode(path))))


def _with_merged_labels(collection: Collection) -> Collection:
    """Labels that differ only in case or spaces take their most frequent spelling."""
    usual: dict[str, str] = {}
    counts = Counter(filter(None, collection.labels.values()))
    spelling = {label: usual.setdefault(label_key(label), label) for label, _ in counts.most_common()}
    merged = [f"“{label}” is counted as “{kept}”" for label, kept in spelling.items() if label != kept]
    if not merged:
        return collection
    shown = ", ".join(merged[:3]) + (f", and {len(merged) - 3:,} more" if len(merged) > 3 else "")
    note = f"Labels that differ only in case or spaces are one class: {shown}."
    labels = {path: label and spelling[label] for path, label in collection.labels.items()}
    return replace(collection, labels=labels, notes=(*collection.notes, note))


def _with_queries(collection: Collection, queries: PathLike | Iterable[PathLike]) -> Collection:
    if isinstance(queries, str | bytes | os.PathLike):
        source = _absolute(queries)
        names, notes = read_names(source)
        chosen = set()
        for line, name in names.items():
            try:
                chosen.add(collection.find(name, source.parent))
            except Error as error:
                raise Error(f"Line {line} of {printable(source.name)}: {error}") from error
    else:
        chosen, notes = {collection.find(name) for name in queries}, []
    judged = tuple(query for query in collection.judged if query.path in chosen)
    if collection.judged and not judged:
        raise Error("None of the listed pictures is a query of the ground truth.")
    return replace(collection, queries=frozenset(chosen), judged=judged, notes=(*collection.notes, *notes))
