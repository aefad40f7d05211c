"""The grid of matches as a figure: the cards as they look, under the query and a key."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter

from cdebrowser.gui.context import Context
from cdebrowser.gui.search.card_bars import draw_bars
from cdebrowser.gui.search.cards import MatchGrid
from cdebrowser.gui.state.results import Card, Results
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.charts import draw_text
from cdebrowser.gui.widgets.figures import MARGIN, TALLEST, FigureFile
from cdebrowser.gui.widgets.grid import draw_picture, inside
from cdebrowser.gui.widgets.grid_layout import GridLayout
from cdebrowser.gui.widgets.images import to_image
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.gui.widgets.signals import TypedSignal
from cdebrowser.library.disk.atomic import write_file
from cdebrowser.library.disk.paths import printable
from cdebrowser.parallel import batched
from cdebrowser.progress import Task

_QUERY_WIDTH, _BARS_WIDTH = 96, 170
_WIDE_ENOUGH = 560  # for the query's picture and bars beside the words
_CARDS_AT_ONCE = 4
_PATIENCE = 0.05  # seconds until the job looks whether it was canceled


@dataclass(eq=False)
class _Saving:
    path: Path
    cards: list[Card]  # the grid's, when the user asked
    cells: list[int]
    places: GridLayout
    file: FigureFile
    drawn: threading.Event = field(default_factory=threading.Event)  # the last batch


class _Batch(NamedTuple):
    saving: _Saving
    places: Sequence[int]  # among its cells
    images: dict[int, QImage]  # by picture


class GridFigure(QObject):
    """Only the GUI thread may paint the cards. A job hands it a few at a time, and then writes the file."""

    _loaded = TypedSignal[_Batch]()  # from the worker

    def __init__(self, context: Context, grid: MatchGrid) -> None:
        super().__init__(grid)
        self._context, self._grid = context, grid
        self._saving: _Saving | None = None
        self.jobs: Jobs[str] = Jobs(self, saves_files=True)
        self.jobs.succeeded.connect(context.status.flash)
        self.jobs.busy_changed.connect(self._drop_if_ended)
        self._loaded.connect(self._draw_batch)
        context.status.add_progress(self.jobs)
        context.preferences.saving.connect(self._drop)

    def save(self) -> None:
        if path := dialogs.choose_figure_target(self._grid, "matches"):
            self._begin(path)

    def _chosen_cells(self) -> list[int]:
        """The selected matches if there are several, or else all."""
        selection = self._grid.selection
        return selection.cells() if selection.count > 1 else list(range(self._grid.count))

    def _begin(self, path: Path) -> None:
        self.jobs.cancel()
        self._drop()
        if not (places := self._grid.places):
            self._context.notices.say("The figure was not saved, since the search has no matches any more.")
            return
        fitting = places.cells_in(QRect(0, 0, places.size.width(), TALLEST - places.rect(0).height()))
        cells, head_height = self._chosen_cells()[: len(fitting)], self._head_height()
        height = head_height + places.rect(len(cells) - 1).bottom()
        size, title = QSize(places.size.width() + 2 * MARGIN, height + 2 * MARGIN), self._title(len(cells))
        file = FigureFile(title, size, path.suffix.lower())
        file.painter.fillRect(0, 0, size.width(), size.height(), theme.colors().canvas)
        head = QRectF(0, 0, size.width(), head_height + 2 * MARGIN)
        self._draw_head(file.painter, inside(head, MARGIN + 4), title)
        self._saving = _Saving(path, self._grid.cards, cells, places, file)
        self.jobs.start(partial(self._work, self._saving))

    def _work(self, saving: _Saving, task: Task) -> str:
        """The grid holds thumbnails only for the cards that have been in sight."""
        for places in batched(range(len(saving.cells)), _CARDS_AT_ONCE):
            task.report("Saving the figure", places[0], len(saving.cells))
            pictures = [saving.cards[saving.cells[place]].hit.picture for place in places]
            thumbnails = self._context.library.thumbnails(pictures)
            saving.drawn.clear()
            self._loaded.emit(_Batch(saving, places, {one: to_image(thumbnails[one]) for one in thumbnails}))
            while not saving.drawn.wait(_PATIENCE):
                task.check()
        write_file(saving.path, saving.file.content())
        return f"Saved {printable(saving.path)}"

    def _draw_batch(self, batch: _Batch) -> None:
        grid, saving = self._grid, batch.saving
        if saving is not self._saving:
            return
        if saving.cards is not grid.cards:
            self._begin(saving.path)  # the search was renewed meanwhile
            return
        painter, corner = saving.file.painter, QPointF(MARGIN, MARGIN + self._head_height())
        for place in batch.places:
            cell, area = saving.cells[place], QRectF(saving.places.rect(place)).translated(corner)
            painter.save()
            image = batch.images.get(saving.cards[cell].hit.picture)
            grid.paint_for_export(painter, inside(area, grid.cell_margin), cell, image)
            painter.restore()
        if batch.places[-1] == len(saving.cells) - 1:
            self._drop()
        saving.drawn.set()

    def _drop_if_ended(self, busy: bool) -> None:
        if not busy:
            self._drop()

    def _drop(self) -> None:
        if self._saving:
            self._saving.file.painter.end()
            self._saving = None

    def _head_height(self) -> int:
        return 4 * self._grid.fontMetrics().height() + theme.GAP

    def _title(self, shown: int) -> str:
        results, chosen = self._grid.results, len(self._chosen_cells())
        title = f"Matches for {results.input.name} · {results.matcher.title}" if results else "Pictures"
        return printable(title if shown == chosen else f"{title} · the first {shown:,} of {chosen:,}")

    def _draw_head(self, painter: QPainter, area: QRectF, title: str) -> None:
        colors, results, line = theme.colors(), self._grid.results, area.height() / 4
        if results and area.width() >= _WIDE_ENOUGH:
            area = self._draw_query(painter, area, results)
        painter.setFont(theme.font(bold=True))
        draw_text(painter, QRectF(area.left(), area.top(), area.width(), line), title, colors.text)
        painter.setFont(theme.font(0.8))
        painter.setPen(colors.muted)
        painter.drawText(
            area.adjusted(0, line + 2, 0, 0), Qt.TextFlag.TextWordWrap | Qt.TextFlag.TextDontClip, self._key()
        )

    def _draw_query(self, painter: QPainter, area: QRectF, results: Results) -> QRectF:
        """Returns the room that is left."""
        rest = QRectF(area)
        if results.input.has_picture and (image := self._context.thumbnails.of(results.input.source)):
            draw_picture(painter, QRectF(area.left(), area.top(), _QUERY_WIDTH, area.height()), image)
            rest.setLeft(rest.left() + _QUERY_WIDTH + theme.MARGIN)
        if results.measured and results.scale and self._context.match.overlays:
            bars = QRectF(rest.left(), area.top(), _BARS_WIDTH, area.height())
            chosen = self._context.match.chosen_among(results.measured.view.color_bins)
            draw_bars(painter, bars, results.measured, results.scale, ringed=chosen)
            rest.setLeft(bars.right() + theme.MARGIN)
        return rest

    def _key(self) -> str:
        results = self._grid.results
        if not (results and results.measured and self._context.match.overlays):
            return ""
        measure = results.measured.view.measure
        unit = f" ({measure.unit})" if measure.unit else ""
        if measure.logarithmic:
            unit += ", on a logarithmic scale"
        return (
            "Rings: the annular histogram of the underlined color. Bars: the largest colors, wide by their "
            f"share and high by {measure.label.lower()}{unit}. Dashes: the query’s value."
        )
