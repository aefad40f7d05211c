"""What is selected: the pictures of the view in front, and the match, color and word that are explained."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from cdebrowser.engine.color.bins import ColorBins
from cdebrowser.engine.core.contract import Method
from cdebrowser.gui.state.results import Card, Results
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.gui.widgets.page import Selected
from cdebrowser.gui.widgets.signals import TypedSignal
from cdebrowser.imaging import FrameAt

_Use = Callable[[list[Path]], object]


class PictureSelection(QObject):
    changed = Signal()
    step_requested = TypedSignal[int]()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._selected = Selected()
        self.frame: FrameAt | None = None  # the one in the preview
        self.jobs: Jobs[tuple[_Use, list[Path]]] = Jobs(self)
        self.jobs.succeeded.connect(self._deliver)

    @property
    def count(self) -> int:
        return self._selected.count

    @property
    def current(self) -> Path | None:
        return self._selected.current

    @property
    def in_stack(self) -> bool:
        return self._selected.in_stack

    def show(self, selected: Selected) -> None:
        """For the window, which reads it from the page in front."""
        before, self._selected = self._selected, selected
        if (before.count, before.current) != (selected.count, selected.current):
            self.changed.emit()

    def with_paths(self, use: _Use) -> None:
        """Call `use` on the GUI thread with all selected paths, if there are any. Reading many takes time."""
        selected = self._selected
        if selected.count == 1 and selected.current:
            use([selected.current])
        elif selected.count:
            self.jobs.queue(lambda task: (use, list(selected.read_paths())))

    def with_images(self, use: Callable[[list[Path | FrameAt]], object]) -> None:
        """As `with_paths`, with each video at the frame that is in sight."""
        self.with_paths(lambda paths: use([self.image_of(path) for path in paths]))

    def image_of(self, path: Path) -> Path | FrameAt:
        """A selected file as the user sees it: a video at the frame in the preview, or else at its match."""
        if self.frame and self.frame.path == path:
            return self.frame
        times = self._selected.times
        return FrameAt(path, times[path]) if path in times else path

    def step(self, step: int) -> None:
        self.step_requested.emit(step)

    def _deliver(self, read: tuple[_Use, list[Path]]) -> None:
        use, paths = read
        if paths:
            use(paths)


class MatchSelection(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.results: Results | None = None
        self.card: Card | None = None  # may come from other results for the same query
        self.rank: int | None = None  # the card's place as it is shown, if that may differ from its own
        self.method_ahead: Method | None = None  # chosen, while its results are still being worked out
        self.overlays = True
        self.follows_color = False  # the user chose a color, which the inspector then shows in place of a cue
        self.word: str | None = None  # the one word of the query that a heat map is for
        self._chosen: dict[ColorBins, int] = {}

    def show(self, results: Results | None, card: Card | None = None, rank: int | None = None) -> None:
        if not (results and self.results and results.input.same_subject(self.results.input)):
            self._chosen.clear()
            self.follows_color, self.word = False, None
        if results is not self.results:
            self.method_ahead = None
        self.results, self.card, self.rank = results, card, rank
        self.changed.emit()

    def look_ahead(self, method: Method) -> None:
        # A method that learns from the library cannot score a pair before its results are in.
        self.method_ahead = None if method.sample_size else method
        self.changed.emit()

    def show_overlays(self, shown: bool) -> None:
        self.overlays = shown
        self.changed.emit()

    def choose(self, bins: ColorBins, bin: int) -> None:
        self._chosen[bins], self.follows_color = bin, True
        self.changed.emit()

    def unchoose(self) -> None:
        """Each card goes back to ringing its own color."""
        self._chosen.clear()
        self.follows_color = False
        self.changed.emit()

    def follow_word(self, word: str | None) -> None:
        """Go back to the heat map, of one word or of the whole query."""
        self.word, self.follows_color = word, False
        self.changed.emit()

    def chosen_among(self, bins: ColorBins) -> int | None:
        """The color that the user chose for all cards."""
        return self._chosen.get(bins)

    def bin_among(self, bins: ColorBins) -> int | None:
        """The color that is ringed on the selected match, if its colors are binned this way."""
        card = self.card
        if card and card.ringed and card.measured and card.measured.view.color_bins == bins:
            return self._chosen.get(bins, card.ringed.bin)
        return self._chosen.get(bins)

    def step(self, step: int) -> None:
        """Select the query's next or previous color."""
        if measured := self.results and self.results.measured:
            order, current = measured.bins_by_share, self.bin_among(measured.view.color_bins)
            if current is None:
                current = order[0]  # which the inspector shows of a query alone
            place = order.index(current) + step if current in order else 0
            self.choose(measured.view.color_bins, order[place % len(order)])
