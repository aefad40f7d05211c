"""Finding duplicates among many pictures: the first search, a repeat, and a search after new files."""

import json
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from cdebrowser import Library
from scripts.benchmark.duplicates_collages import SEED, write_collages
from scripts.benchmark.probe import probe
from scripts.benchmark.row import Row, ms
from scripts.benchmark.workspace import Workspace

RELEASE = "40e2b05"
RELEASED_SECONDS = 164  # among 100,000 on two cores; `duplicates_in_release` measures it again
# Run with the release's code, in its checkout.
_RELEASED = """
import json, sys, time, cdebrowser
with cdebrowser.Library(sys.argv[1]) as library:
    if sys.argv[2:]:
        library.index(sys.argv[2])
    else:
        start = time.perf_counter()
        groups = library.duplicates()
        print(json.dumps([time.perf_counter() - start, groups], default=str))
"""


def duplicates(workspace: Workspace) -> Iterator[Row]:
    size = max(workspace.file_sizes)
    new = range(size, size + size // 100)
    more = workspace.built(f"more-{size}", SEED, partial(write_collages, workspace.photos, new))
    limit = RELEASED_SECONDS / 2 * size / 100_000
    for strictness in ("strict", "normal"):
        took = probe("duplicates.searches", workspace.cache(size), more, strictness)
        first = took["first"]
        work = f"Duplicates among {size:,}, `{strictness}`, proofs included"
        yield Row(work, f"{ms(first)}; {took['found']}", f"at most {ms(limit)}", first <= limit)
        for key, work in (("again", "The same again"), ("after", f"The same after {len(new):,} new files")):
            part = first / took[key]
            yield Row(work, f"{ms(took[key])}; 1/{part:.0f} of the first", "at most 1/20", part >= 20)


def duplicates_in_release(workspace: Workspace) -> Iterator[Row]:
    size = max(workspace.file_sizes)
    checkout, photos = workspace.built("release", RELEASE, _extract_release), workspace.files(size)
    cache = workspace.built(
        f"released-cache-{size}", SEED, lambda folder: _released(checkout, folder, photos)
    )
    took, groups = json.loads(_released(checkout, cache))
    yield Row(f"Duplicates among {size:,} in release 0.1.0, without proofs", f"{ms(took)}; {_found(groups)}")


def searches(cache_dir: str, more: str, strictness: str) -> dict[str, object]:
    """Each search is made in a library that was just opened."""

    def search() -> tuple[float, list[list[Path]]]:
        with Library(cache_dir) as library:
            start = time.perf_counter()
            groups = library.duplicates(strictness=strictness)
            return time.perf_counter() - start, groups

    with Library(cache_dir) as library:
        library.copies.forget_proofs()
    (first, groups), (again, _) = search(), search()
    with Library(cache_dir) as library:
        try:
            library.index(more)
            after, _ = search()
        finally:
            library.folders.remove(Path(more))
    return {"first": first, "again": again, "after": after, "found": _found(groups)}


def _found(groups: Sequence[Sequence[Path | str]]) -> str:
    """Files are named `<number of the original>-<edit>.jpg`."""
    names = [[Path(path).stem.split("-") for path in group] for group in groups]
    edits = sum(
        [number, "original"] in group
        for group in names
        for number, kind in group
        if kind.isalpha() and kind != "original"
    )
    mixed = sum(len({number for number, _ in group}) > 1 for group in names)
    return f"{edits:,} edits found, {mixed:,} groups that mix photos"


def _extract_release(folder: Path) -> None:
    with tempfile.TemporaryFile() as archive:
        if subprocess.run(
            ["git", "archive", RELEASE], cwd=Path(__file__).parents[2], stdout=archive
        ).returncode:
            raise ChildProcessError(f"git does not have the released commit {RELEASE}")
        archive.seek(0)
        with tarfile.open(fileobj=archive) as files:
            files.extractall(folder, filter="data")


def _released(checkout: Path, *arguments: Path) -> str:
    done = subprocess.run(
        [sys.executable, "-c", _RELEASED, *arguments], cwd=checkout, stdout=subprocess.PIPE, text=True
    )
    if done.returncode:
        raise ChildProcessError(f"the release ended with status {done.returncode}")
    return done.stdout
