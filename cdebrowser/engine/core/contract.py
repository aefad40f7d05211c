"""What a feature, a matcher and a method must provide."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.color.bins import ColorBins
from cdebrowser.engine.core import ranking
from cdebrowser.engine.core.arrays import Arrays, Descriptor, Floats, Ints, Mask
from cdebrowser.engine.core.comparison import BY_COLOR, Comparison
from cdebrowser.engine.core.matrix import BLOCK_SIZE, Examples, Matrix, Ranking, sample_rows
from cdebrowser.engine.core.parameters import Value, parameter, parameters_of, value_text
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.core.visuals import SHARE, Detail, Illustration, Measure, Overlay, Profile, Stage
from cdebrowser.errors import Error, ParameterError

_REMEMBER_SCORES_UP_TO = 5000  # pictures, whose mutual scores then take 100 MB


@dataclass(frozen=True)
class Feature(ABC):
    """What is extracted from a picture and stored. Several methods may share one.

    Its fields are the settings that change the stored values. Raise `version` when the values change.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1
    # A feature that is content with the cached thumbnail also covers the pictures on unplugged drives.
    # One that takes the content hash is not extracted or stored at all, but answers `look_up`.
    input: ClassVar[Literal["working picture", "thumbnail", "content hash"]] = "working picture"
    fixed_length: ClassVar[bool] = False  # every descriptor must be as long as the others
    batch_size: ClassVar[int] = 1

    @property
    def key(self) -> str:
        return " ".join([self.name, *(f"{name}={value}" for name, value in vars(self).items())])

    @property
    @abstractmethod
    def dtype(self) -> np.dtype[Any]:
        """The type of one record; little-endian, since records are stored as they are."""

    @abstractmethod
    def extract(self, picture: Picture) -> Descriptor: ...

    def look_up(self, content_hash: bytes) -> Descriptor | None:
        return None

    def extract_batch(self, pictures: Sequence[Picture]) -> list[Descriptor]:
        """The descriptors of up to `batch_size` pictures. Override it where a batch is quicker."""
        return [self.extract(picture) for picture in pictures]


@dataclass(frozen=True)
class Matcher(ABC):
    """A way to rank a collection against a query."""

    name: ClassVar[str]
    label: ClassVar[str]
    version: ClassVar[int] = 1  # of `learn` and `prepare`
    sample_size: ClassVar[int] = 0  # how many pictures `learn` wants to see
    good_score: ClassVar[float | None] = None  # where good matches end, if scores mean that much
    color_cue: ClassVar[str | None] = None  # the cue that the values of `color_view` explain, if they do one
    copy_score: ClassVar[float] = 1  # higher scores mean a copy, so re-ranking lifts nothing past it
    shortlist_size: ClassVar[int] = 300  # how many of the best rows are scored again and re-ranked

    @property
    @abstractmethod
    def feature(self) -> Feature: ...

    @property
    def title(self) -> str:
        return self.label

    @property
    def stores_matrix(self) -> bool:
        """Whether its matrix is kept in the cache, which makes a program's first search quick."""
        return False

    @property
    def reranks(self) -> bool:
        return False

    @property
    def color_view(self) -> "ColorMethod | None":
        """The method whose per-color values are drawn for this one, if any. Its bins key a score's parts."""
        return None

    @property
    def matrix_key(self) -> str:
        """Matchers with equal keys share a matrix. Leave out parameters that only act on the query."""
        return repr(self)

    def for_library(self, pictures: int) -> "Matcher":
        """The matcher that ranks for this one among so many pictures. It learns all that this one does."""
        return self

    def learn(self, sample: Sequence[Descriptor]) -> Arrays:
        """Arrays that adapt the matcher to a collection, from a sample of it that may be empty."""
        return {}

    @abstractmethod
    def prepare(self, descriptors: Sequence[Descriptor], learned: Arrays) -> Arrays:
        """One block of the matrix, from 1 to BLOCK_SIZE stored descriptors."""

    @abstractmethod
    def score(self, query: Descriptor, matrix: Matrix) -> Floats:
        """Every row's likeness to the query, up to 1. Scores below 0 keep their order and are shown as 0."""

    def compare(self, query: Descriptor, match: Descriptor, learned: Arrays) -> Comparison:
        """The same score for one pair. Override it to split the score into parts."""
        return Comparison(float(self.score(query, self._matrix_of([match], learned)).clip(0, 1)[0]))

    def compare_colors(self, query: Descriptor, match: Descriptor, learned: Arrays) -> Comparison:
        """As `compare`, but only the proportions among the color bins must be right. Every card needs it."""
        return self.compare(query, match, learned)

    def illustrate(
        self, cue: str, pictures: tuple[Picture, Picture], descriptors: Sequence[Descriptor], learned: Arrays
    ) -> Illustration | None:
        """Where in the query and the match one of the comparison's cues comes from. May be slow."""
        return None

    def rank(self, query: Examples, matrix: Matrix, k: int, allowed: Mask) -> Ranking:
        """The best k allowed rows. Search and evaluation both come through here."""
        return ranking.rank(self, query, matrix, k, allowed)

    def good_count(self, scores: Sequence[float], belonging: float = 1) -> int:
        """How many of these ranked scores are good matches. All are, for a matcher without a `good_score`."""
        if self.good_score is None:
            return len(scores)
        return ranking.good_count(scores, self.good_score, belonging)

    def distance_of(self, score: float) -> float | None:
        """The distance behind a score, for a method whose scores people know as one."""
        return None

    def scan(self, examples: Sequence[Descriptor], matrix: Matrix) -> Floats:
        """Examples × rows: `score` for each example, or an estimate that `rescore` corrects."""
        return np.array([self.score(example, matrix) for example in examples], np.float32)

    def shortlist(self, query: Descriptor, scores: Floats, matrix: Matrix, allowed: Mask) -> Ints:
        """The rows that are worth a closer look."""
        return matrix.best(scores, self.shortlist_size if self.reranks else 0, allowed)

    def rescore(self, examples: Sequence[Descriptor], matrix: Matrix, rows: Ints, scanned: Floats) -> Floats:
        """Examples × rows: the exact scores of the shortlist."""
        return scanned

    def affinities(self, examples: Sequence[Descriptor], matrix: Matrix, rows: Ints) -> Floats:
        """The likeness of every two pictures among the examples and then these rows, for re-ranking."""
        assert matrix.descriptors_of
        descriptors, count = [*examples, *matrix.descriptors_of(rows)], len(examples)
        among, known = self._matrix_of(descriptors, matrix.learned), matrix.mutual_scores
        if known is None:
            return self.scan(descriptors, among)
        for row, descriptor in zip(rows.tolist(), descriptors[count:], strict=True):
            if (self, row) not in known:
                known[self, row] = self.score(descriptor, matrix)
        ours = self.scan(examples, among)
        theirs = np.array([known[self, row][rows] for row in rows.tolist()], np.float32)
        return np.vstack([ours, np.hstack([ours[:, count:].T, theirs])])

    def build(self, descriptors: Sequence[Descriptor], tiebreak: NDArray[np.uint64]) -> Matrix:
        """The matrix of a collection that is held in memory."""
        learned = self.learn([descriptors[row] for row in sample_rows(tiebreak, self.sample_size)])
        starts = range(0, len(descriptors), BLOCK_SIZE)
        blocks = tuple(self.prepare(descriptors[start : start + BLOCK_SIZE], learned) for start in starts)
        return Matrix(
            learned,
            blocks,
            np.array([*starts, len(descriptors)]),
            tiebreak,
            lambda rows: [descriptors[row] for row in rows],
            {} if len(descriptors) <= _REMEMBER_SCORES_UP_TO else None,
        )

    def _matrix_of(self, descriptors: Sequence[Descriptor], learned: Arrays) -> Matrix:
        count = len(descriptors)
        block = self.prepare(descriptors, learned)
        return Matrix(learned, (block,), np.array([0, count]), np.zeros(count, np.uint64))


def rerank_parameter(default: bool) -> Any:
    text = "Lift the matches that are linked to the query by way of other, similar pictures."
    return parameter(default, "Re-rank", text, query_only=True)


@dataclass(frozen=True)
class Method(Matcher):
    """A matcher of whole pictures that users choose by name. Its fields are its parameters."""

    summary: ClassVar[str]  # one line for people

    rerank: bool = rerank_parameter(False)

    def __post_init__(self) -> None:
        for declared in parameters_of(self):
            object.__setattr__(self, declared.name, declared.accept(getattr(self, declared.name)))

    def unavailable(self) -> str | None:
        """Why the method cannot be used now and what to do about it, or None if it can."""
        return None

    def require_available(self) -> None:
        if problem := self.unavailable():
            raise Error(problem)

    @classmethod
    def accepted(cls, name: str, value: object) -> Value:
        """A value for one of the parameters, checked."""
        return next(declared for declared in parameters_of(cls) if declared.name == name).accept(value)

    def with_settings(self, **settings: Any) -> Self:
        return replace(self, **settings)

    @property
    def settings(self) -> dict[str, Value]:
        return {parameter.name: getattr(self, parameter.name) for parameter in parameters_of(self)}

    @property
    def reranks(self) -> bool:
        return self.rerank

    @property
    def changed_settings(self) -> dict[str, Value]:
        defaults = {parameter.name: parameter.default for parameter in parameters_of(self)}
        return {name: value for name, value in self.settings.items() if value != defaults[name]}

    @property
    def setting_texts(self) -> list[str]:
        return [f"{name}={value_text(value)}" for name, value in self.changed_settings.items()]

    @property
    def title(self) -> str:
        """With the settings that are not its defaults: `CDE (rings=5)`."""
        return f"{self.label} ({', '.join(self.setting_texts)})" if self.changed_settings else self.label

    @abstractmethod
    def vectors(self, descriptors: Sequence[Descriptor], learned: Arrays) -> Floats:
        """One row of equal length for each picture, to export or to lay out as a map."""


@dataclass(frozen=True)
class ColorMethod(Method):
    """A method that measures something for each color bin, and can show it."""

    color_cue = BY_COLOR
    most_bins: ClassVar[int] = 1024  # with 64 rings or windows, the cells then still have 16-bit numbers

    def __post_init__(self) -> None:
        super().__post_init__()
        if (count := self.color_bins.count) > self.most_bins:
            raise ParameterError(f"{self.name} takes up to {self.most_bins:,} color bins, not {count:,}.")

    @property
    def color_view(self) -> "ColorMethod":
        return self

    @property
    @abstractmethod
    def color_bins(self) -> ColorBins: ...

    @property
    @abstractmethod
    def measure(self) -> Measure: ...

    @abstractmethod
    def profile(self, descriptor: Descriptor) -> Profile: ...

    @abstractmethod
    def overlay(self, descriptor: Descriptor, bin: int, query: Descriptor) -> Overlay | None:
        """What to draw over the picture for one color; None if it lacks the color. Called while painting."""

    @abstractmethod
    def detail(self, descriptor: Descriptor, bin: int, query: Descriptor) -> Detail:
        """One color's breakdown; zeros if the picture lacks the color."""

    def vectors(self, descriptors: Sequence[Descriptor], learned: Arrays) -> Floats:
        """Every bin's share, then every bin's measure unless that is the share. Absent bins are 0."""
        rows = np.zeros((len(descriptors), 2, self.color_bins.count), np.float32)
        for row, profile in zip(rows, map(self.profile, descriptors), strict=True):
            row[:, profile.bins] = profile.shares, profile.values
        return rows[:, 0] if self.measure == SHARE else np.hstack([rows[:, 0], rows[:, 1]])

    def stages(self, picture: Picture, bin: int) -> list[Stage]:
        """Further views of the picture for the inspector. May be slow."""
        return []

    def describe(self, descriptor: Descriptor) -> dict[int, dict[str, Any]]:
        """Each occupied bin's values, as plain numbers and lists."""
        profile = self.profile(descriptor)
        return {
            int(bin): {
                "color": profile.colors[place].tolist(),
                "share": float(profile.shares[place]),
                self.measure.key: float(profile.values[place]),
            }
            for place, bin in enumerate(profile.bins)
        }
