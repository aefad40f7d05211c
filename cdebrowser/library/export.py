"""Taking results away: copies of the files, CSV, JSON and an HTML contact sheet."""

import base64
import csv
import html
import io
import itertools
import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from cdebrowser.errors import Error
from cdebrowser.library.indexing.report import Failure
from cdebrowser.library.paths import printable
from cdebrowser.library.search.searcher import Hit
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; font: 14px system-ui, sans-serif }}
main {{ display: grid; grid-template-columns: repeat(auto-fill, minmax(220px, 1fr)); gap: 20px }}
figure {{ margin: 0; overflow-wrap: anywhere }}
img {{ width: 100%; height: 180px; object-fit: contain; background: #8882; border-radius: 6px }}
b {{ float: right }}
</style>
<h1>{title}</h1>
<main>
{figures}
</main></html>
"""


def records(hits: Sequence[Hit]) -> list[dict[str, Any]]:
    return [
        {"rank": rank, "path": str(hit.path), "score": hit.score}
        | ({"box": list(hit.box)} if hit.box else {})
        for rank, hit in enumerate(hits, 1)
    ]


def as_json(hits: Sequence[Hit]) -> bytes:
    return json.dumps(records(hits), indent=2).encode()


def as_csv(hits: Sequence[Hit]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    boxed = any(hit.box for hit in hits)
    writer.writerow(["rank", "score", "name", "path", *(["x", "y", "width", "height"] if boxed else [])])
    for rank, hit in enumerate(hits, 1):
        box = [f"{value:.4f}" for value in hit.box or ()]
        writer.writerow([rank, f"{hit.score:.6f}", csv_text(hit.path.name), csv_text(str(hit.path)), *box])
    # Excel reads UTF-8 only with the mark.
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def csv_text(text: str) -> str:
    """A cell that a spreadsheet shows as text and does not run as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def as_html(hits: Sequence[Hit], title: str, cache: Cache) -> bytes:
    """One file with its thumbnails inside. It names files but not their folders, as it may be passed on."""
    thumbnails = cache.files.thumbnails(hit.picture for hit in hits)
    figures = []
    for rank, hit in enumerate(hits, 1):
        name = html.escape(printable(hit.path.name))
        data = base64.b64encode(thumbnails.get(hit.picture, b"")).decode()
        figures.append(
            f'<figure><img src="data:image/jpeg;base64,{data}" alt="{name}">'
            f"<figcaption><b>{hit.score:.0%}</b>{rank}. {name}</figcaption></figure>"
        )
    return _PAGE.format(title=html.escape(printable(title)), figures="\n".join(figures)).encode()


def write_file(path: Path, content: bytes) -> None:
    """Write all of it or leave what was there."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            whole = Path(folder, "export")
            whole.write_bytes(content)
            os.replace(whole, path)
    except OSError as error:
        raise Error(
            f"“{printable(path)}” could not be saved: {error.strerror}. Choose another place."
        ) from error


def copy_files(paths: Sequence[Path], folder: Path, task: Task) -> list[Failure]:
    """Copy files into a folder. A name that is taken gets a number; nothing is overwritten."""
    failures = []
    for done, path in enumerate(paths):
        task.report("Copying", done, len(paths))
        try:
            _copy(path, folder)
        except OSError as error:
            failures.append(Failure(path, error.strerror or str(error)))
    return failures


def _copy(path: Path, folder: Path) -> None:
    with path.open("rb") as source:
        for number in itertools.count(1):
            target = folder / (path.name if number == 1 else f"{path.stem} ({number}){path.suffix}")
            with suppress(FileExistsError):
                copy = target.open("xb")
                break
        try:
            with copy:
                shutil.copyfileobj(source, copy)
        except OSError:
            target.unlink()
            raise
    with suppress(OSError):  # some drives keep no times or permissions
        shutil.copystat(path, target)
