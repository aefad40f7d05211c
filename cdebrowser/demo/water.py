"""Scenes on and under water."""

import numpy as np

from cdebrowser.demo.canvas import WHITE, Canvas, Floats, color, colors, ellipse, leaf, mix, place
from cdebrowser.demo.scenery import birds, clouds, rays, sun


def sunset(c: Canvas) -> None:
    high, middle, low, light = c.palette(
        "3b2a6b d9506f ff9d4a ffe08a",
        "7a2340 ee5f2e ffb93f fff0a0",
        "41478f e8788c ffb677 ffeab8",
        "52204f c93449 ff7f33 ffd36b",
    )
    horizon, x = c.y(0.5, 0.68), c.x(0.22, 0.78)
    c.wash(np.array([high, middle, low]), 0, horizon)
    clouds(c, np.array([high * 0.8, middle * 0.7]), horizon, c.between(0.35, 0.6), 8)
    sun(c, x, horizon - c.between(1, 15) * c.unit, c.between(4, 8) * c.unit, light)
    clouds(c, np.array([middle, light]), horizon, 0.4, 9)
    ink = high * 0.35
    for haze in (0.5, 0)[: c.count(1, 2)]:
        headland = c.ridge(0, 2.5 * c.unit, 6, 0.5)
        headland[:, 1] += (
            horizon + np.linspace(-c.between(8, 16), 26, len(headland))[:: c.pick((1, -1))] * c.unit
        )
        c.land(headland, mix(ink, middle, haze), 1)
    c.reflect(horizon, 34)
    c.veil(np.array([[0.25], [0.6]]), high * 0.55, horizon)
    for near in c.random.random(110) ** 1.6:
        middle_x = x + c.random.normal(0, 2 + 6 * near) * c.unit
        half, y = c.between(0.5, 2 + 3 * near) * c.unit, horizon + 2 + near * (c.height - horizon)
        c.line([(middle_x - half, y), (middle_x + half, y)], mix(light, middle, near * c.between(0.3, 1)))
    birds(c, ink)


def sailboats(c: Canvas) -> None:
    high, low, far, near = c.palette(
        "3d8fd9 dff1fa 1668a8 19a9bd", "69b4e8 f7f6e8 1a86b5 45cfc6", "4a7fc9 d5e6f5 123f7d 1d74ad"
    )
    horizon = c.y(0.45, 0.62)
    c.wash(np.array([high, low]), 0, horizon)
    clouds(c, WHITE, horizon, c.between(0.45, 0.65), 3)
    c.land(c.ridge(horizon, 5 * c.unit, 4, 0.42), mix(far, low, 0.6), 1)
    c.wash(np.array([far, near]), horizon)
    c.veil((c.noise(9, 28, 2) - 0.45) * 1.1, mix(near, WHITE, 0.55), horizon)
    c.veil((c.noise(6, 20, 2) - 0.5) * 1.2, far * 0.7, horizon)
    depths = [*sorted(c.between(0.04, 0.25) for _ in range(c.count(0, 3))), c.between(0.45, 0.7)]
    for depth, lane in zip(depths, c.random.permutation(len(depths)), strict=True):
        x = c.width * (0.12 + 0.76 * (lane + c.between(0.3, 0.7)) / len(depths))
        _boat(c, x, horizon + depth * (c.height - horizon), (10 + 72 * depth) * c.unit)
    birds(c, WHITE)


def _boat(c: Canvas, x: float, y: float, size: float) -> None:
    scale, heel = (size * c.pick((1, -1)), size), c.between(-0.06, 0.06)
    along = np.linspace(0, 1, 12)
    belly = 0.06 * np.sin(np.pi * along)
    main = np.column_stack([-0.02 - 0.36 * along - belly, -1 + 0.86 * along])
    jib = np.column_stack([0.02 + 0.38 * along + 1.5 * belly, -0.92 + 0.79 * along])
    bright = color(c.pick(("e63946", "ffb703", "f4743b", "fffaf0")))
    c.glow(x, y + 0.08 * size, 0.55 * size, 0.16 * size, color("082c52"), 0.9)
    c.line(place([(0, -1.03), (0, -0.05)], x, y, scale, heel), color("4a3b32"), size / 110)
    c.shape(place([*main, (-0.02, -0.14)], x, y, scale, heel), colors("ffffff fffaf0 dfe3e8"))
    c.shape(
        place([*jib, (0.04, -0.15), (0.07, -0.5)], x, y, scale, heel),
        np.array([mix(bright, WHITE, 0.3), bright]),
    )
    hull = [(-0.4, -0.075), (0.46, -0.1), (0.38, -0.02), (0.3, 0.02), (-0.35, 0.02)]
    c.shape(place(hull, x, y, scale, heel), color(c.pick(("14284b", "f5f5f0", "8c1c24"))))
    c.line(place(hull[:2], x, y, scale, heel), WHITE, size / 120)
    c.shape(place(leaf(), x - 0.5 * scale[0], y + 0.025 * size, (0.95 * scale[0], 0.014 * size)), WHITE, 0.75)


def reef(c: Canvas) -> None:
    surface, middle, deep = c.palette("6fe3e0 1291b8 07305e", "8aead0 14a0a6 06404f", "5cc8f2 1569bd 0a1f57")
    c.wash(np.array([surface, middle, deep]))
    rays(c, c.x(0.15, 0.85), WHITE)
    heading, school_x, school_y = c.pick((1, -1)), c.x(0.2, 0.8), c.y(0.2, 0.45)
    for dx, dy in c.random.normal(0, c.unit, (40, 2)):
        c.shape(
            place(_FISH, school_x + 20 * dx, school_y + 7 * dy, (4 * heading * c.unit, 2.4 * c.unit)),
            middle * 0.75,
        )
    corals = colors("ff6f7d ff9f5a c86be0 52d69a ffd166")
    for depth in (0.25, 0.9):
        bed = c.ridge(c.height * (0.74 + 0.22 * depth), 5 * c.unit, 5, 0.45)
        for foot_x, foot_y in bed[c.random.integers(0, len(bed), 7)]:
            tone = mix(mix(middle, deep, 0.6), c.pick(list(corals)), depth * 0.9)
            _coral(c, np.array([foot_x, foot_y + 4]), -np.pi / 2, c.between(4, 8) * c.unit, tone)
        c.land(bed, mix(middle, deep * 0.7, 0.6 + 0.4 * depth), c.height)
    body, band = colors(c.pick(("ff7a1f ffffff", "ffd21f 1d2a4d", "ff5470 ffe3c2")))
    for size in sorted(c.between(12, 30) for _ in range(c.count(2, 5))):
        _fish(c, c.x(0.12, 0.88), c.y(0.18, 0.72), (size * c.unit * heading, size * c.unit), body, band)
    for _ in range(14):
        c.disc(c.x(), c.y(0, 0.7), c.between(0.3, 1.2) * c.unit, WHITE, 0.3)


_BODY = place(leaf(1.3), -0.4, 0, (0.9, 0.23))
_TAIL = np.array([(-0.3, 0), (-0.58, -0.19), (-0.53, 0), (-0.58, 0.19)])
_FISH = np.vstack([_BODY, _TAIL[1:]])


def _fish(c: Canvas, x: float, y: float, scale: tuple[float, float], body: Floats, band: Floats) -> None:
    tilt = c.between(-0.25, 0.25)
    fins = [(0.2, -0.2), (0, -0.32), (-0.2, -0.24), (-0.15, 0), (-0.14, 0.27), (0.1, 0.2)]
    for part in (_TAIL, fins):
        c.shape(place(part, x, y, scale, tilt), body * 0.85)
    c.shape(place(_BODY, x, y, scale, tilt), np.array([mix(body, WHITE, 0.3), body, body * 0.8]))
    for along, half in ((0.22, 0.21), (-0.02, 0.2), (-0.23, 0.105)):
        c.shape(place(ellipse(along, 0, 0.035, half), x, y, scale, tilt), band)
    c.shape(place(ellipse(0.37, -0.04, 0.02, 0.02), x, y, scale, tilt), color("10182b"))


def _coral(c: Canvas, start: Floats, angle: float, length: float, tone: Floats, forks: int = 4) -> None:
    end = start + length * np.array([np.cos(angle), np.sin(angle)])
    c.line([start, end], tone * (1 - 0.07 * forks), 1.5 + 0.04 * length * (forks + 1))
    for side in (-1, 1) if forks else ():
        _coral(c, end, angle + side * c.between(0.15, 0.6), length * c.between(0.6, 0.9), tone, forks - 1)
