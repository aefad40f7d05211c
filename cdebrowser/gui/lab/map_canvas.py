"""The map as a mosaic of thumbnails or as dots, and under mouse and keys: pan, zoom, lasso and select."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPen,
    QPolygonF,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip

from cdebrowser.engine.core.arrays import Floats, Ints, Mask
from cdebrowser.gui.lab.map_controller import NO_ROWS, MapController
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import clamp
from cdebrowser.gui.widgets.controls import tooltip
from cdebrowser.gui.widgets.grid import inside
from cdebrowser.gui.widgets.images import middle_square
from cdebrowser.gui.widgets.keys import ARROWS, ENTER
from cdebrowser.gui.widgets.page import Selected
from cdebrowser.gui.widgets.zoom import ZOOM_STEP, Camera, ZoomView

_LEVELS_PER_DOUBLING = 3  # the mosaic is regrouped this often while zooming, and only grows in between
_SMALLEST_TILE, _LARGEST_TILE = 48, 150
_MOST_CELLS = 800  # in the view, so that their thumbnails fit in memory and a frame stays quick
_LEAST_ZOOM, _MOST_ZOOM = 0.5, 1000
_DOT_REACH = 8  # pixels from the pointer
_UNSELECTED_OPACITY = 0.3
_EDGE = 70  # pixels; the map moves on when the keyboard gets this close to the view's edge
_Key, _Modifier = Qt.Key, Qt.KeyboardModifier
_ZOOM_KEYS: dict[int, float] = {
    _Key.Key_Plus: ZOOM_STEP,
    _Key.Key_Equal: ZOOM_STEP,
    _Key.Key_Minus: 1 / ZOOM_STEP,
}
_OWN_KEYS = {*_ZOOM_KEYS, *ENTER, _Key.Key_Home}


def camera_showing(points: Floats, width: float, height: float) -> Camera:
    if not len(points):
        return Camera(QPointF(), 1)
    low, high = points.min(axis=0), points.max(axis=0)
    scale = np.min(np.maximum((width, height), 1) / np.maximum(high - low, 1))
    return Camera(QPointF(*((low + high) / 2).tolist()), float(scale))


def project(points: Floats, camera: Camera, width: int, height: int) -> tuple[Floats, Floats]:
    """Their x and y in the view."""
    x = (points[:, 0] - camera.center.x()) * camera.scale + width / 2
    y = (points[:, 1] - camera.center.y()) * camera.scale + height / 2
    return x, y


class Mosaic:
    """Square cells, fixed to the map. Each shows the first of its pictures, or of its selected ones."""

    def __init__(
        self,
        points: Floats,
        shown: Mask,
        selected: Mask,
        camera: Camera,
        width: int,
        height: int,
        side: float,
    ) -> None:
        step = 2 ** (round(math.log2(side / camera.scale) * _LEVELS_PER_DOUBLING) / _LEVELS_PER_DOUBLING)
        self.side = step * camera.scale
        left, top = (
            camera.center.x() - width / 2 / camera.scale,
            camera.center.y() - height / 2 / camera.scale,
        )
        first_column, first_row = math.floor(left / step), math.floor(top / step)
        self._left = (first_column * step - left) * camera.scale
        self._top = (first_row * step - top) * camera.scale
        self._columns, rows = math.ceil(width / self.side) + 1, math.ceil(height / self.side) + 1
        x, y = np.floor(points[:, 0] / step) - first_column, np.floor(points[:, 1] / step) - first_row
        self.members: Ints = np.flatnonzero(shown & (x >= 0) & (x < self._columns) & (y >= 0) & (y < rows))
        self._cells = (y[self.members] * self._columns + x[self.members]).astype(np.intp)
        # Each cell takes its lowest row, where those that are not selected count on from the last.
        count = len(points)
        firsts = np.full(self._columns * rows, 2 * count)
        np.minimum.at(
            firsts, self._cells, np.where(selected[self.members], self.members, self.members + count)
        )
        filled = np.flatnonzero(firsts < 2 * count)
        self.rows: Ints = firsts[filled] % max(count, 1)  # the picture on each tile
        self.counts: Ints = np.bincount(self._cells, minlength=len(firsts))[filled]
        self.x, self.y = self._centers(filled)

    def member_centers(self) -> tuple[Floats, Floats]:
        """The middle of the tile that stands for each of `members`."""
        return self._centers(self._cells)

    def _centers(self, cells: Ints) -> tuple[Floats, Floats]:
        down, across = np.divmod(cells, self._columns)
        return self._left + (across + 0.5) * self.side, self._top + (down + 0.5) * self.side


def draw_dots(
    canvas: NDArray[np.uint32], x: Floats, y: Floats, colors: NDArray[np.uint32], size: int
) -> None:
    """Round dots of this diameter. Painting 100,000 one by one would take a second."""
    height, width = canvas.shape
    left, top = np.floor(x - (size - 1) / 2), np.floor(y - (size - 1) / 2)
    inside = np.flatnonzero((left >= 0) & (left <= width - size) & (top >= 0) & (top <= height - size))
    offsets = np.arange(size) - (size - 1) / 2
    down, across = np.nonzero(np.hypot(offsets[:, None], offsets) <= size / 2)
    starts = top[inside].astype(np.intp) * width + left[inside].astype(np.intp)
    canvas.ravel()[starts[:, None] + (down * width + across)] = colors[inside, None]


def enclosed(x: Floats, y: Floats, outline: Floats, width: int, height: int) -> Mask:
    """Which places of the view lie within the outline."""
    area = np.zeros((height + 2, width + 2), np.uint8)
    cv2.fillPoly(area[1:-1, 1:-1], [outline.round().astype(np.int32)], 1)
    return np.asarray(
        area[(y + 1).clip(0, height + 1).astype(np.intp), (x + 1).clip(0, width + 1).astype(np.intp)] > 0
    )


class Mark(NamedTuple):
    """A tile or a dot."""

    row: int  # of the picture that it shows
    pictures: int  # that it stands for


class MapCanvas(ZoomView):
    """It is also the PictureView that the window's commands act on."""

    cell_width, cell_width_range = 0, None

    def __init__(self, controller: MapController) -> None:
        super().__init__("Map")
        self.controller = controller
        self.colors: NDArray[np.uint32] = np.zeros(0, np.uint32)  # of each picture, as 0xffRRGGBB
        self._whole = self.chosen_camera = Camera(QPointF(), 1)
        self._fitted = self._whole  # on the pictures that pass the filters
        self.as_dots = False
        self.lasso: list[QPointF] = []
        self._pressed: QPointF | None = None  # where the pointer was last, while its button is down
        self._dragging = False
        self.use_lasso(False)
        self.setAccessibleDescription(
            "Arrows select, Return searches, plus and minus zoom, and Home shows all."
        )
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        controller.selection_changed.connect(self.update)

    @property
    def points(self) -> Floats:
        return self.controller.map.points if self.controller.map else np.zeros((0, 2))

    def fitting_camera(self) -> Camera:
        return self._whole

    def limited(self, scale: float) -> float:
        return clamp(scale, _LEAST_ZOOM * self._whole.scale, _MOST_ZOOM * self._whole.scale)

    def fit(self) -> None:
        """Show all pictures that pass the filters."""
        self._whole, shown = self._showing(self.points), self.controller.shown
        self._fitted = self._showing(self.points[shown]) if shown.any() else self._whole
        self.look(self._fitted)

    def mosaic(self) -> Mosaic:
        """Tiles grow as the view closes in, and are larger on a map of few pictures."""
        area, controller = self.width() * self.height(), self.controller
        least = max(_SMALLEST_TILE, math.sqrt(area / _MOST_CELLS))
        zoom = max(1, self.camera.scale / self._whole.scale)
        side = min(_LARGEST_TILE, max(least * zoom**0.25, 0.4 * math.sqrt(area / max(len(self.points), 1))))
        return Mosaic(
            self.points, controller.shown, controller.selected, self.camera, self.width(), self.height(), side
        )

    def marks(self) -> tuple[Ints, Floats, Floats, Ints]:
        """Each tile's or dot's picture, its place in the view, and how many pictures it stands for."""
        if not self.as_dots:
            mosaic = self.mosaic()
            return mosaic.rows, mosaic.x, mosaic.y, mosaic.counts
        rows = np.flatnonzero(self.controller.shown)
        return rows, *project(self.points[rows], self.camera, self.width(), self.height()), np.ones_like(rows)

    def mark_at(self, point: QPointF) -> Mark | None:
        rows, x, y, counts = self.marks()
        gaps = np.maximum(np.abs(x - point.x()), np.abs(y - point.y()))
        if not len(rows) or gaps.min() > (_DOT_REACH if self.as_dots else self.mosaic().side / 2):
            return None
        return Mark(int(rows[gaps.argmin()]), int(counts[gaps.argmin()]))

    def lassoed(self) -> Ints:
        """A tile is taken with all the pictures that it stands for."""
        if self.as_dots:
            rows, x, y, _ = self.marks()
        else:
            mosaic = self.mosaic()
            rows, (x, y) = mosaic.members, mosaic.member_centers()
        outline = np.array([(point.x(), point.y()) for point in self.lasso])
        return rows[enclosed(x, y, outline, self.width(), self.height())]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._whole = self._showing(self.points)
        if self.camera == self._fitted and event.size().width() != event.oldSize().width():
            self.fit()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        colors = theme.colors()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # hundreds of tiles are quicker so
        painter.fillRect(area, colors.canvas)
        if len(self.colors) == len(self.points):
            paint_marks = self._paint_dots if self.as_dots else self._paint_tiles
            paint_marks(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colors.accent, 2))
        painter.setBrush(theme.faded(colors.accent, 0.15))
        painter.drawPolygon(QPolygonF(self.lasso))

    def paint_for_export(self, painter: QPainter) -> None:
        """What is in sight. Each dot is a shape of its own, where the screen gets one image of all."""
        if not self.as_dots:
            self._paint_tiles(painter)
            return
        rows, x, y, _ = self.marks()
        in_sight = (x >= 0) & (x <= self.width()) & (y >= 0) & (y <= self.height())
        radius = self._dot_size(len(rows)) / 2
        painter.setPen(Qt.PenStyle.NoPen)
        for among, colors in self._dot_layers(rows):
            for color in np.unique(colors[rows[among]]).tolist():
                painter.setBrush(QColor.fromRgb(color))
                for place in np.flatnonzero(among & in_sight & (colors[rows] == color)).tolist():
                    painter.drawEllipse(QPointF(x[place], y[place]), radius, radius)

    def _dot_size(self, count: int) -> float:
        crowding = count / max(1, self.camera.scale / self._whole.scale) ** 2
        return min(9, max(2, 250 / math.sqrt(crowding + 1)))

    def _dot_layers(self, rows: Ints) -> list[tuple[Mask, NDArray[np.uint32]]]:
        """Which of the rows to paint, and in which colors. Selected dots lie on top of gray ones."""
        selected = self.controller.selected[rows]
        if not selected.any():
            return [(~selected, self.colors)]
        return [(~selected, np.full_like(self.colors, theme.colors().line.rgb())), (selected, self.colors)]

    def _showing(self, points: Floats) -> Camera:
        margin = 2 * max(_SMALLEST_TILE * 1.2, min(_LARGEST_TILE, self.height() / math.sqrt(len(points) + 1)))
        return camera_showing(points, self.width() - margin, self.height() - margin)

    def _paint_tiles(self, painter: QPainter) -> None:
        controller, mosaic, colors = self.controller, self.mosaic(), theme.colors()
        side, wanted = round(mosaic.side) - 2, mosaic.side * self.devicePixelRatioF()
        veil = (
            theme.faded(colors.canvas, 1 - _UNSELECTED_OPACITY) if len(controller.selected_rows) > 1 else None
        )
        painter.setFont(theme.font(0.7))
        parts = (mosaic.rows, mosaic.x, mosaic.y, mosaic.counts)
        for row, x, y, count in zip(*(part.tolist() for part in parts), strict=True):
            tile = QRectF(round(x - side / 2), round(y - side / 2), side, side)
            painter.fillRect(tile, QColor.fromRgb(int(self.colors[row])))
            if (image := controller.thumbnail(row, wanted)) is not None:
                painter.drawImage(inside(tile, 3), image, QRectF(middle_square(image)))
            if count > 1:
                _draw_count(painter, tile, count)
            if row == controller.current:
                painter.setPen(QPen(colors.text, 3))
                painter.drawRect(tile)
            elif veil and not controller.selected[row]:
                painter.fillRect(tile, veil)

    def _paint_dots(self, painter: QPainter) -> None:
        controller, ratio, ground = self.controller, self.devicePixelRatioF(), theme.colors().canvas
        rows, x, y, _ = self.marks()
        canvas = np.full((round(self.height() * ratio), round(self.width() * ratio)), ground.rgb(), np.uint32)
        size = round(ratio * self._dot_size(len(rows)))
        for among, colors in self._dot_layers(rows):
            draw_dots(canvas, x[among] * ratio, y[among] * ratio, colors[rows[among]], size)
        image = QImage(canvas.data, canvas.shape[1], canvas.shape[0], QImage.Format.Format_RGB32)
        painter.drawImage(QRectF(self.rect()), image)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.colors().text, 2))
        for place in np.flatnonzero(rows == controller.current).tolist():
            painter.drawEllipse(QPointF(x[place], y[place]), 8, 8)

    @property
    def selected(self) -> Selected:
        return self.controller.selection

    def set_cell_width(self, width: int) -> None:
        """Tiles follow the zoom."""

    def step(self, step: int) -> None:
        self._move(step, 0, add=False)

    def use_lasso(self, on: bool) -> None:
        self.lasso_on = on
        self.setCursor(Qt.CursorShape.CrossCursor if on else Qt.CursorShape.OpenHandCursor)

    def event(self, event: QEvent) -> bool:
        is_shortcut = event.type() == QEvent.Type.ShortcutOverride
        if is_shortcut and isinstance(event, QKeyEvent) and event.key() in _OWN_KEYS:
            event.accept()
        elif isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            lines = self.describe(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(*lines) if lines else "", self)
        else:
            return super().event(event)
        return True

    def describe(self, point: QPointF) -> list[str]:
        if not ((shown := self.controller.map) and (mark := self.mark_at(point))):
            return []
        lines = [shown.path_of(mark.row).name]
        lines += [f"{name}: {one.names[one.groups[mark.row]]}" for name, one in shown.groupings.items()]
        if mark.pictures > 1:
            lines.append(f"Zoom in to see {mark.pictures - 1:,} more here")
        return lines

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._dragging = event.position(), False
            if self.lasso_on or event.modifiers() & _Modifier.ShiftModifier:
                self.lasso = [event.position()]
        elif (mark := self.mark_at(event.position())) and not self.controller.selected[mark.row]:
            self.controller.select(np.array([mark.row]))  # for the context menu

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        moved = event.position() - self._pressed
        if self._dragging or moved.manhattanLength() >= QApplication.startDragDistance():
            self._pressed, self._dragging = event.position(), True
            if self.lasso:
                self.lasso.append(event.position())
                self.update()
            else:
                self.pan(moved)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or event.button() != Qt.MouseButton.LeftButton:
            return
        controller, add = self.controller, bool(event.modifiers() & _Modifier.ControlModifier)
        if self._dragging and self.lasso:
            controller.select(self.lassoed(), add=add)
        elif not self._dragging:
            mark = self.mark_at(event.position())
            if mark and add:
                controller.select(np.setxor1d(controller.selected_rows, [mark.row]), mark.row)
            elif mark and not self.lasso:
                controller.search(mark.row)
            else:
                controller.select(np.array([mark.row]) if mark else NO_ROWS)
        self._pressed, self.lasso = None, []
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        controller, key = self.controller, event.key()
        if key in ARROWS:
            self._move(*ARROWS[key], add=bool(event.modifiers() & _Modifier.ShiftModifier))
        elif key in _ZOOM_KEYS:
            self.zoom_by(_ZOOM_KEYS[key], self._current_place())
        elif key == _Key.Key_Home:
            self.fit()
        elif key in ENTER and controller.current is not None:
            controller.search(controller.current)
        elif key == _Key.Key_Escape:
            controller.select(NO_ROWS)
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            controller.select(np.flatnonzero(controller.shown), controller.current)
        else:
            super().keyPressEvent(event)

    def _current_place(self) -> QPointF | None:
        if (row := self.controller.current) is None:
            return None
        return self.transform().map(QPointF(*self.points[row].tolist()))

    def _move(self, right: int, down: int, *, add: bool) -> None:
        """Select the nearest mark in that direction, or at first the one in the middle."""
        rows, x, y, _ = self.marks()
        if (start := self._current_place()) is None:
            costs = np.hypot(x - self.width() / 2, y - self.height() / 2)
        else:
            own = np.flatnonzero(rows == self.controller.current)
            x, y = (x - x[own[0]], y - y[own[0]]) if len(own) else (x - start.x(), y - start.y())
            ahead, aside = x * right + y * down, np.abs(x * down + y * right)
            costs = np.where(ahead > 0, ahead + 3 * aside, np.inf)
        if not np.isfinite(costs).any():
            self.pan(QPointF(right, down) * -_EDGE)
            return
        row = int(rows[costs.argmin()])
        self.controller.select(np.array([row]), row, add=add)
        if place := self._current_place():
            inner_x = clamp(place.x(), _EDGE, self.width() - _EDGE)
            inner_y = clamp(place.y(), _EDGE, self.height() - _EDGE)
            self.pan(QPointF(inner_x, inner_y) - place)


def _draw_count(painter: QPainter, tile: QRectF, count: int) -> None:
    text, metrics = f"{count:,}", painter.fontMetrics()
    tag = QRectF(0, 0, metrics.horizontalAdvance(text) + 5, metrics.height() - 2)
    tag.moveBottomRight(tile.bottomRight() - QPointF(3, 3))
    painter.fillRect(tag, QColor(0, 0, 0, 150))
    painter.setPen(Qt.GlobalColor.white)
    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
