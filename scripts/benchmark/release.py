"""The same work in release 0.1.0, which runs from a checkout of its own."""

import io
import json
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import Any

from scripts.benchmark.duplicates_collages import SEED
from scripts.benchmark.workspace import Workspace

RELEASE = "40e2b05"
_INDEX = "import sys, cdebrowser; cdebrowser.Library(sys.argv[1]).index(sys.argv[2]); print(0)"
_DUPLICATES = """
import json, sys, time, cdebrowser
with cdebrowser.Library(sys.argv[1]) as library:
    start = time.perf_counter()
    groups = library.duplicates()
    print(json.dumps([time.perf_counter() - start, groups], default=str))
"""
# Its own benchmark fills a cache in its own format.
_FILL = """
import json, sys
from pathlib import Path
from scripts.benchmark.workspace import Workspace
print(json.dumps(str(Workspace(Path(sys.argv[1]), Path(sys.argv[2]), []).cache(int(sys.argv[3])))))
"""
_QUERIES = """
import json, sys
from scripts.benchmark.measures import queries
print(json.dumps(queries(sys.argv[1], sys.argv[2], 21)))
"""


def duplicates(workspace: Workspace, size: int) -> tuple[float, list[list[str]]]:
    """The seconds and the groups. It compares thumbnails alone, and proves nothing."""
    photos = workspace.files(size)
    cache = workspace.built(
        f"released-cache-{size}", SEED, lambda into: _run(workspace, _INDEX, into, photos)
    )
    return tuple(_run(workspace, _DUPLICATES, cache))


def filled_cache(workspace: Workspace, size: int) -> str:
    folder = workspace.built("released-filled", RELEASE, lambda _: None)
    return _run(workspace, _FILL, folder, workspace.collections[0].parent, size)


def queries(workspace: Workspace, cache: str, method: str) -> dict[str, float]:
    return _run(workspace, _QUERIES, cache, method)


def _run(workspace: Workspace, program: str, *arguments: object) -> Any:
    command = [sys.executable, "-c", program, *map(str, arguments)]
    done = subprocess.run(command, cwd=workspace.built("release", RELEASE, _extract), stdout=subprocess.PIPE)
    if done.returncode:
        raise ChildProcessError(f"the release ended with status {done.returncode}")
    return json.loads(done.stdout)


def _extract(folder: Path) -> None:
    done = subprocess.run(["git", "archive", RELEASE], cwd=Path(__file__).parents[2], stdout=subprocess.PIPE)
    if done.returncode:
        raise ChildProcessError(f"git does not have the released commit {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as files:
        files.extractall(folder, filter="data")
