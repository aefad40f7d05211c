"""`cdebrowser index`, `folders` and `cache`: looking after the library."""

import argparse
import os
from dataclasses import asdict
from typing import Any

from cdebrowser.cli.common import (
    Commands,
    add_command,
    note,
    note_questions,
    print_json,
    print_table,
    shown_progress,
)
from cdebrowser.errors import Error
from cdebrowser.library import storage
from cdebrowser.library.disk.paths import is_within
from cdebrowser.library.drives import drive_of
from cdebrowser.library.indexing.report import passed_over_text
from cdebrowser.library.library import Library
from cdebrowser.wording import size_text


def register(commands: Commands) -> None:
    parser = add_command(commands, "index", _index, ["index ~/Pictures", "index --retry"])
    parser.add_argument("folders", nargs="*", metavar="FOLDER", help="default: all that were added before")
    parser.add_argument("--retry", action="store_true", help="try the files that failed before again")

    examples = ["folders", "folders --exclude ~/Pictures/scans"]
    parser = add_command(commands, "folders", _folders, examples)
    for option, text in (
        ("--remove", "take a folder and its thumbnails out of the library"),
        ("--exclude", "leave a subfolder out"),
        ("--include", "undo --exclude"),
        ("--forget", "drop the pictures of an offline folder"),
        ("--protect", "never let a clean-up trash anything in a folder"),
        ("--unprotect", "undo --protect"),
        ("--prefer", "keep a folder's files rather than their copies elsewhere"),
        ("--unprefer", "undo --prefer"),
    ):
        parser.add_argument(option, action="append", default=[], metavar="FOLDER", help=text)

    examples = ["cache", "cache --clear"]
    parser = add_command(commands, "cache", _cache, examples)
    parser.add_argument("--clear", nargs="*", metavar="NAME", help="clear these, or all that can be cleared")


def _index(args: argparse.Namespace) -> None:
    with Library(args.cache_dir) as library, shown_progress() as task:
        if not args.folders and not library.folders.added():
            raise Error("The library has no folders yet. Name one: cdebrowser index FOLDER")
        if args.retry:
            library.folders.retry_failures()
        report = library.index(*args.folders, task=task)
        drives = library.folders.drives.known()
        note_questions(library)
    if args.json:
        print_json(asdict(report))
        return
    for failure in report.failed:
        note(f"Failed: {failure.path}: {failure.reason}")
    for folder in report.offline:
        drive = drive_of(folder, drives)
        note(f"Offline, still searchable: {folder}{f' on {drive.name}' if drive else ''}")
    counts = {name: getattr(report, name) for name in ("indexed", "unchanged", "moved", "removed")}
    counts["failed"] = len(report.failed)
    others = {"read anew": report.renewed, "still being written": report.postponed}
    counts |= {name: count for name, count in others.items() if count}
    print(", ".join(f"{count:,} {name}" for name, count in counts.items()))
    if report.passed_over:
        print(f"Passed over, since they are not read: {passed_over_text(report.passed_over)}")


def _folders(args: argparse.Namespace) -> None:
    with Library(args.cache_dir) as library:
        for change, folders in (
            (library.folders.remove, args.remove),
            (library.folders.exclude, args.exclude),
            (library.folders.include, args.include),
            (library.folders.forget, args.forget),
            (library.protect, args.protect),
            (library.unprotect, args.unprotect),
            (library.prefer, args.prefer),
            (library.unprefer, args.unprefer),
        ):
            for folder in folders:
                change(folder)
        rows = _folder_rows(library)
        note_questions(library)
    if args.json:
        print_json(rows)
    elif rows:
        print_table(((f"{row['pictures']:,}", _state_text(row), row["path"]) for row in rows), right=[0])
    else:
        note("The library has no folders. Add one: cdebrowser index FOLDER")


def _folder_rows(library: Library) -> list[dict[str, Any]]:
    folders = library.folders
    folders.drives.follow()
    catalog, drives, excluded = library.catalog(), folders.drives.known(), folders.excluded()
    protected, preferred = library.cleanup.protected(), library.cleanup.preferred()
    may_be = {question.path: question.missing for question in folders.questions()}
    counts, rows = catalog.counts(), []
    for folder in dict.fromkeys([*folders.added(), *excluded, *protected, *preferred]):
        pictures = sum(count for path, count in counts.items() if is_within(path, os.fsencode(folder)))
        if folder in excluded:
            state, pictures = "excluded", 0
        elif catalog.is_offline(folder) or not os.path.isdir(folder):
            state = "offline"
        else:
            state = "online"
        drive = drive_of(folder, drives)
        rows.append(
            {
                "path": folder,
                "pictures": pictures,
                "state": state,
                "protected": any(map(folder.is_relative_to, protected)),
                "preferred": any(map(folder.is_relative_to, preferred)),
                "drive": drive.name if drive else None,
                "may_be": may_be.get(folder),
            }
        )
    return rows


def _state_text(row: dict[str, Any]) -> str:
    parts = [row["state"], *(rule for rule in ("protected", "preferred") if row[rule])]
    if row["drive"]:
        parts.append(f"on {row['drive']}")
    return ", ".join(parts)


def _cache(args: argparse.Namespace) -> None:
    with Library(args.cache_dir) as library:
        if args.clear is not None:
            storage.clear(
                library, args.clear or [one.key for one in storage.stored_items(library) if one.clearable]
            )
        items = storage.stored_items(library)
    if args.json:
        print_json([asdict(item) for item in items])
        return
    rows = [
        (
            item.key,
            f"{item.pictures:,}",
            size_text(item.bytes),
            "yes" if item.clearable else "no",
            item.used_by,
        )
        for item in items
    ]
    print_table([("name", "pictures", "size", "clearable", "used by"), *rows], right=[1, 2])
