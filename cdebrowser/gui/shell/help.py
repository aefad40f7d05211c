"""A short illustrated help. Its rings and numbers are measured on the pictures that it shows."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QDialog, QWidget

from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.core.visuals import Overlay
from cdebrowser.engine.methods.classic.sch import Sch
from cdebrowser.engine.methods.sun.cde import Cde
from cdebrowser.gui.search.overlays import draw_overlay
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import CENTER, Chart, draw_text
from cdebrowser.gui.widgets.controls import STRETCH, button, column, label, row, scrolling, surface
from cdebrowser.gui.widgets.images import fitted, to_image
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.progress import Task

_RED, _GROUND = (214, 48, 40), (52, 84, 118)
_RINGS = (
    "The rings follow one color, the one selected on the left. They are centered on the middle of that "
    "color’s pixels and reach out to the farthest one. A brighter ring holds more of the color. Click a "
    "swatch, a bar or a pixel to follow another color."
)
_ENTROPY = (
    "Entropy tells how evenly a color fills its rings: 0 bits if it all lies in one ring, and 3.32 if it "
    "fills all ten alike. The rings grow with the color, so a solid patch scores about as high as confetti. "
    "Entropy is low when most of the color lies at one distance. What tells a patch from confetti is the "
    "spread."
)
_BARS = (
    "Under each match is one bar for each of the query’s main colors. The bar is that color’s entropy in "
    "the match, and the short line is its entropy in the query. The nearer a bar ends to its line, the more "
    "alike the color is arranged. A missing bar means that the match lacks the color."
)
_SCORE = (
    "The score is 100% for the same picture. The inspector on the right splits it into parts that add up. "
    "Matching goes by looks, not meaning: a red bus is close to other large red things."
)
_OTHERS = (
    "“Support from similar pictures” means that other pictures in your library resemble both. Other methods "
    "sort colors into other bins and weigh entropy in their own way, so their shares and bits do not compare."
)
_TIPS = (
    "Double-click a match to search with it. Press M for more like it, L for less, and Space for a large "
    "preview. Drag matches into another app, or right-click to copy them to a folder. The menus show every "
    "key."
)


@dataclass(frozen=True)
class Example:
    name: str
    image: QImage
    rings: Overlay | None
    entropy: float
    spread: float


def measure_examples(task: Task) -> list[Example]:
    rows, columns = np.indices((150, 220))
    distance = np.hypot(rows - 74.5, columns - 109.5)
    dots = np.kron(np.random.default_rng(4).random((30, 44)) < 0.16, np.ones((5, 5), bool))
    shapes = {
        "One patch": distance < 41,
        "Confetti": dots,
        "A hoop": abs(distance - 64) < 6,
        "A patch and strays": (distance < 18)
        | (np.hypot(abs(rows - 74.5) - 62, abs(columns - 109.5) - 95) < 3),
    }
    examples, cde = [], Cde()
    bin = int(cde.color_bins.assign(np.array([[_RED]], np.uint8))[0, 0])
    for name, mask in shapes.items():
        pixels = np.where(mask[..., None], _RED, _GROUND).astype(np.uint8)
        descriptor = cde.feature.extract(Picture(pixels))
        red = descriptor[descriptor["bin"] == bin]
        rings = cde.overlay(descriptor, bin, descriptor)
        examples.append(
            Example(name, to_image(pixels), rings, float(cde.values(red)[0]), float(Sch().values(red)[0]))
        )
    return examples


class _Gallery(Chart):
    def __init__(self) -> None:
        super().__init__("Four ways in which red can lie in a picture")
        self.examples: list[Example] = []
        self.setFixedHeight(120 + 3 * self.fontMetrics().height())

    def show_examples(self, examples: list[Example]) -> None:
        self.examples = examples
        self.setAccessibleDescription(", ".join(f"{one.name}: {one.entropy:.2f} bits" for one in examples))
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        colors, line = theme.colors(), self.fontMetrics().height()
        for place, example in enumerate(self.examples):
            slot = QRectF(place * area.width() / 4, 0, area.width() / 4 - theme.GAP, 114)
            frame = fitted(example.image.size(), slot)
            painter.drawImage(frame, example.image)
            if example.rings:
                draw_overlay(painter, example.rings, frame, example.image.size(), QColor(*_RED))
            texts = (example.name, f"entropy {example.entropy:.2f} bits", f"spread {example.spread:.0f} px")
            for number, text in enumerate(texts):
                under = QRectF(slot.left(), 118 + number * line, slot.width(), line)
                draw_text(painter, under, text, colors.muted if number else colors.text, CENTER)


class _BarKey(Chart):
    """A key to the bars, not a measurement."""

    _CASES = (("#d63028", 0.9, 0.9, "alike"), ("#6aa5e0", 0.4, 0.85, "unlike"), ("#58a85c", 0, 0.6, "absent"))

    def __init__(self) -> None:
        super().__init__("Three bars: alike, unlike and absent")
        self.setFixedSize(QSize(180, 78))

    def draw(self, painter: QPainter, area: QRectF) -> None:
        colors = theme.colors()
        for place, (code, bar, mark, word) in enumerate(self._CASES):
            left = place * 60 + 18
            painter.fillRect(QRectF(left, 56, 24, -max(1, 54 * bar)), QColor(code) if bar else colors.line)
            painter.fillRect(QRectF(left - 2, 55 - 54 * mark, 28, 2), colors.text)
            draw_text(painter, QRectF(place * 60, 58, 60, 20), word, colors.muted, CENTER)


class Help(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("What the rings and bars mean")
        self.gallery = _Gallery()
        self.runner = Runner(self)
        self.runner.succeeded.connect(self.gallery.show_examples)
        self.runner.start(measure_examples)
        page = column(margin=theme.MARGIN + theme.GAP, gap=theme.TIGHT)
        for title, text, figure in (
            ("The rings", _RINGS, self.gallery),
            ("Entropy", _ENTROPY, None),
            ("The bars", _BARS, _BarKey()),
            ("The score", f"{_SCORE} {_OTHERS}", None),
            ("Going on from a match", _TIPS, None),
        ):
            page.addWidget(label(title, "strong"))
            words = label(text, wrap=True)
            page.addLayout(
                row(words, figure) if isinstance(figure, _BarKey) else column(words, *filter(None, [figure]))
            )
            page.addSpacing(theme.GAP)
        page.addStretch()
        body = scrolling(surface(page))
        body.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setLayout(column(body, row(STRETCH, button("Close", self.close), margin=theme.GAP), gap=0))
        self.resize(740, min(620, parent.height()))
