"""Labeled collections whose right answers are known."""

import numpy as np

from tests.pictures import save, save_scenes

COLORS = {"red": (200, 30, 30), "green": (30, 200, 30), "blue": (30, 30, 200)}


def separable(folder, each=4):
    """Classes that share no color, so that any color method ranks them perfectly."""
    for name, color in COLORS.items():
        for number in range(each):
            save(np.full((20 + number, 30, 3), color, np.uint8), folder / name / f"{number}.png")
    return folder


def arbitrary(folder, sizes=(14, 9, 5, 2)):
    """Classes that mean nothing, so that relevant pictures land at every rank."""
    for number, size in enumerate(sizes):
        save_scenes(folder / f"class {number}", size, first=100 * number, size=(48, 32))
    return folder


def banded(folder, each):
    """Classes of one color each, in which every picture has a white band of another length."""
    for name, color in COLORS.items():
        for number in range(each):
            pixels = np.full((40, 40, 3), color, np.uint8)
            pixels[:8, : number + 4] = 255
            save(pixels, folder / name / f"{number}.png")
    return folder
