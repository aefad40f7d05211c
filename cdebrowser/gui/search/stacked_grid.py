"""A grid of matches in which copies of one photo lie under one card until they are opened."""

from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from cdebrowser.gui.search.result_grid import ResultGrid
from cdebrowser.gui.state.matches import Matches
from cdebrowser.gui.state.results import Card
from cdebrowser.gui.state.stacks import Stack
from cdebrowser.gui.state.thumbnails import Thumbnails
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import CENTER, draw_text

_TAG_TEXT = 0.85


class StackedGrid(ResultGrid):
    def __init__(self, name: str, thumbnails: Thumbnails, cell_width: int) -> None:
        super().__init__(name, thumbnails, cell_width)
        self._matches: Matches | None = None
        self._stacked = True
        self._opened: set[Path] = set()  # the top files of the open stacks
        self._stack_of: dict[Card, Stack] = {}
        self.first_weak_row: int | None = None

    @property
    def shows_ranks(self) -> bool:
        """Among stacks, ranks would have gaps and be out of order."""
        return bool(self.results) and not self._stacked

    def show_matches(self, matches: Matches | None) -> None:
        """Leaves nothing selected."""
        if not (matches and self._matches and matches.found.input is self._matches.found.input):
            self._opened.clear()
        self._matches = matches
        self._arrange()

    def set_stacked(self, stacked: bool) -> None:
        self._stacked = stacked
        self._rearrange(self.card)

    def toggle_stack(self, row: int) -> None:
        if row >= 0 and len(stack := self._stack_of[self.cards[row]]) > 1:
            self._opened ^= {stack[0].hit.path}
            self._rearrange(stack[0])

    def is_weak(self, card: Card) -> bool:
        return all(map(super().is_weak, self._stack_of[card]))

    def stack_text(self, row: int) -> str:
        card = self.cards[row]
        if len(stack := self._stack_of[card]) == 1:
            return ""
        if stack[0].hit.path not in self._opened:
            return f"{len(stack):,} copies"
        return (
            f"Best of {len(stack):,}" if card is stack[0] else f"{stack.index(card) + 1:,} of {len(stack):,}"
        )

    def stack_tag(self, row: int, picture: QRectF) -> QRectF:
        """Where the count lies that opens and closes the stack. Empty for a single file."""
        if not (text := self.stack_text(row)):
            return QRectF()
        metrics = QFontMetricsF(theme.font(_TAG_TEXT))
        tag = QRectF(0, 0, metrics.horizontalAdvance(text) + 16, metrics.height() + 4)
        tag.moveBottomRight(picture.bottomRight() - QPointF(theme.TIGHT, theme.TIGHT))
        return tag

    def draw_stack_tag(self, painter: QPainter, row: int, picture: QRectF) -> None:
        if tag := self.stack_tag(row, picture):
            colors, opened = theme.colors(), self._stack_of[self.cards[row]][0].hit.path in self._opened
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colors.accent if opened else QColor(0, 0, 0, 190))
            painter.drawRoundedRect(tag, tag.height() / 2, tag.height() / 2)
            painter.setFont(theme.font(_TAG_TEXT))
            draw_text(
                painter, tag, self.stack_text(row), colors.on_accent if opened else QColor("white"), CENTER
            )

    def _arrange(self) -> None:
        matches = self._matches
        stacks: list[Stack] = []
        if matches:
            stacks = matches.stacks if self._stacked else [(card,) for card in matches.found.cards]
        self._stack_of = {card: stack for stack in stacks for card in stack}
        shown = [
            card for stack in stacks for card in (stack if stack[0].hit.path in self._opened else stack[:1])
        ]
        self.show_results(matches.results if matches else None, shown)
        self.first_weak_row = next((row for row, card in enumerate(shown) if self.is_weak(card)), None)

    def _rearrange(self, chosen: Card | None) -> None:
        self._arrange()
        if chosen:
            self.select_card(chosen if chosen in self.cards else self._stack_of[chosen][0])
            self.card_chosen.emit(self.card)
