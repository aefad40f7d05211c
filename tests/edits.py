"""Drawn photos, and the edits that make a copy. Each edit takes a Pillow image and a numpy generator."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFont

WORDS = ("Summer", "holiday", "2019", "with love", "SAMPLE", "Greetings", "from home", "© Studio", "day 12")


def resized(image, rng):
    long_side = rng.uniform(0.35, 0.9) * min(max(image.size), 1000)
    size = [max(1, round(side * long_side / max(image.size))) for side in image.size]
    filters = [Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS]
    return image.resize(size, filters[rng.integers(3)])


def recompressed(image, rng):
    packed = io.BytesIO()
    image.save(packed, "JPEG", quality=int(rng.integers(15, 61)))
    return Image.open(packed).convert("RGB")


def turned(image, rng):
    return image.rotate(90 * int(rng.integers(1, 4)), expand=True)


def mirrored(image, rng):
    return image.transpose(Image.Transpose(int(rng.integers(2))))


def cropped(image, rng):
    left, top, right, bottom = rng.uniform(0, 0.1, 4) * (image.size * 2)
    return image.crop((round(left), round(top), round(image.width - right), round(image.height - bottom)))


def brightened(image, rng):
    kind, amount = rng.integers(4), rng.uniform(1.1, 1.5)
    if kind == 0:
        return image.point(lambda value: round(255 * (value / 255) ** (1 / amount)))
    if kind == 1:
        return image.point(lambda value: min(255, round(value + 100 * (amount - 1))))
    return ImageEnhance.Brightness(image).enhance(amount if kind == 2 else 1 / amount)


def captioned(image, rng):
    """A line of text, bare, outlined or on a solid or translucent bar; mostly near the top or bottom."""
    image = image.copy()
    draw = ImageDraw.Draw(image, "RGBA")
    size = max(8, rng.uniform(0.05, 0.12) * min(image.size))
    middle = rng.choice(
        [size, image.height - size, rng.uniform(0.2, 0.8) * image.height], p=[0.25, 0.5, 0.25]
    )
    style, color = rng.integers(5), ("white", "yellow", "white", "red")[rng.integers(4)]
    if style >= 2:
        bar = [(0, 0, 0, 255), (0, 0, 0, 140), (255, 255, 255, 255)][style - 2]
        draw.rectangle((0, middle - size, image.width, middle + size), fill=bar)
    draw.text(
        (rng.uniform(0.35, 0.65) * image.width, middle),
        " ".join(rng.choice(WORDS, rng.integers(1, 4))),
        fill="black" if style == 4 else color,
        font=ImageFont.load_default(size),
        anchor="mm",
        stroke_width=max(1, round(size / 14)) if style == 1 else 0,
        stroke_fill="black",
    )
    return image


def straightened(image, rng):
    image = image.rotate(rng.choice([-1, 1]) * rng.uniform(0.5, 2), Image.Resampling.BICUBIC)
    margin = round(0.02 * max(image.size))
    return image.crop((margin, margin, image.width - margin, image.height - margin))


def combined(image, rng):
    """Three different edits, in an order that people use."""
    steps = (cropped, brightened, mirrored, turned, captioned, resized, recompressed)
    for index in sorted(rng.choice(len(steps), 3, replace=False)):
        image = steps[index](image, rng)
    return image


EDITS = (resized, recompressed, turned, mirrored, cropped, brightened, captioned, straightened, combined)


def photo(seed, size=(384, 256)):
    """A stand-in for a photo: seeded clouds of color with detail at every scale."""
    rng, total = np.random.default_rng(seed), np.zeros((size[1], size[0], 3))
    for cells in (3, 6, 12, 24, 48, 96):
        noise = rng.normal(128, 30, (cells, cells, 1)) + rng.normal(0, 10, (cells, cells, 3))
        layer = Image.fromarray(noise.clip(0, 255).astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)
        total += (np.asarray(layer) - 128.0) * cells**-0.2
    return Image.fromarray((120 + total).clip(0, 255).astype(np.uint8))


def write(image, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)
    return path
