"""The timeline in the real window, on the library that `filters.fill` made."""

import gc
import time
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from cdebrowser import Library
from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.engine.core.contract import Matcher
from cdebrowser.gui.app import create_application
from cdebrowser.gui.shell.window import MainWindow
from cdebrowser.library.catalog.order import Order
from cdebrowser.library.filters.language import parse_filter
from cdebrowser.library.indexing.report import Report
from cdebrowser.progress import Task
from scripts.benchmark.filters import THUMBNAILS
from scripts.benchmark.window import _run


class _FilledLibrary(Library):
    """It has no files or descriptors, and its pictures share a few real thumbnails, each decoded anew."""

    def rescan(self, folders: list[Path], task: Task) -> Report:
        return Report()

    def warm_up(self, matcher: Matcher, task: Task) -> None:
        """It would look for a million files to describe."""

    def thumbnails(self, pictures: Iterable[int]) -> dict[int, Pixels]:
        real, load = self.catalog().pictures[: THUMBNAILS // 2].tolist(), super().thumbnails
        return {picture: load([real[picture % len(real)]]).popitem()[1] for picture in pictures}


def scrolling(cache: str, duration: float) -> dict[str, float]:
    create_application()
    with _FilledLibrary(cache) as library:
        window = MainWindow(library)
        window.resize(1440, 900)
        window.show()
        gc.freeze()  # as the app does
        page, scope, steps = window.pages.page("library"), window.context.scope, count()
        controller, bar = page.controller, page.view.verticalScrollBar()

        def scroll() -> None:
            """A fast wheel, and about once a second a jump to a far place."""
            distance = 60 if next(steps) % 60 else int(0.382 * bar.maximum())
            bar.setValue((bar.value() + distance) % (bar.maximum() + 1))

        changes = [
            page.view.selection.select_all,
            lambda: scope.set_terms(parse_filter("rating:>=3")),
            lambda: scope.set_terms(()),
            *(lambda order=order: controller.arrange(order) for order in reversed(Order)),
        ]

        def change() -> None:
            if changes and not controller.jobs.busy:
                changes.pop(0)()

        try:
            _run(lambda: page.view.count > 0)
            end = time.monotonic() + duration
            stall = _run(lambda: time.monotonic() > end, scroll)
            working = _run(lambda: not (changes or controller.jobs.busy), change)
        finally:
            window.close()
    return {"scrolling": stall, "working": working}
