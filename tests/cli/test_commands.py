import argparse
import importlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import cdebrowser
from cdebrowser.cli import main as entry
from cdebrowser.cli.commands import COMMANDS
from cdebrowser.engine.registry import METHODS
from tests.engine.usable import USABLE
from tests.pictures import save, save_scenes, scene


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_scenes(Path("photos"), 3)
    save_scenes(Path("photos/trip"), 2, first=3)
    save(scene(0), Path("query.png"))
    return tmp_path.resolve() / "photos"


@pytest.fixture
def run(capsys):
    def run(line, code=0):
        try:
            returned = entry.main(shlex.split(line))
        except SystemExit as exit:
            returned = exit.code
        out, err = capsys.readouterr()
        assert returned == code, err
        return json.loads(out) if "--json" in line and not code else SimpleNamespace(out=out, err=err)

    return run


def cache_folder():
    return Path(os.environ["CDEBROWSER_CACHE_DIR"])


def test_version(run):
    assert run("--version").out == f"CDE Browser {cdebrowser.__version__}\n"


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_gives_examples_that_parse(run, command):
    text = run(f"{command} --help").out
    examples = re.findall(r"^  cdebrowser ?(.*?)(?:  .*)?$", text.partition("examples:")[2], re.MULTILINE)
    assert examples
    assert all(callable(entry._parse(shlex.split(example)).run) for example in examples)
    assert "--json" in text if command else all(f"    {name}" in text for name in COMMANDS)


@pytest.mark.parametrize("line", ["--help", "--help search", "--version", "serch", "--colour"])
def test_help_and_mistakes_are_answered_without_importing_the_library(line):
    command = [sys.executable, "-X", "importtime", "-m", "cdebrowser", *line.split()]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stdout or "cdebrowser: error" in done.stderr
    assert "cdebrowser.cli.commands" in done.stderr
    assert "numpy" not in done.stderr


def test_a_search_imports_nothing_slow_that_it_does_not_use(run):
    run("index photos")
    program = "import sys; from cdebrowser.cli.main import main; main(); print(*sys.modules)"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", program, "search", "query.png"], env=environment)
    assert b"000.png" in printed
    slow = {b"av", b"matplotlib", b"onnxruntime", b"PySide6", b"rapidocr", b"scipy", b"sklearn", b"ssl"}
    assert not slow & set(printed.split())


def test_a_module_adds_exactly_the_commands_that_are_listed_for_it():
    for module in {command.module for command in COMMANDS.values()}:
        commands = argparse.ArgumentParser().add_subparsers()
        importlib.import_module(f"cdebrowser.cli.{module}").register(commands)
        assert set(commands.choices) == {name for name, one in COMMANDS.items() if one.module == module}


def test_index_counts_on_stdout_and_names_failures_on_stderr(run, photos):
    (photos / "bad.jpg").write_text("words")
    first = run("index photos")
    assert first.out == "5 indexed, 0 unchanged, 0 moved, 0 removed, 1 failed\n"
    assert first.err.startswith(f"Failed: {photos / 'bad.jpg'}: ")
    report = run("index --retry --json")
    assert (report["unchanged"], report["failed"][0]["path"]) == (5, str(photos / "bad.jpg"))
    photos.rename("away")
    assert "Offline" in run("index").err


def test_search(run, photos):
    run("index photos")
    hits = run("search query.png --method cde:rings=6 -k 2 --json")
    assert [hit["rank"] for hit in hits] == [1, 2]
    assert (hits[0]["path"], hits[0]["score"]) == (str(photos / "000.png"), pytest.approx(1, abs=1e-3))
    assert run("search query.png -m histogram -k 1").out == f"1  1.0000  {photos / '000.png'}\n"
    assert len(run("search photos/000.png --like photos/001.png --unlike photos/002.png --json")) == 2


def test_search_in_a_folder_indexes_it_if_need_be(run, photos):
    assert "Added photos to the library: 5 indexed" in run("search query.png --in photos").err
    assert len(run("search query.png --in photos/trip --json")) == 2
    save_scenes(photos / "new", 1, first=9)
    assert len(run("search query.png --in photos/new --json")) == 1
    assert len(run("folders --json")) == 1


def test_search_rebuilds_a_deleted_cache(run):
    run("index photos")
    (cache_folder() / "cache.sqlite3").unlink()
    assert len(run("search query.png --json")) == 5


def test_part_colors_and_sketch(run, photos):
    red = save(np.full((40, 60, 3), (208, 48, 32), np.uint8), photos / "red.png")
    save(np.full((8, 8, 4), (208, 48, 32, 255), np.uint8), Path("sketch.png"))
    run("index photos")
    [hit] = run("part query.png --box 0.1 0.1 0.6 0.6 -k 1 --json")
    assert (hit["path"], hit["box"]) == (
        str(photos / "000.png"),
        pytest.approx([0.1, 0.1, 0.6, 0.6], abs=0.08),
    )
    assert run("colors d03020:60%:patch cf3121:40 --json")[0]["path"] == str(red)
    assert run("sketch sketch.png -k 1").out.endswith(f"{red}\n")


def test_duplicates(run, photos):
    shutil.copy("query.png", photos / "copy.png")
    [group] = run("duplicates photos --json")
    assert {Path(file["path"]).name for file in group["files"]} == {"000.png", "copy.png"}


@pytest.mark.parametrize("method", USABLE)
def test_describe_and_compare_with_every_method(run, method):
    bins = run(f"describe query.png -m {method} --json")
    assert sum(values["share"] for values in bins.values()) == pytest.approx(1, abs=1e-3)
    assert len(run(f"describe query.png -m {method}").out.splitlines()) == 1 + len(bins)
    score = cdebrowser.compare("query.png", "photos/001.png", method).score
    assert run(f"compare query.png photos/001.png -m {method} --json")["score"] == pytest.approx(score)
    assert run(f"compare query.png photos/001.png -m {method}").out.startswith(f"score {score:.4f}\n")


def test_compare_gives_its_parts_even_if_nothing_is_shared(run):
    for name, level in (("black", 0), ("white", 255)):
        save(np.full((8, 8, 3), level, np.uint8), Path(f"{name}.png"))
    result = run("compare black.png white.png -m histogram --json")
    assert (result["score"], sum(result["parts"].values())) == (0, 0)
    assert run("compare black.png black.png -m autocorrelogram --json")["distance"] == 0


def test_methods(run):
    assert list(run("methods --json")) == list(METHODS)
    assert "rings=10" in run("methods").out


def test_folders(run, photos):
    def states(options=""):
        return [(one["pictures"], one["state"]) for one in run(f"folders {options} --json")]

    assert "no folders" in run("folders").err
    run("index photos")
    assert run("folders").out == f"5  online  {photos}\n"
    assert states("--exclude photos/trip") == [(3, "online"), (0, "excluded")]
    assert states("--include photos/trip") == [(3, "online")]
    photos.rename("away")
    assert states() == [(3, "offline")]
    assert states("--forget photos") == [(0, "offline")]
    assert states("--remove photos") == []


def test_cache(run):
    run("search query.png --in photos -m ccv")
    assert sum(item["clearable"] for item in run("cache --json")) == 1
    assert "thumbnails" in run("cache --clear").out
    assert not any(item["clearable"] for item in run("cache --json"))


@pytest.mark.parametrize("line", ["--cache-dir own index photos", "index photos --cache-dir own"])
def test_the_cache_option_wins_over_the_variable(run, line):
    run(line)
    assert Path("own/cache.sqlite3").exists()
    assert list(cache_folder().iterdir()) == []


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("index", 1, "no folders yet"),
        ("index nothing", 1, "does not exist"),
        ("index query.png", 1, "is a file"),
        ("index photos --cache-dir query.png", 1, "cannot be written"),
        ("search query.png", 1, "no pictures"),
        ("search nothing.jpg", 1, "no such file"),
        ("search query.png -k 0", 1, "at least 1"),
        ("search query.png -k many", 2, "invalid int"),
        ("search query.png -m sift", 1, "Choose one of"),
        ("search query.png -m cde:rings", 1, "Write a method as"),
        ("search query.png -m cde:rings=-1", 1, "rings"),
        ("search query.png --in nothing", 1, "does not exist"),
        ("part query.png --in nothing -m sift", 1, "Choose one of"),
        ("describe photos", 1, "a folder"),
        ("compare query.png", 2, "required"),
        ("part query.png --box 0 0 2 nan", 1, "lies inside"),
        ("colors red:much", 1, "Write a color as"),
        ("colors ff0000:10 00ff00", 1, "every color or for none"),
        ("folders --remove photos", 1, "not one of"),
        ("folders --include photos", 1, "not excluded"),
        ("folders --exclude nothing", 1, "does not exist"),
        ("folders --forget photos", 1, "not part of"),
        ("cache --clear thumbnails", 1, "cannot be cleared"),
        ("serach query.png", 2, "Did you mean 'search'"),
    ],
)
def test_bad_input_gives_advice_on_stderr(run, line, code, words):
    result = run(line, code)
    assert (result.out, words in result.err) == ("", True), result.err
    assert not (cache_folder() / "cdebrowser.log").exists()


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


def test_a_bug_goes_to_the_log_and_not_the_screen(run, monkeypatch):
    monkeypatch.setattr(cdebrowser.Library, "index", raising(KeyError("a bug")))
    message, log = run("index photos", 1).err, cache_folder() / "cdebrowser.log"
    assert (str(log.resolve()) in message, "Traceback" in message) == (True, False)
    assert re.search(r"Traceback.*KeyError: 'a bug'", log.read_text(), re.DOTALL)
    assert "a bug" in run("index photos --cache-dir query.png", 1).err  # no log can be written there


def test_an_interrupt_ends_quietly(run, monkeypatch):
    monkeypatch.setattr(cdebrowser.Library, "index", raising(KeyboardInterrupt()))
    assert "is kept" in run("index photos", 130).err


def test_without_a_command_the_window_opens(run, monkeypatch):
    opened = []
    monkeypatch.setattr(entry, "_open_window", opened.append)
    run("photos --query query.png")
    run("--demo")
    assert [(one.folder, one.query, one.demo) for one in opened] == [
        ("photos", "query.png", False),
        (None, None, True),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_odd_names_reach_a_real_pipe_in_any_encoding(photos):
    odd = (photos / "000.png").rename(photos / "é\n\udcff.png")
    command = [sys.executable, "-m", "cdebrowser", "search", "query.png", "--in", "photos", "-k", "1"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii", "PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output(command, env=environment).endswith(rb"\xe9\x0a\xff.png" + b"\n")
    assert json.loads(subprocess.check_output([*command, "--json"], env=environment))[0]["path"] == str(odd)
    reader, writer = os.pipe()
    os.close(reader)  # as `head` does
    done = subprocess.run(command, env=environment, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_hits_say_whether_they_are_good_however_many_are_asked_for(run):
    run("index photos")
    assert [hit["good"] for hit in run("search query.png --json")] == [True] + [False] * 4
    assert [hit["good"] for hit in run("search query.png -k 2 --json")] == [True, False]
    assert run("search query.png").err == "The good matches end after 1 picture.\n"
    assert not run("search query.png -k 1").err
