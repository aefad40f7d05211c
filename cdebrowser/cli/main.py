"""The `cdebrowser` command: the window, or one of the subcommands.

The library is imported only once the arguments ask for work, so that help and mistakes are answered at once.
"""

import argparse
import difflib
import importlib
import io
import logging
import os
import re
import sys
from collections.abc import Sequence

from cdebrowser import __version__
from cdebrowser.cli.commands import CACHE_HELP, COMMANDS, add_plugin_option

_EXAMPLES = """examples:
  cdebrowser                             open the window where you left it
  cdebrowser --demo                      try it on sample pictures
  cdebrowser ~/Pictures --query bus.jpg  add a folder and search it
  cdebrowser index ~/Pictures
  cdebrowser search bus.jpg -k 5

`cdebrowser COMMAND --help` tells more."""


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe its old code page, which lacks most of the characters in file names.
            stream.reconfigure(encoding="utf-8" if os.name == "nt" else None, errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    return _run(_parse(sys.argv[1:] if arguments is None else list(arguments)))


def _run(args: argparse.Namespace) -> int:
    from cdebrowser.cli.common import note
    from cdebrowser.crash_log import message_for
    from cdebrowser.locations import locate

    try:
        _offer_own_methods(args)
        args.run(args)
        if sys.stdout:
            sys.stdout.flush()
    except KeyboardInterrupt:
        note("Stopped. What was indexed so far is kept.")
        return 130
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        message = message_for(error, locate(args.cache_dir))
        for line in f"cdebrowser: {message}".splitlines():
            note(line)
        if args.run is _open_window:
            from cdebrowser.gui import preflight

            preflight.show_failure(message)
        return 1
    return 0


def _parse(arguments: list[str]) -> argparse.Namespace:
    # argparse cannot take either a folder or a command in one place, so there are two parsers.
    options = argparse.ArgumentParser(add_help=False)
    options.add_argument("--query", metavar="IMAGE", help="search with this picture in the window")
    options.add_argument("--demo", action="store_true", help="open the window on sample pictures")
    options.add_argument("--cache-dir", metavar="DIR", help=CACHE_HELP)
    add_plugin_option(options)
    options.set_defaults(plugin=[])
    usage = "%(prog)s [FOLDER] [--query IMAGE] [--demo] [--cache-dir DIR]\n       %(prog)s COMMAND ..."
    parser = argparse.ArgumentParser(
        "cdebrowser",
        usage,
        "Find pictures by how they look, and see why they match. Without a command, opens the window.",
        _EXAMPLES,
        [options],
        argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"CDE Browser {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="cdebrowser")

    window = argparse.ArgumentParser("cdebrowser", usage, parents=[options], add_help=False)
    window.add_argument("folder", nargs="?")
    window.set_defaults(run=_open_window)
    args, _ = window.parse_known_args(arguments)
    before_command = arguments[: arguments.index(args.folder)] if args.folder in COMMANDS else arguments
    if {"-h", "--help", "--version"} & set(before_command):
        for name, command in COMMANDS.items():
            commands.add_parser(name, help=command.summary)
        return parser.parse_args(arguments)
    if args.folder in COMMANDS:
        importlib.import_module(f"cdebrowser.cli.{COMMANDS[args.folder].module}").register(commands)
        return parser.parse_args(_with_negated_terms_spaced(arguments, args.folder))
    mistyped = args.folder and not os.path.exists(args.folder)
    if mistyped and (close := difflib.get_close_matches(args.folder, COMMANDS, 1, 0.75)):
        parser.error(f"there is no command or folder {args.folder!r}. Did you mean {close[0]!r}?")
    return window.parse_args(arguments)


def _with_negated_terms_spaced(arguments: list[str], command: str) -> list[str]:
    """argparse would take a negated word or filter term for an option, unless it holds a space."""
    from cdebrowser.library.filters.language import FIELDS

    if command == "words":  # its only options with one dash are -h and -k, as in -k5
        return [f" {one}" if re.match(r"-(?![hk]$)(?!k[\d=])[^\W\d_]", one) else one for one in arguments]
    negated = tuple(f"-{term.field}:" for term in FIELDS)
    return [f" {one}" if one.lower().startswith(negated) else one for one in arguments]


def _offer_own_methods(args: argparse.Namespace) -> None:
    from cdebrowser.engine.plugins import load_plugin
    from cdebrowser.library.library import Library

    with Library(args.cache_dir) as library:  # opening one lists the installed plug-ins
        for file in args.plugin:
            load_plugin(file)
        args.offered_methods = library.methods()


def _open_window(args: argparse.Namespace) -> None:
    from cdebrowser.gui import preflight

    preflight.check()
    from cdebrowser.gui.app import run

    run(args.cache_dir, args.folder, args.query, demo=args.demo)
