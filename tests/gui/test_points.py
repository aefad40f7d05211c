"""The whole points that the inspector prints add up, however the parts round."""

import numpy as np
import pytest

from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.gui.inspector.score_charts import _points_beside_cues
from cdebrowser.gui.search.parts import Part, whole_points


@pytest.mark.parametrize("seed", range(30))
def test_points_add_up_and_a_cue_reads_the_same_everywhere(seed):
    colors, edges, texture, marks = np.random.default_rng(seed).uniform([0, 0, 0.1, -0.1], 0.25).tolist()
    score, cues = (
        colors + edges + texture + marks,
        {"Color": colors + edges, "Texture": texture, "Marks": marks},
    )
    values = {"": colors, "Edges": edges, "Texture": texture, "Marks": marks}
    points = _points_beside_cues(Comparison(score, {}, cues), [Part(*one, None) for one in values.items()])
    assert sum(points) == round(100 * score)
    assert points[2:] == whole_points(list(cues.values()))[1:]
    assert points == pytest.approx([100 * value for value in values.values()], abs=1.5)
