"""What the workbench is set to and what is pointed at. Pictures are read and measured in the background."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import cv2
import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from cdebrowser import imaging
from cdebrowser.engine.core.arrays import Color, Ints, Pixels
from cdebrowser.evaluation.papers.edits import Edits
from cdebrowser.evaluation.papers.study import Side, Spot, Study, Trial, measure
from cdebrowser.gui.widgets.images import halvings, to_image
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.library.library import Library
from cdebrowser.progress import Task

# How many pixels of the sharp picture, and of the sharp copy, lie along one working pixel.
_ZOOM, _COPY_ZOOM = 8, 4


@dataclass(frozen=True, eq=False)
class Looks:
    """The ways to show the original or the copy."""

    photo: list[QImage]  # from large to small; empty where only the working pixels are true
    working: QImage
    binned: QImage  # each pixel in its bin's mean color


@dataclass(frozen=True, eq=False)
class Shown:
    study: Study
    original: Looks
    copy: Looks
    origins: Ints  # see `Edits.origins`
    from_thumbnail: bool


class _Opened:
    """One picture, read when it is first measured. For the worker's thread."""

    def __init__(self, library: Library, image: imaging.ImageSource, picture: int | None) -> None:
        self._open = partial(library.source, image, picture)
        self._study: Study | None = None
        self._size = (0, 0)  # of the original, when these two were made
        self._photo: list[QImage] = []
        self._to_copy: Pixels = np.empty(0, np.uint8)

    @cached_property
    def _read(self) -> tuple[Pixels, Pixels, bool]:
        """The working picture, the sharp one, and whether the file itself could be read."""
        source = self._open()
        working, readable = source.visible()
        sharp = source.read(_ZOOM * imaging.WORKING_SIZE) if readable else working
        return working, _resized(sharp, _ZOOM * working.shape[1], _ZOOM * working.shape[0]), readable

    def show(self, trial: Trial, task: Task) -> Shown:
        working, sharp, readable = self._read
        study = self._study = measure(working, trial, self._study)
        edits = trial.edits
        size = width, height = study.original.width, study.original.height
        if size != self._size:
            sharp = sharp[: _ZOOM * height, : _ZOOM * width]
            self._size, self._photo = size, halvings(sharp)
            self._to_copy = _resized(sharp, _COPY_ZOOM * width, _COPY_ZOOM * height)
        unfiltered = trial.shown_level == 1
        original = copy = _looks(study.original, self._photo if unfiltered else [])
        if study.is_edited and unfiltered and not (edits.noise or edits.shuffle):
            copy = _looks(study.copy, halvings(edits.arrange(self._to_copy, _COPY_ZOOM)))
        elif study.is_edited:
            copy = _looks(study.copy, [])
        return Shown(study, original, copy, edits.origins(width, height), not readable)


def _resized(pixels: Pixels, width: int, height: int) -> Pixels:
    way = cv2.INTER_AREA if width < pixels.shape[1] else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=way), np.uint8)


def _looks(side: Side, photo: list[QImage]) -> Looks:
    profile = side.measured.profile
    means = np.zeros((side.measured.view.color_bins.count, 3), np.uint8)
    if not photo:  # a filter can make colors that the picture lacks
        means[side.bins] = side.pixels
    means[profile.bins] = profile.colors
    return Looks(photo, to_image(side.pixels), to_image(means.take(side.bins, axis=0)))


class _Mark(NamedTuple):
    """A color and not a bin's number, so that it outlasts a change of the bins."""

    color: Color
    spot: Spot | None = None


class Bench(QObject):
    """The color that is followed is the one under the pointer, or else the one that was last clicked."""

    trial_changed = Signal()
    measured = Signal()
    followed = Signal()  # another color or pixel, or new numbers for it

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self._library = library
        self.trial = Trial()
        self.shown: Shown | None = None  # lags behind the trial while that is measured
        self.problem = ""
        self.bin = 0
        self.spot: Spot | None = None
        self._opened: _Opened | None = None
        self._first_bin: int | None = None
        self._first: _Mark | None = None
        self._pointed: _Mark | None = None
        self._pinned: _Mark | None = None
        self.jobs: Jobs[Shown] = Jobs(self, show_failure=self._fail)
        self.jobs.succeeded.connect(self._show)

    @property
    def study(self) -> Study | None:
        return self.shown.study if self.shown else None

    @property
    def is_loading(self) -> bool:
        return bool(self._opened and not self.shown)

    @property
    def is_asked(self) -> bool:
        """Whether the user pointed at or clicked the color that is followed."""
        return bool(self._pointed or self._pinned)

    def open(self, image: imaging.ImageSource, picture: int | None = None, bin: int | None = None) -> None:
        """`picture` names one of a file's several, and `bin` the color to begin with."""
        self.close()
        self._opened, self._first_bin = _Opened(self._library, image, picture), bin
        self.set_trial(replace(self.trial, edits=Edits(), trimmed=False, level=1))
        self.measured.emit()

    def close(self) -> None:
        self.jobs.cancel()
        self.shown = self._opened = self._pointed = self._pinned = self._first = self.spot = None
        self.problem = ""
        self.measured.emit()

    def set_trial(self, trial: Trial) -> None:
        self.trial = trial
        if self._opened:
            # The running job still delivers, so that the view moves along during a drag.
            self.jobs.start(partial(self._opened.show, trial), interrupt=False)
        self.trial_changed.emit()

    def change(self, **fields: Any) -> None:
        self.set_trial(replace(self.trial, **fields))

    def edit(self, **fields: Any) -> None:
        self.change(edits=replace(self.trial.edits, **fields))

    def point_at(self, target: Spot | int | None) -> None:
        """A pixel, a bin or nothing."""
        if (mark := self._mark(target)) != self._pointed:
            self._pointed = mark
            self._follow()

    def pin(self, target: Spot | int) -> None:
        self._pointed, self._pinned = None, self._mark(target) or self._pinned
        self._follow()

    def _mark(self, target: Spot | int | None) -> _Mark | None:
        if target is None or not (study := self.study):
            return None
        if isinstance(target, Spot):
            return _Mark(study.side_of(target).color_at(target.x, target.y), target)
        color = study.color_in(target)
        return _Mark(color) if color else None

    def _follow(self) -> None:
        if not (study := self.study):
            return
        self.bin, self.spot = study.bins[0], None
        if mark := self._pointed or self._pinned or self._first:
            bin = study.bin_of(mark.color)
            # An edit may have put another color in that place, or taken the color away.
            if mark.spot and study.bin_at(mark.spot) == bin:
                self.bin, self.spot = bin, mark.spot
            elif bin in study.bins:
                self.bin = bin
        self.followed.emit()

    def _show(self, shown: Shown) -> None:
        self.shown = shown
        self._first = self._first or self._mark(self._first_bin) or self._mark(shown.study.bins[0])
        self._follow()
        self.measured.emit()

    def _fail(self, message: str) -> None:
        self.close()
        self.problem = message
        self.measured.emit()
