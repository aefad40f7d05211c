"""Models for tests. Import a fixture into a test module or a conftest to use it.

The tiny model has the published one's tensors, at a small width and with random values. Its vectors mean
nothing, but pictures that look alike get vectors that are alike.
"""

import hashlib
import io
import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from cdebrowser.models import source
from cdebrowser.models.folder import MODEL_VARIABLE, ModelFolder
from cdebrowser.models.install import install
from cdebrowser.progress import Task

WIDTH, DEPTH, VOCABULARY = 96, 2, 300


def tiny_tensors():
    random, tensors = np.random.default_rng(1), {}

    def add(name, *shape, mean=0.0, spread=0.1):
        tensors[name] = random.normal(mean, spread, shape).astype(np.float32)

    def linear(name, outputs, *inputs, joint="."):
        add(f"{name}{joint}weight", outputs, *inputs, spread=np.prod(inputs) ** -0.5)
        add(f"{name}{joint}bias", outputs)

    def norm(name):
        add(f"{name}.weight", WIDTH, mean=1)
        add(f"{name}.bias", WIDTH)

    def mlp(name):
        linear(f"{name}.mlp.fc1", 4 * WIDTH, WIDTH)
        linear(f"{name}.mlp.fc2", WIDTH, 4 * WIDTH)

    for tower, positions in (("vision_model", 196), ("text_model", 64)):
        add(f"{tower}.embeddings.position_embedding.weight", positions, WIDTH)
        for layer in (f"{tower}.encoder.layers.{number}" for number in range(DEPTH)):
            norm(f"{layer}.layer_norm1")
            norm(f"{layer}.layer_norm2")
            mlp(layer)
            for part in ("q", "k", "v", "out"):
                linear(f"{layer}.self_attn.{part}_proj", WIDTH, WIDTH)
    linear("vision_model.embeddings.patch_embedding", WIDTH, 3, 16, 16)
    norm("vision_model.post_layernorm")
    add("vision_model.head.probe", 1, 1, WIDTH, spread=1)
    linear("vision_model.head.attention.in_proj", 3 * WIDTH, WIDTH, joint="_")
    linear("vision_model.head.attention.out_proj", WIDTH, WIDTH)
    norm("vision_model.head.layernorm")
    mlp("vision_model.head")
    add("text_model.embeddings.token_embedding.weight", VOCABULARY, WIDTH, spread=1)
    norm("text_model.final_layer_norm")
    linear("text_model.head", WIDTH, WIDTH)
    return tensors


def write_published_files(folder):
    from sentencepiece import SentencePieceTrainer

    folder.mkdir(parents=True, exist_ok=True)
    save_file(tiny_tensors(), folder / source.WEIGHTS)
    tokenizer = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(["the quick brown fox jumps over a lazy dog by the red bus at night"]),
        model_writer=tokenizer,
        vocab_size=VOCABULARY,
        hard_vocab_limit=False,
        byte_fallback=True,
        pad_id=0,
        eos_id=1,
        bos_id=2,
        unk_id=3,
        minloglevel=2,
    )
    (folder / source.TOKENIZER).write_bytes(tokenizer.getvalue())
    return folder


def pin(monkeypatch, folder):
    """Let these files pass for the published ones."""
    contents = {file.name: (folder / file.name).read_bytes() for file in source.FILES}
    files = [
        source.SourceFile(name, len(data), hashlib.sha256(data).hexdigest())
        for name, data in contents.items()
    ]
    monkeypatch.setattr(source, "FILES", tuple(files))


def _made_once(tmp_path_factory, name, make):
    """A session fixture would be made again for each module that imports it."""
    if not find_spec("onnxruntime"):
        pytest.skip("needs onnxruntime, which has no build for this Python")
    folder = tmp_path_factory.getbasetemp() / name
    if not folder.exists():
        make(folder)
    return folder


@pytest.fixture
def tiny_files(tmp_path_factory, tmp_path, monkeypatch):
    """The tiny model as it would be published, and an empty model folder to install it in."""
    folder = _made_once(tmp_path_factory, "tiny-files", write_published_files)
    pin(monkeypatch, folder)
    monkeypatch.setenv(MODEL_VARIABLE, str(tmp_path / "model"))
    return folder


@pytest.fixture
def tiny_model(tmp_path_factory, monkeypatch):
    """The tiny model, installed. Tests share it, and must not change or remove it."""

    def make(folder):
        files = _made_once(tmp_path_factory, "tiny-files", write_published_files)
        with monkeypatch.context() as patch:
            pin(patch, files)
            install(ModelFolder(folder), Task(), files)

    monkeypatch.setenv(MODEL_VARIABLE, str(_made_once(tmp_path_factory, "tiny-model", make)))
    return ModelFolder.locate()


@pytest.fixture
def real_model(monkeypatch):
    named = os.environ.get("CDEBROWSER_TEST_MODEL")
    if not (named and ModelFolder(Path(named)).is_installed()):
        pytest.skip("needs the real model: set CDEBROWSER_TEST_MODEL to a folder that holds it")
    monkeypatch.setenv(MODEL_VARIABLE, named)
    return ModelFolder.locate()
