"""`cdebrowser evaluate`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cdebrowser.cli.commands import add_plugin_option
from cdebrowser.cli.common import Commands, add_command, note, print_json, print_table, shown_progress
from cdebrowser.engine.core.contract import Method
from cdebrowser.engine.registry import METHOD_FORM, MethodsByName, make_method
from cdebrowser.errors import ParameterError
from cdebrowser.evaluation import (
    Outcome,
    Report,
    evaluate,
    make_axis,
    measure_robustness,
    open_collection,
    report_of,
    sweep,
    write_scores,
    write_trec,
    write_vectors,
)
from cdebrowser.evaluation.measures import MAP
from cdebrowser.evaluation.naming import all_alike, file_stem, usable_methods, usual_methods
from cdebrowser.evaluation.reports.experiments import QualityReport
from cdebrowser.evaluation.reports.plots import ENDINGS
from cdebrowser.evaluation.reports.report import make_folder
from cdebrowser.progress import Task

_ONLY_FOR_QUALITY = ("pairs", "ranking", "per_class", "worst", "trec", "scores", "vectors")
_EXAMPLES = [
    "evaluate photos",
    "evaluate labels.csv --method cde --method cde:rings=4 --sample 50 --json",
    "evaluate photos --method all --export results --plot curves.svg --trec runs",
    "evaluate photos --queries queries.txt --method cde --method cse --pairs --ranking buses/376.jpg",
    "evaluate oxford/images --truth oxford/lists --rerank",
    "evaluate photos --robustness --sample 100",
    "evaluate photos --method i-cde --sweep alpha1=0.004:0.009:0.001 --sweep alpha2=3.3,3.8,4.8",
]


def register(commands: Commands) -> None:
    parser = add_command(commands, "evaluate", _run, _EXAMPLES)
    add_plugin_option(parser)
    add = parser.add_argument
    add(
        "source",
        metavar="FOLDER",
        help="a folder of class folders, one with train/ and test/ above them, or a CSV of file and label",
    )
    usual = ", ".join(method.name for method in usual_methods())
    text = f"{METHOD_FORM} or `all`; repeat it to compare (default: {usual}, none of them re-ranked)"
    add("--method", "-m", action="append", default=[], metavar="M", help=text)
    add("--rerank", action=argparse.BooleanOptionalAction, help="turn re-ranking on or off for every method")
    add("--truth", type=Path, metavar="PATH", help="TREC qrels, or a folder of Oxford-style lists")
    add("--sample", type=_count, metavar="N", help="query with N pictures, not with all")
    add("--queries", type=Path, metavar="FILE", help="query only with the pictures that this file lists")
    add("--seed", type=int, default=0, help="for the sample and the intervals (default: 0)")
    add("--pairs", action="store_true", help="list the difference and p-value of every two methods")
    text = "also list what each method ranked for this query, with right, wrong and missed pictures"
    add("--ranking", metavar="PICTURE", help=text)
    add("--per-class", action="store_true", help="also list mAP for each class")
    add("--worst", type=_count, metavar="N", help="also list each method's N worst queries")
    experiment = parser.add_mutually_exclusive_group().add_argument
    text = "query with turned, mirrored, shifted and scaled copies; needs no labels"
    experiment("--robustness", action="store_true", help=text)
    text = "try one method at these values (4,6,10 or FIRST:LAST:STEP); give it twice for a grid"
    experiment("--sweep", action="append", metavar="PARAMETER[=VALUES]", help=text)
    add("--export", type=Path, metavar="DIR", help="write the tables as CSV, and results.json")
    add("--plot", type=Path, action="append", default=[], metavar="FILE", help="draw to a .png or .svg file")
    add("--trec", type=Path, metavar="DIR", help="write TREC run and qrels files")
    add("--trec-depth", type=_count, metavar="K", help="keep K results for each query (default: all)")
    add("--scores", type=Path, metavar="DIR", help="write each method's queries × database scores as .npz")
    add("--vectors", type=Path, metavar="DIR", help="write each method's vectors as .npz")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1, not {text!r}")
    return int(text)


def _run(args: argparse.Namespace) -> None:
    methods = [method for text in args.method for method in _methods(text, args.offered_methods)]
    _check(args, methods)
    methods = methods or usual_methods()
    if args.rerank is not None:
        methods = all_alike(methods, rerank=args.rerank)
    with shown_progress() as task:
        report = report_of(_experiment(args, methods, task))
    for failure in report.run.corpus.failed:
        note(f"Failed: {failure.path}: {failure.reason}")
    for remark in report.notes:
        note(remark)
    if args.json:
        print_json(_json(report, args))
    else:
        _print(report, args)
    _save(report, args)


def _methods(text: str, offered: MethodsByName) -> list[Method]:
    return all_alike(usable_methods(offered), rerank=False) if text == "all" else [make_method(text, offered)]


def _check(args: argparse.Namespace, methods: Sequence[Method]) -> None:
    """Refuse now what would otherwise fail after the long part."""
    if args.sweep and len(methods) != 1:
        raise ParameterError("A sweep takes one method. Name it with --method.")
    given = [name for name in _ONLY_FOR_QUALITY if getattr(args, name)]
    if given and (args.sweep or args.robustness):
        raise ParameterError(f"--{given[0].replace('_', '-')} does not go with --sweep or --robustness.")
    if args.trec_depth and not args.trec:
        raise ParameterError("--trec-depth needs --trec DIR.")
    if any(path.suffix.lower() not in ENDINGS for path in args.plot):
        raise ParameterError("The name of a plot must end in .png or .svg.")


def _experiment(args: argparse.Namespace, methods: Sequence[Method], task: Task) -> Outcome:
    axes = [make_axis(methods[0], *text.split("=", 1)) for text in args.sweep or ()]
    collection = open_collection(args.source, task, queries=args.queries, truth=args.truth)
    if args.ranking:
        collection.find(args.ranking)  # refuses a wrong name before the long part
    options: dict[str, Any] = {"sample": args.sample, "seed": args.seed, "task": task}
    if axes:
        return sweep(collection, methods[0], axes, **options)
    return (measure_robustness if args.robustness else evaluate)(collection, methods, **options)


def _save(report: Report, args: argparse.Namespace) -> None:
    written = report.export(args.export) if args.export else []
    if isinstance(report, QualityReport):
        with shown_progress() as task:
            if args.trec:
                written += write_trec(report.run, args.trec, args.trec_depth, task)
            for kind, write in (("scores", write_scores), ("vectors", write_vectors)):
                if not (folder := getattr(args, kind)):
                    continue
                make_folder(folder)
                for key in report.run.methods:
                    written.append(folder / f"{file_stem(key)}.{kind}.npz")
                    write(report.run, key, written[-1], task)
    for path in args.plot:
        make_folder(path.parent)
        report.plot(report.metrics[0]).save(path)
    for path in [*written, *args.plot]:
        note(f"Wrote {path}")


def _json(report: Report, args: argparse.Namespace) -> dict[str, Any]:
    if not (args.ranking and isinstance(report, QualityReport)):
        return report.json()
    return {
        key: one | {"ranking": report.ranking_json(key, args.ranking)} for key, one in report.json().items()
    }


def _print(report: Report, args: argparse.Namespace) -> None:
    tables = [report.table(metric) for metric in (report.metrics if args.robustness else [MAP])]
    if isinstance(report, QualityReport):
        if "pairs" in report.records:
            tables.append(report.pair_table(MAP, best_only=not args.pairs))
        if args.per_class:
            tables.append(report.class_table(MAP))
        if args.worst:
            tables.append(report.worst_table(args.worst))
        if args.ranking:
            tables += [report.ranking_table(key, args.ranking) for key in report.run.methods]
    print(report.scope)
    for table in tables:
        print(f"\n{table.caption}")
        rows = (table.head, *table.rows)
        print_table([(cell.terminal or cell.text).replace("\n", " ") for cell in row] for row in rows)
