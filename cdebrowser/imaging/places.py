"""Names for GPS positions, from data that is installed with the program."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    town: str | None  # None far from any town
    region: str | None
    country: str

    def __str__(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.town, self.region, self.country))))


def place_at(gps: tuple[float, float]) -> Place | None:
    """None on the open sea. The first call loads the data."""
    return None
