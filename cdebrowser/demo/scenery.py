"""Things that several scenes share."""

import numpy as np

from cdebrowser.demo.canvas import WHITE, Canvas, Floats, mix, place


def clouds(c: Canvas, paint: Floats, bottom: float, cover: float, rows: int = 6) -> None:
    field = c.noise(3, rows)
    thinning = np.linspace(1, 0, len(field), dtype=np.float32)[:, None] ** 0.5
    c.veil(np.clip((field - 1 + cover) * 2.4, 0, 0.9) * thinning, paint, 0, bottom)


def sun(c: Canvas, x: float, y: float, radius: float, light: Floats) -> None:
    c.glow(x, y, 55 * c.unit, 42 * c.unit, light, 0.85)
    c.glow(x, y, 3 * radius, 3 * radius, mix(light, WHITE, 0.6), 1)
    c.disc(x, y, radius, mix(light, WHITE, 0.8))


def rays(c: Canvas, source: float, light: Floats) -> None:
    """Shafts of light that fan out from above the picture at x = `source`."""
    y, x = np.ogrid[:60, :90]
    angle = np.arctan2(x - 90 * source / c.width, y + 25)
    shafts = np.interp(angle, np.linspace(-1, 1, 30), c.random.random(30) ** 2)
    c.veil(shafts * 0.52 * (1 - y / 60) ** 1.3, light)


def stars(c: Canvas, bottom: float, count: int) -> None:
    ys = (c.random.random(count) ** 1.5 * bottom).astype(int)
    xs = c.random.integers(0, c.width, count)
    c.pixels[ys, xs] = mix(c.pixels[ys, xs].astype(float), WHITE, c.random.random((count, 1)))
    for _ in range(count // 30):
        c.disc(c.x(), c.between(0, 0.6 * bottom), 0.5, WHITE * 0.9)


def birds(c: Canvas, ink: Floats) -> None:
    x, y = c.x(0.15, 0.85), c.y(0.14, 0.3)
    wings = [(-1, -0.2), (-0.5, -0.4), (0, 0), (0.5, -0.45), (1, -0.3)]
    for _ in range(c.count(0, 6)):
        dx, dy = c.between(-14, 14) * c.unit, c.between(-7, 7) * c.unit
        c.line(place(wings, x + dx, y + dy, c.between(1, 2) * c.unit, c.between(-0.3, 0.3)), ink)


def pine(c: Canvas, x: float, foot: float, height: float, paint: Floats) -> None:
    tiers = np.repeat(np.linspace(0, 0.92, int(5 + height / 12)), 2)
    sides = []
    for side in (1, -1):
        reach = 0.2 * tiers * c.random.uniform(0.75, 1.2, len(tiers))
        reach[1::2] *= 0.4
        reach[-1] = 0.012
        sides.append(np.vstack([np.column_stack([side * reach, tiers - 1]), (side * 0.012, 0.1)])[::side])
    c.shape(place(np.vstack(sides), x, foot, height), paint)


def pines(c: Canvas, ridge: Floats, count: int, height: float, paint: Floats) -> None:
    for x, y in ridge[c.random.integers(0, len(ridge), count)]:
        pine(c, x, y + 0.12 * height, height * c.between(0.55, 1.15), paint)
