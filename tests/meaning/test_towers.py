import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.special import softmax

from cdebrowser.errors import ParameterError
from cdebrowser.models import towers
from cdebrowser.models.encoder import picture_tower, text_tower
from cdebrowser.models.folder import PICTURE_TOWER
from cdebrowser.models.graph import Arithmetic, product_graph
from cdebrowser.models.runtime import Session
from tests.meaning.tiny import DEPTH, tiny_tensors

CONFORMANCE = Path(__file__).parents[1] / "conformance"
EXPECTED = json.loads(Path(__file__).with_name("conformance.json").read_text("utf-8"))


def drawn(name="many-patches.png"):
    return np.asarray(Image.open(CONFORMANCE / name).convert("RGB"))


class Reference:
    """SigLIP in floats, straight from the published tensors."""

    def __init__(self, tower):
        self.tensors = {name.partition(".")[2]: one for name, one in tiny_tensors().items() if tower in name}

    def linear(self, name, x):
        weight = self.tensors[f"{name}.weight"]
        return x @ weight.reshape(len(weight), -1).T + self.tensors[f"{name}.bias"]

    def norm(self, name, x):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6)
        return x * self.tensors[f"{name}.weight"] + self.tensors[f"{name}.bias"]

    def mlp(self, name, x):
        x = self.linear(f"{name}.mlp.fc1", x)
        return self.linear(
            f"{name}.mlp.fc2", x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3)))
        )

    def attend(self, *three):
        q, k, v = (one.reshape(len(one), 12, -1).swapaxes(0, 1) for one in three)
        return np.hstack(softmax(q @ k.swapaxes(1, 2) / q.shape[2] ** 0.5, axis=2) @ v)

    def layers(self, x):
        x = x + self.tensors["embeddings.position_embedding.weight"]
        for layer in (f"encoder.layers.{number}" for number in range(DEPTH)):
            y = self.norm(f"{layer}.layer_norm1", x)
            y = self.attend(*(self.linear(f"{layer}.self_attn.{one}_proj", y) for one in "qkv"))
            x = x + self.linear(f"{layer}.self_attn.out_proj", y)
            x = x + self.mlp(layer, self.norm(f"{layer}.layer_norm2", x))
        return x

    def picture(self, pixels, region):
        square = np.asarray(Image.fromarray(pixels).resize((224, 224), Image.BILINEAR)) / 127.5 - 1
        corners = [(y, x) for y in range(0, 224, 16) for x in range(0, 224, 16)]
        patches = np.array([square[y : y + 16, x : x + 16].transpose(2, 0, 1).ravel() for y, x in corners])
        x = self.norm("post_layernorm", self.layers(self.linear("embeddings.patch_embedding", patches)))
        inputs = (self.tensors["head.probe"][0], x[region.ravel()], x[region.ravel()])
        weights, biases = (
            np.split(self.tensors[f"head.attention.in_proj_{one}"], 3) for one in ("weight", "bias")
        )
        x = self.attend(*(one @ w.T + b for one, w, b in zip(inputs, weights, biases, strict=True)))
        x = self.linear("head.attention.out_proj", x)
        return unit((x + self.mlp("head", self.norm("head.layernorm", x)))[0])

    def text(self, tokens):
        x = self.layers(self.tensors["embeddings.token_embedding.weight"][tokens])
        return unit(self.linear("head", self.norm("final_layer_norm", x)[-1]))


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize("arithmetic", [None, Arithmetic.NARROWED, Arithmetic.FLOAT])
def test_a_picture_and_a_region_of_it_give_the_float_models_vectors(tiny_model, arithmetic):
    regions = np.ones((2, 14, 14), bool)
    regions[1, 3:] = regions[1, :, :9] = False
    found = towers.PictureTower(tiny_model.checked(PICTURE_TOWER), arithmetic).region_vectors(
        drawn(), regions
    )
    expected = np.array([Reference("vision").picture(drawn(), region) for region in regions])
    assert expected[0] @ expected[1] < 0.99
    assert (found * expected).sum(axis=1).min() > 0.999


def test_a_kept_graph_is_used_again_and_a_damaged_one_is_made_anew(tmp_path):
    graph, rows = product_graph(np.full((4, 4), 2, np.int8)), np.ones((1, 4), np.float32)
    Session(graph, tmp_path)
    (kept,) = tmp_path.iterdir()
    whole, written = kept.read_bytes(), kept.stat().st_mtime_ns
    Session(graph, tmp_path)
    assert kept.stat().st_mtime_ns == written
    kept.write_bytes(whole[:-9])
    assert Session(graph, tmp_path).run(rows=rows) == pytest.approx(8 * rows)
    assert kept.read_bytes() == whole


def test_a_text_gives_the_float_models_vector(tiny_model):
    tower = text_tower()
    assert tower.vector("a red bus") @ Reference("text").text(tower.tokens("a red bus")) > 0.999
    assert tower.tokens("  A Red\tBUS\n") == tower.tokens("a red bus")
    assert tower.tokens("ａ ｒｅｄ ﾈｺ \u1100\u1162") == tower.tokens("a red ネコ 개")
    assert np.isfinite(tower.vector("海辺 \udcff \x00 🐪")).all()


def test_a_text_too_long_for_the_model_is_refused(tiny_model):
    with pytest.raises(ParameterError, match="50 words"):
        text_tower().vector("bus " * 70)


def test_the_runtime_is_loaded_only_when_used_and_without_telemetry(tiny_model):
    program = """
import os, sys
import cdebrowser.cli.meaning
assert not {"onnx", "onnxruntime", "httpx2", "sentencepiece", "safetensors"} & set(sys.modules)

def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
    # On Windows, `platform` asks for the computer's own name, which uses no network.
    assert event == "socket.gethostname" or not event.startswith("socket."), event

sys.addaudithook(watch)
from cdebrowser.models.encoder import text_tower
from concurrent.futures import ThreadPoolExecutor
ThreadPoolExecutor().submit(lambda: text_tower().vector("bus")).result()
assert not {"httpx2", "onnx"} & set(sys.modules)  # the second stalls all threads as it loads
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    root = Path(__file__).parents[2]
    done = subprocess.run(
        [sys.executable, "-c", program], env=environment, cwd=root, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.split()) == (0, ["1"]), done.stderr


def test_the_real_model_agrees_with_the_reference_implementation(real_model):
    for name, expected in EXPECTED["pictures"].items():
        assert picture_tower().vector(drawn(name)) @ unit(expected) >= 0.99, name
    for text, expected in EXPECTED["texts"].items():
        assert text_tower().tokens(text) == EXPECTED["tokens"][text]
        assert text_tower().vector(text) @ unit(expected) >= 0.99, text
    assert real_model.size() <= 500_000_000
