"""Measure every method on the Wang and Holidays photos, and rewrite the tables in docs/methods.md.

CDEBROWSER_DATA=/folder/with/wang/and/holidays python scripts/method_figures.py
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from figures import DOCS, data_folder, rewrite_tables, table

from cdebrowser.engine.core.contract import ColorMethod, Method
from cdebrowser.engine.core.parameters import value_text
from cdebrowser.engine.registry import METHODS, make_method
from cdebrowser.evaluation import (
    DescriptorMemory,
    Evaluation,
    Robustness,
    Sweep,
    evaluate,
    measure_robustness,
    open_collection,
    sweep,
)
from cdebrowser.evaluation.edits import CHANGES
from cdebrowser.evaluation.intervals import BEHIND, Estimate, standings
from cdebrowser.evaluation.measures import MAP
from cdebrowser.evaluation.retrieval import Result
from cdebrowser.evaluation.sweeps import RING_COUNT, SUN_TABLE_1
from cdebrowser.progress import Task

ROBUSTNESS_QUERIES = 100

# Each pair is a method and the one that it should beat, as a name followed by its settings.
SUN = [
    ("cde", "histogram"),
    ("cde", "sch"),
    ("cde", "geostat"),
    ("geostat", "sch"),
    ("annular", "cde"),
    ("i-cde", "cde"),
    ("i-cde ring_weights=false area_weight=false", "cde"),
    ("i-cde drop_bins=false area_weight=false", "cde"),
    ("i-cde drop_bins=false ring_weights=false", "cde"),
]
ALAOUI = [
    ("cse", "local-l1 normalize=bin"),
    ("cse windows=4", "pmm windows=4 normalize=bin"),
    ("cse", "local-l1"),
    ("cse windows=4", "local-l1 windows=4"),
    ("cse windows=4", "pmm windows=4"),
    ("cse", "histogram bins=rgb512"),
    ("che", "cse"),
    ("che windows=4", "cse windows=4"),
    ("pmm", "local-l1"),
    ("pmm windows=4", "local-l1 windows=4"),
]
# fusion has a page and a script of its own.
CLASSIC = [name for name, method in METHODS.items() if issubclass(method, ColorMethod)]
TABLED = [*CLASSIC, "histogram bins=rgb512", "local-l1 normalize=bin", "pmm windows=4 normalize=bin"]


def method_of(text: str) -> Method:
    name, *settings = text.split()
    return make_method(name, **dict(setting.split("=") for setting in settings))


def code_of(method: Method) -> str:
    return f"`{' '.join([method.name, *method.setting_texts])}`"


def result_of(evaluation: Evaluation, method: Method) -> Result:
    return next(result for result in evaluation.results.values() if result.method == method)


def with_interval(estimate: Estimate) -> str:
    return f"{estimate.mean:.3f} ({estimate.low:.3f}–{estimate.high:.3f})"


def quality_table(evaluations: dict[str, Evaluation]) -> str:
    head = [f"{name} {measure}" for name in evaluations for measure in ("mAP", "P@10", "ANMRR")]
    rows = []
    for method in map(method_of, TABLED):
        row = [code_of(method)]
        for evaluation in evaluations.values():
            found = result_of(evaluation, method).standings
            row += [with_interval(found["map"]), f"{found['p_at_10'].mean:.3f}", f"{found['anmrr'].mean:.3f}"]
        rows.append(row)
    return table(["Method", *head], rows)


def lead(evaluation: Evaluation, first: Method, second: Method) -> str:
    """The first method's mAP minus the second's, in bold where the interval leaves out 0."""
    values = [result_of(evaluation, method).per_query for method in (first, second)]
    classes = evaluation.corpus.classes[evaluation.queries]
    ours, theirs = (found[MAP.key] for found in standings(values, [MAP], classes, evaluation.seed, Task()))
    # Only the worse of the two has a difference, and it is negative.
    sign, worse = (1, ours) if ours.mean < theirs.mean else (-1, theirs)
    low, high = sorted([sign * worse.difference.low, sign * worse.difference.high])
    mark = "**" if worse.verdict == BEHIND else ""
    return f"{mark}{sign * worse.difference.mean:+.3f}{mark} ({low:+.3f} to {high:+.3f})".replace("-", "−")


def lead_table(evaluations: dict[str, Evaluation], pairs: Sequence[tuple[str, str]]) -> str:
    rows = [
        [code_of(first), code_of(second), *(lead(found, first, second) for found in evaluations.values())]
        for first, second in (map(method_of, pair) for pair in pairs)
    ]
    return table(["Method", "Against", *(f"{name} mAP lead" for name in evaluations)], rows)


def robustness_table(robustness: Robustness) -> str:
    rows = []
    for key, method in robustness.methods.items():
        outcomes = (robustness.standings[key][change.key] for change in CHANGES)
        cells = [f"{found['found_first'].mean:.0%} ({found['score'].mean:.2f})" for found in outcomes]
        rows.append([code_of(method), *cells])
    return table(["Method", *(change.label for change in CHANGES)], rows)


def threshold_table(sweeps: dict[str, Sweep]) -> str:
    """A row for each alpha1 and a column for each alpha2. A cell holds each collection's mAP."""
    down, across = SUN_TABLE_1.axes
    cells = {
        points[0].values: " / ".join(f"{point.result.means[MAP.key]:.3f}" for point in points)
        for points in zip(*(one.points for one in sweeps.values()), strict=True)
    }
    rows = [[value_text(a), *(cells[a, b] for b in across.values)] for a in down.values]
    return table(["`alpha1`", *(f"`alpha2` {value_text(value)}" for value in across.values)], rows)


def ring_table(plain: dict[str, Sweep], improved: dict[str, Sweep]) -> str:
    head = [f"{name} {what}" for name in plain for what in ("`cde`", "`i-cde`", "bins dropped")]
    rows = [[value_text(rings)] for rings in RING_COUNT.values["rings"]]
    for name in plain:
        for row, first, second in zip(rows, plain[name].points, improved[name].points, strict=True):
            row += [f"{point.result.means[MAP.key]:.3f}" for point in (first, second)]
            row.append(f"{second.dropped_bins:.1f} of {second.occupied_bins:.1f}")
    return table(["Rings", *head], rows)


def measure_all(data: Path) -> dict[str, str]:
    """Each table of the page, by the name in its markers."""
    collections = {name: open_collection(data / name.lower()) for name in ("Wang", "Holidays")}
    methods = [method_of(text) for texts in (TABLED, *SUN, *ALAOUI) for text in texts]
    memory, evaluations = DescriptorMemory(), {}
    for name, collection in collections.items():
        print(f"Ranking {name}", file=sys.stderr)
        evaluations[name] = evaluate(collection, methods, memory=memory)
        for method in map(make_method, CLASSIC):
            seconds = result_of(evaluations[name], method).seconds_per_query
            print(f"{name}, {method.name}: {1000 * seconds:.2f} ms a query")
    print("Sweeping", file=sys.stderr)
    thresholds, plain, improved = (
        {name: sweep(collection, method, axes, memory=memory) for name, collection in collections.items()}
        for method, axes in (
            (SUN_TABLE_1.method, SUN_TABLE_1.axes),
            (make_method("cde"), RING_COUNT.axes),
            (RING_COUNT.method, RING_COUNT.axes),
        )
    )
    print("Searching Wang with changed copies", file=sys.stderr)
    defaults = [make_method(name) for name in CLASSIC]
    robustness = measure_robustness(collections["Wang"], defaults, sample=ROBUSTNESS_QUERIES, memory=memory)
    return {
        "quality": quality_table(evaluations),
        "sun": lead_table(evaluations, SUN),
        "thresholds": threshold_table(thresholds),
        "rings": ring_table(plain, improved),
        "alaoui": lead_table(evaluations, ALAOUI),
        "robustness": robustness_table(robustness),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.parse_args()
    data = data_folder(parser, "wang", "holidays")
    rewrite_tables(DOCS / "methods.md", lambda: measure_all(data))


if __name__ == "__main__":
    main()
