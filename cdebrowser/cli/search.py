"""`cdebrowser search`, `part`, `original`, `colors`, `sketch` and `text`."""

import argparse
import re
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from cdebrowser.cli.common import (
    Commands,
    add_command,
    add_method_option,
    note,
    note_questions,
    print_json,
    print_table,
    shown_progress,
)
from cdebrowser.engine.queries.colors import Spread
from cdebrowser.errors import Error, ParameterError
from cdebrowser.imaging import FrameAt, ImageSource
from cdebrowser.library.disk.paths import real
from cdebrowser.library.export import records
from cdebrowser.library.library import Library
from cdebrowser.library.search.searcher import Hit
from cdebrowser.progress import Task
from cdebrowser.wording import plural, time_text

Search = Callable[..., list[Hit]]
_EMPTY = "The library has no pictures. Add some first: cdebrowser index FOLDER"
_COLOR_FORM = "HEX[:SHARE][:patch or :scattered]"
_COLOR = re.compile(r"([^:]+)(?::(\d*\.?\d+)%?)?(?::(patch|scattered))?")
_TIME = re.compile(r"(\d+:){0,2}\d+(\.\d*)?")


def register(commands: Commands) -> None:
    examples = ["search bus.jpg", "search bus.jpg --in ~/Pictures/2019 --method cde -k 5 --json"]
    parser = add_search(commands, "search", _by_picture, examples)
    _add_image(parser)
    add_method_option(parser)
    parser.add_argument("--like", action="append", default=[], metavar="IMAGE", help="more like this one too")
    parser.add_argument("--unlike", action="append", default=[], metavar="IMAGE", help="less like this one")

    examples = ["part crop.jpg", "part bus.jpg --box 0.25 0.25 0.5 0.5 --method meaning"]
    parser = add_search(commands, "part", _by_part, examples)
    _add_image(parser)
    text = "search with this part of IMAGE, in fractions of its width and height"
    parser.add_argument("--box", nargs=4, type=float, metavar=("X", "Y", "WIDTH", "HEIGHT"), help=text)
    add_method_option(parser, "for all but the source, where meaning also finds others of its kind")

    parser = add_command(commands, "original", _original, ["original screenshot.png"])
    _add_image(parser, may_hide_folder=False)

    examples = ["colors d03020:60 f0d040:40", "colors d03020:20:patch 3060c0:80"]
    parser = add_search(commands, "colors", _by_colors, examples)
    parser.add_argument("colors", nargs="+", metavar="COLOR", help=_COLOR_FORM)

    parser = add_search(commands, "sketch", _by_sketch, ["sketch blobs.png"])
    parser.add_argument("image", metavar="IMAGE", help="transparent areas mean “anything”")

    examples = ["text warranty", "text LH 441 --in ~/Pictures/Screenshots", "cache --clear text"]
    parser = add_search(commands, "text", _by_text, examples)
    parser.add_argument("words", nargs="+", metavar="WORDS", help="words, parts of words, or numbers")


def add_search(
    commands: Commands,
    name: str,
    prepare: Callable[[Library, argparse.Namespace], Search],
    examples: list[str],
) -> argparse.ArgumentParser:
    """A command with the options and the output that every search has."""
    parser = add_command(commands, name, partial(_run, prepare), examples)
    text = "search only this folder; one that is not in the library yet is added first"
    parser.add_argument("--in", dest="within", metavar="FOLDER", help=text)
    text = "search only the pictures that pass this filter, such as 'camera:canon date:2019'"
    parser.add_argument("--where", metavar="FILTER", help=text)
    parser.add_argument("-k", type=int, default=20, help="how many pictures to list (default: 20)")
    return parser


def _add_image(parser: argparse.ArgumentParser, *, may_hide_folder: bool = True) -> None:
    parser.add_argument("image", metavar="IMAGE")
    if may_hide_folder:
        text = "leave out the pictures beside IMAGE"
        parser.add_argument("--hide-own-folder", action="store_true", help=text)
    text = "if IMAGE is a video, search with its frame at this time, such as 75.5 or 1:15.5"
    parser.add_argument("--at", metavar="TIME", help=text)


def _image(args: argparse.Namespace) -> ImageSource:
    if args.at is None:
        return str(args.image)
    if not _TIME.fullmatch(args.at):
        raise ParameterError(f"Write a time as 75.5, 1:15.5 or 0:01:15.5, not {args.at!r}.")
    seconds = 0.0
    for part in args.at.split(":"):
        seconds = 60 * seconds + float(part)
    return FrameAt(args.image, seconds)


def _run(prepare: Callable[[Library, argparse.Namespace], Search], args: argparse.Namespace) -> None:
    with Library(args.cache_dir) as library, shown_progress() as task:
        search = prepare(library, args)
        if "method" in args:
            library.method(args.method).require_available()  # before a folder is indexed for nothing
        _index_if_needed(library, args.within, task)
        note_questions(library)
        hits = search(k=args.k, within=args.within, where=args.where, task=task)
        if not hits and not len(library):
            raise Error(_EMPTY)
    if args.json:
        print_json(records(hits))
    else:
        boxed = any(hit.box for hit in hits)
        print_table((_row(rank, hit, boxed) for rank, hit in enumerate(hits, 1)), right=[0])
        if (good := sum(hit.good for hit in hits)) < len(hits):
            note(
                f"The good matches end after {plural(good, 'picture')}." if good else "None is a good match."
            )


def _original(args: argparse.Namespace) -> None:
    with Library(args.cache_dir) as library, shown_progress() as task:
        _index_if_needed(library, None, task)
        found = library.original_of(_image(args), task)
        if not found and not len(library):
            raise Error(_EMPTY)
    if args.json:
        print_json({"path": str(found.path) if found else None, "time": found.time if found else None})
    elif not found:
        note("No original was found. No other file that can be read now was proved to show this photo.")
    else:
        print_table([[found.path] if found.time is None else [time_text(found.time), found.path]])


def _index_if_needed(library: Library, within: str | None, task: Task) -> None:
    if not len(library):  # the cache was deleted or set aside, but the folders are remembered
        library.index(task=task)
    if within is None or library.folders.find(within):
        return
    library.folders.check_not_excluded(within)
    if library.folders.covers(real(within)) and real(within).is_dir():
        library.rescan([real(within)], task)
    else:
        report = library.index(within, task=task)
        note(f"Added {within} to the library: {report.indexed:,} indexed, {len(report.failed):,} failed.")


def _row(rank: int, hit: Hit, boxed: bool) -> list[object]:
    row: list[object] = [rank, f"{hit.score:.4f}"]
    if hit.distance is not None:
        row.append(f"distance {hit.distance:.4f}")
    if boxed:
        row.append(" ".join(f"{value:.2f}" for value in hit.box) if hit.box else "-    -    -    -")
    if hit.time is None:
        row.append(hit.path)
    else:
        seconds, milliseconds = divmod(round(hit.time * 1000), 1000)
        row.append(f"{hit.path} at {time_text(seconds)}.{milliseconds:03}")
    if hit.line:
        row.append(hit.line)
    return row


def _by_picture(library: Library, args: argparse.Namespace) -> Search:
    options = {"like": args.like, "unlike": args.unlike, "hide_own_folder": args.hide_own_folder}
    return partial(library.search, _image(args), args.method, **options)


def _by_part(library: Library, args: argparse.Namespace) -> Search:
    return partial(
        library.search_part,
        _image(args),
        box=args.box and tuple(args.box),
        method=args.method,
        hide_own_folder=args.hide_own_folder,
    )


def _by_sketch(library: Library, args: argparse.Namespace) -> Search:
    return partial(library.search_sketch, args.image)


def _by_text(library: Library, args: argparse.Namespace) -> Search:
    def search(**options: Any) -> list[Hit]:
        if len(library) and not (library.text.has_results() or library.text.unavailable()):
            note("Reading the pictures, once. `cdebrowser cache --clear text` deletes their stored text.")
        hits = library.search_text(" ".join(args.words), **options)
        if not hits and len(library):
            note("No picture has these words in its text.")
        return hits

    return search


def _by_colors(library: Library, args: argparse.Namespace) -> Search:
    shares: dict[str, float] = {}
    spreads: dict[str, Spread] = {}
    with_share = set()
    for text in args.colors:
        if not (found := _COLOR.fullmatch(text)):
            raise ParameterError(f"Write a color as {_COLOR_FORM}, not {text!r}.")
        color, share, spread = found.groups()
        shares[color] = shares.get(color, 0) + float(share or 1)
        spreads[color] = cast(Spread, spread or "any")
        with_share.add(bool(share))
    if len(with_share) > 1:
        raise ParameterError("Give a share for every color or for none.")
    return partial(library.search_colors, shares, spread=spreads)
