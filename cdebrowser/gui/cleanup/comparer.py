"""The keeper and one copy at full size: side by side, or flipping between them in one place."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QKeyEvent, QPainter, QTransform
from PySide6.QtWidgets import QWidget

from cdebrowser import imaging
from cdebrowser.engine.duplicates import Relation
from cdebrowser.gui.cleanup.wording import difference_text, folder_text, relation_text
from cdebrowser.gui.context import Context
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import STRETCH, Choice, ElidedLabel, column, label, row, surface, tooltip
from cdebrowser.gui.widgets.images import halvings, to_image
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.gui.widgets.keys import ARROWS, button_for, command
from cdebrowser.gui.widgets.zoom import ZOOM_STEP, Camera, ImageView, scale_of
from cdebrowser.library.catalog.catalog import Entry
from cdebrowser.library.duplicates.facts import is_untouched
from cdebrowser.library.duplicates.model import Hold, Member
from cdebrowser.library.library import Library
from cdebrowser.progress import Task
from cdebrowser.wording import size_text, time_text

_HIGHLIGHT = (255, 0, 200)  # a color that photos rarely hold
_HIGHLIGHT_OPACITY = 0.5  # what differs stays readable under it
_LONGEST_SIDE = 10_000  # two pictures of this size take about 800 MB
_UNLIKE = (Relation.VERSION, Relation.SIMILAR)


@dataclass(frozen=True, eq=False)
class Side:
    file: Entry
    images: Sequence[QImage] = ()  # each half the size of the one before
    note: str = ""  # why it is not the file itself

    @property
    def size(self) -> QSizeF:
        return QSizeF(self.file.width, self.file.height)


@dataclass(frozen=True, eq=False)
class Comparison:
    sides: tuple[Side, Side]  # the keeper first
    onto_first: QTransform = field(default_factory=QTransform)  # from the second's pixels to the first's
    highlight: QImage | None = None  # over the first's frame, where the two differ


def load_comparison(
    library: Library, files: tuple[Entry, Entry], at_hand: Sequence[Side], task: Task
) -> Comparison:
    """`at_hand` are sides that need not be read again."""
    known = {side.file: side for side in at_hand if side.images and not side.note}
    first, second = (known.get(file) or _load(library, file, task) for file in files)
    if first.file.hash == second.file.hash or first.file.duration is not None:
        return Comparison((first, second))
    task.check()
    difference = library.copies.difference(*files)
    (a, b, dx), (c, d, dy), _ = np.linalg.inv(difference.placement).tolist()
    highlight = None if difference.mask is None else _highlight(difference.mask)
    return Comparison((first, second), QTransform(a, c, b, d, dx, dy), highlight)


def _highlight(mask: imaging.Pixels) -> QImage:
    layer = np.empty((*mask.shape, 4), np.uint8)
    layer[..., :3] = _HIGHLIGHT
    layer[..., 3] = mask * _HIGHLIGHT_OPACITY
    return to_image(layer)


def _load(library: Library, file: Entry, task: Task) -> Side:
    task.check()
    try:
        status = os.stat(file.path)
        if imaging.is_placeholder(status):
            problem = "the file is only in the cloud"
        elif not is_untouched(file):
            problem = "the file has changed since it was indexed"
        else:
            decoded = imaging.read(file.path, _LONGEST_SIDE)
            note = "" if decoded.time is None else f"The video’s middle frame, at {time_text(decoded.time)}"
            return Side(file, halvings(decoded.pixels), note)
    except OSError:
        problem = "the file is not there now"
    except imaging.UnreadableError as error:
        problem = error.reason
    thumbnails = library.thumbnails([file.picture]).values()
    return Side(file, list(map(to_image, thumbnails)), f"Thumbnail only: {problem}")


class Pane(ImageView):
    """One side of a comparison. Its camera is in the first picture's pixels, so both can share one."""

    most_zoom = 32

    def __init__(self, side: int) -> None:
        super().__init__("The copy" if side else "The file to keep")
        self._side = side
        self.comparison: Comparison | None = None
        self.lined_up = False  # whether it is turned and shifted to lie where the first picture does
        self.highlighted = False
        self.setMinimumSize(120, 90)

    def show_comparison(self, comparison: Comparison | None) -> None:
        self.comparison = comparison
        if comparison:
            self.file_size = comparison.sides[0].size
        self.update()

    def fitting_camera(self) -> Camera:
        if not self.comparison or self.lined_up:
            return super().fitting_camera()
        own = self.camera_for(self.comparison.sides[self._side].size)
        return Camera(self._onto_first.map(own.center), own.scale / scale_of(self._onto_first))

    def transform(self) -> QTransform:
        return self._from_first * self._picture_transform()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(area, theme.colors().canvas)
        if self.comparison and (side := self.comparison.sides[self._side]).images:
            self.draw_image(painter, side.images, side.size, self._picture_transform())
            if self.highlighted and self.comparison.highlight:
                self.draw_image(painter, [self.comparison.highlight], self.file_size, self.transform())
        if self.hasFocus():
            painter.setPen(theme.colors().accent)
            painter.drawRect(area.adjusted(0.5, 0.5, -0.5, -0.5))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(event.key()):
            self.pan(QPointF(*step) * (-self.height() / 8))
        else:
            super().keyPressEvent(event)

    @property
    def _onto_first(self) -> QTransform:
        return self.comparison.onto_first if self.comparison and self._side else QTransform()

    @property
    def _from_first(self) -> QTransform:
        inverse, _ = self._onto_first.inverted()
        return inverse

    def _picture_transform(self) -> QTransform:
        """From the pixels of this pane's own picture to the view."""
        camera = self.camera
        if self.lined_up:
            return self._onto_first * self.transform_for(camera)
        own = Camera(self._from_first.map(camera.center), camera.scale * scale_of(self._onto_first))
        return self.transform_for(own)


class Comparer(QWidget):
    def __init__(self, context: Context, owner: QWidget) -> None:
        """The keys work anywhere in `owner`."""
        super().__init__()
        self._context = context
        self._member: Member | None = None
        self._comparison: Comparison | None = None
        self.wants_highlight = True
        self._flipped_to: int | None = None
        self.jobs: Jobs[Comparison] = Jobs(self, show_failure=self._show_failure)
        self.jobs.succeeded.connect(self._show)
        context.thumbnails.loaded.connect(self._fill_in)

        self.panes = first, second = Pane(0), Pane(1)
        first.moved.connect(lambda: second.look(first.chosen_camera))
        second.moved.connect(lambda: first.look(second.chosen_camera))
        first.moved.connect(self._describe_zoom)
        self.titles = [ElidedLabel("strong"), ElidedLabel("strong")]
        self.folders = [ElidedLabel(), ElidedLabel()]
        self.notes = [ElidedLabel("muted"), ElidedLabel("muted")]
        halves = row()
        self._halves = []
        for *lines, pane in zip(self.titles, self.folders, self.notes, self.panes, strict=True):
            self._halves.append(surface(column(*lines, 2, pane, gap=1)))
            halves.addWidget(self._halves[-1], 1)
        self.mode = Choice("Way to compare", ["Side by side", "Flip"])
        self.mode.chosen.connect(self._set_mode)
        side_by_side, flip = self.mode.buttons
        side_by_side.setToolTip(tooltip("Show both (S)"))
        flip.setToolTip(tooltip("Show one over the other, and switch at each press (F)"))
        command(owner, "Side by side", side_by_side.click, "S")
        command(owner, "Flip", flip.click, "F")
        self.zoom_text = label(role="muted")
        self._highlight = command(owner, "Highlight where it differs", self._toggle_highlight, "D")
        self.highlight_button = button_for(self._highlight, "Differences")
        self.highlight_button.setCheckable(True)
        zoom_out = command(owner, "Zoom out", lambda: self.in_sight.zoom_by(1 / ZOOM_STEP), "-")
        zoom_in = command(owner, "Zoom in", lambda: self.in_sight.zoom_by(ZOOM_STEP), "+", "=")
        full_size = command(owner, "Full size", lambda: first.zoom_to(1 / self.devicePixelRatio()), "1")
        self.controls = row(
            self.mode,
            self.highlight_button,
            theme.GAP,
            button_for(zoom_out, "−"),
            button_for(zoom_in, "+"),
            button_for(command(owner, "Fit the picture", first.fit, "0"), "Fit"),
            button_for(full_size, "100%"),
            theme.TIGHT,
            self.zoom_text,
            STRETCH,
            gap=theme.TIGHT,
        )
        self.setLayout(column(halves, self.controls))

    @property
    def in_sight(self) -> Pane:
        return self.panes[self._flipped_to or 0]

    def compare(self, keeper: Entry, member: Member) -> None:
        self._member, copy = member, member.file
        before = self._comparison
        at_hand = before.sides if before else ()
        if [keeper, copy] == [side.file for side in at_hand]:
            self._show(before)
            return
        known = {side.file: side for side in at_hand}
        first, second = (known.get(file) or self._preview(file) for file in (keeper, copy))
        stretch = QTransform.fromScale(keeper.width / copy.width, keeper.height / copy.height)
        self._show(Comparison((first, second), stretch))
        # The same spot stays in view from one copy of a picture to the next.
        if not before or before.sides[0] is not first:
            self.panes[0].fit()
        self.jobs.start(partial(load_comparison, self._context.library, (keeper, copy), at_hand))

    def clear(self) -> None:
        self.jobs.cancel()
        self._show(None)

    def _toggle_highlight(self) -> None:
        self.wants_highlight = not self.wants_highlight
        self._show(self._comparison)

    def _set_mode(self, flipping: int) -> None:
        focused = any(pane.hasFocus() for pane in self.panes)
        if flipping:
            self._flipped_to = 0 if self._flipped_to == 1 else 1
        else:
            self._flipped_to = None
        for side, (half, pane) in enumerate(zip(self._halves, self.panes, strict=True)):
            half.setVisible(self._flipped_to in (None, side))
            pane.lined_up = bool(flipping)
            pane.update()
        if focused:
            self.in_sight.setFocus()

    def _preview(self, file: Entry, note: str = "Reading the file…") -> Side:
        image = self._context.thumbnails.get(file.picture)
        return Side(file, [] if image is None else [image], note)

    def _fill_in(self) -> None:
        if (shown := self._comparison) and not all(side.images for side in shown.sides):
            first, second = (one if one.images else self._preview(one.file, one.note) for one in shown.sides)
            self._show(replace(shown, sides=(first, second)))

    def _show_failure(self, message: str) -> None:
        if shown := self._comparison:
            first, second = shown.sides
            self._show(replace(shown, sides=(first, replace(second, note=message))))

    def _show(self, comparison: Comparison | None) -> None:
        self._comparison, member = comparison, self._member
        may_differ = bool(member and (member.relation in _UNLIKE or member.hold is Hold.PIXELS))
        self._highlight.setEnabled(may_differ)
        self.highlight_button.setChecked(may_differ and self.wants_highlight)
        for pane in self.panes:
            pane.highlighted = self.highlight_button.isChecked()
            pane.show_comparison(comparison)
        if comparison and member:
            self._describe(0, comparison.sides[0], "Keep", f"Why: {member.reason}")
            self._describe(1, comparison.sides[1], relation_text(member), difference_text(member))

    def _describe(self, place: int, side: Side, role: str, text: str) -> None:
        file = side.file
        folder = folder_text(file.path.parent, self._context.library_controller.added)
        self.titles[place].show_text(f"{role}: {file.path.name}", file.path)
        self.folders[place].show_text(f"in {folder} · {file.width} × {file.height} · {size_text(file.size)}")
        self.notes[place].show_text(side.note or text)

    def _describe_zoom(self) -> None:
        pane = self.panes[0]
        self.zoom_text.setText("" if pane.is_fitted else f"{pane.zoom:.0%}")
