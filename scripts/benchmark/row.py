"""One line of the benchmark's table."""

from typing import NamedTuple


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool | None = None

    def markdown(self) -> str:
        met = {True: "yes", False: "**no**", None: ""}[self.met if self.target else None]
        return f"| {self.work} | {self.measured} | {self.target} | {met} |"


def ms(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.1)}f} ms"
