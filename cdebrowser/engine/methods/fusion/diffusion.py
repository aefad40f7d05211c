"""How far two pictures keep the same company, by diffusion on the graph of nearest neighbors."""

import numpy as np

from cdebrowser.engine.core.arrays import Floats

_NEIGHBORS = 15
_HUB_PENALTY = 0.5  # a picture that is close to many others is a less telling neighbor
_PERSISTENCE = 0.98  # the chance that a walk takes another step
_SHARPNESS = 2  # a link weighs its cosine to this power
_LEAK = 0.002  # walks end at a picture whose links are no stronger than this
_LEAST_RANGE = 0.3  # slight differences in a graph of one kind of picture are not blown up


def support(rows: Floats, seeds: int) -> Floats:
    """For each of the first `seeds` rows, its support for each of the others, from 0 to 1.

    It is the cosine between the two pictures' rows of (I − αS)⁻¹: where walks from each of them go.
    """
    links = _links(rows @ rows.T)
    reach = 1 / np.sqrt(links.sum(axis=1) + np.float32(_LEAK))
    links *= -_PERSISTENCE * reach
    links *= reach[:, None]
    np.fill_diagonal(links, 1)
    walks = _inverse(links)
    lengths = np.sqrt(np.einsum("ij,ij->i", walks, walks))
    shared = walks[:seeds] @ walks[:, seeds:] / lengths[:seeds, None] / lengths[seeds:]
    # In a small graph all walks meet, so only what exceeds the usual counts.
    usual = np.sort(shared)[:, shared.shape[1] // 4, None]
    excess: Floats = ((shared - usual) / np.maximum(1 - usual, _LEAST_RANGE)).clip(0, 1)
    return excess


def _links(cosines: Floats) -> Floats:
    """Symmetric weights, which fall with the rank that each of two pictures gives the other."""
    size = len(cosines)
    count = min(_NEIGHBORS, size - 1)
    np.fill_diagonal(cosines, -9)
    crowding = np.partition(cosines, -count)[:, -count:].mean(axis=1)
    distances = _HUB_PENALTY * crowding - cosines
    nearest = np.argpartition(distances, count - 1)[:, :count]
    nearest = np.take_along_axis(nearest, np.take_along_axis(distances, nearest, 1).argsort(), 1)

    owners = np.arange(size)[:, None]
    ranks = np.full((size, size), 3 * _NEIGHBORS, np.float32)
    ranks[owners, nearest] = np.arange(1, count + 1)
    weights = cosines[owners, nearest].clip(0) ** _SHARPNESS
    weights /= np.sqrt(ranks[owners, nearest] * ranks[nearest, owners])
    links = np.zeros_like(cosines)
    links[owners, nearest] = links[nearest, owners] = weights
    return links


def _inverse(matrix: Floats) -> Floats:
    """Of a positive definite matrix, by halves. numpy's own works in double precision, which is slower."""
    if len(matrix) <= 48:
        return np.linalg.inv(matrix)
    half = len(matrix) // 2
    first, corner = _inverse(matrix[:half, :half]), matrix[:half, half:]
    solved = first @ corner
    last = _inverse(matrix[half:, half:] - corner.T @ solved)
    mixed = -solved @ last
    return np.block([[first - mixed @ solved.T, mixed], [mixed.T, last]])
