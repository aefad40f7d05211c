"""The query's colors, each as the mean of its pixels."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QSizePolicy

from cdebrowser.engine.core.visuals import SHARE
from cdebrowser.gui.search.card_bars import MAIN_COLORS, main_bins
from cdebrowser.gui.search.parts import color_of, name_of
from cdebrowser.gui.state.match_selection import MatchSelection
from cdebrowser.gui.state.results import Measured
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import Chart
from cdebrowser.gui.widgets.grid import inside
from cdebrowser.gui.widgets.keys import ARROWS

_COLUMNS = MAIN_COLORS // 2
_ROW_HEIGHT = 30


class Swatches(Chart):
    def __init__(self, focus: MatchSelection) -> None:
        super().__init__("Colors in the query")
        self._focus = focus
        self._query: Measured | None = None
        self._all = False
        self.bins: list[int] = []
        self.selected: int | None = None
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        focus.changed.connect(self._follow)

    def show_all(self, shown: bool) -> None:
        self._all = shown
        self._follow()

    def place_of(self, bin: int) -> QRectF:
        down, across = divmod(self.bins.index(bin), _COLUMNS)
        pitch = self.width() / _COLUMNS
        return QRectF(across * pitch, down * _ROW_HEIGHT, pitch, _ROW_HEIGHT)

    def sizeHint(self) -> QSize:
        return QSize(160, _ROW_HEIGHT * -(-len(self.bins) // _COLUMNS))

    def draw(self, painter: QPainter, area: QRectF) -> None:
        colors = theme.colors()
        for bin in self.bins:
            place, chosen = self.place_of(bin), bin == self.selected
            if self._query and (color := color_of(bin, self._query.profile)):
                painter.setBrush(color)
                painter.setPen(QPen(theme.edge_for(color), 1))
                painter.drawRoundedRect(inside(place, 4.5 if chosen else 2.5), 4, 4)
            if chosen:
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.setPen(QPen(colors.accent if self.hasFocus() else colors.text, 2))
                painter.drawRoundedRect(inside(place, 1.5), theme.RADIUS, theme.RADIUS)

    def hover_lines(self, point: QPointF) -> Sequence[str]:
        return self._describe(self._bin_at(point))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._query and (bin := self._bin_at(event.position())) is not None:
            self._focus.choose(self._query.view.color_bins, bin)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        across, down = ARROWS.get(event.key(), (0, 0))
        if step := across + down * _COLUMNS:
            self._focus.step(step)
        else:
            super().keyPressEvent(event)

    def _follow(self) -> None:
        self._query = query = self._focus.results.measured if self._focus.results else None
        self.bins = []
        if query:
            self.selected = self._focus.bin_among(query.view.color_bins)
            own = self.selected if self.selected in query.bins_by_share else None
            self.bins = query.bins_by_share if self._all else main_bins(query, own)
            self.setAccessibleDescription(". ".join(self._describe(own)))
        self.updateGeometry()
        self.update()

    def _bin_at(self, point: QPointF) -> int | None:
        return next((bin for bin in self.bins if self.place_of(bin).contains(point)), None)

    def _describe(self, bin: int | None) -> list[str]:
        query = self._query
        if not query or bin is None or (place := query.profile.find(bin)) is None:
            return []
        color, measure = color_of(bin, query.profile), query.view.measure
        assert color
        lines = [f"{name_of(color)}, {SHARE.text(query.profile.shares[place])} of the picture"]
        return (
            lines
            if measure == SHARE
            else [*lines, f"{measure.label}: {measure.text(query.profile.values[place])}"]
        )
