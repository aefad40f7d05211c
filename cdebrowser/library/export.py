"""Taking pictures away as copies, resized files or a contact sheet, and results as CSV, JSON or HTML."""

import base64
import csv
import html
import io
import json
import math
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image

from cdebrowser import imaging
from cdebrowser.errors import Error
from cdebrowser.library.disk.copying import FreeNames, copy_together
from cdebrowser.library.disk.paths import printable
from cdebrowser.library.indexing.report import Failure
from cdebrowser.library.info import Info, info_on_disk
from cdebrowser.library.search.searcher import Hit
from cdebrowser.progress import Task
from cdebrowser.wording import score_text, time_text

Source = TypeVar("Source", bound=Path | imaging.FrameAt)

_ABSENT = "it is not there now; its drive may be unplugged"
_QUALITY = 90  # no flaws that show, at a third of the size of quality 100
# Files that hold a picture's tags or edits. Others of its name, such as a layered original, stay behind.
_SIDECAR_ENDINGS = (".xmp", ".json", ".aae", ".pp3", ".dop", ".on1", ".acr", ".arp", ".thm", ".srt")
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
    return [_record(rank, hit) for rank, hit in enumerate(hits, 1)]


def _record(rank: int, hit: Hit) -> dict[str, Any]:
    record = {"rank": rank, "path": str(hit.path), "score": hit.score, "good": hit.good, "points": hit.points}
    if hit.time is not None:
        record["time"] = hit.time
    if hit.box:
        record["box"] = list(hit.box)
    if hit.line:
        record["line"] = hit.line
    if hit.distance is not None:
        record["distance"] = hit.distance
    return record


def as_json(hits: Sequence[Hit]) -> bytes:
    return json.dumps(records(hits), indent=2).encode()


def as_csv(hits: Sequence[Hit]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    boxed = any(hit.box for hit in hits)
    timed = any(hit.time is not None for hit in hits)
    titles = ["rank", "score", "name", "path", *(["x", "y", "width", "height"] if boxed else [])]
    writer.writerow([*titles, "time"] if timed else titles)
    for rank, hit in enumerate(hits, 1):
        row: list[object] = [rank, f"{hit.score:.6f}", csv_text(hit.path.name), csv_text(str(hit.path))]
        if boxed:
            row += [f"{value:.4f}" for value in hit.box] if hit.box else [""] * 4
        writer.writerow([*row, hit.time] if timed else row)
    # Excel reads UTF-8 only with the mark.
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def csv_text(text: str) -> str:
    """A cell that a spreadsheet shows as text and does not run as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def as_web_page(hits: Sequence[Hit], title: str, thumbnails: Mapping[int, imaging.Pixels]) -> bytes:
    """One file with its thumbnails inside. It names files but not their folders, as it may be passed on."""
    figures = []
    for rank, hit in enumerate(hits, 1):
        name = html.escape(printable(hit.path.name))
        if hit.time is not None:
            name += f" at {time_text(hit.time)}"
        jpeg = imaging.pack_thumbnail(thumbnails[hit.picture]) if hit.picture in thumbnails else b""
        data = base64.b64encode(jpeg).decode()
        figures.append(
            f'<figure><img src="data:image/jpeg;base64,{data}" alt="{name}">'
            f"<figcaption><b>{score_text(hit.score)}</b>{rank}. {name}</figcaption></figure>"
        )
    return _PAGE.format(title=html.escape(printable(title)), figures="\n".join(figures)).encode()


def create_unused(path: Path) -> Path:
    """Create an empty file at `path`, or under a numbered name beside it if that is taken."""
    number, target = 1, path
    while True:
        try:
            target.touch(exist_ok=False)
            return target
        except FileExistsError:
            number += 1
            target = path.with_stem(f"{path.stem} ({number})")


def copy_files(paths: Sequence[Path], folder: Path, task: Task) -> list[Failure]:
    """Copy files into a folder, each with its sidecars and a Live Photo's clip.

    A name that is taken gets a number; nothing is overwritten.
    """
    names, taken_along = FreeNames(), set[Path]()

    def copy(picture: Path) -> None:
        if picture not in taken_along:  # a clip that was selected too
            targets = names.free(picture, folder, anew=True)
            companions = [one for one in targets if _goes_along(one, picture)]
            copy_together({one: targets[one] for one in (picture, *companions)}, task.check)
            taken_along.update(companions)

    # A photo takes its clip along, so it must come first.
    return for_each_file(sorted(paths, key=imaging.is_video), copy, "Copying", task)


def resize_files(
    paths: Sequence[Path | imaging.FrameAt], folder: Path, long_side: int, task: Task
) -> list[Failure]:
    """Save upright sRGB JPEGs with the tags that Info shows, but with neither position nor place.

    A video gives one frame.
    """

    def resize(image: Path | imaging.FrameAt) -> None:
        content = _shared_jpeg(image, long_side)
        target = create_unused(folder / f"{stem_of(image)}.jpg")
        try:
            target.write_bytes(content)
        except OSError:
            target.unlink()
            raise

    return for_each_file(paths, resize, "Resizing", task)


def for_each_file(
    paths: Sequence[Source], work: Callable[[Source], None], stage: str, task: Task
) -> list[Failure]:
    """One file's failure does not stop the others."""
    failures = []
    for done, path in enumerate(paths):
        task.report(stage, done, len(paths))
        try:
            work(path)
        except (OSError, imaging.UnreadableError) as error:
            reason = (error.strerror or str(error)) if isinstance(error, OSError) else error.reason
            failures.append(Failure(Path(path), reason if os.path.exists(path) else _ABSENT))
    return failures


def as_jpeg(picture: Image.Image, tags: imaging.Metadata | None = None) -> bytes:
    exif, xmp = imaging.pack_tags(tags or imaging.Metadata())
    packed = io.BytesIO()
    picture.save(packed, "JPEG", quality=_QUALITY, exif=exif, xmp=xmp)
    return packed.getvalue()


def _goes_along(companion: Path, picture: Path) -> bool:
    if companion.parent != picture.parent:
        return False
    if not imaging.is_video(companion):
        return companion.suffix.lower() in _SIDECAR_ENDINGS
    if imaging.is_video(picture) or companion.stem.lower() != picture.stem.lower():
        return False
    try:
        with imaging.Video(companion) as video:
            return video.details.is_live_clip
    except imaging.UnreadableError:  # it is not listed, so this is its only way along
        return True


def frame_file(frame: imaging.FrameAt, *, png: bool) -> bytes:
    """At its full size. A JPEG has the tags of a resized file."""
    if not png:
        return _shared_jpeg(frame, None)
    packed = io.BytesIO()
    Image.fromarray(imaging.read(frame, None).pixels).save(packed, "PNG")
    return packed.getvalue()


def stem_of(image: Path | imaging.FrameAt) -> str:
    """For a file that is made from it. A frame's has its time, as in "beach at 1m05s240"."""
    if not isinstance(image, imaging.FrameAt):
        return image.stem
    seconds, milliseconds = divmod(round(1000 * image.time), 1000)
    return f"{Path(image).stem} at {seconds // 60}m{seconds % 60:02}s{milliseconds:03}"


def _shared_jpeg(image: Path | imaging.FrameAt, long_side: int | None) -> bytes:
    decoded = imaging.read(image, long_side)
    return as_jpeg(Image.fromarray(decoded.pixels), _without_place(info_on_disk(Path(image), decoded)))


def _without_place(info: Info) -> imaging.Metadata:
    return imaging.Metadata(
        taken=info.taken.isoformat(" ") if info.taken else None,
        camera=info.camera,
        lens=info.lens,
        exposure_time=info.exposure_time,
        f_number=info.f_number,
        iso=info.iso,
        focal_length=info.focal_length,
        rating=info.rating,
        keywords=tuple(info.keywords),
        caption=info.caption,
        title=info.title,
        comment=info.comment,
        people=tuple(info.people),
    )


MOST_ON_A_SHEET = 1000  # each is then about 100 pixels wide
_WIDTH = 3508  # the long side of A4 at 300 dpi
_DPI = 300
_GAP_SHARE = 0.04  # of a row's height
_SHAPE = math.sqrt(2)  # the sheet's width over its height, roughly


def contact_sheet(
    paths: Sequence[Path | imaging.FrameAt], task: Task, *, pdf: bool = False
) -> tuple[bytes, list[Failure]]:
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
    sheet.save(packed, "PDF", resolution=_DPI, quality=_QUALITY)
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
