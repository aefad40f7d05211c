"""Learning a library's own axes, and placing pictures on them.

Color, layout and texture each keep axes of their own, so that a query can weigh them apart.
"""

from collections.abc import Sequence

import numpy as np

from cdebrowser.engine.arrays import Arrays, Descriptor, Floats
from cdebrowser.engine.methods.fusion.blocks import COLOR, LAYOUT, PLACES, SIZE, SPREAD, TEXTURE, span
from cdebrowser.engine.methods.fusion.prior import prior

GROUPS = {"color": span(COLOR, SPREAD), "layout": span(LAYOUT), "texture": span(TEXTURE)}
WIDTH = 128

_WHITENING = 0.2  # an axis is divided by its variance to this power
_RIDGE = 0.002  # added to each axis's variance, where a block has a variance of 1
_ALL_AXES_BELOW = 256  # a smaller sample cannot tell which axes the next picture will need
_PRIOR_PICTURES = 8  # how many of the library's pictures the prior counts as
_LEAST_VARIETY = 0.15  # of the prior's; differences in a more uniform library are not blown up


def stack(descriptors: Sequence[Descriptor]) -> Floats:
    joined = np.frombuffer(b"".join([one.tobytes() for one in descriptors]), np.uint8)
    return joined.reshape(-1, SIZE).astype(np.float32)


def learn_space(sample: Floats) -> Arrays:
    """The center, and for each group the matrix that takes a centered descriptor to its axes."""
    center, scale = _center_and_scale(sample)
    trust = 1 / (len(sample) + _PRIOR_PICTURES)
    rows = np.vstack([sample - center, (prior() - center) * (_PRIOR_PICTURES / len(prior())) ** 0.5])
    rows = (rows * scale * trust**0.5).astype(np.float32)
    found = {name: np.linalg.eigh(rows[:, place].T @ rows[:, place]) for name, place in GROUPS.items()}

    counts = [len(variances) for variances, _ in found.values()]
    if len(sample) >= _ALL_AXES_BELOW:
        strongest = np.argsort(-np.concatenate([variances for variances, _ in found.values()]))[:WIDTH]
        owners = np.repeat(np.arange(len(GROUPS)), counts)[strongest]
        counts = np.bincount(owners, minlength=len(GROUPS)).clip(1).tolist()
    model = {"center": center.astype(np.float32)}
    for (name, (variances, axes)), count in zip(found.items(), counts, strict=True):
        whitened = axes[:, -count:] / (variances[-count:] + _RIDGE) ** _WHITENING
        model[name] = (scale[GROUPS[name], None] * whitened).astype(np.float32)
    return model


def project(values: Floats, model: Arrays) -> Arrays:
    """Rows of length 1, and the squared length of each row within each group."""
    centered = values - model["center"]
    parts = [centered[:, place] @ model[name] for name, place in GROUPS.items()]
    energies = np.stack([np.einsum("ij,ij->i", part, part) for part in parts], axis=1)
    totals = np.maximum(energies.sum(axis=1, keepdims=True), 1e-12)
    return {"rows": np.hstack(parts) / np.sqrt(totals), "energies": energies / totals}


def per_axis(weights: Floats, model: Arrays) -> Floats:
    """Each group's weight, repeated for its axes."""
    return np.repeat(weights, [model[name].shape[1] for name in GROUPS])


def weighed(rows: Floats, weights: Floats, model: Arrays) -> Floats:
    """Rows of length 1 whose products are the cosines under the groups' weights."""
    scaled = rows * np.sqrt(per_axis(weights, model))
    unit: Floats = scaled / np.maximum(np.linalg.norm(scaled, axis=1, keepdims=True), 1e-12)
    return unit


def _center_and_scale(sample: Floats) -> tuple[Floats, Floats]:
    usual = prior().mean(axis=0)
    own = sample.mean(axis=0, dtype=float) if len(sample) else usual
    spread = sample.var(axis=0, dtype=float) if len(sample) else np.zeros(SIZE)
    usual_spread, doubt = prior().var(axis=0), _PRIOR_PICTURES / (len(sample) + _PRIOR_PICTURES)

    scale = np.empty(SIZE)
    for block, place in PLACES.items():
        variance = (1 - doubt) * spread[place].sum() + doubt * usual_spread[place].sum()
        scale[place] = block.weight / np.sqrt(max(variance, _LEAST_VARIETY * usual_spread[place].sum()))

    # Around their own mean, near-identical frames would look unrelated. A center that lies toward the
    # prior's gives them something in common.
    lacking = max(0, (_LEAST_VARIETY * usual_spread - spread) @ scale**2)
    pull = np.sqrt(lacking / max((usual - own) ** 2 @ scale**2, 1e-12))
    return own + min(1, max(doubt, pull)) * (usual - own), scale
