"""A grid of ranked pictures, each with its rank, name and score."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QPainter

from cdebrowser.gui.search.parts import hit_text
from cdebrowser.gui.state.results import Card, Results
from cdebrowser.gui.state.thumbnails import LibraryThumbnails
from cdebrowser.gui.video_cards import badge_text, draw_video, scrubbed
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import RIGHT, draw_text
from cdebrowser.gui.widgets.grid import Grid
from cdebrowser.gui.widgets.page import Selected
from cdebrowser.gui.widgets.signals import TypedSignal
from cdebrowser.library.disk.paths import printable
from cdebrowser.wording import score_text


class ResultGrid(Grid):
    card_chosen = TypedSignal[Card | None]()  # by the user

    def __init__(
        self, name: str, thumbnails: LibraryThumbnails, cell_width: int, *, strip: bool = False
    ) -> None:
        super().__init__(name, cell_width, strip=strip)
        self.results: Results | None = None
        self.cards: list[Card] = []
        self.thumbnails = thumbnails
        thumbnails.loaded.connect(self.redraw)
        self.selection.changed.connect(self._tell_choice)

    @property
    def card(self) -> Card | None:
        """The one to inspect."""
        leading = self.selection.leading
        return None if leading is None else self.cards[leading]

    @property
    def shows_ranks(self) -> bool:
        return bool(self.results)

    @property
    def selected(self) -> Selected:
        times = {card.hit.path: card.hit.time for card in self.cards if card.hit.time is not None}
        return replace(super().selected, times=times)

    def show_results(self, results: Results | None, cards: list[Card] | None = None) -> None:
        """All its cards, or these. Cards without results are not ranked. Leaves nothing selected."""
        self.results, self.cards = results, cards or (results.cards if results else [])
        with QSignalBlocker(self):
            self.set_count(len(self.cards))

    def select_card(self, card: Card | None, others: Sequence[Card] = ()) -> None:
        chosen = {card, *others}
        cells = [cell for cell, one in enumerate(self.cards) if one in chosen]
        with QSignalBlocker(self):
            self.selection.select_cells(cells, self.cards.index(card) if card in self.cards else None)

    def describe(self, cell: int) -> Sequence[object]:
        card, hit = self.cards[cell], self.cards[cell].hit
        value = (
            f"score {score_text(hit.score, 1)}" if hit.distance is None else f"distance {hit.distance:.4g}"
        )
        why = [f"Rank {self.rank_of(card)}, {value}"] if self.results else []
        why = [f"The words are in its {card.written_in}"] if card.written_in else why
        return [hit.path.name, *why, *filter(None, [badge_text(card.info, hit.time)]), hit.path.parent]

    def paths(self, cells: Sequence[int]) -> list[Path]:
        return [self.cards[cell].hit.path for cell in cells]

    def rank_of(self, card: Card) -> int:
        return card.rank

    def is_weak(self, card: Card) -> bool:
        return bool(self.results and card.rank > self.results.good_count)

    def draw_video(self, painter: QPainter, picture: QRectF, card: Card, *, hovered: bool) -> None:
        frame = scrubbed(self.thumbnails, card.info, picture, self.pointer) if hovered else None
        draw_video(painter, picture, card.info, frame, card.hit.time)

    def draw_caption(self, painter: QPainter, area: QRectF, card: Card, scale: float = 1.0) -> None:
        colors, weak = theme.colors(), self.is_weak(card)
        score, rank = card.written_in, f"{card.rank}  " if self.shows_ranks else ""
        if self.results and not score:
            score = hit_text(card.hit)
        painter.setFont(theme.font(scale, bold=not (weak or card.written_in)))
        score_width = painter.fontMetrics().horizontalAdvance(score)
        draw_text(painter, area, score, colors.muted if weak or card.written_in else colors.text, RIGHT)
        painter.setFont(theme.font(scale))
        draw_text(painter, area, rank, colors.muted)
        rest = area.adjusted(painter.fontMetrics().horizontalAdvance(rank), 0, -score_width - 5, 0)
        path, metrics = card.hit.path, painter.fontMetrics()
        name = printable(path.name)
        if metrics.horizontalAdvance(name) > rest.width():
            # What tells the files of one folder apart is mostly the end of the stem.
            name = metrics.elidedText(printable(path.stem), Qt.TextElideMode.ElideLeft, int(rest.width()))
        draw_text(painter, rest, name, colors.muted if weak else colors.text)

    def _tell_choice(self) -> None:
        self.card_chosen.emit(self.card)
