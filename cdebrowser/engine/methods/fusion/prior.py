"""What pictures are like in general, for a library that is too small or too uniform to tell.

It is the descriptors of a few pictures of random shapes. `scripts/draw_prior.py` draws them, which takes too
long to do at every start.
"""

from functools import cache

import numpy as np

from cdebrowser.engine.core.arrays import Floats
from cdebrowser.engine.methods.fusion.blocks import unpack
from cdebrowser.locations import resource

FILE = resource("fusion-prior.npy")


@cache
def prior() -> Floats:
    """The blocks' values, one picture to a row."""
    return unpack(list(np.load(FILE)))[0]
