"""`cdebrowser find`, `info`, `describe`, `compare` and `methods`."""

import argparse
from dataclasses import asdict
from typing import Any

from cdebrowser.cli.commands import add_plugin_option
from cdebrowser.cli.common import (
    Commands,
    add_command,
    add_method_option,
    note,
    print_json,
    print_table,
    shown_progress,
)
from cdebrowser.engine.color.bins import ColorBins
from cdebrowser.engine.color.names import bin_name, bin_range, hex_code
from cdebrowser.engine.core.parameters import parameters_of
from cdebrowser.engine.registry import make_method
from cdebrowser.library.disk.paths import printable
from cdebrowser.library.filters.language import FIELDS
from cdebrowser.library.info import info_lines
from cdebrowser.library.library import Library
from cdebrowser.library.pairs import compare, describe


def register(commands: Commands) -> None:
    examples = ["find camera:canon date:2019", "find 'rating:>=4 -keyword:work place:\"new york\"' --json"]
    parser = add_command(commands, "find", _find, examples)
    fields = ", ".join(term.field for term in FIELDS)
    text = f"FIELD:VALUE, or -FIELD:VALUE for the opposite. The fields are {fields}"
    parser.add_argument("filter", nargs="*", metavar="FILTER", help=text)

    parser = add_command(commands, "info", _info, ["info bus.jpg", "info bus.jpg --json"])
    parser.add_argument("image", metavar="IMAGE")

    examples = ["describe bus.jpg", "describe bus.jpg --method cse:windows=4 --json"]
    parser = add_command(commands, "describe", _describe, examples)
    parser.add_argument("image", metavar="IMAGE")
    add_method_option(parser)

    examples = ["compare bus.jpg other.jpg --method i-cde"]
    parser = add_command(commands, "compare", _compare, examples)
    parser.add_argument("a", metavar="A")
    parser.add_argument("b", metavar="B")
    add_method_option(parser)
    text = "give B's score in a search of the library with A, as the window shows it"
    parser.add_argument("--library", action="store_true", help=text)

    add_plugin_option(add_command(commands, "methods", _methods, ["methods"]))


def _describe(args: argparse.Namespace) -> None:
    bins, view = describe(args.image, args.method), make_method(args.method, args.offered_methods).color_view
    if args.json:
        print_json(bins)
        return
    assert view
    names = [name for name, value in next(iter(bins.values())).items() if isinstance(value, float)]
    rows = [
        (bin, _color(view.color_bins, bin, values), *(f"{values[name]:.4f}" for name in names))
        for bin, values in sorted(bins.items(), key=lambda item: -item[1]["share"])
    ]
    print_table([("bin", "color", *names), *rows], right=[0, *range(2, 2 + len(names))])


def _compare(args: argparse.Namespace) -> None:
    if args.library:
        with Library(args.cache_dir) as library, shown_progress() as task:
            comparison = library.compare(args.a, args.b, args.method, task=task)
    else:
        comparison = compare(args.a, args.b, args.method)
    if args.json:
        fields = asdict(comparison).items()
        print_json({name: value for name, value in fields if name == "parts" or value not in (None, "", {})})
        return
    names: dict[object, str] = {}
    if view := make_method(args.method, args.offered_methods).color_view:
        bins = view.color_bins
        for bin, values in (describe(args.b, args.method) | describe(args.a, args.method)).items():
            names[bin] = f"bin {bin}, {_color(bins, bin, values)} ({bin_range(bins, bin)})"
    print(f"score {comparison.score:.4f}")
    if comparison.distance is not None:
        print(f"distance {comparison.distance:.4f}")
    if comparison.reason:
        print(comparison.reason)
    for title, parts in (("by cue", comparison.cues), ("by color", comparison.parts)):
        rows = [
            (f"{value:.4f}", names.get(key, key))
            for key, value in sorted(parts.items(), key=lambda item: -item[1])
            if abs(value) >= 0.00005
        ]
        if rows:
            print(f"\n{title}")
            print_table(rows, right=[0])


def _methods(args: argparse.Namespace) -> None:
    if args.json:
        print_json(
            {
                name: {
                    "summary": method.summary,
                    "parameters": [asdict(one) for one in parameters_of(method)],
                }
                for name, method in args.offered_methods.items()
            }
        )
        return
    for name, method in args.offered_methods.items():
        print(f"{name}: {method.summary}")
        print_table((f"  {one.name}={one.default}", one.allowed) for one in parameters_of(method))


def _color(bins: ColorBins, bin: int, values: dict[str, Any]) -> str:
    return f"{hex_code(values['color'])} {bin_name(bins, bin)}"


def _find(args: argparse.Namespace) -> None:
    with Library(args.cache_dir) as library:
        paths = library.find(" ".join(args.filter))
        if not paths:
            empty = "The library is empty. Add a folder with `cdebrowser index FOLDER`."
            note("No picture passes this filter." if len(library) else empty)
    if args.json:
        print_json(paths)
    else:
        for path in paths:
            print(printable(path))


def _info(args: argparse.Namespace) -> None:
    with Library(args.cache_dir) as library:
        info = library.info(args.image)
    if args.json:
        print_json(asdict(info))
    else:
        text = [
            ("" if number else "Text", line) for number, line in enumerate((info.text or "").splitlines())
        ]
        print_table([("File", info.path), *info_lines(info), *text])
