"""One method evaluated over a grid of one or two of its parameters."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cdebrowser.engine.core.contract import ColorMethod, Method
from cdebrowser.engine.core.parameters import Parameter, Value, parameters_of
from cdebrowser.engine.registry import make_method
from cdebrowser.errors import ParameterError
from cdebrowser.evaluation.collection import Collection
from cdebrowser.evaluation.corpus import Corpus, DescriptorMemory
from cdebrowser.evaluation.naming import as_method
from cdebrowser.evaluation.retrieval import Evaluation, Result, evaluate
from cdebrowser.progress import Task

MAX_SETTINGS = 400
_AROUND_DEFAULT = {int: (0.2, 0.4, 0.6, 1, 1.5, 2, 3), float: (0.5, 0.75, 1, 1.25, 1.5)}


@dataclass(frozen=True)
class Axis:
    parameter: Parameter
    values: tuple[Value, ...]


@dataclass(frozen=True)
class Preset:
    """A sweep that answers a question which a paper raises."""

    label: str
    method: Method
    values: Mapping[str, tuple[Value, ...]]  # by parameter name

    @property
    def axes(self) -> list[Axis]:
        return [make_axis(self.method, name, values) for name, values in self.values.items()]


# Sun's ranges are 0.004 to 0.009 and 3.3 to 4.8. The grid reaches past them, and alpha1 = 0 drops nothing.
SUN_TABLE_1 = Preset(
    "Sun’s Table 1",
    make_method("i-cde"),
    {"alpha1": (0, 0.002, 0.004, 0.007, 0.009, 0.02), "alpha2": (2.3, 3.3, 3.8, 4.8, 5.8)},
)
RING_COUNT = Preset("Ring count", make_method("i-cde"), {"rings": (2, 4, 6, 10, 15, 20, 30)})
PRESETS = (SUN_TABLE_1, RING_COUNT)


@dataclass(frozen=True)
class Point:
    """One setting of the grid."""

    values: tuple[Value, ...]  # one for each axis
    result: Result
    dropped_bins: float  # left out of the score, as a mean per picture
    occupied_bins: float


@dataclass(frozen=True)
class Sweep:
    method: Method
    axes: tuple[Axis, ...]
    points: tuple[Point, ...]  # the last axis runs fastest
    evaluation: Evaluation

    @property
    def has_bins(self) -> bool:
        return isinstance(self.method, ColorMethod)


def suggested_values(parameter: Parameter) -> tuple[Value, ...]:
    """Values worth trying: all of them where there are few, and otherwise some around the default."""
    default = parameter.default
    if parameter.choices:
        return parameter.choices
    if isinstance(default, bool | str):
        return (False, True)
    if isinstance(default, int) and parameter.high - parameter.low < 8:
        return tuple(range(int(parameter.low), int(parameter.high) + 1))
    wanted = default * np.array(_AROUND_DEFAULT[type(default)])
    numbers = wanted if default else np.linspace(parameter.low, parameter.high, 5)
    rounded = np.clip(numbers, parameter.low, parameter.high).round(0 if isinstance(default, int) else 10)
    return tuple(dict.fromkeys(map(parameter.accept, rounded.tolist())))


def make_axis(method: Method | str, name: str, values: str | Sequence[object] = "") -> Axis:
    """Text lists values, as in `4, 6, 10`, or ranges, as in `2:20:2`. Empty text gives suggested values."""
    method = as_method(method)
    parameters = {parameter.name: parameter for parameter in parameters_of(method)}
    if name not in parameters:
        raise ParameterError(f"{method.name} has no parameter {name!r}. It takes: {', '.join(parameters)}.")
    parameter = parameters[name]
    if isinstance(values, str):
        values = [
            value for item in re.split(r"[,;\s]+", values) if item for value in _expand(parameter, item)
        ]
    return Axis(parameter, tuple(dict.fromkeys(map(parameter.accept, values))) or suggested_values(parameter))


def settings_of(method: Method, axes: Sequence[Axis]) -> Mapping[tuple[Value, ...], Method]:
    """The method at each point of the grid."""
    names = [axis.parameter.name for axis in axes]
    if len(names) not in (1, 2) or len(set(names)) < len(names):
        raise ParameterError("A sweep takes one parameter, or two different ones.")
    if (count := math.prod(len(axis.values) for axis in axes)) > MAX_SETTINGS:
        raise ParameterError(
            f"That is {count:,} settings, over the limit of {MAX_SETTINGS}. Use fewer values."
        )
    grid = itertools.product(*(axis.values for axis in axes))
    return {values: method.with_settings(**dict(zip(names, values, strict=True))) for values in grid}


def sweep(
    collection: Collection,
    method: Method | str,
    axes: Sequence[Axis],
    *,
    sample: int | None = None,
    seed: int = 0,
    memory: DescriptorMemory | None = None,
    task: Task | None = None,
) -> Sweep:
    """Every setting sees the same queries, so its difference from the best one is paired."""
    method = as_method(method)
    task, settings = task or Task(), settings_of(method, axes)
    evaluation = evaluate(
        collection, [*settings.values()], sample=sample, seed=seed, memory=memory, task=task
    )
    points = []
    for done, (values, result) in enumerate(zip(settings, evaluation.results.values(), strict=True)):
        task.report("Counting dropped bins", done, len(settings))
        points.append(Point(values, result, *_bin_counts(result.method, evaluation.corpus, task)))
    return Sweep(method, tuple(axes), tuple(points), evaluation)


def _expand(parameter: Parameter, item: str) -> Sequence[object]:
    if ":" not in item:
        return [item]
    try:
        first, last, *rest = map(float, item.split(":"))
        (step,) = rest or [parameter.step]
        count = math.floor((last - first) / step + 1e-9) + 1
    except (ValueError, ArithmeticError):
        count = 0
    if not 0 < count <= MAX_SETTINGS:
        raise ParameterError(
            f"Write a range of {parameter.name} as FIRST:LAST:STEP, such as 2:20:2, "
            f"with at most {MAX_SETTINGS} values, not {item!r}."
        )
    return [round(first + place * step, 12) for place in range(count)]


def _bin_counts(method: Method, corpus: Corpus, task: Task) -> tuple[float, float]:
    """How many bins a picture loses and how many it has, on average."""
    dropped = occupied = 0
    if isinstance(method, ColorMethod):
        for descriptor in corpus.descriptors[method.feature]:
            task.check()
            lost = method.profile(descriptor).dropped
            dropped, occupied = dropped + int(lost.sum()), occupied + len(lost)
    return dropped / len(corpus), occupied / len(corpus)
