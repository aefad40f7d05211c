"""Lining up the miniatures of candidates, to see how well they agree."""

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Floats
from cdebrowser.engine.duplicates.alignment import TURNS, align, relief
from cdebrowser.engine.duplicates.candidates import Pairs
from cdebrowser.engine.duplicates.signatures import WINDOWS, signatures, turn_matrices

WORTH_ALIGNING = 0.38  # the correlation that versions have even before they are lined up
VERSION_LIKENESS = 0.55  # and the one that they reach afterward


def likeness(pairs: Pairs, firsts: NDArray[np.uint8], seconds: NDArray[np.uint8]) -> Floats:
    """The correlation of each pair's reliefs, given the miniatures of its two ends."""
    own, other = TURNS[pairs["turns"].T]
    placements = other @ np.linalg.inv(WINDOWS[pairs["window"]] @ own)
    fixed, moving = relief(firsts.astype(np.float32)), relief(seconds.astype(np.float32))
    _, alike = align(fixed, moving, placements, steps=0)
    if (close := alike > WORTH_ALIGNING).any():
        alike[close] = align(fixed[close], moving[close], placements[close], steps=3)[1]
    return alike


def best_placement(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> Floats:
    """Roughly where one miniature lies in another that shows nearly the same."""
    pair = np.array([first, second])
    views = signatures(pair).astype(np.float32)
    # Either can be the wider one, so each looks for the other's whole frame with all its windows and turns.
    guesses = []
    for seeker in (0, 1):
        scores = views[seeker] @ (turn_matrices() @ views[1 - seeker, 0]).T
        window, turn = np.unravel_index(scores.argmax(), scores.shape)
        part = WINDOWS[window] @ TURNS[turn]
        guesses.append(part if seeker else np.linalg.inv(part))
    reliefs = relief(pair.astype(np.float32))
    placements, alike = align(reliefs[[0, 0]], reliefs[[1, 1]], np.array(guesses), steps=5)
    best: Floats = placements[alike.argmax()]
    return best
