"""Measure every method on the Wang and Holidays photos, and rewrite the tables in docs/methods.md.

CDEBROWSER_DATA=/folder/with/wang/and/holidays python scripts/method_figures.py
"""

import argparse
import itertools
import sys
from collections.abc import Sequence
from pathlib import Path

from figures import DOCS, data_folder, rewrite_tables, table, without_points

from cdebrowser.engine.core.contract import ColorMethod, Method
from cdebrowser.engine.core.parameters import value_text
from cdebrowser.engine.registry import METHODS, make_method
from cdebrowser.evaluation import (
    Collection,
    DescriptorMemory,
    Evaluation,
    Robustness,
    Sweep,
    evaluate,
    measure_robustness,
    open_collection,
    sweep,
)
from cdebrowser.evaluation.measures import MAP, Estimate
from cdebrowser.evaluation.retrieval import Result
from cdebrowser.evaluation.robustness import CHANGES
from cdebrowser.evaluation.sweeps import RING_COUNT, SUN_TABLE_1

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
# fusion has a page and a script of its own, and is here only for re-ranking.
CLASSIC = [name for name, method in METHODS.items() if issubclass(method, ColorMethod)]
RERANKED = ["fusion", *CLASSIC]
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
    # A scene of Holidays has too few photos for P@10.
    head = ["Wang mAP", "Wang P@10", "Wang ANMRR", "Holidays mAP", "Holidays ANMRR"]
    rows = []
    for method in map(method_of, TABLED):
        wang, holidays = (result_of(evaluations[name], method).standings for name in ("Wang", "Holidays"))
        row = [code_of(method), with_interval(wang["map"]), f"{wang['p_at_10'].mean:.3f}"]
        row += [f"{wang['anmrr'].mean:.3f}", with_interval(holidays["map"]), f"{holidays['anmrr'].mean:.3f}"]
        rows.append(row)
    return table(["Method", *head], rows)


def lead(evaluation: Evaluation, first: Method, second: Method) -> str:
    """The first method's mAP minus the second's, in bold where the interval leaves out 0."""
    ours, theirs = (result_of(evaluation, method).standings[MAP.key] for method in (first, second))
    found = ours.minus(theirs)
    mark = "**" if found.clear else ""
    return f"{mark}{found.mean:+.3f}{mark} ({found.low:+.3f}, {found.high:+.3f})".replace("-", "−")


def reranking_table(evaluations: dict[str, Evaluation]) -> str:
    rows = []
    for name in RERANKED:
        plain, reranked = (make_method(name, rerank=rerank) for rerank in (False, True))
        gains = [lead(evaluation, reranked, plain) for evaluation in evaluations.values()]
        rows.append([f"`{name}`", *gains])
    return table(["Method", *(f"{name} mAP gain" for name in evaluations)], rows)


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


def quality_tables(collections: dict[str, Collection], memory: DescriptorMemory) -> dict[str, str]:
    methods = [method_of(text) for texts in (TABLED, *SUN, *ALAOUI) for text in texts]
    evaluations = {name: evaluate(one, methods, memory=memory) for name, one in collections.items()}
    for name, method in itertools.product(evaluations, map(make_method, CLASSIC)):
        seconds = result_of(evaluations[name], method).seconds_per_query
        print(f"{name}, {method.name}: {1000 * seconds:.2f} ms a query")
    leads = {"sun": lead_table(evaluations, SUN), "alaoui": lead_table(evaluations, ALAOUI)}
    return {"quality": quality_table(evaluations), **leads}


def reranking_tables(collections: dict[str, Collection], memory: DescriptorMemory) -> dict[str, str]:
    methods = [make_method(name, rerank=rerank) for name in RERANKED for rerank in (False, True)]
    with without_points():
        evaluations = {name: evaluate(one, methods, memory=memory) for name, one in collections.items()}
    return {"reranking": reranking_table(evaluations)}


def sweep_tables(collections: dict[str, Collection], memory: DescriptorMemory) -> dict[str, str]:
    thresholds, plain, improved = (
        {name: sweep(collection, method, axes, memory=memory) for name, collection in collections.items()}
        for method, axes in (
            (SUN_TABLE_1.method, SUN_TABLE_1.axes),
            (make_method("cde"), RING_COUNT.axes),
            (RING_COUNT.method, RING_COUNT.axes),
        )
    )
    return {"thresholds": threshold_table(thresholds), "rings": ring_table(plain, improved)}


def robustness_tables(collections: dict[str, Collection], memory: DescriptorMemory) -> dict[str, str]:
    found = measure_robustness(collections["Wang"], CLASSIC, sample=ROBUSTNESS_QUERIES, memory=memory)
    return {"robustness": robustness_table(found)}


# Each gives tables, by their names.
PARTS = {
    "quality": quality_tables,
    "reranking": reranking_tables,
    "sweeps": sweep_tables,
    "robustness": robustness_tables,
}


def measure_parts(data: Path, parts: Sequence[str]) -> dict[str, str]:
    collections = {name: open_collection(data / name.lower()) for name in ("Wang", "Holidays")}
    memory, tables = DescriptorMemory(), {}
    for part in parts:
        print(f"Measuring {part}", file=sys.stderr)
        tables |= PARTS[part](collections, memory)
    return tables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="default: all")
    parts = parser.parse_args().parts
    data = data_folder(parser, "wang", "holidays")
    rewrite_tables(DOCS / "methods.md", lambda: measure_parts(data, parts))


if __name__ == "__main__":
    main()
