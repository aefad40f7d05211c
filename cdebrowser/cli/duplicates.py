"""`cdebrowser duplicates`: lists groups, and changes no file."""

import argparse
from typing import Any

from cdebrowser.cli.common import Commands, add_command, note, print_json, print_table, shown_progress
from cdebrowser.engine.duplicates import Strictness
from cdebrowser.errors import Error
from cdebrowser.library.duplicates.groups import Group
from cdebrowser.library.library import Library
from cdebrowser.library.storage import size_text


def register(commands: Commands) -> None:
    summary = "list identical files and edited copies; nothing is deleted"
    examples = ["duplicates ~/Pictures", "duplicates --strictness identical --json"]
    parser = add_command(commands, "duplicates", _run, summary, examples)
    text = "index this folder, then look only there (default: the whole library)"
    parser.add_argument("folder", nargs="?", metavar="FOLDER", help=text)
    steps = "; ".join(f"{step}: {step.summary.lower()}" for step in Strictness)
    parser.add_argument(
        "--strictness",
        choices=[step.value for step in Strictness],
        default=Strictness.NORMAL,
        help=f"{steps} (default: {Strictness.NORMAL})",
    )


def _run(args: argparse.Namespace) -> None:
    with Library(args.cache_dir) as library, shown_progress() as task:
        if args.folder is not None:
            for failure in library.index(args.folder, task=task).failed:
                note(f"Failed: {failure.path}: {failure.reason}")
        elif not len(library):
            raise Error("The library has no pictures. Name a folder: cdebrowser duplicates FOLDER")
        groups = library.duplicate_groups(args.folder, strictness=args.strictness, task=task)
    if args.json:
        print_json([_record(group) for group in groups])
        return
    for number, group in enumerate(groups, 1):
        _print_group(number, group)
    spare = size_text(sum(group.spare_bytes for group in groups))
    note(
        f"Groups: {len(groups):,}. Keeping one file of each would free {spare}."
        if groups
        else "No duplicates."
    )


def _print_group(number: int, group: Group) -> None:
    print(f"Group {number}: {len(group.files):,} files; keep the first ({group.reason})")
    rows = [
        (
            "",
            group.kind_of(file),
            f"{file.width}x{file.height}",
            size_text(file.size),
            f"{file.path}{' (offline)' if file.path in group.offline else ''}",
        )
        for file in group.files
    ]
    print_table(rows, right=[2, 3])
    print()


def _record(group: Group) -> dict[str, Any]:
    files = [
        {
            "path": file.path,
            "content": file.hash.hex(),
            "bytes": file.size,
            "width": file.width,
            "height": file.height,
            "taken": file.taken,
            "modified": file.modified,
            "offline": file.path in group.offline,
        }
        for file in group.files
    ]
    return {"identical": group.identical, "keep": group.keeper.path, "reason": group.reason, "files": files}
