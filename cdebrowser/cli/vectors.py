"""`cdebrowser vectors`: taking a method's vectors out, and bringing in your own."""

import argparse
from pathlib import Path

from cdebrowser.cli.common import Commands, add_command, add_method_option, note, print_json, shown_progress
from cdebrowser.engine.methods.custom import METRICS
from cdebrowser.errors import ParameterError
from cdebrowser.library.library import Library
from cdebrowser.library.vectors import read_vectors, write_vectors
from cdebrowser.wording import plural


def register(commands: Commands) -> None:
    examples = [
        "vectors fusion.npz --method fusion",
        "vectors clip.npz --add clip",
        "vectors clip.npy --add clip --paths files.txt",
    ]
    parser = add_command(commands, "vectors", _run, examples)
    text = "the .npz to write, or with --add the .npz or .npy to read; without it, lists the sets you added"
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=text)
    add_method_option(parser)
    parser.add_argument("--in", dest="within", metavar="FOLDER", help="export only this folder")
    parser.add_argument("--where", metavar="FILTER", help="export only the pictures that pass this filter")
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--add", metavar="NAME", help="make the vectors in FILE a method of this name")
    change.add_argument("--remove", metavar="NAME", help="drop vectors that were added")
    parser.add_argument(
        "--paths", type=Path, metavar="LIST", help="for an .npy: one picture's path on each line"
    )
    parser.add_argument("--metric", choices=METRICS, default=METRICS[0], help="for --add (default: cosine)")


def _run(args: argparse.Namespace) -> None:
    with Library(args.cache_dir) as library, shown_progress() as task:
        if args.remove:
            library.vector_sets.remove(args.remove)
        elif args.add:
            if not args.file:
                raise ParameterError("Name the .npz or .npy file that holds the vectors.")
            paths, rows = read_vectors(args.file, args.paths)
            library.add_vectors(args.add, paths, rows, metric=args.metric, task=task)
            note(f"Added {plural(len(paths), 'vector')}. Search with --method {args.add}.")
        elif args.file:
            if args.file.suffix.lower() != ".npz":
                raise ParameterError(f"Vectors are exported as .npz. Name the file {args.file.stem}.npz.")
            paths, rows = library.vectors(args.method, within=args.within, where=args.where, task=task)
            write_vectors(args.file, paths, rows)
            if args.json:
                print_json({"file": args.file.absolute(), "pictures": len(paths), "values": rows.shape[1]})
            else:
                print(f"Wrote {plural(len(paths), 'vector')} of {plural(rows.shape[1], 'value')}.")
            return
        names = library.vector_sets.names()
    if args.json:
        print_json(names)
    else:
        print("\n".join(names) or "No vectors were added.")
