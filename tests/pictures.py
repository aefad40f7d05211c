"""Pictures that tests draw for themselves."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

CONFORMANCE = Path(__file__).parent / "conformance"


def conformance_picture(name):
    return np.asarray(Image.open(CONFORMANCE / name).convert("RGB"))


def scene(seed, size=(96, 64)):
    """A seeded picture of colored shapes on a colored ground, with a little grain."""
    rng = np.random.default_rng(seed)
    palette = [tuple(color) for color in rng.integers(0, 256, (5, 3)).tolist()]
    image = Image.new("RGB", size, palette[0])
    draw = ImageDraw.Draw(image)
    for index in range(12):
        corner, extent = rng.uniform(-0.1, 0.9, 2) * size, rng.uniform(0.1, 0.4, 2) * size
        shape = draw.ellipse if index % 2 else draw.rectangle
        shape([*corner, *(corner + extent)], fill=palette[1 + index % 4])
    grain = rng.integers(-6, 7, (size[1], size[0], 1))
    return np.clip(np.asarray(image) + grain, 0, 255).astype(np.uint8)


def save(pixels, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def save_scenes(folder, count, first=0, size=(96, 64)):
    return [save(scene(seed, size), folder / f"{seed:03}.png") for seed in range(first, first + count)]
