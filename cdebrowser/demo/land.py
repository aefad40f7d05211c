"""Scenes on land."""

import numpy as np

from cdebrowser.demo.canvas import BLACK, WHITE, Canvas, color, colors, ellipse, leaf, mix, place
from cdebrowser.demo.scenery import birds, clouds, pines, rays, stars, sun


def mountains(c: Canvas) -> None:
    high, low, haze, near = c.palette(
        "7fa9d6 fbe7d2 b4c6e0 14294a",
        "8d8fc9 ffd3bd d3b2cf 27244f",
        "8fc1d4 f6f3df b1d3d6 0f3a45",
        "5f86c2 e6eef7 a9c1e3 16233f",
    )
    c.wash(np.array([high, low, low]))
    sun(c, c.x(0.15, 0.85), c.y(0.16, 0.32), c.between(3, 5) * c.unit, low)
    clouds(c, mix(low, WHITE, 0.6), c.height / 2, c.between(0.3, 0.55))
    layers, first = c.count(4, 6), c.between(0.36, 0.48)
    for depth in np.linspace(0, 1, layers):
        ridge = c.ridge(
            c.height * (first + (0.9 - first) * depth), (15 - 8 * depth) * c.unit, c.count(3, 5), 0.46
        )
        rock = mix(haze, near, 0.08 + 0.92 * depth**1.2)
        c.land(ridge, np.array([rock, mix(rock, mix(haze, low, 0.4), 0.75 - 0.7 * depth)]), 0.3 * c.height)
    pines(c, ridge, c.count(8, 40), c.between(9, 16) * c.unit, near)
    birds(c, mix(near, haze, 0.3))


def forest(c: Canvas) -> None:
    light, haze, shade, foliage = c.palette(
        "f6fbd0 9cc983 0f2c1c 4f9a35", "eef9e6 86bfa2 0c2a26 2f8556", "fff6c2 c5cf74 20290f 86a826"
    )
    c.wash(np.array([haze, mix(haze, light, 0.6), haze]))
    source = c.x(0.25, 0.75)
    c.glow(source, c.y(0.2, 0.4), 70 * c.unit, 70 * c.unit, light, 1)
    for depth in (0.12, 0.3, 0.58, 1):
        bark, ground = mix(haze, shade, depth), c.height * (0.66 + 0.26 * depth)
        for x in np.linspace(0, c.width, int(17 - 12 * depth)):
            half = c.between(0.6, 1.3) * (0.5 + 2.4 * depth) * c.unit
            _trunk(c, x + c.between(-10, 10) * c.unit, ground + 5 * c.unit, half, bark)
        moss = mix(bark, foliage, 0.45)
        c.land(c.ridge(ground, 2.5 * c.unit, 3, 0.4), np.array([moss, bark]), 0.2 * c.height)
        for _ in range(70):
            tone = mix(mix(foliage, light, c.between(0, 0.5)), bark, c.between(0.1, 0.7))
            y, size = c.height * 0.34 * c.random.random() ** 2 - 5, (2.5 + 4 * depth) * c.unit
            c.shape(place(leaf(), c.x(), y, (size, size / 3.2), c.between(0, 3.1)), tone)
        if depth == 0.58:
            rays(c, source, light)


def _trunk(c: Canvas, x: float, foot: float, half: float, bark: np.ndarray) -> None:
    lean = c.between(-3, 3) * c.unit
    side = np.array([(2.2, 0), (1.2, 0.1), (1, 0.25), (0.7, 1.02)]) * (half, -foot)
    outline = np.vstack([side, side[::-1] * (-1, 1)])
    outline[:, 0] -= lean * outline[:, 1] / foot
    c.shape(place(outline, x, foot, 1), bark)
    fork, reach = c.between(0.5, 0.8), c.pick((-1, 1)) * c.between(6, 14) * c.unit
    branch = [(0, 0), (0.6 * reach, -0.1 * foot), (reach, -0.3 * foot), (1.2 * reach, -0.55 * foot)]
    c.line(place(branch, x + lean * fork, foot * (1 - fork), 1), bark, half / 2.5)


def dunes(c: Canvas) -> None:
    high, low, sand, shadow = c.palette(
        "2f7cc0 f5e6c8 f2b35e a5562c", "58a5c9 fdebcf f7c986 b9743f", "4d6aa8 ffd9ad ee9448 7d3626"
    )
    horizon = c.y(0.3, 0.5)
    c.wash(np.array([high, mix(high, low, 0.45), low]), 0, horizon + 8 * c.unit)
    sun(c, c.x(0.1, 0.9), horizon * c.between(0.3, 0.6), 3.5 * c.unit, low)
    c.wash(mix(low, sand, 0.6), horizon)
    lee = c.pick((-1, 1))
    along = np.linspace(0, 1, 40)
    for depth in np.linspace(0, 1, 8):
        x, y = c.x(0.05, 0.95), horizon - 4 * c.unit + (0.84 * c.height - horizon) * depth**1.5
        span, rise = c.width * (0.45 + 0.7 * depth), (9 + 36 * depth) * c.unit
        drop = y + rise * (1 - (1 - along) ** 2.2)
        windward = np.column_stack([x - lee * span * along, y + rise * (1 - np.cos(np.pi * along)) / 2])
        leeward = np.column_stack([x + lee * span * 0.8 * along, drop])
        sway = np.sin(along * c.between(5, 8)) * 0.1 * along**0.7 + 0.1 * along
        crest = np.column_stack([x - lee * span * sway, y + rise * along])
        lit, dark = (mix(low, tone, 0.5 + 0.5 * depth) for tone in (sand, shadow))
        edges = [max(c.width, x + span) + 2, min(0, x - span) - 2][::lee]
        floor = np.column_stack([np.repeat(edges, 2), y + rise * np.array([1, 2.2, 2.2, 1])])
        c.shape(
            np.vstack([windward[::-1], leeward, floor]),
            np.array([mix(lit, low, 0.3), lit, mix(lit, dark, 0.3)]),
        )
        c.shape(
            np.vstack([crest[::-1], leeward]), np.array([dark, mix(dark, lit, 0.25), mix(dark, lit, 0.85)])
        )
    c.veil(c.noise(5, 36, 2) * np.linspace(0, 0.22, 148)[:, None], shadow, 0.6 * c.height)


def fields(c: Canvas) -> None:
    blooms = colors(
        c.pick(("8a63d2 7650c0", "a173dc 6f4fb8", "e23b4e f7c531 f27fb0", "f48ab8 c23a8c 9460cf"))
    )
    high, low = c.palette("5c9be0 eaf3fb", "7d8fd6 ffe0c2", "4aa3d8 fdf6dc")
    horizon, vanishing = c.y(0.34, 0.5), c.x(0.25, 0.75)
    c.wash(np.array([high, low]), 0, horizon)
    clouds(c, WHITE, horizon, c.between(0.4, 0.6), 3)
    green = color("2f5a2e")
    for haze, lift in ((0.65, 6), (0.35, 2)):
        c.land(
            c.ridge(horizon - lift * c.unit, 3 * c.unit, 4, 0.3), mix(green, mix(high, low, 0.6), haze), 40
        )
    for x in c.x() + c.random.normal(0, 9 * c.unit, c.count(2, 6)):
        tall = c.between(6, 13) * c.unit
        c.shape(place(leaf(0.7), x, horizon + 2, (tall, tall / 7), -np.pi / 2), green * 0.7)
    c.wash(np.array([mix(green, low, 0.3), green * 0.6]), horizon)
    pitch, depth = c.between(24, 36) * c.unit, c.height - horizon
    for row in range(-16, 17):
        bloom = blooms[row // 2 % len(blooms)]
        edges = np.array([(-0.42, 0.06), (0.42, 0.06), (0.36, 1.06), (-0.36, 1.06)])
        outline = np.column_stack([(row + edges[:, 0]) * edges[:, 1] * pitch, (edges[:, 1] - 0.06) * depth])
        c.shape(place(outline, vanishing, horizon, 1), bloom * 0.8)
    for near in np.sort(c.random.uniform(0.15, 1.1, 1300)):
        row = round((c.x() - vanishing) / (near * pitch))
        x = vanishing + (row + c.between(-0.38, 0.38)) * near * pitch
        tone = mix(blooms[row // 2 % len(blooms)], c.pick((WHITE, WHITE, BLACK)), c.between(0, 0.35))
        y = horizon + (near - 0.06) * depth
        c.line([(x, y), (x, y - near * c.unit)], tone, near * 1.3 * c.unit)
    c.veil(np.linspace(0.45, 0, 8)[:, None], low, horizon, horizon + depth / 3)


def skyline(c: Canvas) -> None:
    high, middle, low = c.palette("070b26 1d2760 8a4d8f", "0a1030 34296b e0777a", "040d20 10305c 3f86ad")
    shore = c.y(0.62, 0.76)
    c.wash(np.array([high, middle, low]), 0, shore)
    stars(c, shore * 0.7, 160)
    x, y = c.x(0.1, 0.9), c.y(0.08, 0.2)
    c.glow(x, y, 22 * c.unit, 22 * c.unit, color("b9c4f0"), 0.6)
    c.disc(x, y, c.between(2.5, 4.5) * c.unit, color("fbf6df"))
    lamps, downtown = colors("ffd77a ffc45c fff0c0 9fdcf5"), c.x(0.25, 0.75)
    for depth in (0.4, 0.72, 1):
        wall, left = mix(mix(middle, low, 0.6), high, depth), -5.0
        while left < c.width:
            right = left + c.between(4, 10) * c.unit
            tallest = 0.22 + 0.5 * np.exp(-(((left - downtown) / c.width * 3.2) ** 2))
            top = shore * (1 - tallest * c.between(0.35, 1) * (1.3 - 0.45 * depth))
            c.box(left, top, right, shore, wall)
            if c.random.random() < 0.25:
                c.shape(place([(-0.25, 0), (0, -1), (0.25, 0)], (left + right) / 2, top, 5 * c.unit), wall)
            windows = c.pixels[
                max(int(top) + 5, 0) : int(shore) - 3, max(int(left) + 3, 0) : max(int(right) - 2, 0)
            ]
            lit = c.random.random((len(windows) // 6 + 1, windows.shape[1] // 5 + 1)) < c.between(0.1, 0.55)
            panes = np.kron(lit, np.pad(np.ones((3, 2), bool), ((0, 3), (0, 3))))
            windows[panes[: len(windows), : windows.shape[1]]] = mix(wall, c.pick(list(lamps)), depth**1.5)
            left = right + c.between(0, 2) * c.unit
    for _ in range(12):
        c.glow(c.x(), shore - 2, 9 * c.unit, 7 * c.unit, color(c.pick(("ffb347", "ff5f8f", "5fd4ff"))), 0.8)
    c.reflect(shore, 22)
    c.veil(np.array([[0.25], [0.55]]), high, shore)


def aurora(c: Canvas) -> None:
    night, low, glow, fringe = c.palette(
        "030818 0b3346 4dffa6 7a4be0", "050a20 10304f 38f2c8 3f6bf0", "080620 14304a 8cff7a d94fb0"
    )
    shore = c.y(0.7, 0.82)
    c.wash(np.array([night, low]), 0, shore)
    stars(c, shore, 420)
    rows, across = np.linspace(0, 1, 110)[:, None], np.linspace(0, 1, 240)
    for _ in range(2):
        hem = c.between(0.45, 0.7) + c.between(-0.4, 0.4) * (across - 0.5)
        hem += 0.09 * np.sin(across * c.between(5, 11) + c.between(0, 6))
        folds = np.interp(across, np.linspace(0, 1, 70), c.random.uniform(0.7, 1, 70))
        folds *= np.interp(across, np.linspace(0, 1, 5), c.random.uniform(0.3, 1.2, 5))
        above = hem - rows
        c.veil(0.5 * folds * np.exp(-(((above - 0.25) / 0.17) ** 2)), fringe, 0, shore)
        c.veil(
            folds * np.exp(-np.maximum(above / (0.2 * folds), (above / 0.035) ** 2 * (above < 0))),
            glow,
            0,
            shore,
        )
    snow = mix(color("8fb4d0"), glow, 0.15)
    c.land(c.ridge(shore - 10 * c.unit, 8 * c.unit, 6, 0.5), np.array([snow * 0.8, low, night]), 12 * c.unit)
    bank = c.ridge(shore - c.unit, c.unit, 4, 0.3)
    c.land(bank, night, 3 * c.unit)
    pines(c, bank, c.count(10, 45), 11 * c.unit, night)
    c.reflect(shore, 7)
    c.veil(np.array([[0.2], [0.45]]), night, shore)


def balloons(c: Canvas) -> None:
    high, low, green = c.palette("3f93dd e3f2fb 4d8a4a", "62b0e6 fff0d6 6b9a48", "6f9fe0 ffe3d9 3f7a5c")
    c.wash(np.array([high, mix(high, low, 0.55), low]))
    clouds(c, WHITE, 0.85 * c.height, c.between(0.4, 0.6), 4)
    for depth in (0.25, 0.55, 1):
        ridge = c.ridge(c.height * (0.76 + 0.18 * depth), 4 * c.unit, 4, 0.3)
        tone = mix(mix(high, low, 0.7), green, depth)
        c.land(ridge, np.array([tone, mix(tone, low, 0.3 * (1 - depth))]), c.height)
    sizes = [*sorted(c.between(3, 9) for _ in range(c.count(1, 4))), c.between(15, 23)]
    for size, lane in zip(sizes, c.random.permutation(len(sizes)), strict=True):
        x = c.width * (0.14 + 0.72 * (lane + c.between(0.35, 0.65)) / len(sizes))
        _balloon(c, x, c.y(0.28, 0.42) if size > 10 else c.y(0.12, 0.6), size * c.unit)


def _balloon(c: Canvas, x: float, y: float, radius: float) -> None:
    stripes = colors(
        c.pick(
            (
                "e5383b fff3e0",
                "f9c22e e5383b",
                "ef476f ffd166 06b58a 2a7fd0",
                "f77f1b fcd34d",
                "8338c9 ff6fa5",
            )
        )
    )
    angles = np.linspace(0, 2.3, 22)
    widths, ys = np.append(np.sin(angles), 0.2), np.append(-np.cos(angles), 1.3)
    for side in (-1, 1):
        c.line(place([(0.19 * side, 1.3), (0.1 * side, 1.52)], x, y, radius), color("5a4632"))
    basket = [(-0.12, 1.52), (0.12, 1.52), (0.1, 1.69), (-0.1, 1.69)]
    c.shape(place(basket, x, y, radius), color("7a5230"))
    seams = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 10))
    for gore in range(9):
        left, right = (np.column_stack([widths * seam, ys]) for seam in seams[gore : gore + 2])
        cloth = stripes[gore % len(stripes)] * (1 - 0.012 * (gore - 3) ** 2)
        shaded = np.array([mix(cloth, WHITE, 0.25), cloth, cloth * 0.72])
        c.shape(place(np.vstack([left, right[::-1]]), x, y, radius), shaded if radius > 40 else cloth)
    c.shape(ellipse(x, y + 1.3 * radius, 0.19 * radius, 0.035 * radius), stripes[0] * 0.4)
