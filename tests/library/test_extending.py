"""A new vector method is this one module, and one line that registers it."""

from dataclasses import dataclass

import numpy as np

import cdebrowser
from cdebrowser.cli.main import main
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.core.vector_method import VectorMethod
from cdebrowser.engine.registry import register_method
from tests.pictures import save


@dataclass(frozen=True)
class MeanColor(Feature):
    name = "mean-color"
    dtype = np.dtype("<f4")

    def extract(self, picture):
        return picture.pixels.mean(axis=(0, 1), dtype="<f4")


@dataclass(frozen=True)
class Hue(VectorMethod):
    name = "hue"
    label = "Hue"
    summary = "The mean color, however light."
    feature = MeanColor()


def test_it_searches_re_ranks_takes_likes_exports_and_is_evaluated(tmp_path, capsys):
    register_method(Hue)
    colors = {"red/0": (200, 20, 20), "red/1": (100, 10, 10), "blue/0": (20, 20, 200), "blue/1": (10, 30, 90)}
    files = [
        save(np.full((9, 9, 3), color, np.uint8), tmp_path / f"{name}.png") for name, color in colors.items()
    ]
    with cdebrowser.Library() as library:
        library.index(tmp_path)
        assert library.search(files[0], "hue")[0].path == files[1]
        assert library.search(files[0], "hue", rerank=True, unlike=[files[2]])[-1].path == files[3]
        assert library.vectors("hue")[1].shape == (4, 3)
    assert main(["evaluate", str(tmp_path), "--method", "hue"]) == 0
    assert "1.000" in capsys.readouterr().out
