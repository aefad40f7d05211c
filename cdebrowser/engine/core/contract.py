"""What a feature, a matcher and a method must provide."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.color.bins import ColorBins
from cdebrowser.engine.core.arrays import Arrays, Descriptor, Floats, Mask
from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.matrix import BLOCK_SIZE, Examples, Matrix, Ranking, sample_rows
from cdebrowser.engine.core.parameters import Value, parameters_of, value_text
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.core.visuals import Detail, Measure, Overlay, Profile, Stage

MARKS = "Your marks"


@dataclass(frozen=True)
class Feature(ABC):
    """What is extracted from a picture and stored. Several methods may share one.

    Its fields are the settings that change the stored values. Raise `version` when the values change.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1
    # A feature that is content with the cached thumbnail also covers the pictures on unplugged drives.
    input: ClassVar[Literal["working picture", "thumbnail"]] = "working picture"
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

    @property
    @abstractmethod
    def feature(self) -> Feature: ...

    @property
    def title(self) -> str:
        return self.label

    @property
    def matrix_key(self) -> str:
        """Matchers with equal keys share a matrix. Leave out parameters that only act on the query."""
        return repr(self)

    def learn(self, sample: Sequence[Descriptor]) -> Arrays:
        """The model of a collection, from a sample of it that may be empty."""
        return {}

    @abstractmethod
    def prepare(self, descriptors: Sequence[Descriptor], model: Arrays) -> Arrays:
        """One block of the matrix, from 1 to BLOCK_SIZE stored descriptors."""

    @abstractmethod
    def score(self, query: Descriptor, matrix: Matrix) -> Floats:
        """Every row's likeness to the query, from 0 to 1."""

    @abstractmethod
    def compare(self, query: Descriptor, match: Descriptor, model: Arrays) -> Comparison:
        """The same score for one pair, with its parts."""

    def rank(self, query: Examples, matrix: Matrix, k: int, allowed: Mask) -> Ranking:
        """The best k allowed rows. Search and evaluation both come through here."""
        direct = self.score(query.descriptor, matrix)
        if not (query.liked or query.disliked):
            rows = matrix.best(direct, k, allowed)
            return Ranking(rows, np.clip(direct[rows], 0, 1))
        liked = self._nearness([query.descriptor, *query.liked], matrix)
        disliked = self._nearness(query.disliked, matrix) if query.disliked else 0.0
        scores = liked * np.minimum(1, 2 * liked / np.maximum(liked + disliked, 1e-9))
        rows = matrix.best(scores, k, allowed)
        scores = np.clip(scores[rows], 0, 1)
        return Ranking(rows, scores, {MARKS: scores - direct[rows] / (1 + len(query.liked))})

    def build(self, descriptors: Sequence[Descriptor], tiebreak: NDArray[np.uint64]) -> Matrix:
        """The matrix of a collection that is held in memory."""
        model = self.learn([descriptors[row] for row in sample_rows(tiebreak, self.sample_size)])
        starts = range(0, len(descriptors), BLOCK_SIZE)
        blocks = tuple(self.prepare(descriptors[start : start + BLOCK_SIZE], model) for start in starts)
        return Matrix(model, blocks, np.array([*starts, len(descriptors)]), tiebreak)

    def _nearness(self, examples: Sequence[Descriptor], matrix: Matrix) -> Floats:
        """Halfway between the likeness to the closest example and the mean likeness to all."""
        total, closest = np.zeros((2, len(matrix)), np.float32)
        for example in examples:
            scores = self.score(example, matrix)
            total += scores
            np.maximum(closest, scores, out=closest)
        nearness: Floats = (total / len(examples) + closest) / 2
        return nearness


@dataclass(frozen=True)
class Method(Matcher):
    """A matcher of whole pictures that users choose by name. Its fields are its parameters."""

    summary: ClassVar[str]  # one line for people

    def __post_init__(self) -> None:
        for parameter in parameters_of(self):
            object.__setattr__(self, parameter.name, parameter.accept(getattr(self, parameter.name)))

    @property
    def settings(self) -> dict[str, Value]:
        return dict(vars(self))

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

    @property
    @abstractmethod
    def view(self) -> "ColorMethod":
        """The method whose per-color values are drawn for this one. Its bins key the parts of a score."""


@dataclass(frozen=True)
class ColorMethod(Method):
    """A method that measures something for each color bin, and can show it."""

    overlay_label: ClassVar[str] = "Rings"  # on the switch that hides the overlay

    @property
    def view(self) -> "ColorMethod":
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
