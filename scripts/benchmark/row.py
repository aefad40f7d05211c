"""One line of the benchmark's table."""

from typing import NamedTuple


class Row(NamedTuple):
    work: str
    measured: str
    minor: bool = False  # printed, but left off the manual's page


def ms(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.1)}f} ms"
