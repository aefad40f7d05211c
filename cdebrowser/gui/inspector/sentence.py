"""Why two pictures match, in plain words."""

from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.visuals import SHARE, Measure, Windows
from cdebrowser.gui.inspector.inspection import Inspection
from cdebrowser.gui.search.parts import name_of

_CLOSE, _FAR = 0.85, 0.6  # the smaller value over the larger


def explain(inspection: Inspection) -> str:
    comparison, bin = inspection.comparison, inspection.bin
    if bin is None:
        reason = comparison.reason if comparison else "Select a match to see why it fits."
        own_cue = not (comparison and inspection.cue in comparison.context)
        written = (
            inspection.written_in and f"The words stand in its {inspection.written_in}, which puts it first."
        )
        return " ".join(filter(None, [written, inspection.caption, reason * own_cue]))
    if comparison and comparison.distance is not None and comparison.reason:
        return comparison.reason
    if not (color := inspection.color(bin)):
        where = "in neither picture" if len(inspection.sides) > 1 else "not in this picture"
        return f"The selected color is {where}."
    name, measure = name_of(color), inspection.measured[0].view.measure
    found = [
        (float(one.profile.shares[place]), float(one.profile.values[place]), bool(one.profile.dropped[place]))
        if (place := one.profile.find(bin)) is not None
        else None
        for one in inspection.measured
    ]
    if len(found) == 1:
        assert found[0]
        share, value, _ = found[0]
        rest = "" if measure == SHARE else f", and its {measure.label.lower()} is {measure.text(value)}"
        return f"{name} covers {SHARE.text(share)} of this picture{rest}."
    ours, theirs = found
    # A method may draw colors without scoring them one by one.
    scored = comparison and any(isinstance(key, int) for key in comparison.parts)
    lead = f"{name} {_contribution(comparison, bin)}" if comparison and scored else name
    if not (ours and theirs):
        return f"{lead}: only the {'query' if ours else 'match'} has it."
    if ours[2] or theirs[2]:
        where = "both pictures" if ours[2] and theirs[2] else f"the {'query' if ours[2] else 'match'}"
        return f"{lead}: it has a small share and a high entropy in {where}, so it was dropped."
    covers = f"it covers {SHARE.text(ours[0])} of the query and {SHARE.text(theirs[0])} of the match"
    if isinstance(windows := inspection.sides[0].overlay, Windows) and windows.partners is not None:
        covers += ", and is compared between the windows that bear the same number"
    return f"{lead}: {covers}{'' if measure == SHARE else _likeness(measure, ours[1], theirs[1])}."


def _contribution(comparison: Comparison, bin: int) -> str:
    part = comparison.parts.get(bin, 0)
    if comparison.distance is not None:
        return f"makes {SHARE.text(part / (comparison.distance or 1))} of the difference"
    points = f"{100 * abs(part):.{int(0 < abs(part) < 0.03)}f}"
    if part < 0:
        return f"takes {points} off the score"
    return f"gives {points} of the {100 * comparison.score:.0f} points"


def _likeness(measure: Measure, ours: float, theirs: float) -> str:
    """Equal values do not mean that a color lies alike: a solid disc and confetti have the same entropy."""
    ratio = min(ours, theirs) / max(ours, theirs) if ours or theirs else 1
    degree = (
        "is about the same" if ratio >= _CLOSE else "differs somewhat" if ratio >= _FAR else "differs a lot"
    )
    values = f"{measure.text(ours).removesuffix(' ' + measure.unit)} and {measure.text(theirs)}"
    name = measure.label.lower() if measure.unit == "bits" else f"“{measure.label.lower()}”"
    return f", and its {name} {degree} ({values})"
