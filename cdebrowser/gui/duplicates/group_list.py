"""The list of groups. Only the rows in sight are painted."""

from typing import TypeAlias

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from cdebrowser.gui.duplicates.review import Review
from cdebrowser.gui.kit import theme
from cdebrowser.gui.kit.images import fitted
from cdebrowser.gui.kit.widgets import plural
from cdebrowser.gui.thumbnails import Thumbnails
from cdebrowser.library.paths import printable
from cdebrowser.library.storage import size_text

Index: TypeAlias = QModelIndex | QPersistentModelIndex


class GroupList(QListView):
    moved = Signal()

    def __init__(self, review: Review, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._model = _Model(review, self)
        self.setModel(self._model)
        self.setItemDelegate(_Card(review, thumbnails, self))
        self.setAccessibleName("Groups of duplicates")
        self.setProperty("surface", "canvas")
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(220)
        self.selectionModel().currentChanged.connect(self.moved)
        thumbnails.loaded.connect(self.redraw)

    @property
    def row(self) -> int:
        return self.currentIndex().row()

    def reload(self, row: int) -> None:
        """Show the review's groups as they are now, and go to that row or the last."""
        scrolled = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.endResetModel()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        self.go_to(row)

    def go_to(self, row: int) -> None:
        self.setCurrentIndex(self._model.index(min(max(row, 0), self._model.rowCount() - 1)))

    def redraw(self) -> None:
        self.viewport().update()


class _Model(QAbstractListModel):
    def __init__(self, review: Review, parent: QListView) -> None:
        super().__init__(parent)
        self._review = review

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._review.groups)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return ", ".join(_lines(self._review, index.row()))
        return None


class _Card(QStyledItemDelegate):
    def __init__(self, review: Review, thumbnails: Thumbnails, parent: QListView) -> None:
        super().__init__(parent)
        self._review, self._thumbnails = review, thumbnails

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 3 * option.fontMetrics.height() + 3 * theme.GAP)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colors, group = theme.colors(), self._review.groups[index.row()]
        card = QRectF(option.rect).adjusted(theme.GAP, theme.TIGHT + 1, -theme.TIGHT, -1)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colors.card)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(colors.accent, 2 if option.state & QStyle.StateFlag.State_HasFocus else 1))
            painter.setBrush(theme.mix(colors.card, colors.accent, 0.15))
        painter.drawRoundedRect(card, theme.RADIUS, theme.RADIUS)

        inner = card.adjusted(6, 6, -6, -6)
        frame = QRectF(inner.left(), inner.top(), inner.height() * 4 / 3, inner.height())
        side = frame.width() * painter.device().devicePixelRatio()
        if (image := self._thumbnails.get(group.keeper.picture, side)) is not None:
            painter.drawImage(fitted(image.size(), frame), image)
        line = inner.adjusted(frame.width() + theme.GAP, 0, 0, -inner.height() * 2 / 3)
        ticked = not self._review.ticked.isdisjoint(group.files)
        fonts = theme.font(bold=True), theme.font(0.9), theme.font(0.9)
        pens = colors.text, colors.text, colors.bad if ticked else colors.muted
        for text, font, pen in zip(_lines(self._review, index.row()), fonts, pens, strict=True):
            painter.setFont(font)
            painter.setPen(pen)
            shortened = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideMiddle, int(line.width())
            )
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, shortened)
            line.translate(0, line.height())
        painter.restore()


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
