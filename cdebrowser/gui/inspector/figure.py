"""All of the inspector's pictures, words and plots, laid out narrow or wide."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from cdebrowser.gui.inspector.chart import InspectorChart
from cdebrowser.gui.inspector.choices import Supporters, WordChoice
from cdebrowser.gui.inspector.cue_list import CueList
from cdebrowser.gui.inspector.inspection import Inspection
from cdebrowser.gui.inspector.pictures import PairPictures, Stages
from cdebrowser.gui.inspector.plots import BinPlot, DetailPlot
from cdebrowser.gui.inspector.score_charts import PartsBar
from cdebrowser.gui.inspector.sentence import explain
from cdebrowser.gui.inspector.strips import ColorStrip, VectorPlot
from cdebrowser.gui.search.parts import score_text
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.controls import STRETCH, column, icon_button, label, row, surface

_PITCH = 22  # the least width of one color's pair of bars


class Figure(QWidget):
    bin_chosen = Signal(int)

    def __init__(self, *, wide: bool) -> None:
        super().__init__()
        self.setAccessibleName("Why it matched")
        self.inspection: Inspection | None = None
        self._bins: list[int] = []
        self._first = 0
        self._columns = 2 if wide else 1
        self.summary = label(role="strong", wrap=True)
        self.sentence, self.offline_note = label(wrap=True), label(role="muted", wrap=True)
        self.dropped_note = label(role="muted", wrap=True)
        self.pictures, self.stages = PairPictures(), Stages()
        self.cues, self.parts = CueList(), PartsBar()
        self.words, self.supporters = WordChoice(), Supporters(wide=wide)
        self.values, self.shares, self.detail = BinPlot(shares=False), BinPlot(shares=True), DetailPlot()
        self.colors, self.vectors = ColorStrip(), VectorPlot()
        self._charts = (
            *(self.pictures, self.cues, self.detail, self.colors, self.vectors),
            *(self.values, self.shares, self.parts, self.stages),
        )
        self.page_label = label(role="muted")
        self.earlier = icon_button("left", "Larger colors", lambda: self._turn(-1))
        self.later = icon_button("right", "Smaller colors", lambda: self._turn(1))
        self._pager = surface(row(self.page_label, STRETCH, self.earlier, self.later, gap=0))
        story = (
            *(self.summary, self.pictures, self.offline_note),
            *(self.cues, self.sentence, self.supporters, self.words),
        )
        plots = (
            *(self.detail, self.colors, self.vectors, self.values, self.shares),
            *(self._pager, self.dropped_note, self.parts),
        )
        if wide:
            self._plots = surface(column(*plots, STRETCH, gap=theme.MARGIN))
            halves = row(
                column(*story, self.stages, STRETCH, gap=theme.MARGIN), self._plots, gap=2 * theme.MARGIN
            )
            halves.setStretch(0, 1)
            halves.setStretch(1, 1)
            halves.setContentsMargins(*[theme.MARGIN] * 4)
            self.setLayout(halves)
        else:
            self._plots = surface(column(*plots, gap=theme.GAP))
            whole = column(*story, self._plots, self.stages, STRETCH, gap=10)
            whole.setContentsMargins(theme.MARGIN, 0, theme.MARGIN, theme.MARGIN)
            self.setLayout(whole)
        for chart in self._charts:
            chart.bin_chosen.connect(self.bin_chosen)

    def show_inspection(self, inspection: Inspection) -> None:
        before, self.inspection = self.inspection, inspection
        self._bins = []  # showing a chart resizes this widget, which must not page through the old colors
        for part in (*self._charts, self.words, self.supporters):
            part.show_inspection(inspection)
        self._pager.setVisible(inspection.bin is not None)
        unread = [side.name for side in inspection.sides if not side.original]
        notes = {
            self.summary: _summary(inspection),
            self.sentence: explain(inspection),
            self.dropped_note: _dropped(inspection),
            self.offline_note: f"Shown from the thumbnail, as {' and '.join(unread)} cannot be read now."
            * bool(unread),
        }
        for note, text in notes.items():
            note.setText(text)
            note.setVisible(bool(text))
        if inspection.bin is None:
            return
        self._bins = list(dict.fromkeys(bin for one in inspection.measured for bin in one.bins_by_share))
        if inspection.bin in self._bins and not (before and before.bin == inspection.bin):
            self._first = self._bins.index(inspection.bin)
        self._turn(0)

    def shown_charts(self) -> list[InspectorChart]:
        return [chart for chart in self._charts if chart.inspection]

    def save(self) -> None:
        if self.inspection:
            dialogs.save_figure(self, "why-it-matched")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._turn(0)

    def _turn(self, pages: int) -> None:
        if not (self._bins and self.inspection):
            return
        width = self.width() / self._columns
        slots = max(6, int((width - 2 * theme.MARGIN - self.shares.plot_area().left()) // _PITCH))
        page = min(max(self._first // slots + pages, 0), (len(self._bins) - 1) // slots)
        first = page * slots
        self._first = first if pages else self._first
        for plot in (self.values, self.shares):
            plot.show_bins(self._bins, first, min(slots, max(len(self._bins), 8)))
        last = min(first + slots, len(self._bins))
        scheme = self.inspection.measured[0].view.color_bins
        self.page_label.setText(f"Colors {first + 1}–{last} of {len(self._bins)} ({scheme.count} bins)")
        self.earlier.setEnabled(first > 0)
        self.later.setEnabled(last < len(self._bins))


def _summary(inspection: Inspection) -> str:
    """Names the method and its changed settings, so that a saved figure stands alone."""
    parts = [inspection.matcher.title]
    if comparison := inspection.comparison:
        distance = None if comparison.context else inspection.matcher.distance_of(comparison.score)
        parts.append(
            f"score {score_text(comparison.score)}" if distance is None else f"distance {distance:.4g}"
        )
    parts += [f"rank {inspection.rank}"] if inspection.rank else []
    return " · ".join(parts)


def _dropped(inspection: Inspection) -> str:
    counts = [int(one.profile.dropped.sum()) for one in inspection.measured]
    if not any(counts) or inspection.bin is None:
        return ""
    where = " and ".join(
        f"{count} in the {who}" for count, who in zip(counts, ("query", "match"), strict=False)
    )
    return f"Colors dropped for a small share and a high entropy: {where}. Their bars are marked ×."
