"""Which features every picture gets, and how descriptors are stored."""

import numpy as np

from cdebrowser.engine import duplicates, queries
from cdebrowser.engine.core.arrays import Descriptor
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.features.rings import RingCounts
from cdebrowser.engine.registry import make_method
from cdebrowser.store.records import FeatureKey

_DEFAULT = make_method()
# Extracted from the one decode at indexing. Any other is computed when it is first asked for.
DEFAULT_FEATURES: tuple[Feature, ...] = tuple(
    dict.fromkeys((RingCounts(), _DEFAULT.feature, *queries.FEATURES, *duplicates.FEATURES))
)


def stored_key(feature: Feature) -> FeatureKey:
    return FeatureKey(feature.key, str(feature.version))


def from_bytes(feature: Feature, data: bytes) -> Descriptor:
    return np.frombuffer(data, feature.dtype)
