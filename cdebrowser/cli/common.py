"""What the subcommands share: common options, progress on stderr and results on stdout."""

import argparse
import json
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, TypeAlias

from cdebrowser.cli.commands import CACHE_HELP, COMMANDS, add_plugin_option
from cdebrowser.engine.registry import DEFAULT_METHOD, METHOD_FORM
from cdebrowser.library.disk.paths import printable
from cdebrowser.library.folders import Rule
from cdebrowser.library.folders.service import question_text
from cdebrowser.library.library import Library
from cdebrowser.progress import Progress, Task

if TYPE_CHECKING:
    Commands: TypeAlias = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Commands = Any

_ANSWERS = {
    Rule.EXCLUDED: ("--exclude", "--include"),
    Rule.PROTECTED: ("--protect", "--unprotect"),
    Rule.PREFERRED: ("--prefer", "--unprefer"),
}


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], None], examples: Sequence[str]
) -> argparse.ArgumentParser:
    summary = COMMANDS[name].summary
    parser = commands.add_parser(
        name,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog="examples:\n" + "\n".join(f"  cdebrowser {example}" for example in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--cache-dir", metavar="DIR", default=argparse.SUPPRESS, help=CACHE_HELP)
    parser.set_defaults(run=run)
    return parser


def add_method_option(parser: argparse.ArgumentParser, use: str = "such as cde:rings=6") -> None:
    add_plugin_option(parser)
    text = f"{METHOD_FORM}, {use}; `cdebrowser methods` lists them (default: {DEFAULT_METHOD})"
    parser.add_argument("--method", "-m", default=DEFAULT_METHOD, metavar="M", help=text)


@contextmanager
def shown_progress() -> Iterator[Task]:
    """A task that draws a bar on stderr, if that is a terminal and the work takes a while."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield Task()
        return
    from tqdm import tqdm

    bars: dict[str, tqdm[Any]] = {}

    def close() -> None:
        while bars:
            bars.popitem()[1].close()

    def show(progress: Progress) -> None:
        if progress.stage not in bars:
            close()
            bars[progress.stage] = tqdm(desc=progress.stage, unit="", delay=0.3, leave=False)
        bar = bars[progress.stage]
        bar.total = progress.total or None
        bar.update(progress.done - bar.n)

    try:
        yield Task(show)
    finally:
        close()


def print_json(value: object) -> None:
    """Paths are written as strings; bytes that are not UTF-8 as Python's surrogate escapes."""
    print(json.dumps(value, indent=2, default=str))


def print_table(rows: Iterable[Sequence[object]], right: Sequence[int] = ()) -> None:
    """Aligned columns; those listed in `right` are aligned to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip_longest(*cells, fillvalue="")]
    for row in cells:
        aligned = ((cell.rjust if n in right else cell.ljust)(widths[n]) for n, cell in enumerate(row))
        print("  ".join(aligned).rstrip())


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def note_questions(library: Library) -> None:
    for question in library.folders.questions():
        yes, no = _ANSWERS[question.rule]
        note(question_text(question))
        note(f"  If it is:  cdebrowser folders {yes} {shlex.quote(str(question.path))}")
        note(f"  If not:    cdebrowser folders {no} {shlex.quote(str(question.path))}")
