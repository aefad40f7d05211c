"""Repeated subfolders, counted together under the folder that was copied."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from cdebrowser.library.cleanup.totals import Overlap


def rolled_up(overlaps: Iterable[Overlap], added: Collection[Path]) -> list[Overlap]:
    """`backup/a` in `photos/a` and `backup/b` in `photos/b` become `backup` in `photos`. Largest first."""
    by_origin: dict[tuple[Path, Path], list[Overlap]] = defaultdict(list)
    for one in overlaps:
        by_origin[_origin(one.folder, one.kept_in, added)].append(one)
    rows = [
        Overlap(
            Path(os.path.commonpath([one.folder for one in some])),
            Path(os.path.commonpath([one.kept_in for one in some])),
            sum(one.files for one in some),
            sum(one.size for one in some),
        )
        for some in by_origin.values()
    ]
    return sorted(rows, key=lambda one: (-one.size, one.folder))


def _origin(folder: Path, kept_in: Path, added: Collection[Path]) -> tuple[Path, Path]:
    """Climbs while the names agree. A folder that held the kept files too could not be cleared of them."""
    while (
        folder.name == kept_in.name
        and folder not in added
        and kept_in not in added
        and not kept_in.is_relative_to(folder.parent)
    ):
        folder, kept_in = folder.parent, kept_in.parent
    return folder, kept_in
