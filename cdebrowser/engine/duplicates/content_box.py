"""Finding the photo in a screenshot or a frame."""

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Pixels

SAME_TONE = 5  # levels within which a drawn surface stays, even in a JPEG
SMALLEST_SHARE = 0.2  # of a side; anything smaller is an icon


def photo_box(pixels: Pixels) -> tuple[float, float, float, float]:
    """x, y, width and height, as fractions, of the largest part that differs from the rim's tones."""
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    drawn = np.zeros(pixels.shape[:2], bool)
    for _ in range(3):  # an app's ground and its bars
        codes = rim // 8 @ np.array([1024, 32, 1])
        tone = np.median(rim[codes == np.bincount(codes).argmax()], axis=0)
        if (near := (np.abs(rim - tone) <= SAME_TONE).all(axis=1)).sum() < min(pixels.shape[:2]) / 2:
            break
        drawn |= (np.abs(pixels - tone) <= SAME_TONE).all(axis=2)
        if not len(rim := rim[~near]):
            break
    # Opening removes text and thin lines.
    solid = cv2.morphologyEx(np.asarray(~drawn, np.uint8), cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
    solid = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    boxes = cv2.connectedComponentsWithStats(solid)[2][1:]
    if not len(boxes):
        return 0, 0, 1, 1
    x, y, width, height = (
        boxes[boxes[:, cv2.CC_STAT_AREA].argmax(), :4] / np.tile(solid.shape[::-1], 2)
    ).tolist()
    return (x, y, width, height) if min(width, height) > SMALLEST_SHARE else (0, 0, 1, 1)
