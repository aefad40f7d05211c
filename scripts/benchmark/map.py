"""The map: the time of a first layout, and how smoothly the window moves it."""

import time
from collections.abc import Iterator
from itertools import count

from cdebrowser import Library, Task
from cdebrowser.engine.registry import make_method
from cdebrowser.evaluation.map.maps import library_map
from scripts.benchmark.probe import probe, seconds
from scripts.benchmark.row import Row, ms
from scripts.benchmark.workspace import Workspace

_SIZE = 10_000
_MOVING_SECONDS = 10


def map(workspace: Workspace) -> Iterator[Row]:
    size = min(_SIZE, workspace.sizes[-1])
    cache = workspace.cache(size)
    for method in ("fusion", "cde"):
        first, again = probe("map.laying_out", cache, method)
        measured = f"{first:.0f} s; {ms(again)} from the cache"
        yield Row(f"First map of {size:,} under `{method}`", measured, minor=method != "fusion")
    for marks, (frames, stall) in probe("map.moving", cache).items():
        work = f"Longest stall while moving its {marks}"
        measured = f"{ms(stall)}, at {frames:.0f} frames a second"
        yield Row(work, measured, minor=marks == "dots")


def laying_out(cache: str, name: str) -> tuple[float, float]:
    """Seconds without a stored layout, and then with it."""
    with Library(cache) as library:
        library.cache.descriptors.clear(f"map {name}")
        first, again = (seconds(lambda: library_map(library, make_method(name), Task())) for _ in range(2))
    return first, again


def moving(cache: str) -> dict[str, tuple[float, float]]:
    """Frames a second and the longest stall, while zooming in and out 60-fold and panning in each frame."""
    from PySide6.QtCore import QPointF

    from scripts.benchmark.window import _run, _window

    found = {}
    with _window(cache) as window:
        window.context.navigation.show_tab("lab")
        lab = window.pages.page("lab")
        lab.show_view(lab.map)
        canvas = lab.map.canvas
        _run(canvas.isVisible)
        for marks in ("thumbnails", "dots"):
            frames, end = count(), time.monotonic() + _MOVING_SECONDS

            def move(frames: Iterator[int] = frames) -> None:
                inward = 1 if next(frames) % 240 < 120 else -1
                canvas.zoom_by(1.035**inward)
                canvas.pan(QPointF(3, 2) * inward)
                canvas.repaint()

            canvas.as_dots = marks == "dots"
            canvas.fit()
            stall = _run(lambda end=end: time.monotonic() > end, move)
            found[marks] = next(frames) / _MOVING_SECONDS, stall
    return found
