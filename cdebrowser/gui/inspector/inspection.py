"""A query and one match, decoded and measured in the background."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QImage

from cdebrowser import imaging
from cdebrowser.engine.core.arrays import Descriptor, Ints, Mask, Pixels
from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.contract import Feature, Matcher
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.core.visuals import Detail, Overlay
from cdebrowser.gui.search.parts import color_of
from cdebrowser.gui.state.results import Card, Measured, Results, leading_bin, split_score
from cdebrowser.gui.widgets.images import to_image
from cdebrowser.library.paths import printable
from cdebrowser.library.search.picture_source import PictureSource
from cdebrowser.library.search.searcher import Box
from cdebrowser.store.cache import Cache

_SHARP_SIDE = 1024


@dataclass(frozen=True, eq=False)
class Side:
    """One picture of the pair. Only a search by picture has the fields about color."""

    name: str
    image: QImage  # with the selected color lit
    size: QSize  # of the working picture
    original: bool  # False if only the thumbnail could be had
    box: Box | None = None
    measured: Measured | None = None
    bins: Ints | None = None  # of every pixel
    overlay: Overlay | None = None
    detail: Detail | None = None
    stages: tuple[tuple[str, QImage], ...] = ()


@dataclass(frozen=True, eq=False)
class Inspection:
    matcher: Matcher
    query: Side
    match: Side | None
    comparison: Comparison | None
    rank: int | None
    bin: int | None = None

    @property
    def sides(self) -> list[Side]:
        return [self.query, self.match] if self.match else [self.query]

    @property
    def measured(self) -> list[Measured]:
        return [side.measured for side in self.sides if side.measured]

    def color(self, bin: int | None) -> QColor | None:
        return color_of(bin, *(one.profile for one in self.measured))


@dataclass(frozen=True, eq=False)
class _Opened:
    subject: PictureSource
    picture: Picture
    original: bool
    shown: Pixels  # larger than the working picture for the enlarged view

    def descriptor(self, feature: Feature) -> Descriptor:
        try:
            return self.subject.descriptor(feature)
        except imaging.UnreadableError:
            return feature.extract(self.picture)


class Inspecting:
    """Keeps the last few pictures decoded, so that picking another color is quick. For one thread."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._open = lru_cache(4)(self._open_subject)
        self._subject = lru_cache(4)(self._subject_of)

    def inspect(
        self,
        results: Results,
        card: Card | None,
        matcher: Matcher,
        bin: int | None,
        *,
        sharp: bool,
    ) -> Inspection:
        asked = results.answer.source
        assert asked
        # Each search makes its own subject, but a file need not be decoded again for that.
        subjects = [self._subject(asked.path, asked.cached) if asked.path and asked.cached else asked]
        subjects += [self._subject(card.hit.path, card.hit.picture)] if card else []
        pictures = [self._open(subject, sharp) for subject in subjects]
        names = [results.request.name, printable(card.hit.path.name) if card else ""]
        ranked = card if card in results.cards and matcher is results.matcher else None
        comparison = _compare(results, ranked, matcher, *pictures) if card else None
        if view := matcher.color_view:
            measured = [Measured.of(view, one.descriptor(view.feature)) for one in pictures]
            bin = leading_bin(measured[0], [comparison] if comparison else []) if bin is None else bin
            sides = [
                _lit_side(*one, measured[0], bin) for one in zip(names, pictures, measured, strict=False)
            ]
        else:
            boxes = [None, card.hit.box if card else None]
            sides = [
                Side(
                    name, to_image(one.shown), QSize(one.picture.width, one.picture.height), one.original, box
                )
                for name, one, box in zip(names, pictures, boxes, strict=False)
            ]
        return Inspection(
            matcher, sides[0], sides[1] if card else None, comparison, ranked.rank if ranked else None, bin
        )

    def _subject_of(self, path: Path, picture: int) -> PictureSource:
        """`picture` tells the file's content apart from what it held before an edit."""
        return PictureSource(self._cache, path)

    def _open_subject(self, subject: PictureSource, sharp: bool) -> _Opened:
        pixels, original = subject.visible()
        shown = (
            imaging.read(subject.path, _SHARP_SIDE).pixels if sharp and original and subject.path else pixels
        )
        return _Opened(subject, subject.picture() if original else Picture(pixels), original, shown)


def _compare(results: Results, ranked: Card | None, matcher: Matcher, *pair: _Opened) -> Comparison:
    if ranked:
        return ranked.comparison or split_score(
            results.answer, ranked.hit, pair[1].descriptor(matcher.feature)
        )
    model = (
        results.answer.found.model if matcher.matrix_key == results.matcher.matrix_key else matcher.learn([])
    )
    return matcher.compare(pair[0].descriptor(matcher.feature), pair[1].descriptor(matcher.feature), model)


def _lit_side(name: str, opened: _Opened, measured: Measured, query: Measured, bin: int) -> Side:
    view, picture = measured.view, opened.picture
    bins = view.color_bins.of(picture)
    return Side(
        name,
        lit(opened.shown, bins == bin),
        QSize(picture.width, picture.height),
        opened.original,
        measured=measured,
        bins=bins,
        overlay=view.overlay(measured.descriptor, bin, query.descriptor),
        detail=view.detail(measured.descriptor, bin, query.descriptor),
        stages=tuple((stage.label, lit(stage.pixels, stage.lit)) for stage in view.stages(picture, bin)),
    )


def lit(pixels: Pixels, mask: Mask) -> QImage:
    """The masked pixels as they are, and the rest gray: dark, or pale if the lit ones are dark themselves."""
    weight = cv2.resize(mask.astype(np.float32), pixels.shape[1::-1], interpolation=cv2.INTER_LINEAR)[
        ..., None
    ]
    gray = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[..., None].astype(np.float32)
    brightness = float((pixels.max(axis=2, keepdims=True) * weight).sum() / max(weight.sum(), 1e-6))
    rest = 130 + 0.25 * gray if mask.any() and brightness < 80 else 0.24 * gray
    return to_image(np.rint(pixels * weight + rest * (1 - weight)).astype(np.uint8))
