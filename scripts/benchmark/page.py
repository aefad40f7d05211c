"""Putting a group's rows on the page, in place of those that it had."""

import re
from collections.abc import Sequence
from pathlib import Path

from scripts.benchmark.row import Row

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
_MACHINES = "| Machine | Groups |\n|---|---|\n"


def table_lines(group: str, rows: Sequence[Row]) -> str:
    """Only the first line names the group."""
    lines, name = "", f"`{group}`"
    for row in rows:
        lines += f"| {name} | {row.work} | {row.measured} |\n"
        name = ""
    return lines


def with_rows(page: str, group: str, rows: Sequence[Row]) -> str:
    """Its first mention at the start of a line is among the figures."""
    old = re.search(rf"^\| `{group}` \|.*\n(\| +\|.*\n)*", page, re.MULTILINE)
    if not old:
        raise LookupError(f"The page has no rows for {group}.")
    return (
        page[: old.start()] + table_lines(group, [row for row in rows if not row.minor]) + page[old.end() :]
    )


def with_machine(page: str, group: str, machine: str) -> str:
    """The page names the machine that each group was last measured on."""
    before, _, rest = page.partition(_MACHINES)
    table, _, after = rest.partition("\n\n")
    groups = {}
    for name, listed in re.findall(r"\| (.*) \| (.*) \|", table):
        groups[name] = [one for one in listed.split(", ") if one != f"`{group}`"]
    groups.setdefault(machine, []).append(f"`{group}`")
    lines = "".join(f"| {name} | {', '.join(listed)} |\n" for name, listed in groups.items() if listed)
    return f"{before}{_MACHINES}{lines}\n{after}"
