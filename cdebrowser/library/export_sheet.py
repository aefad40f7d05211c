"""A contact sheet that holds only the pictures: whole, in their order, in rows of even length."""

import io
import math
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from cdebrowser import imaging
from cdebrowser.errors import Error
from cdebrowser.library.export import as_jpeg, for_each_file
from cdebrowser.library.indexing.report import Failure
from cdebrowser.progress import Task

MOST_ON_A_SHEET = 1000  # each is then about 100 pixels wide
_WIDTH = 3508  # the long side of A4 at 300 dpi
_DPI = 300
_GAP_SHARE = 0.04  # of a row's height
_SHAPE = math.sqrt(2)  # the sheet's width over its height, roughly


def contact_sheet(paths: Sequence[Path], task: Task, *, pdf: bool = False) -> tuple[bytes, list[Failure]]:
    """A JPEG or a PDF, and the files that had to be left out."""
    if len(paths) > MOST_ON_A_SHEET:
        raise Error(f"A contact sheet holds at most {MOST_ON_A_SHEET:,} pictures. Select fewer.")
    pictures: list[Image.Image] = []
    side = min(_WIDTH, round(2 * _WIDTH / math.sqrt(len(paths) or 1)))
    failures = for_each_file(
        paths, lambda path: pictures.append(Image.fromarray(imaging.read(path, side).pixels)), "Reading", task
    )
    if not pictures:
        raise Error("None of the pictures can be read now. Connect their drive.")
    sheet = _laid_out(pictures)
    if not pdf:
        return as_jpeg(sheet), failures
    packed = io.BytesIO()
    sheet.save(packed, "PDF", resolution=_DPI, quality=90)
    return packed.getvalue(), failures


def _laid_out(pictures: Sequence[Image.Image]) -> Image.Image:
    rows = _rows(pictures)
    usual_height = _WIDTH / _SHAPE / len(rows)
    gap = max(2, round(_GAP_SHARE * usual_height))
    boxes, top = [], gap
    for row in rows:
        room, length = _WIDTH - gap * (len(row) + 1), sum(map(_aspect, row))
        # A short row is centered rather than blown up.
        height = max(1.0, min(room / length, 1.5 * usual_height))
        left = gap + (room - height * length) / 2
        for picture in row:
            width = height * _aspect(picture)
            boxes.append(((round(left), top), (max(1, round(width)), round(height))))
            left += width + gap
        top += round(height) + gap
    sheet = Image.new("RGB", (_WIDTH, top), "white")
    for picture, (corner, size) in zip(pictures, boxes, strict=True):
        sheet.paste(picture.resize(size, Image.Resampling.LANCZOS), corner)
    return sheet


def _rows(pictures: Sequence[Image.Image]) -> list[list[Image.Image]]:
    """Cuts the strip of all pictures into equal parts. A picture goes to the part that holds its middle."""
    length = sum(map(_aspect, pictures))
    rows: list[list[Image.Image]] = [[] for _ in range(max(1, round(math.sqrt(length / _SHAPE))))]
    before = 0.0
    for picture in pictures:
        rows[int((before + _aspect(picture) / 2) / length * len(rows))].append(picture)
        before += _aspect(picture)
    return [row for row in rows if row]


def _aspect(picture: Image.Image) -> float:
    return picture.width / picture.height
