"""The stages of a search, which serve every matcher: scan, shortlist, re-rank, apply feedback."""

from typing import TYPE_CHECKING

import numpy as np

from cdebrowser.engine.core.arrays import Floats, Ints, Mask
from cdebrowser.engine.core.diffusion import DIFFUSION, Diffusion
from cdebrowser.engine.core.feedback import FEEDBACK, combine
from cdebrowser.engine.core.matrix import Examples, Matrix, Ranking

if TYPE_CHECKING:
    from cdebrowser.engine.core.contract import Matcher


def rank(matcher: "Matcher", examples: Examples, matrix: Matrix, k: int, allowed: Mask) -> Ranking:
    if not (k and allowed.any()):
        return Ranking(np.empty(0, np.intp), np.empty(0, np.float32))
    descriptors = [examples.descriptor, *examples.liked, *examples.disliked]
    liked_count = 1 + len(examples.liked)
    by_example = matcher.scan(descriptors, matrix)
    shortlist = matcher.shortlist(examples.descriptor, combine(by_example, liked_count), matrix, allowed)
    # An order that depends on content alone makes ties in the graph fall alike in every library.
    shortlist = shortlist[np.argsort(matrix.tiebreak[shortlist], kind="stable")]
    direct = matcher.rescore(descriptors, matrix, shortlist, by_example[:, shortlist])
    by_example[:, shortlist] = direct
    scores, diffusion = combine(by_example, liked_count), None
    if matcher.reranks:
        diffusion = Diffusion(matcher.affinities(descriptors, matrix, shortlist), len(descriptors))
        lifted = diffusion.lift(direct, matcher.copy_score)
        scores[shortlist] = diffusion.level(combine(lifted, liked_count), scores[shortlist], liked_count)
        by_example[0, shortlist] = diffusion.level(lifted[0], direct[0], 1)
    rows = matrix.best(scores, k, allowed)
    scores, for_query = scores[rows].clip(0, 1), by_example[0, rows].clip(0, 1)
    # The query is one of the liked examples, and is credited with the least share that it has among them.
    context: dict[str, Floats] = {}
    supporters: dict[int, Ints] = {}
    if diffusion:
        ranks, places = np.intersect1d(rows, shortlist, assume_unique=True, return_indices=True)[1:]
        context[DIFFUSION] = np.zeros(len(rows), np.float32)
        context[DIFFUSION][ranks] = (for_query[ranks] - direct[0, places].clip(0, 1)) / liked_count
        supporters = dict(zip(ranks.tolist(), shortlist[diffusion.supporters(places)], strict=True))
    if len(descriptors) > 1:
        context[FEEDBACK] = scores - for_query / liked_count
    return Ranking(rows, scores, context, supporters)
