import csv
import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from cdebrowser import Library
from cdebrowser.cli.main import main
from tests.evaluation.labeled import separable
from tests.pictures import save_scenes


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    separable(tmp_path / "photos")

    def command(line):
        return main(["evaluate", *line.split()]), *capsys.readouterr()

    return command


def test_json_has_an_object_for_each_method_and_nothing_else(run):
    Path("photos/red/damaged.png").write_bytes(b"")
    code, out, err = run("photos --method histogram --method cde --method cde:rings=4 --json")
    found = json.loads(out)
    assert (code, list(found)) == (0, ["histogram", "cde", "cde:rings=4"])
    assert [found["cde"][key] for key in ("map", "p_at_10", "anmrr")] == pytest.approx([1, 0.3, 0])
    assert found["cde:rings=4"]["parameters"]["rings"] == 4
    assert "damaged.png" in err


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--per-class --worst 12", ["12 pictures, 3 classes, 12 queries", "1.000 ±0.000", "green/3.png"]),
        ("--robustness --sample 3", ["3 queries", "Mirrored"]),
        ("--sweep rings=2:6:2", ["Bins dropped", "\n6  "]),
    ],
)
def test_each_experiment_prints_a_table_and_json(run, options, expected):
    code, out, _ = run(f"photos -m cde {options}")
    assert code == 0
    assert [text for text in expected if text not in out] == []
    assert json.loads(run(f"photos -m cde {options} --json")[1])["cde"]["pictures"] == 12


def test_the_library_and_the_photos_are_left_as_they_were(run, tmp_path):
    save_scenes(tmp_path / "mine", 2)
    with Library() as library:
        library.index(tmp_path / "mine")

    def files():
        folders = (Path(os.environ["CDEBROWSER_CACHE_DIR"]), tmp_path)
        return {path: path.read_bytes() for one in folders for path in one.rglob("*") if path.is_file()}

    before = files()
    assert run("photos")[0] == 0
    assert files() == before


def test_exported_tables_keep_a_class_name_from_running_as_a_formula(run):
    Path("photos/red").rename("photos/=1+1")
    assert run("photos -m cde --export out --trec out --trec-depth 2")[0] == 0
    rows = list(csv.DictReader(Path("out/classes.csv").read_text("utf-8-sig").splitlines()))
    assert {row["class"]: float(row["map"]) for row in rows} == {"'=1+1": 1, "blue": 1, "green": 1}
    assert json.loads(Path("out/results.json").read_text())["cde"]["queries"] == 12
    assert len(Path("out/cde.run").read_text().splitlines()) == 12 * 2
    assert len(Path("out/qrels.txt").read_text().splitlines()) == 12 * 3


def test_plots_are_drawn_without_qt(tmp_path):
    program = (
        "import sys; sys.modules['PySide6'] = None; from cdebrowser.cli.main import main; sys.exit(main())"
    )
    plots = ["--plot", tmp_path / "curves.svg", "--plot", tmp_path / "new/curves.png"]
    command = [sys.executable, "-c", program, "evaluate", separable(tmp_path / "photos"), *plots]
    subprocess.run(command, check=True, capture_output=True)
    assert {"Recall", "Precision", "I-CDE"} <= set(
        ElementTree.parse(tmp_path / "curves.svg").getroot().itertext()
    )
    with Image.open(tmp_path / "new/curves.png") as image:
        assert len(image.getcolors(1 << 20)) > 50


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("nowhere", "no folder or file"),
        ("photos/red", "one subfolder for each class"),
        ("photos -m cde:rings=0", "from 1 to 64"),
        ("photos --sweep rings", "one method"),
        ("photos --seed -1", "0 or more"),
        ("photos --plot curves.pdf", ".png or .svg"),
    ],
)
def test_a_mistake_gets_a_sentence(run, line, message):
    code, out, err = run(line)
    assert (code, out) == (1, "")
    assert message in err
