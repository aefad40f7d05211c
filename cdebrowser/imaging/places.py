"""Names and clocks for GPS positions, from data that is installed with the program.

The towns are GeoNames' of 1,000 people or more, in a table that scripts/list_places.py writes. Borders and
coasts come from tzfpy's outlines of time zones, each of which ends at its country's border. There are no
outlines of regions or cities, so those are judged from the towns around.
"""

import json
import math
import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
from numpy.typing import NDArray

from cdebrowser.locations import resource

Position = tuple[float, float]  # degrees north and east

TABLE = "places.npz"
STEPS_PER_DEGREE = 1000  # of the table's positions: about 100 m

_EARTH_RADIUS_KM = 6371
# Farther from any town, its name would mislead. Farther still, so might that of its region.
_TOWN_REACH_KM = 30
_REGION_REACH_KM = 100
# GeoNames lists a city's quarters as towns. The city is taken to reach as far as its people would
# at this density, per km².
_CITY_DENSITY = 4000
_LEAST_RADIUS_KM = 1
_TOWN_CENTER_KM = 2  # a large town's radius can reach across a border
# A city has this many times the people of its suburbs. They reach so many of its radii from its center,
# and farther in a county that is named after it.
_CITY_RATIO, _LEAST_CITY_PEOPLE = 3, 20_000
_SUBURB_RADII, _COUNTY_RADII = 1.5, 3
_ANTARCTIC_LATITUDE = -60
# How many of the nearest towns are looked at, and how many more if none is on the same side of the border.
_NEIGHBORS = (64, 1024)
_DIRECTIONS = 5  # with fewer, the towns in them need not surround a position

_loading = threading.Lock()


@dataclass(frozen=True)
class Place:
    town: str | None  # None far from any town
    region: str | None  # None near its border
    country: str | None  # only a place that someone wrote down can lack it
    city: str | None = None  # of which the town is a quarter or suburb


def place_at(gps: Position) -> Place | None:
    """None on the open sea. The first call loads the data."""
    if gps[0] < _ANTARCTIC_LATITUDE:
        return Place(None, None, "Antarctica")
    zone = _zone(*gps)
    if not zone or zone.startswith("Etc/"):
        return None
    with _loading:
        towns = _towns()
    return towns.place(gps, zone)


def local_time(utc: datetime, gps: Position | None) -> datetime:
    """What a clock read at a position, or without one on this computer. The result has no zone."""
    instant = utc.replace(tzinfo=UTC)
    with suppress(ZoneInfoNotFoundError, ValueError, OverflowError, OSError):  # Windows starts at 1970
        instant = instant.astimezone(ZoneInfo(_zone(*gps)) if gps else None)
    return instant.replace(tzinfo=None)


@lru_cache(4096)  # a look-up reads megabytes, and photos share few names
def place_named(name: str) -> Place | None:
    r"""The country, or else the best-known town, that goes by a name in some language.

    `name` is whole, and without case or accents. The table has a line for each place, as in
    "Austria|Vienna\tvienna\twien\t".
    """
    lines = _other_names()
    at = lines.find(f"\t{' '.join(name.split())}\t".encode(errors="replace"))
    if at < 0:
        return None
    start = lines.rfind(b"\n", 0, at) + 1
    country, _, town = lines[start : lines.find(b"\t", start)].decode().partition("|")
    return Place(town or None, None, country)


@cache
def _other_names() -> bytes:
    with np.load(resource(TABLE)) as table:
        return bytes(table["other_names"].data)


class _Area(NamedTuple):
    country: str
    region: str | None
    county: str | None


class _Towns:
    """A town is a row of the table."""

    def __init__(self) -> None:
        from scipy.spatial import cKDTree

        with np.load(resource(TABLE)) as table:
            self._names: list[str] = table["names"].tobytes().decode().split("\n")
            areas = [_Area(*area) for area in json.loads(table["areas"].tobytes())]
            self._areas: list[_Area] = [areas[number] for number in table["area_numbers"].tolist()]
            self._positions = table["positions"].T / STEPS_PER_DEGREE
            self._people = table["people"]
        self._radii = np.maximum(np.sqrt(self._people / (math.pi * _CITY_DENSITY)), _LEAST_RADIUS_KM)
        self._tree = cKDTree(_in_space(self._positions), balanced_tree=False)

    def place(self, gps: Position, zone: str) -> Place | None:
        point = _in_space(np.array(gps))
        for count in _NEIGHBORS:
            distances, neighbors = map(np.asarray, self._tree.query(point, count))
            for distance, nearest in zip(distances, neighbors, strict=True):
                if _zone(*self._positions[nearest]) == zone:
                    return self._place_near(gps, point, nearest, distance, neighbors)
        return None

    def _place_near(
        self,
        gps: Position,
        point: NDArray[np.float64],
        nearest: int,
        distance: float,
        neighbors: NDArray[np.intp],
    ) -> Place:
        country, region, _ = self._areas[nearest]
        in_town = distance <= min(self._radii[nearest], _TOWN_CENTER_KM)
        if not in_town and (distance > _REGION_REACH_KM or self._is_near_border(gps, nearest, neighbors)):
            region = None
        if distance > _TOWN_REACH_KM:
            return Place(None, region, country)
        # The towns within reach, with how many of their radii away they are, from the fewest up.
        near = np.array(self._tree.query_ball_point(point, _TOWN_REACH_KM), np.intp)
        depths = np.linalg.norm(self._tree.data[near] - point, axis=1) / self._radii[near]
        around = {
            int(near[at]): float(depths[at])
            for at in np.argsort(depths)[: np.sum(depths <= _COUNTY_RADII)]
            if self._share_region(near[at], nearest)
        }
        town = self._town([town for town, depth in around.items() if depth <= 1] or [nearest])
        cities = [city for city, depth in around.items() if self._is_suburb(town, city, depth)]
        return Place(self._names[town], region, country, self._names[cities[0]] if cities else None)

    def _town(self, holding: list[int]) -> int:
        """The town that a point lies deepest in, or the city that this is a quarter of."""
        county = self._areas[holding[0]].county
        cities = (town for town in holding if self._areas[town].county in (None, county))
        return max(cities, key=lambda town: self._radii[town])

    def _is_suburb(self, town: int, city: int, depth: float) -> bool:
        if self._people[city] < max(_CITY_RATIO * self._people[town], _LEAST_CITY_PEOPLE):
            return False
        return depth <= _SUBURB_RADII or self._names[city] in (self._areas[town].county or "")

    def _is_near_border(self, gps: Position, nearest: int, neighbors: NDArray[np.intp]) -> bool:
        """Whether, in some direction, the country's next town lies in another region."""
        north, east = (self._positions[neighbors] - gps).T
        east = ((east + 180) % 360 - 180) * math.cos(math.radians(gps[0]))
        directions = np.floor(np.arctan2(north, east) / math.tau * _DIRECTIONS % _DIRECTIONS)
        next_towns: dict[float, int] = {}
        for direction, town in zip(directions.tolist(), neighbors.tolist(), strict=True):
            if self._areas[town].country == self._areas[nearest].country:
                next_towns.setdefault(direction, town)
        return not all(self._share_region(town, nearest) for town in next_towns.values())

    def _share_region(self, town: int, other: int) -> bool:
        area, other_area = self._areas[town], self._areas[other]
        return area.region == other_area.region and area.country == other_area.country


_towns = cache(_Towns)


def _zone(north: float, east: float) -> str:
    import tzfpy

    return tzfpy.get_tz(east, north)


def _in_space(positions: NDArray[np.float64]) -> NDArray[np.float64]:
    """Kilometers from the earth's center, in which distances hold at the poles and the date line too."""
    north, east = np.radians(positions).T
    unit: NDArray[np.float64] = np.stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], axis=-1
    )
    return _EARTH_RADIUS_KM * unit
