"""Everyday names for colors."""

import colorsys

from cdebrowser.engine.core.arrays import Color

# Each name reaches up to this hue, in degrees.
_HUES = (
    (14, "red"),
    (42, "orange"),
    (68, "yellow"),
    (160, "green"),
    (192, "teal"),
    (255, "blue"),
    (295, "purple"),
    (338, "pink"),
    (360, "red"),
)
_GRAYS = ((0.14, "black"), (0.36, "dark gray"), (0.66, "gray"), (0.88, "light gray"), (1.0, "white"))


def color_name(color: Color) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*(channel / 255 for channel in color))
    if saturation < 0.12 or saturation * value < 0.07:
        return next(name for limit, name in _GRAYS if value <= limit)
    name = next(name for limit, name in _HUES if hue * 360 <= limit)
    if name in ("orange", "yellow") and saturation < 0.4 and value > 0.62:
        return "beige"
    if name == "red" and saturation < 0.55 and value > 0.7:
        return "pink"
    if name == "yellow" and value < 0.62:
        name = "olive"
    elif name == "orange" and value < 0.7:
        name = "brown"
    if value < 0.4:
        return f"dark {name}"
    if saturation < 0.36:
        return f"pale {name}" if value > 0.66 else f"grayish {name}"
    return name


def hex_code(color: Color) -> str:
    return "#{:02x}{:02x}{:02x}".format(*color)
