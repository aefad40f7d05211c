"""SCH and geostat against the conformance values and a closed form."""

import numpy as np
import pytest

from cdebrowser.engine.registry import make_method
from tests.engine.scoring import DESCRIPTORS, describe, extract
from tests.pictures import conformance_picture


@pytest.mark.parametrize("name", DESCRIPTORS)
@pytest.mark.parametrize(("method", "key"), [("sch", "sigma"), ("geostat", "looseness")])
def test_descriptors_match_the_conformance_values(name, method, key):
    found = describe(make_method(method), conformance_picture(f"{name}.png"))
    expected = {int(bin): values[key] for bin, values in DESCRIPTORS[name]["hsv81"].items()}
    assert {bin: values[key] for bin, values in found.items()} == pytest.approx(expected, rel=1e-5)


def test_a_solid_disc_has_looseness_1_and_its_circle_at_the_radius_over_root_2():
    rows, columns = np.indices((100, 160))
    pixels = np.zeros((100, 160, 3), np.uint8)
    pixels[np.hypot(columns - 90, rows - 45) <= 40] = 255, 0, 0
    method, red = make_method("geostat"), 8
    descriptor = extract(method, pixels)
    assert method.describe(descriptor)[red]["looseness"] == pytest.approx(1, abs=0.001)
    circle = method.overlay(descriptor, red, descriptor)
    assert (circle.x, circle.y, circle.radius) == pytest.approx((90, 45, 40 / 2**0.5), abs=0.05)
    assert method.detail(descriptor, red, descriptor).values == pytest.approx([28.28, 28.28, 40], abs=0.05)
