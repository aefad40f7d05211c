"""Between pixel arrays and Qt's images."""

import numpy as np
from PySide6.QtCore import QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPixmap

from cdebrowser.engine.core.arrays import Pixels

_SMALLEST_HALVED = 200  # pixels


def to_image(pixels: Pixels) -> QImage:
    """From H×W×3 or H×W×4, in the form that Qt paints fastest. Safe on any thread."""
    pixels = np.ascontiguousarray(pixels)
    height, width, channels = pixels.shape
    form = QImage.Format
    source, target = (
        (form.Format_RGB888, form.Format_RGB32)
        if channels == 3
        else (form.Format_RGBA8888, form.Format_ARGB32_Premultiplied)
    )
    return QImage(pixels.data, width, height, width * channels, source).convertToFormat(target)


def halvings(pixels: Pixels) -> list[QImage]:
    """From large to small, because painting skips pixels where it shrinks by more than half."""
    image = to_image(pixels)
    images = [image]
    while min(image.width(), image.height()) > _SMALLEST_HALVED:
        image = image.scaled(image.size() / 2, mode=Qt.TransformationMode.SmoothTransformation)
        images.append(image)
    return images


def to_pixels(image: QImage) -> Pixels:
    """H×W×4."""
    plain = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.frombuffer(plain.constBits(), np.uint8).reshape(plain.height(), plain.width(), 4).copy()


def swatch(color: QColor, side: int) -> QIcon:
    square = QPixmap(side, side)
    square.fill(color)
    return QIcon(square)


def middle_square(image: QImage) -> QRect:
    side = min(image.width(), image.height())
    return QRect((image.width() - side) // 2, (image.height() - side) // 2, side, side)


def fitted(size: QSize | QSizeF, area: QRectF) -> QRectF:
    """The largest rectangle of that shape in the middle of the area."""
    scale = min(area.width() / (size.width() or 1), area.height() / (size.height() or 1))
    width, height = scale * size.width(), scale * size.height()
    return QRectF(
        area.x() + (area.width() - width) / 2, area.y() + (area.height() - height) / 2, width, height
    )
