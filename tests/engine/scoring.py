"""Short ways to run a method on pixels."""

import json

import numpy as np

from cdebrowser.engine.core.picture import Picture
from tests.pictures import CONFORMANCE

DESCRIPTORS = json.loads((CONFORMANCE / "descriptors.json").read_text())


def extract(method, pixels):
    return method.feature.extract(Picture(pixels))


def describe(method, pixels):
    return method.describe(extract(method, pixels))


def compare(method, first, second):
    return method.compare(extract(method, first), extract(method, second), {})


def build(method, descriptors):
    return method.build(descriptors, np.random.default_rng(0).permutation(len(descriptors)).astype(np.uint64))
