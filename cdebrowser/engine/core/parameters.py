"""A method's parameters, declared once for Python, the command line and the window."""

import dataclasses
import numbers
import re
from dataclasses import dataclass
from typing import Any, TypeAlias

from cdebrowser.errors import ParameterError

Value: TypeAlias = bool | int | float | str
_SWITCH_WORDS = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Value
    label: str
    help: str
    low: float = 0
    high: float = 0
    step: float = 1
    choices: tuple[Value, ...] = ()
    pattern: str = ""  # text that matches it is accepted besides the choices
    example: str = ""  # of such text
    everyday: bool = False  # shown beside the results, not only among the expert settings

    @property
    def allowed(self) -> str:
        if self.choices:
            listed = ", ".join(map(str, self.choices))
            return f"one of {listed}, or written like {self.example}" if self.pattern else f"one of {listed}"
        if isinstance(self.default, bool):
            return "true or false"
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        return f"{kind} from {self.low:g} to {self.high:g}"

    def accept(self, value: object) -> Value:
        """The value in this parameter's own type. Text is read as on a command line."""
        accepted = self._convert(value)
        if accepted is None:
            raise ParameterError(f"{self.name} must be {self.allowed}, not {value!r}.")
        return accepted

    def _convert(self, value: object) -> Value | None:
        text = str(value).strip().lower()
        if self.pattern and re.fullmatch(self.pattern, text):
            return text
        if self.choices:
            return next((choice for choice in self.choices if str(choice) == text), None)
        if isinstance(self.default, bool):
            return _SWITCH_WORDS.get(text)
        try:
            number = float(value if isinstance(value, numbers.Real) and not isinstance(value, bool) else text)
        except (ValueError, OverflowError):
            return None
        if not self.low <= number <= self.high:
            return None
        if isinstance(self.default, int):
            return int(number) if number.is_integer() else None
        return number


def parameter(default: Value, label: str, help: str, *, query_only: bool = False, **limits: Any) -> Any:
    """Declare a field of a method as a parameter. `limits` are the other fields of `Parameter`.

    One that is `query_only` leaves the method's matrix as it is, and is listed after the others.
    """
    metadata = {"label": label, "help": help, **limits}
    return dataclasses.field(default=default, metadata=metadata, repr=not query_only, kw_only=query_only)


def parameters_of(method: Any) -> tuple[Parameter, ...]:
    return tuple(
        Parameter(field.name, field.default, **field.metadata)
        for field in sorted(dataclasses.fields(method), key=lambda field: bool(field.kw_only))
        if field.metadata and field.default is not dataclasses.MISSING
    )


def value_text(value: Value) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value).lower()
