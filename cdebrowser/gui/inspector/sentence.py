"""Why two pictures match, in plain words."""

from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.visuals import SHARE, Measure, Windows
from cdebrowser.gui.inspector.inspection import Inspection
from cdebrowser.gui.search.parts import name_of


def explain(inspection: Inspection) -> str:
    comparison, bin = inspection.comparison, inspection.bin
    if comparison and comparison.reason:
        return comparison.reason
    if bin is None:
        return "" if comparison else "Select a match to see why it fits."
    if not (color := inspection.color(bin)):
        return f"The selected color is {'in neither picture' if comparison else 'not in this picture'}."
    name, measure = name_of(color), inspection.measured[0].view.measure
    found = [
        (float(one.profile.shares[place]), float(one.profile.values[place]), bool(one.profile.dropped[place]))
        if (place := one.profile.find(bin)) is not None
        else None
        for one in inspection.measured
    ]
    if not comparison:
        assert found[0]
        share, value, _ = found[0]
        rest = "" if measure == SHARE else f", and its {measure.label.lower()} is {measure.text(value)}"
        return f"{name} covers {SHARE.text(share)} of this picture{rest}."
    ours, theirs = found
    lead = f"{_main_cues(comparison)}{name} {_contribution(comparison, bin)}"
    if not (ours and theirs):
        return f"{lead}: only the {'query' if ours else 'match'} has it."
    if ours[2] or theirs[2]:
        where = "both pictures" if ours[2] and theirs[2] else f"the {'query' if ours[2] else 'match'}"
        return f"{lead}: it is rare and scattered in {where}, so it was dropped."
    covers = f"it covers {SHARE.text(ours[0])} of the query and {SHARE.text(theirs[0])} of the match"
    if isinstance(windows := inspection.query.overlay, Windows) and windows.partners is not None:
        covers += ", and is compared between the windows that bear the same number"
    return f"{lead}: {covers}{'' if measure == SHARE else _likeness(measure, ours[1], theirs[1])}."


def _main_cues(comparison: Comparison) -> str:
    own = {cue: value for cue, value in comparison.cues.items() if cue not in comparison.context}
    if not own:
        return ""
    if comparison.score < 0.2:
        return "They have little in common. "
    leading = [cue for cue in sorted(own, key=lambda cue: -own[cue]) if own[cue] >= max(own.values()) / 2]
    alike = f"alike in {' and '.join(leading[:2]).lower()}. "
    largest = max(comparison.cues, key=lambda cue: comparison.cues[cue])
    return (
        f"They are most {alike}"
        if largest in own
        else f"“{largest}” adds most; apart from that they are {alike}"
    )


def _contribution(comparison: Comparison, bin: int) -> str:
    part = comparison.parts.get(bin, 0)
    if comparison.distance is not None:
        return f"makes {SHARE.text(part / (comparison.distance or 1))} of the difference"
    points = f"{100 * abs(part):.{int(0 < abs(part) < 0.03)}f}"
    if part < 0:
        return f"takes {points} off the score"
    return f"gives {points} of the {100 * comparison.score:.0f} points"


def _likeness(measure: Measure, ours: float, theirs: float) -> str:
    ratio = min(ours, theirs) / max(ours, theirs) if ours or theirs else 1
    degree = 0 if ratio >= 0.85 else 1 if ratio >= 0.6 else 2
    values = f"{measure.text(ours).removesuffix(' ' + measure.unit)} and {measure.text(theirs)}"
    if measure.unit == "bits":
        manner = ("much alike", "somewhat differently", "very differently")[degree]
        return f", and is arranged {manner} (entropy {values})"
    likeness = ("is much alike", "differs somewhat", "differs a lot")[degree]
    return f", and “{measure.label.lower()}” {likeness} ({values})"
