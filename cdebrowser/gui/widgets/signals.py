"""Qt signals whose value the type checker knows."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, Self, TypeVar, cast

from PySide6.QtCore import Signal

T = TypeVar("T")


class TypedSignal(Generic[T]):
    """`chosen = TypedSignal[Path | None]()` in a QObject's class. Qt passes the value on unconverted."""

    def __new__(cls) -> Self:
        return cast(Self, Signal(object))

    if TYPE_CHECKING:

        def connect(self, slot: Callable[[T], object] | Callable[[], object] | Self) -> object: ...

        def emit(self, value: T) -> None: ...
