"""The list of groups, one card each."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSignalBlocker, Signal
from PySide6.QtGui import QPainter

from cdebrowser.gui.cleanup.review import Review
from cdebrowser.gui.state.thumbnails import Thumbnails
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import draw_text
from cdebrowser.gui.widgets.grid import Grid, State, draw_frame, draw_picture, inside
from cdebrowser.library.paths import printable
from cdebrowser.library.storage import size_text
from cdebrowser.library.wording import plural

_ONE_COLUMN = 100_000  # a cell width that no window has room for twice


class GroupList(Grid):
    moved = Signal()

    def __init__(self, review: Review, thumbnails: Thumbnails) -> None:
        super().__init__("Groups of duplicates", _ONE_COLUMN)
        self._review, self._thumbnails = review, thumbnails
        self.setSelectionMode(Grid.SelectionMode.SingleSelection)
        self.setDragEnabled(False)
        self.setMinimumWidth(220)
        self.selectionModel().currentChanged.connect(self.moved)
        thumbnails.loaded.connect(self.redraw)

    @property
    def row(self) -> int:
        return self.currentIndex().row()

    def reload(self, row: int) -> None:
        """Show the review's groups as they are now, and go to that row or the last."""
        with QSignalBlocker(self):
            self.set_count(len(self._review.groups))
            self.go_to(row)
        self.moved.emit()  # the same row may hold another group now

    def go_to(self, row: int) -> None:
        self.setCurrentIndex(self.cell(min(max(row, 0), self.count - 1)))

    def redraw(self) -> None:
        self.viewport().update()

    def cell_height(self, width: int) -> int:
        return 3 * self.fontMetrics().height() + 3 * theme.GAP

    def describe(self, row: int) -> Sequence[str]:
        return _lines(self._review, row) if row < len(self._review.groups) else ()

    def paint_cell(self, painter: QPainter, area: QRectF, row: int, state: State) -> None:
        colors, group, inner = theme.colors(), self._review.groups[row], inside(area, 6)
        draw_frame(painter, area, state)
        frame = QRectF(inner.left(), inner.top(), inner.height() * 4 / 3, inner.height())
        side = frame.width() * self.devicePixelRatio()
        draw_picture(painter, frame, self._thumbnails.get(group.keeper.picture, side))
        line = inner.adjusted(frame.width() + theme.GAP, 0, 0, -inner.height() * 2 / 3)
        ticked = not self._review.ticked.isdisjoint(group.files)
        fonts = theme.font(bold=True), theme.font(0.9), theme.font(0.9)
        inks = colors.text, colors.text, colors.bad if ticked else colors.muted
        for text, font, ink in zip(self.describe(row), fonts, inks, strict=True):
            painter.setFont(font)
            draw_text(painter, line, text, ink)
            line.translate(0, line.height())


def _lines(review: Review, row: int) -> tuple[str, str, str]:
    group = review.groups[row]
    same = group.contents[group.keeper.hash] - 1
    edited = len(group.files) - 1 - same
    if same and edited:
        kinds = f"{same:,} identical, {edited:,} edited"
    else:
        noun = "copy" if same + edited == 1 else "copies"
        kinds = f"{same + edited:,} {'identical' if same else 'edited'} {noun}"
    ticked = len(review.ticked.intersection(group.files)) if review.ticked else 0
    state = f"{plural(ticked, 'file')} to trash" if ticked else f"{size_text(group.spare_bytes)} to spare"
    return printable(group.keeper.path.name), kinds, state
