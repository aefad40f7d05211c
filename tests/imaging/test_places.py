import subprocess
import sys

import pytest

from cdebrowser.imaging import Place, place_at

PLACES = {
    "Alfama, a quarter": ((38.7118, -9.1300), "Lisbon", "Portugal"),
    "Almada, across the river": ((38.6800, -9.1580), "Almada", "Portugal"),
    "the Eiffel Tower, nearer a suburb's center": ((48.8584, 2.2945), "Paris", "France"),
    "Notre-Dame": ((48.8530, 2.3500), "Paris", "France"),
    "Saint-Denis": ((48.9360, 2.3570), "Saint-Denis", "France"),
    "Big Ben": ((51.5007, -0.1246), "London", "United Kingdom"),
    "Times Square": ((40.7580, -73.9855), "New York City", "United States"),
    "Jersey City": ((40.7200, -74.0500), "Jersey City", "United States"),
    "Santa Monica": ((34.0100, -118.4900), "Santa Monica", "United States"),
    "Sydney's opera": ((-33.8568, 151.2153), "Sydney", "Australia"),
    "Seoul": ((37.5660, 126.9780), "Seoul", "South Korea"),
    "the Rhine's left bank, nearer Kehl": ((48.5740, 7.7950), "Strasbourg", "France"),
    "the Rhine's right bank": ((48.5730, 7.8100), "Kehl", "Germany"),
    "north of the Rio Grande": ((31.7520, -106.4870), "El Paso", "United States"),
    "south of the Rio Grande": ((31.7420, -106.4870), "Ciudad Juárez", "Mexico"),
    "the Sahara": ((23.0, 10.0), None, "Algeria"),
    "the ice sheet": ((72.0, -40.0), None, "Greenland"),
    "the date line": ((-16.80, -179.99), None, "Fiji"),
    "the South Pole": ((-90.0, 0.0), None, "Antarctica"),
}


@pytest.mark.parametrize(("gps", "town", "country"), PLACES.values(), ids=PLACES)
def test_places(gps, town, country):
    place = place_at(gps)
    assert (place.town, place.country) == (town, country)


@pytest.mark.parametrize("gps", [(0, 0), (40, -40), (90, 0), (0, 180), (0, -180), (38.7, -10.5)])
def test_the_open_sea_has_no_name(gps):
    assert place_at(gps) is None


@pytest.mark.parametrize(
    ("gps", "region"),
    [
        ((44.4605, -110.8280), None),  # Old Faithful is in Wyoming, and its nearest town in Montana
        ((44.6600, -111.0000), None),  # just across that border
        ((36.9980, -110.0980), None),  # Monument Valley, on the line between Utah and Arizona
        ((44.6620, -111.1040), "Montana"),
        ((43.3500, 11.2000), "Tuscany"),
        ((31.0000, -99.0000), "Texas"),
    ],
)
def test_a_region_is_named_only_where_it_is_known(gps, region):
    assert place_at(gps).region == region


@pytest.mark.parametrize(
    ("gps", "town", "city"),
    [
        ((51.8080, 5.8300), "Hatert", "Nijmegen"),
        ((48.8040, 2.1300), "Versailles", "Paris"),
        ((52.3990, 13.0650), "Potsdam", None),
        ((51.9800, 5.9110), "Arnhem", None),
    ],
)
def test_a_quarter_or_suburb_knows_its_city(gps, town, city):
    place = place_at(gps)
    assert (place.town, place.city) == (town, city)


def test_a_town_has_its_region_and_country():
    assert place_at((43.7696, 11.2558)) == Place("Florence", "Tuscany", "Italy")


def test_the_data_is_loaded_only_when_needed_and_with_no_network():
    code = """
import sys
sys.addaudithook(lambda event, _: event.startswith(("socket.c", "socket.getaddr")) and print(event))
from cdebrowser.imaging import place_at
print("tzfpy" in sys.modules, place_at((38.7, -9.14)).town)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False Lisbon"
