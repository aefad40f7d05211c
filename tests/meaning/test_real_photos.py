"""The real model on a few real photos. docs/meaning.md has the figures for whole collections."""

import shutil

import numpy as np
import pytest
from PIL import Image

from cdebrowser import Library
from cdebrowser.library.catalog.scope import Scope
from cdebrowser.library.meaning import WordsQuery
from cdebrowser.progress import Task

CLASSES = ("airplanes", "flamingo", "laptop", "strawberry")


@pytest.fixture
def photos(real_model, real_data):
    return {name: sorted((real_data / "caltech" / name).iterdir())[:4] for name in CLASSES}


def test_words_and_pictures_find_their_subject_and_know_when_there_is_none(photos, tmp_path):
    for name, paths in photos.items():
        (tmp_path / name).mkdir()
        for path in paths[1:]:
            shutil.copy(path, tmp_path / name)
    with Library() as library:
        library.index(tmp_path)
        for text, name in {
            "Flugzeug": "airplanes",
            "фламинго": "flamingo",
            "草莓": "strawberry",
            "a bus": "",
        }.items():
            found = library.ask(WordsQuery(text), 12, Scope(), Task()).found
            assert [hit.path.parent.name for hit in found.hits[: found.good]] == [name] * 3 * bool(name), text
        for name, paths in photos.items():
            assert {hit.path.parent.name for hit in library.search(paths[0], "meaning", 3)} == {name}


def test_each_words_light_lies_on_its_part_of_a_collage(photos, tmp_path):
    corners = dict(zip(CLASSES, [(0, 0), (128, 0), (0, 128), (128, 128)], strict=True))
    collage = Image.new("RGB", (256, 256))
    for name, corner in corners.items():
        collage.paste(Image.open(photos[name][0]).resize((128, 128)), corner)
    collage.save(tmp_path / "collage.png")
    with Library() as library:
        library.index(tmp_path)
        answer = library.ask(WordsQuery(" ".join(CLASSES)), 1, Scope(), Task())
        for name, corner in corners.items():
            light = library.meaning.heat_map(answer, answer.found.hits[0].picture, name).light
            row, column = np.unravel_index(light.argmax(), light.shape)
            assert (column // 7 * 128, row // 7 * 128) == corner, name
        assert "No part fits" in library.meaning.heat_map(answer, answer.found.hits[0].picture, "bus").caption


def test_no_verdict_says_that_a_thing_is_not_there(real_model, real_data, tmp_path):
    for name in ("wang/elephants", "wang/horses", "caltech/Faces"):
        for number, path in enumerate(sorted((real_data / name).iterdir())[:2]):
            shutil.copy(path, tmp_path / f"{path.parent.name[:2]}{number}.jpg")
    elephants, horses, faces = {"el"}, {"ho"}, {"Fa"}
    with Library() as library:
        library.index(tmp_path)
        for text, expected in {
            "a zebra": "No good match for “a zebra”",
            "зебра": "No good match for “зебра”",
            "grass": "No good match for “grass”",
            "Jennifer": "No one here is tagged “Jennifer”",
            "animals": elephants | horses,
            "animals -horse": elephants,
            "Pferd": horses,
            "faces": faces,
        }.items():
            answer = library.ask(WordsQuery(text), 6, Scope(), Task())
            good = {hit.path.name[:2] for hit in answer.found.hits if hit.good}
            assert (good or answer.verdict) == expected, text
