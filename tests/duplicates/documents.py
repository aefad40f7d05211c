"""Drawn documents and screenshots. One seed gives one layout, and `text` fills its one variable field."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

SYLLABLES = ("an", "ber", "co", "dil", "em", "for", "gu", "hal", "is", "ker", "lo", "min", "or", "pa", "st")


def words(rng, count):
    return " ".join("".join(rng.choice(SYLLABLES, rng.integers(1, 4))) for _ in range(count))


def write_text(image, at, text, size, fill="black"):
    ImageDraw.Draw(image).text(at, text, fill, ImageFont.load_default(size))


def invoice(seed, text="1,238.50"):
    rng, page = np.random.default_rng(seed), Image.new("RGB", (827, 1170), "white")
    draw, size = ImageDraw.Draw(page), int(rng.integers(12, 19))
    draw.rectangle((60, 60, 140, 140), tuple(rng.integers(0, 200, 3).tolist()))
    write_text(page, (170, 80), words(rng, 2), 34)
    top = int(rng.integers(250, 400))
    for row in range(rng.integers(4, 9)):
        y = top + 40 * row
        draw.rectangle((60, y, 760, y + 40), outline="black")
        write_text(page, (75, y + 10), words(rng, 3), size)
        write_text(page, (650, y + 10), f"{rng.uniform(5, 900):.2f}" if row else text, size)
    for line in range(rng.integers(3, 8)):
        write_text(page, (60, 800 + 20 * line), words(rng, 11), 12)
    return page


def receipt(seed, text="1,238.50"):
    rng, page = np.random.default_rng(seed), Image.new("RGB", (380, 900), (244, 241, 232))
    write_text(page, (70, 30), words(rng, 2).upper(), 26, "#333")
    for row in range(rng.integers(8, 22)):
        write_text(page, (20, 110 + 28 * row), words(rng, 2), 16, "#444")
        write_text(page, (290, 110 + 28 * row), f"{rng.uniform(1, 40):.2f}", 16, "#444")
    write_text(page, (180, 780), f"Total {text}", 16, "#444")
    return page


def screenshot(seed, text="1,238.50"):
    rng = np.random.default_rng(seed)
    ground, ink = (("white", "#202020"), ("#16181c", "#e0e0e0"))[rng.integers(2)]
    page = Image.new("RGB", (540, 1170), ground)
    draw, accent = ImageDraw.Draw(page), ("#d02020", "#1060e0", "#10a040")[rng.integers(3)]
    draw.rectangle((0, 0, 540, 90), accent)
    write_text(page, (20, 30), words(rng, 2), 28, "white")
    for row in range(rng.integers(5, 12)):
        draw.circle((40, 160 + 70 * row), 20, tuple(rng.integers(0, 256, 3).tolist()))
        write_text(page, (80, 148 + 70 * row), words(rng, 5), 20, accent if row % 3 == 2 else ink)
    write_text(page, (80, 1000), f"Reference {text}", 20, ink)
    return page


DOCUMENTS = (invoice, receipt, screenshot)


def scanned(page, rng):
    """The page with a slight tilt, soft edges, gray paper and noise, which all differ from scan to scan."""
    tilted = page.rotate(rng.uniform(-0.4, 0.4), Image.Resampling.BICUBIC, fillcolor=page.getpixel((1, 100)))
    values = np.asarray(tilted.filter(ImageFilter.GaussianBlur(0.6))) * 0.94
    return Image.fromarray((values + rng.normal(0, 3, (*values.shape[:2], 1))).clip(0, 255).astype(np.uint8))


def signed(page, rng, strength=1.0):
    """The page with a line of handwriting near its foot. `strength` is the ink's opacity."""
    turns = np.linspace(0, 1, 200)
    x = page.width * (0.5 + 0.3 * turns) + 9 * np.sin(turns * rng.uniform(35, 50))
    y = page.height * 0.94 + 18 * np.sin(turns * rng.uniform(25, 34)) * np.cos(turns * 5)
    ink = (20, 30, 120) if page.getpixel((1, page.height - 1))[1] > 128 else (220, 220, 255)
    page, stroke = page.copy(), Image.new("L", page.size)
    ImageDraw.Draw(stroke).line(list(zip(x, y, strict=True)), round(255 * strength), 2)
    page.paste(ink, mask=stroke)
    return page
