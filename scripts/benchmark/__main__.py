"""Measure speed and memory beside their baselines, and print a Markdown table. Runs on Linux."""

import argparse
import os
import platform
import re
import sys
import time
from importlib.metadata import version
from pathlib import Path

from scripts.benchmark.rows import ROWS, USUAL_ROWS
from scripts.benchmark.workspace import Workspace


def hardware() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} cores of {processor[1] if processor else platform.machine()}, "
        f"{memory:.0f} GB, Linux, Python {platform.python_version()}, "
        f"numpy {version('numpy')}, Pillow {version('pillow')}."
    )


def main() -> None:
    parser = argparse.ArgumentParser("python -m scripts.benchmark", description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the files and caches, which later runs reuse")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=USUAL_ROWS, help="default: %(default)s")
    parser.add_argument(
        "--sizes", nargs="+", type=int, default=[100_000, 1_000_000], help="default: %(default)s"
    )
    args = parser.parse_args()
    if sys.platform != "linux":
        parser.error("the benchmark reads its memory figures from Linux's /proc")
    data = Path(os.environ.get("CDEBROWSER_DATA", ""))
    if not all((data / name).is_dir() for name in ("camera", "wang", "holidays")):
        parser.error("set CDEBROWSER_DATA to a folder that holds camera/, wang/ and holidays/")
    workspace, started = Workspace(args.work.resolve(), data.resolve(), sorted(args.sizes)), time.monotonic()
    lines = ["| Work | Measured | Target | Met |", "|---|---|---|---|"]
    failed = False
    for name in args.rows:
        began = time.monotonic()
        try:
            for row in ROWS[name](workspace):
                lines.append(row.markdown())
                print(lines[-1], file=sys.stderr)
        except ChildProcessError as error:  # the other rows took long, and are still worth having
            lines.append(f"| {name} | not measured: {error} | | no |")
            failed = True
        print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)
    print(f"\nFinished in {time.monotonic() - started:.0f} s.\n", file=sys.stderr)
    print(hardware(), "", *lines, sep="\n")
    sys.exit(failed)


main()
