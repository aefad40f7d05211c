"""What `cdebrowser --help` lists. It imports nothing of the library, which takes most of a start."""

import argparse
from typing import NamedTuple


class Command(NamedTuple):
    module: str  # of this package; its `register` adds the command's options
    summary: str


COMMANDS = {
    "index": Command("index", "add folders to the library, or bring them up to date"),
    "folders": Command("index", "list the library's folders, or change them"),
    "cache": Command("index", "show what takes space in the cache, or clear it"),
    "search": Command("search", "find the pictures that look like one"),
    "part": Command("search", "find a part's source, and other shots of it"),
    "original": Command(
        "search", "find the best file of the photo that a crop, a screenshot or a copy shows"
    ),
    "colors": Command("search", "find pictures by up to five colors"),
    "sketch": Command("search", "find pictures by a rough painting"),
    "text": Command(
        "search", "find the pictures in which some words are written; the first search reads them all"
    ),
    "words": Command("meaning", "find the pictures that show what you describe"),
    "model": Command("meaning", "get or remove the model for search by words"),
    "find": Command("inspect", "list the pictures that pass a filter, newest first"),
    "info": Command("inspect", "show a picture's date, camera, keywords and place"),
    "describe": Command("inspect", "print a picture's values for each color"),
    "compare": Command("inspect", "score two pictures and split the score"),
    "methods": Command("inspect", "list the methods and their parameters"),
    "duplicates": Command("duplicates", "list identical files and proved copies; nothing is deleted"),
    "check": Command("duplicates", "say what the library lacks of a card or folder, and if it can be erased"),
    "vectors": Command("vectors", "export a method's vectors, or add your own"),
    "evaluate": Command("evaluate", "measure how well methods retrieve"),
}
CACHE_HELP = "keep a library of its own in this folder (default: $CDEBROWSER_CACHE_DIR, else your user cache)"


def add_plugin_option(parser: argparse.ArgumentParser) -> None:
    text = "run this file, which adds a method by calling cdebrowser.register; can be repeated"
    # A default would replace the files that were named before the command.
    parser.add_argument("--plugin", action="append", default=argparse.SUPPRESS, metavar="FILE.py", help=text)
