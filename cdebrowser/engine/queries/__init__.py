"""Other ways to ask than with a whole picture: a part of one, a few colors, or a sketch."""

from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.queries.features import ColorGrid, Outline, Palette

FEATURES: tuple[Feature, ...] = (Outline(), Palette(), ColorGrid())
