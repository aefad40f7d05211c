"""`cdebrowser evaluate`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cdebrowser.cli.common import (
    METHOD_FORM,
    Commands,
    add_command,
    note,
    parse_method,
    print_json,
    print_table,
    shown_progress,
)
from cdebrowser.engine.core.contract import Method
from cdebrowser.engine.core.parameters import value_text
from cdebrowser.engine.registry import METHODS
from cdebrowser.errors import Error, ParameterError
from cdebrowser.evaluation import (
    Evaluation,
    Robustness,
    Sweep,
    evaluate,
    make_axis,
    measure_robustness,
    open_collection,
    reports,
    sweep,
)
from cdebrowser.evaluation.edits import CHANGES
from cdebrowser.evaluation.measures import MAP, METRICS
from cdebrowser.evaluation.naming import usual_methods
from cdebrowser.evaluation.outcomes import Outcome, remarks, run_of, scope_text
from cdebrowser.evaluation.robustness import ROBUSTNESS_METRICS
from cdebrowser.evaluation.trec import write_trec
from cdebrowser.progress import Task

_EXAMPLES = [
    "evaluate photos",
    "evaluate labels.csv --method cde --method cde:rings=4 --sample 50 --json",
    "evaluate photos --method all --export results --plot curves.svg --trec runs",
    "evaluate photos --robustness --sample 100",
    "evaluate photos --method i-cde --sweep alpha1=0.004:0.009:0.001 --sweep alpha2=3.3,3.8,4.8",
]


def register(commands: Commands) -> None:
    parser = add_command(commands, "evaluate", _run, "measure how well methods retrieve", _EXAMPLES)
    add = parser.add_argument
    add(
        "source",
        metavar="FOLDER",
        help="a folder whose subfolders are the classes, or a CSV of file and label",
    )
    usual = ", ".join(method.name for method in usual_methods())
    text = f"{METHOD_FORM} or `all`; repeat it to compare (default: {usual})"
    add("--method", "-m", action="append", default=[], metavar="M", help=text)
    add("--sample", type=_count, metavar="N", help="query with N pictures, not with all")
    add("--seed", type=int, default=0, help="for the sample and the intervals (default: 0)")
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


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1, not {text!r}")
    return int(text)


def _run(args: argparse.Namespace) -> None:
    methods = [method for text in args.method for method in _methods(text)]
    _check(args, methods)
    with shown_progress() as task:
        outcome = _experiment(args, methods or usual_methods(), task)
    for failure in run_of(outcome).corpus.failed:
        note(f"Failed: {failure.path}: {failure.reason}")
    for remark in remarks(outcome):
        note(remark)
    if args.json:
        print_json(reports.json_of(outcome))
    else:
        _print(outcome, args)
    _save(outcome, args)


def _methods(text: str) -> list[Method]:
    return [method() for method in METHODS.values()] if text == "all" else [parse_method(text)]


def _check(args: argparse.Namespace, methods: Sequence[Method]) -> None:
    """Refuse now what would otherwise fail after the long part."""
    if args.sweep and len(methods) != 1:
        raise ParameterError("A sweep takes one method. Name it with --method.")
    if (args.sweep or args.robustness) and (args.per_class or args.worst or args.trec):
        raise ParameterError("--per-class, --worst and --trec do not go with --sweep or --robustness.")
    if args.trec_depth and not args.trec:
        raise ParameterError("--trec-depth needs --trec DIR.")
    if any(path.suffix.lower() not in (".png", ".svg") for path in args.plot):
        raise ParameterError("The name of a plot must end in .png or .svg.")
    if args.plot and sys.platform == "linux":
        from cdebrowser.gui import preflight

        if lacking := preflight.missing([]):
            raise Error(f"Plots need what this system lacks: {', '.join(need.name for need in lacking)}.")


def _experiment(args: argparse.Namespace, methods: Sequence[Method], task: Task) -> Outcome:
    axes = [make_axis(methods[0], *text.split("=", 1)) for text in args.sweep or ()]
    collection = open_collection(args.source, task)
    options: dict[str, Any] = {"sample": args.sample, "seed": args.seed, "task": task}
    if axes:
        return sweep(collection, methods[0], axes, **options)
    return (measure_robustness if args.robustness else evaluate)(collection, methods, **options)


def _save(outcome: Outcome, args: argparse.Namespace) -> None:
    written = reports.export_all(outcome, args.export) if args.export else []
    if args.trec and isinstance(outcome, Evaluation):
        with shown_progress() as task:
            written += write_trec(outcome, args.trec, args.trec_depth, task)
    for path in args.plot:
        from cdebrowser.gui.lab.evaluate.figures import save_plot

        save_plot(outcome, path)
    for path in [*written, *args.plot]:
        note(f"Wrote {path}")


def _print(outcome: Outcome, args: argparse.Namespace) -> None:
    print(scope_text(outcome), end="\n\n")
    if isinstance(outcome, Robustness):
        _print_robustness(outcome)
    elif isinstance(outcome, Sweep):
        _print_sweep(outcome)
    else:
        _print_summary(outcome)
        if args.per_class:
            _print_classes(outcome)
        if args.worst:
            _print_worst(outcome, args.worst)


def _print_summary(evaluation: Evaluation) -> None:
    results = sorted(evaluation.results.items(), key=lambda item: -item[1].means[MAP.key])
    rows = [
        [key, *(one.text for one in result.standings.values()), f"{1000 * result.seconds_per_query:.2f}"]
        for key, result in results
    ]
    print_table(
        [["method", *(metric.label for metric in METRICS), "ms/query"], *rows], right=[len(METRICS) + 1]
    )
    print("\n± is half the 95% bootstrap interval. Lower ANMRR is better.")
    if len(results) > 1:
        print(f"\nmAP against {results[0][0]}, query by query:")
        standings = [(key, result.standings[MAP.key]) for key, result in results[1:]]
        print_table([key, one.difference.signed_text, one.verdict] for key, one in standings)


def _print_classes(evaluation: Evaluation) -> None:
    print("\nmAP by class:")
    rows = [
        [results[0].label, results[0].queries, *(f"{one.means[MAP.key]:.3f}" for one in results)]
        for results in zip(*map(evaluation.per_class, evaluation.results), strict=True)
    ]
    print_table([["class", "queries", *evaluation.results], *rows], right=range(1, len(rows[0])))


def _print_worst(evaluation: Evaluation, count: int) -> None:
    for key, result in evaluation.results.items():
        print(f"\nWorst queries of {key}, by average precision:")
        print_table(
            [f"{result.per_query[MAP.key][place]:.3f}", evaluation.corpus.names[evaluation.queries[place]]]
            for place in evaluation.worst_queries(key, count)
        )


def _print_robustness(robustness: Robustness) -> None:
    for metric in ROBUSTNESS_METRICS:
        print(f"{metric.label}. {metric.help}")
        rows = [
            [change.label, *(one[change.key][metric.key].text for one in robustness.standings.values())]
            for change in CHANGES
        ]
        print_table([["copy", *robustness.methods], *rows])
        print()
    print("± is half the 95% bootstrap interval.")


def _print_sweep(outcome: Sweep) -> None:
    names = [axis.parameter.name for axis in outcome.axes]
    rows = [
        [
            *map(value_text, point.values),
            *(f"{mean:.3f}" for mean in point.result.means.values()),
            point.dropped_text if outcome.has_bins else "-",
            point.result.standings[MAP.key].difference.signed_text,
            point.result.standings[MAP.key].verdict,
        ]
        for point in outcome.points
    ]
    heading = [*names, *(metric.label for metric in METRICS), "bins dropped", "mAP against the best", ""]
    print_table([heading, *rows])
