"""A user's Python function as a feature."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, TypeAlias

import numpy as np

from cdebrowser.engine.core.arrays import Descriptor, Pixels
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.custom.fingerprint import fingerprint
from cdebrowser.engine.methods.custom.method import CustomMethod, as_vector, checked_name, custom_method
from cdebrowser.errors import DescriptorError

Describe: TypeAlias = Callable[[Pixels], object]


@dataclass(frozen=True)
class _FunctionFeature(Feature):
    fixed_length = True
    function: ClassVar[Describe]
    lock: ClassVar[
        threading.Lock
    ]  # pictures are described on several threads, which the function may not bear

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype("<f4")

    def extract(self, picture: Picture) -> Descriptor:
        try:
            with self.lock:
                values = type(self).function(picture.pixels.copy())
        except (Exception, SystemExit) as error:
            raise DescriptorError(f"{self.name} raised {type(error).__name__}: {error}") from error
        try:
            return as_vector(values)
        except ValueError as error:
            raise DescriptorError(f"The vector from {self.name} {error}.") from error


def function_method(name: str, load: Callable[[], Describe], metric: str) -> type[CustomMethod]:
    """`load` is only called once the method is used, since a plug-in may take long to import."""

    @cache
    def feature() -> Feature:
        function = load()
        members = {"name": checked_name(name), "function": function, "lock": threading.Lock()}
        kind: type[Feature] = type(
            "Function", (_FunctionFeature,), members | {"version": fingerprint(function)}
        )
        return kind()

    return custom_method(name, "Your own function.", metric, feature)
