"""Copying in what a check found missing. Nothing is ever overwritten."""

import filecmp
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from cdebrowser.library.duplicates.facts import sidecars_of
from cdebrowser.library.duplicates.model import Checked
from cdebrowser.progress import Task


def copy_in(
    root: Path, items: Sequence[Checked], destination: Path, task: Task
) -> list[tuple[Path, Path | str]]:
    """Each file with its new path, or with the cause of its failure. Subfolders of `root` are kept."""
    done: list[tuple[Path, Path | str]] = []
    for item in items:
        task.report("Copying", len(done), len(items))
        try:
            done.append((item.path, _copy(item, destination / item.path.parent.relative_to(root))))
        except OSError as error:
            done.append((item.path, error.strerror or str(error)))
    return done


def _copy(item: Checked, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    targets = _free_names(item, folder)
    written = []
    try:
        for source, target in targets.items():
            if not os.path.lexists(target):
                with open(source, "rb") as reading, open(target, "xb") as writing:
                    written.append(target)
                    shutil.copyfileobj(reading, writing)
                    writing.flush()
                    os.fsync(writing.fileno())  # the card may be formatted next
                status = source.stat()
                with suppress(OSError):
                    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    except BaseException:
        for target in written:
            target.unlink(missing_ok=True)
        raise
    return targets[item.path]


def _free_names(item: Checked, folder: Path) -> dict[Path, Path]:
    """Names that tie the picture to its own sidecars, and to none that are there already."""
    stem, attempts = item.path.stem, count(1)
    while True:
        new_stem = stem if (number := next(attempts)) == 1 else f"{stem} ({number})"
        targets = {one: folder / (new_stem + one.name[len(stem) :]) for one in (item.path, *item.sidecars)}
        clash = any(
            os.path.lexists(target) and not (target.is_file() and filecmp.cmp(source, target, shallow=False))
            for source, target in targets.items()
        )
        if not clash and set(sidecars_of(targets[item.path])) <= set(targets.values()):
            return targets
