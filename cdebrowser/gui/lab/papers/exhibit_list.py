"""The papers' figures and tables as a list. A click or Return opens one."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from cdebrowser.evaluation.papers import EXHIBITS, Exhibit, Setup
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import tooltip
from cdebrowser.gui.widgets.keys import ENTER
from cdebrowser.gui.widgets.signals import TypedSignal


class ExhibitList(QListWidget):
    chosen = TypedSignal[Exhibit]()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Figures and tables")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._exhibits: dict[int, Exhibit] = {}  # by row
        for place, exhibit in enumerate(EXHIBITS):
            if not place or exhibit.paper != EXHIBITS[place - 1].paper:
                heading = QListWidgetItem(exhibit.paper, self)
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setFont(theme.font(bold=True))
            self._exhibits[self.count()] = exhibit
            where = ["Runs in Evaluate, on your collection."] * isinstance(exhibit.content, Setup)
            QListWidgetItem(f"{exhibit.name}: {exhibit.title}", self).setToolTip(
                tooltip(exhibit.note, *where)
            )
        for row in range(self.count()):
            self.item(row).setSizeHint(QSize(0, self.fontMetrics().height() + 12))
        self.itemClicked.connect(self._choose)

    def row_of(self, exhibit: Exhibit) -> int:
        return next(row for row, one in self._exhibits.items() if one is exhibit)

    def select(self, exhibit: Exhibit) -> None:
        self.setCurrentRow(self.row_of(exhibit))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self._choose(self.currentItem())
        else:
            super().keyPressEvent(event)

    def _choose(self, item: QListWidgetItem) -> None:
        if exhibit := self._exhibits.get(self.row(item)):
            self.chosen.emit(exhibit)
