"""What an indexing run did."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Failure:
    path: Path
    reason: str


@dataclass
class Report:
    indexed: int = 0
    unchanged: int = 0
    moved: int = 0
    removed: int = 0
    renewed: int = 0  # unchanged files that this version of the program reads differently
    postponed: int = 0  # changed while they were read; the next run picks them up
    failed: list[Failure] = field(default_factory=list)
    offline: list[Path] = field(default_factory=list)  # their pictures stay searchable
    passed_over: dict[str, int] = field(default_factory=dict)  # videos, packages and such, by ending
