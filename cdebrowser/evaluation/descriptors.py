"""Descriptors kept in memory for a session, apart from the user's library and its cache."""

import os
import stat
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeAlias

from cdebrowser import imaging
from cdebrowser.engine.core.arrays import Descriptor, Pixels
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.core.picture import Picture
from cdebrowser.library.content import content_hash, stamp_of, tiebreak_of
from cdebrowser.library.indexing.report import Failure
from cdebrowser.library.indexing.scan import is_placeholder
from cdebrowser.library.parallel import parallel_map
from cdebrowser.progress import Task
from cdebrowser.store.records import Stamp

Edit: TypeAlias = Callable[[Pixels], Pixels]


def unedited(pixels: Pixels) -> Pixels:
    return pixels


@dataclass
class Described:
    """What is known of one file while it stays as it is."""

    stamp: Stamp
    tiebreak: int = 0
    fault: str | None = None
    descriptors: dict[tuple[Edit, Feature], Descriptor] = field(default_factory=dict)


class DescriptorMemory:
    """Decodes a file only when it has changed or lacks a descriptor that is asked for."""

    def __init__(self) -> None:
        self._files: dict[Path, Described] = {}

    def describe(
        self, paths: Sequence[Path], features: Sequence[Feature], edits: Sequence[Edit], task: Task
    ) -> tuple[dict[Path, Described], list[Failure]]:
        """Each feature of each edit of each readable picture, from one decoding of it."""
        stage = "Describing pictures" if unedited in edits else "Describing changed copies"
        described, failed = {}, []
        outcomes = parallel_map(partial(self._describe, features, edits, task), paths)
        for done, (path, outcome) in enumerate(zip(paths, outcomes, strict=True), 1):
            if isinstance(outcome, str):
                failed.append(Failure(path, outcome))
            else:
                described[path] = outcome
            task.report(stage, done, len(paths))
        return described, failed

    def _describe(
        self, features: Sequence[Feature], edits: Sequence[Edit], task: Task, path: Path
    ) -> Described | str:
        task.check()
        try:
            status = os.stat(path)
        except (FileNotFoundError, ValueError):
            return "there is no such file"
        except OSError as error:
            return error.strerror or str(error)
        if not stat.S_ISREG(status.st_mode):
            return "it is not a picture file"
        if is_placeholder(status):
            return "it is stored in the cloud only; download it first"
        known = self._files.get(path)
        if known is None or known.stamp != stamp_of(status):
            known = self._files[path] = Described(stamp_of(status))
        missing = {
            edit: lacking
            for edit in edits
            if (lacking := {feature for feature in features if (edit, feature) not in known.descriptors})
        }
        if known.fault or not missing:
            return known.fault or known

        try:
            with open(path, "rb") as stream:
                known.tiebreak = tiebreak_of(content_hash(stream))
                pixels = imaging.decode(stream, str(path)).pixels
        except OSError as error:
            return error.strerror or str(error)
        except imaging.UnreadableError as error:
            known.fault = None if isinstance(error, imaging.ReadFaultError) else error.reason
            return error.reason
        for edit, lacking in missing.items():
            picture = Picture(edit(pixels))
            for feature in lacking:
                task.check()
                known.descriptors[edit, feature] = feature.extract(picture)
        return known
