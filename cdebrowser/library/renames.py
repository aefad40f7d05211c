"""Finding where a folder went, so that its exclusions and protection go along."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from cdebrowser.library.content import stamp_at
from cdebrowser.library.indexing.names import is_ignored
from cdebrowser.progress import Task
from cdebrowser.store.drives import Move
from cdebrowser.store.files import Files
from cdebrowser.store.records import Stamp

_SAMPLE = 4  # files that are looked for in a folder that may be a renamed one
_Sample = list[tuple[bytes, Stamp]]


def was_renamed(files: Files, move: Move) -> bool:
    """Whether the very files that were in one folder are now in another."""
    return _moved(_sample(files, move.old), move)


def moved_folders(files: Files, ruled: Collection[Path], roots: Collection[Path], task: Task) -> list[Move]:
    """Of the folders with rules and those above them, the ones that now lie elsewhere in the library."""
    missing = {
        folder
        for rule in ruled
        for folder in (rule, *rule.parents)
        if any(root in folder.parents for root in roots) and not os.path.isdir(folder)
    }
    if not missing:
        return []
    known = {Path(os.fsdecode(one.path)): one.offline for one in files.directories()}
    samples = {
        folder: sample
        for folder in sorted(missing)
        if not any(known.get(above) for above in (folder, *folder.parents))
        and (sample := _sample(files, folder))
    }
    moves = [
        Move(old, new)
        for new in (_folders_in(roots, task) if samples else ())
        if new not in known
        for old, sample in samples.items()
        if _moved(sample, Move(old, new))
    ]
    return sorted(set(moves), reverse=True)  # inner folders first, while their old paths still hold


def _sample(files: Files, folder: Path) -> _Sample:
    return files.sample([directory.id for directory in files.directories_below(bytes(folder))], _SAMPLE)


def _moved(sample: _Sample, move: Move) -> bool:
    for path, stamp in sample:
        with suppress(OSError):
            now = stamp_at(move.of(path))
            if stamp.identity and now._replace(ctime=stamp.ctime) == stamp:
                return not os.path.lexists(path)
    return False


def _folders_in(roots: Collection[Path], task: Task) -> Iterator[Path]:
    for root in roots:
        for folder, inner, _ in os.walk(root):
            task.check()
            inner[:] = [name for name in inner if not is_ignored(os.fsencode(name))]
            yield Path(folder)
