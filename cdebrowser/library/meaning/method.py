"""The `meaning` method and the feature that it stores."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cdebrowser.engine.core.arrays import Descriptor
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.meaning.descriptor import pack
from cdebrowser.engine.methods.meaning.method import MeaningMethod
from cdebrowser.models import encoder


@dataclass(frozen=True)
class MeaningFeature(Feature):
    """Raise `version` also for another model, or for a change to `fusion`'s tints or mosaic."""

    name = "meaning"
    input = "thumbnail"

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.uint8)

    def extract(self, picture: Picture) -> Descriptor:
        return pack(encoder.picture_tower().vector(picture.pixels), picture)


@dataclass(frozen=True)
class Meaning(MeaningMethod):
    @property
    def feature(self) -> MeaningFeature:
        return MeaningFeature()

    def unavailable(self) -> str | None:
        return encoder.unavailable()
