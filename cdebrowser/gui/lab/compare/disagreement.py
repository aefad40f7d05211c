"""Why methods rank one picture differently, in a sentence for each."""

from collections import defaultdict
from collections.abc import Sequence

from cdebrowser.engine.core.comparison import BY_COLOR
from cdebrowser.engine.core.contract import Method
from cdebrowser.engine.methods.fusion.blocks import COLOR
from cdebrowser.engine.methods.meaning.method import COLORS
from cdebrowser.gui.inspector.inspection import Inspection
from cdebrowser.gui.search.parts import named_parts


def disagreement(inspections: Sequence[Inspection], top: int) -> str:
    return "\n".join(
        _sentences(one, [other for other in inspections if other is not one], top) for one in inspections
    )


def _sentences(own: Inspection, others: Sequence[Inspection], top: int) -> str:
    matcher = own.matcher
    place = f"puts it at rank {own.rank}" if own.rank else f"leaves it out of its top {top}"
    shared = {cue for other in others for cue in _cues(other)}
    if any(other.matcher.color_view for other in others):
        shared |= {BY_COLOR, COLOR, COLORS, matcher.color_cue or COLOR}
    unshared = {cue: part for cue, part in _cues(own).items() if cue not in shared and part >= 0.005}
    if others and unshared and own.comparison:
        points = f"Of its {100 * own.comparison.score:.0f} points, {100 * sum(unshared.values()):.0f}"
        names = ", ".join(f"“{cue}”" for cue in unshared)
        return f"{matcher.label} {place}. {points} come from what the others do not count: {names}."
    if own.comparison and own.comparison.distance is None and own.measured:
        colors: dict[str, float] = defaultdict(float)  # several bins share a name
        for part in named_parts(own.comparison.parts, *(one.profile for one in own.measured)):
            if part.color:
                colors[part.name.lower()] += part.value
        largest = sorted(colors, key=colors.__getitem__, reverse=True)[:2]
        if leading := [f"{name} ({100 * colors[name]:.0f})" for name in largest]:
            points = f"Of its {100 * own.comparison.score:.0f} points"
            return f"{matcher.label} {place}. {points}, the largest parts come from {' and '.join(leading)}."
    measures = f" {matcher.summary}" if isinstance(matcher, Method) and matcher.summary else ""
    return f"{matcher.label} {place}.{measures}"


def _cues(inspection: Inspection) -> dict[str, float]:
    comparison = inspection.comparison
    return comparison.by_cue() if comparison and comparison.distance is None else {}
