"""The comparison as a figure for a report: the query, and each method's matches."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from PySide6.QtWidgets import QWidget

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.gui.lab.ranking_figure import RankingFigure
from cdebrowser.gui.lab.tiles import Tile
from cdebrowser.gui.search.parts import score_text
from cdebrowser.gui.state.results import Results
from cdebrowser.gui.widgets import dialogs
from cdebrowser.gui.widgets.images import to_image
from cdebrowser.library.library import Library
from cdebrowser.progress import Task

_WIDTH = 1320
_MOST_DRAWN = 100  # for each method; more would make a picture too large to open

FigureRows: TypeAlias = tuple[Tile, list[tuple[str, list[Tile]]]]


def figure_rows(library: Library, answers: Sequence[Results], task: Task) -> FigureRows:
    """With all thumbnails loaded, also those that were never scrolled into sight."""
    rows, source = [], answers[0].answer.source
    assert source
    for results in answers:
        cards, title = results.cards[:_MOST_DRAWN], results.matcher.title
        pixels = library.thumbnails([card.hit.picture for card in cards])
        tiles = [
            _tile(
                card.hit.path,
                pixels.get(card.hit.picture),
                f"{card.rank}. {card.hit.path.name}",
                score_text(card.hit.score) if card.hit.distance is None else f"{card.hit.distance:.3g}",
            )
            for card in cards
        ]
        rows.append(
            (title if len(cards) == len(results.cards) else f"{title}: the first {len(cards)}", tiles)
        )
    return _tile(source.path or Path(), source.visible()[0], answers[0].input.name, ""), rows


def save_rows(rows: FigureRows, parent: QWidget) -> None:
    figure = RankingFigure()
    figure.setParent(parent)
    figure.show_rows(*rows)
    figure.resize(_WIDTH, figure.heightForWidth(_WIDTH))
    dialogs.save_figure(figure, "comparison")
    figure.deleteLater()


def _tile(path: Path, pixels: Pixels | None, caption: str, note: str) -> Tile:
    image = None if pixels is None else to_image(pixels)
    return Tile(path, lambda side: image, caption, note)
