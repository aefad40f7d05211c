"""Describing and comparing single pictures, with no library."""

from typing import Any

from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.registry import DEFAULT_METHOD, make_method
from cdebrowser.errors import ParameterError
from cdebrowser.imaging import ImageSource, load


def describe(
    image: ImageSource, method: str = DEFAULT_METHOD, **settings: object
) -> dict[int, dict[str, Any]]:
    """The values of each occupied color bin, by bin number."""
    if not (view := make_method(method, **settings).color_view):
        raise ParameterError(f"{method} measures nothing by color. Export its vectors instead.")
    return view.describe(view.feature.extract(Picture(load(image))))


def compare(a: ImageSource, b: ImageSource, method: str = DEFAULT_METHOD, **settings: object) -> Comparison:
    """The score of two pictures, from 0 to 1, and its parts."""
    chosen = make_method(method, **settings)
    first, second = (chosen.feature.extract(Picture(load(image))) for image in (a, b))
    return chosen.compare(first, second, chosen.learn([]))
