"""A set of pictures to evaluate on, from class folders or from a CSV of file and label."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from cdebrowser.errors import Error
from cdebrowser.evaluation.label_file import read_labels
from cdebrowser.library.indexing.report import Failure
from cdebrowser.library.indexing.scan import Walker
from cdebrowser.library.paths import PathLike, joined, printable
from cdebrowser.progress import Task

LAYOUT = (
    "Give a folder with one subfolder for each class, such as buses/ and horses/, or a CSV of file and "
    "label. It needs two pictures in one class, and a picture outside that class."
)


@dataclass(frozen=True)
class Collection:
    source: Path  # the folder or the CSV
    root: Path  # where the names of pictures start
    labels: Mapping[Path, str | None]  # None for a picture that is in no class
    failed: tuple[Failure, ...] = ()
    notes: tuple[str, ...] = ()

    def name_of(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()


def open_collection(source: PathLike, task: Task | None = None) -> Collection:
    """List a collection's pictures. None is opened yet."""
    path = Path(os.path.abspath(os.path.expanduser(os.fsdecode(source))))
    try:
        if path.is_dir():
            return _from_folders(path, task or Task())
        if path.is_file():
            labels, notes = read_labels(path)
            return Collection(path, path.parent, labels, notes=(*notes, *_spelling_notes(labels.values())))
    except OSError as error:
        raise Error(f"{printable(path)} could not be read: {error.strerror}.") from error
    raise Error(f"There is no folder or file {printable(path)}. {LAYOUT}")


def require_classes(source: Path, labels: Iterable[str | None]) -> None:
    """Refuse labels that leave nothing to find, or nothing to get wrong."""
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
        return
    raise Error(f"“{printable(source.name or source)}” {fault}. {LAYOUT}")


def _from_folders(root: Path, task: Task) -> Collection:
    labels: dict[Path, str | None] = {}
    failed, deeper, start = [], 0, os.fsencode(root)
    for visit in Walker([os.path.realpath(start)]).walk(start):
        task.report("Finding pictures", len(labels), 0)
        folder = joined(visit.path)
        if visit.error and folder == root:
            raise visit.error
        if visit.error:
            failed.append(Failure(folder, f"the folder could not be listed: {visit.error.strerror}"))
        parts = folder.relative_to(root).parts
        for name in sorted([*visit.files, *visit.unseen]):
            labels[joined(visit.path, name)] = parts[0] if parts else None
        deeper += len(visit.files) if len(parts) > 1 else 0
    notes = (
        [f"Pictures in deeper folders ({deeper:,}) count toward the class folder above."] if deeper else []
    )
    return Collection(root, root, labels, tuple(failed), tuple(notes))


def _spelling_notes(labels: Iterable[str | None]) -> list[str]:
    seen: dict[str, str] = {}
    for label in filter(None, labels):
        if (other := seen.setdefault(label.casefold(), label)) != label:
            return [f"Labels that differ only in case, as “{other}” and “{label}” do, are separate classes."]
    return []
