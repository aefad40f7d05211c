"""The way back and forward through the searches."""

from dataclasses import dataclass

from cdebrowser.gui.state.search_input import SearchInput

_LONGEST = 100


@dataclass
class Step:
    input: SearchInput
    tab: str  # where the user last was with this input


class History:
    def __init__(self, first: Step) -> None:
        self._steps = [first]
        self._place = 0

    @property
    def current(self) -> Step:
        return self._steps[self._place]

    def push(self, input: SearchInput) -> None:
        self._steps = [*self._steps[: self._place + 1], Step(input, self.current.tab)][-_LONGEST:]
        self._place = len(self._steps) - 1

    def can_go(self, step: int) -> bool:
        return 0 <= self._place + step < len(self._steps)

    def go(self, step: int) -> None:
        if self.can_go(step):
            self._place += step
