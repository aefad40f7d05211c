"""What the tags of two files say about their being one shot, and about what removing one would lose."""

import math

from cdebrowser.imaging import Metadata

SAME_PLACE = 0.0002  # degrees, about 20 m; programs round coordinates differently
SAME_EXPOSURE = 0.1  # programs round 1/60 s differently; brackets lie at least a third of a stop apart


def other_shots(first: Metadata, second: Metadata) -> bool:
    """Whether the capture times differ, or the exposures do, as in a bracket taken within one second."""
    if first.taken and second.taken and first.taken != second.taken:
        return True
    if first.subsecond is not None and second.subsecond is not None and first.subsecond != second.subsecond:
        return True
    settings = [(tags.exposure_time, tags.f_number, tags.iso) for tags in (first, second)]
    return any(
        one and other and not math.isclose(one, other, rel_tol=SAME_EXPOSURE)
        for one, other in zip(*settings, strict=True)
    )


def tags_lacking(own: Metadata, other: Metadata) -> str:
    """Those of `own` that `other` lacks or has with another value, in words."""
    elsewhere = own.gps and not (other.gps and math.dist(own.gps, other.gps) <= SAME_PLACE)
    lacking = {
        "a capture date": own.taken and (own.taken != other.taken or other_shots(own, other)),
        "a caption": own.caption and own.caption != other.caption,
        "keywords": not set(own.keywords) <= set(other.keywords),
        "a rating": own.rating and own.rating != other.rating,
        "a place": elsewhere,
    }
    return ", ".join(name for name, lacks in lacking.items() if lacks)
