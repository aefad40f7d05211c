"""Flowers and fruit."""

import numpy as np

from cdebrowser.demo.canvas import BLACK, WHITE, Canvas, Floats, color, colors, leaf, mix, place


def flowers(c: Canvas) -> None:
    dark, light = c.palette("0e2a17 6fa03c", "10301f 4f9468", "1f3312 a3b648")
    petal, heart = colors(
        c.pick(
            (
                "e8283c 2a1418",
                "ff7eb0 ffc93c",
                "ffc61a 4a2a12",
                "fdfbf4 f7b818",
                "ff8324 6b2d10",
                "b06be8 ffd84a",
            )
        )
    )
    c.wash(mix(dark, light, c.noise(2, 2, 2)[..., None]))
    for _ in range(12):
        c.disc(c.x(), c.y(), c.between(3, 9) * c.unit, c.pick((petal, light, mix(light, WHITE, 0.5))), 0.45)
    c.blur(1.4 * c.unit)
    kind = c.pick(((7, 0.42, 2.0), (13, 0.2, 1.4), (19, 0.12, 1.3)))
    heads = _scatter(c, c.pick((1, 2, 3, 5)), 0.78)
    along = np.linspace(0, 1, 12)
    for x, y, radius in heads:
        stem = np.column_stack([x + c.between(-10, 10) * c.unit * along**2, y + c.height * along])
        c.line(stem, mix(dark, light, 0.6), radius / 16)
        blade = place(leaf(0.8), stem[5, 0], stem[5, 1], (radius, radius / 5), c.pick((-0.7, -2.4)))
        c.shape(blade, np.array([light, mix(dark, light, 0.4)]))
    for x, y, radius in heads:
        _bloom(c, x, y, radius, kind, petal, heart)


def _bloom(
    c: Canvas, x: float, y: float, radius: float, kind: tuple[int, float, float], petal: Floats, heart: Floats
) -> None:
    count, width, bulge = kind
    for reach, shade in ((1, 0.8), (0.85, 0.97)):
        for angle in np.linspace(0, 2 * np.pi, count, endpoint=False) + c.between(0, 1):
            length, tone = radius * reach * c.between(0.92, 1.05), petal * shade * c.between(0.92, 1.03)
            for narrowing, paint in ((1, tone * 0.88), (0.88, tone), (0.35, mix(tone, WHITE, 0.12))):
                c.shape(place(leaf(bulge), x, y, (length, length * width * narrowing), angle), paint)
    c.glow(x, y, 0.8 * radius, 0.8 * radius, mix(petal, heart, 0.4) * 0.55, 1)
    c.disc(x, y, 0.22 * radius, heart * 0.75)
    for seed in range(60):  # a sunflower's spiral, by the golden angle
        spot = place([(0.21 * (seed / 60) ** 0.5, 0)], x, y, radius, 2.39996 * seed)
        c.line(spot.repeat(2, axis=0), mix(heart, color("ffe08a"), c.between(0, 0.4)), radius / 40)


def fruit(c: Canvas) -> None:
    table = c.palette("fdf3e1 ecd9bb", "d9f0ea a9d6cf", "ffe6e0 f2c2bd", "f4f4f0 d7dad8")
    c.wash(table)
    c.veil(c.noise(2, 30, 2) * 0.5, table[1] * 0.93)
    kinds = [colors(codes) for codes in ("f7860f ffa726", "f7d117 fbe25a", "4f9e2a b5d95a", "f79a3e f2554d")]
    chosen = [c.pick(kinds) for _ in range(2)]
    pieces = _scatter(c, c.count(3, 11), 0.8)
    for x, y, radius in pieces:
        c.glow(x + 0.15 * radius, y + 0.25 * radius, 1.7 * radius, 1.7 * radius, table[1] * 0.25, 1)
        if c.random.random() < 0.5:
            turn, green = c.between(0, 6.3), color("2f7d3b") * c.between(0.8, 1.2)
            c.shape(
                place(leaf(1.3), x, y, (1.9 * radius, 0.33 * radius), turn), np.array([green * 1.3, green])
            )
            c.line(place([(0, 0), (1.8, 0)], x, y, radius, turn), green * 1.6)
    for x, y, radius in pieces:
        peel, flesh = c.pick(chosen)
        if c.random.random() < 0.65:
            _slice(c, x, y, radius, peel, flesh)
        else:
            _whole(c, x, y, radius, peel)


def _slice(c: Canvas, x: float, y: float, radius: float, peel: Floats, flesh: Floats) -> None:
    c.disc(x, y, radius, peel)
    c.disc(x, y, 0.92 * radius, mix(flesh, color("fffbea"), 0.85))
    count, start = c.count(8, 11), c.between(0, 1)
    arc = np.linspace(-1, 1, 9) * (np.pi / count - 0.045)
    rim = np.column_stack([np.cos(arc), np.sin(arc)]) * np.array([0.77, *[0.84] * 7, 0.77])[:, None]
    for angle in start + np.linspace(0, 2 * np.pi, count, endpoint=False):
        c.shape(place([(0.1, 0), *rim], x, y, radius, angle), flesh * c.between(0.95, 1))
        for offset in arc[2:7:2]:
            near = c.between(0.3, 0.6)
            c.line(place([(near, 0), (near + 0.2, 0)], x, y, radius, angle + offset), mix(flesh, WHITE, 0.35))


def _whole(c: Canvas, x: float, y: float, radius: float, peel: Floats) -> None:
    rows, columns = np.ogrid[:48, :48]
    from_light = np.hypot(rows - 16, columns - 17)[..., None] / 36
    skin = mix(peel, mix(peel * (1, 0.75, 0.6), BLACK, 0.3), from_light**2) + c.random.normal(
        0, 2.5, (48, 48, 1)
    )
    c.disc(x, y, radius, mix(skin, WHITE, 0.55 * np.exp(-((from_light * 4) ** 2))))
    c.disc(x + 0.25 * radius, y - 0.2 * radius, 0.045 * radius, color("5b6b22"))


def _scatter(c: Canvas, count: int, fullness: float) -> list[tuple[float, float, float]]:
    """Up to `count` circles that do not overlap, as x, y and radius."""
    typical = min(fullness * (c.width * c.height / count) ** 0.5 / 2.1, 38 * c.unit)
    margin = 0.38 / count**0.6
    circles: list[tuple[float, float, float]] = []
    for _ in range(30 * count):
        x, y, radius = c.x(margin, 1 - margin), c.y(margin, 1 - margin), typical * c.between(0.75, 1.1)
        if all(np.hypot(x - x2, y - y2) > radius + radius2 for x2, y2, radius2 in circles):
            circles.append((x, y, radius))
    return circles[:count]
