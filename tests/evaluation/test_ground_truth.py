"""Splits, junk, TREC qrels and Oxford-style lists, against closed forms and pytrec_eval."""

import json
import re

import numpy as np
import pytest
import pytrec_eval
from PIL import Image

from cdebrowser import Error
from cdebrowser.cli.main import main
from cdebrowser.evaluation import evaluate, measure_robustness, open_collection, report_of, write_trec
from tests.evaluation.labeled import arbitrary, separable
from tests.library.support import run_python
from tests.pictures import save

TREC_NAMES = {"map": "map", "p_at_10": "P_10", "recall_at_20": "recall_20", "r_precision": "Rprec"}


def stripes(red):
    """Two such pictures intersect in 1 − |difference of their red tenths| / 10."""
    pixels = np.zeros((10, 10, 3), np.uint8)
    pixels[:red, :, 0], pixels[red:, :, 2] = 255, 255
    return pixels


def names(collection, paths):
    return {collection.name_of(path).partition("/")[0] for path in paths}


@pytest.mark.parametrize("as_csv", [False, True])
@pytest.mark.parametrize(
    ("parts", "asking", "searched"),
    [
        (["train", "test"], "test", "train"),
        (["Train", "val", "TEST"], "TEST", "Train"),
        (["train", "valid"], "valid", "train"),
        (["train", "query", "gallery"], "query", "gallery"),
        (["train", "query", "test"], "query", "test"),
    ],
)
def test_a_split_asks_with_one_part_and_searches_another(tmp_path, as_csv, parts, asking, searched):
    for part in parts:
        separable(tmp_path / part, 2)
    source = tmp_path
    if as_csv:
        files = [path.relative_to(tmp_path) for path in tmp_path.glob("*/*/*.png")]
        rows = [f"{file},{file.parts[1]},{file.parts[0]}" for file in files]
        (source := tmp_path / "labels.csv").write_text("\n".join(["file,label,split", *rows]))
    collection = open_collection(source)
    assert names(collection, collection.queries) == {asking}
    assert names(collection, collection.database) == {searched}
    assert (len(collection.labels), collection.class_count) == (12, 3)
    assert len(collection.notes) == len(parts) - 2
    evaluation = evaluate(collection, ["histogram"])
    assert (len(evaluation.queries), evaluation.results["histogram"].means["map"]) == (6, 1)


def test_classes_that_are_called_train_and_test_stay_classes(tmp_path):
    for folder in ("train/steam", "test/exams", "bus"):
        save(stripes(1), tmp_path / folder / "1.png")
    collection = open_collection(tmp_path)
    assert (collection.queries, set(collection.labels.values())) == (None, {"train", "test", "bus"})


@pytest.mark.parametrize(("below", "message"), [("{}", "evaluate one part alone"), ("", "has no classes")])
def test_the_parts_of_a_split_are_never_scored_as_classes(tmp_path, below, message):
    for number in range(8):
        save(
            stripes(number),
            tmp_path / ("train", "test")[number % 2] / below.format(number % 4) / f"{number}.png",
        )
    with pytest.raises(Error, match=message):
        evaluate(open_collection(tmp_path), ["histogram"])


def test_a_ground_truth_searches_only_the_gallery_of_a_split_without_classes(tmp_path):
    for name, red in {"query/a": 9, "query/b": 8, "gallery/c": 6, "gallery/d": 0}.items():
        save(stripes(red), tmp_path / f"{name}.png")
    (tmp_path / "qrels").write_text("a 0 c 1\nb 0 d 1")
    evaluation = evaluate(open_collection(tmp_path, truth=tmp_path / "qrels"), ["histogram"])
    assert [evaluation.ranking("histogram", name).ranks.tolist() for name in "ab"] == [[1], [2]]


def test_a_row_marked_both_displaces_no_other_part(tmp_path):
    (tmp_path / "labels.csv").write_text("file,label,split\na.jpg,x,train\nb.jpg,x,test\nc.jpg,x,both")
    collection = open_collection(tmp_path / "labels.csv")
    assert names(collection, collection.queries) == {"b.jpg", "c.jpg"}
    assert names(collection, collection.database) == {"a.jpg", "c.jpg"}


def test_junk_is_neither_a_query_nor_a_wrong_answer(tmp_path):
    rows = {"a": (10, "one"), "j": (9, "-1"), "k": (9, "-1"), "b": (7, "one"), "x": (0, "two")}
    for name, (red, _) in rows.items():
        save(stripes(red), tmp_path / f"{name}.png")
    (tmp_path / "labels.csv").write_text("".join(f"{name}.png,{row[1]}\n" for name, row in rows.items()))
    evaluation = evaluate(open_collection(tmp_path / "labels.csv"), ["histogram"])
    assert (len(evaluation.queries), evaluation.results["histogram"].means["map"]) == (2, 1)


@pytest.fixture
def oxford(tmp_path):
    """The red half of `both` ranks r9, r8, r7, both, r2, r1, and its blue half the other way round."""
    for red in (9, 8, 7, 2, 1):
        save(stripes(red), tmp_path / "images" / f"r{red}.png")
    save(np.hstack([stripes(10), stripes(0)]), tmp_path / "images" / "both.png")
    lists = {
        "tower_1": ("oxc1_both 0.0 0.0 10.0 10.0", "r8\nboth", "r1", "r9"),
        "bridge_1": ("both 10.2 0 25 10", "r2", "", ""),
    }
    (tmp_path / "lists").mkdir()
    for name, texts in lists.items():
        for kind, text in zip(("query", "good", "ok", "junk"), texts, strict=True):
            content = f"\ufeff{text}\n\n".replace("\n", "\r\n").encode()
            (tmp_path / "lists" / f"{name}_{kind}.txt").write_bytes(content)
    return tmp_path


def test_oxford_lists_ask_with_the_box_and_pass_over_junk(oxford, capsys):
    evaluation = evaluate(open_collection(oxford / "images", truth=oxford / "lists"), ["histogram"])
    assert evaluation.ranking("histogram", "tower_1").ranks.tolist() == [1, 3, 5]
    assert evaluation.ranking("histogram", "bridge_1").ranks.tolist() == [2]
    assert {one.label for one in evaluation.per_class("histogram")} == {"tower", "bridge"}

    arguments = ["evaluate", str(oxford / "images"), "--truth", str(oxford / "lists"), "-m", "histogram"]
    assert main([*arguments, "--json", "--ranking", "tower_1", "--scores", str(oxford / "out")]) == 0
    found = json.loads(capsys.readouterr().out)["histogram"]
    assert found["map"] == pytest.approx(((1 + 2 / 3 + 3 / 5) / 3 + 1 / 2) / 2)
    assert (found["pictures"], found["queries"]) == (6, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("both 5 5 2 2", "left, top"),
        ("both 0 0 x 4", "left, top"),
        ("", "left, top"),
        ("both 50 0 60 9", "outside"),
    ],
)
def test_a_wrong_box_is_named(oxford, text, message):
    (oxford / "lists" / "tower_1_query.txt").write_text(text)
    with pytest.raises(Error, match=f"tower_1.*{message}"):
        evaluate(open_collection(oxford / "images", truth=oxford / "lists"), ["histogram"])


@pytest.mark.parametrize("method", ["cde", "fusion"])
def test_graded_qrels_give_the_measures_of_pytrec_eval(tmp_path, method):
    photos, random = arbitrary(tmp_path / "photos"), np.random.default_rng(4)
    ids = sorted(path.relative_to(photos).as_posix().replace(" ", "%20") for path in photos.glob("*/*"))
    qrels = {}
    for query in ids[::4]:
        judged = random.choice([one for one in ids if one != query], 12, replace=False)
        qrels[query] = dict(zip(judged.tolist(), [1, *random.integers(-1, 3, 11).tolist()], strict=True))
    lines = [f"{query}\t0 {one}  {grade}" for query in qrels for one, grade in qrels[query].items()]
    (tmp_path / "qrels").write_text("\n".join(lines))

    evaluation = evaluate(open_collection(photos, truth=tmp_path / "qrels"), [method])
    _, run = write_trec(evaluation, str(tmp_path / "trec"))
    judge = pytrec_eval.RelevanceEvaluator(qrels, {"map", "P", "recall", "Rprec"})
    expected = judge.evaluate(pytrec_eval.parse_run(run.read_text().splitlines()))
    assert expected.keys() == qrels.keys()
    for ours, theirs in TREC_NAMES.items():
        mean = np.mean([one[theirs] for one in expected.values()])
        assert evaluation.results[method].means[ours] == pytest.approx(mean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("r9 0 r8", "Line 1 of qrels"),
        ("", "is empty"),
        ("401 0 r8 1", "No query of qrels, such as “401”"),
        ("r9 0 elsewhere 1", "has a relevant picture"),
    ],
)
def test_qrels_that_do_not_fit_say_why(oxford, text, message):
    (oxford / "qrels").write_text(text)
    with pytest.raises(Error, match=message):
        evaluate(open_collection(oxford / "images", truth=oxford / "qrels"), ["histogram"])


def test_methods_are_compared_alike_and_re_ranking_is_named(tmp_path, capsys):
    photos = separable(tmp_path)
    for options, reranked in (([], False), (["--rerank"], True)):
        assert main(["evaluate", str(photos), "--json", *options]) == 0
        found = json.loads(capsys.readouterr().out)
        assert {one["parameters"]["rerank"] for one in found.values()} == {reranked}
    report = report_of(evaluate(open_collection(photos), ["fusion", "cde"]))
    assert {row[0].text for row in report.table(report.metrics[0]).rows} == {"Fusion, re-ranked", "CDE"}
    assert report.scope.endswith("only some re-ranked")


@pytest.mark.parametrize("experiment", [evaluate, measure_robustness])
def test_what_is_no_collection_gets_a_true_message(tmp_path, experiment):
    picture = save(stripes(3), tmp_path / "one.png")
    with pytest.raises(Error, match=re.escape(f"open_collection({str(tmp_path)!r})")):
        experiment(tmp_path, ["cde"])
    for given, what in (
        (picture, "one picture"),
        (stripes(3), "ndarray"),
        (Image.new("RGB", (4, 4)), "Image"),
    ):
        with pytest.raises(Error, match=what):
            experiment(given, ["cde"])
    with pytest.raises(Error, match="is one picture"):
        open_collection(picture)


def test_meaning_is_known_to_a_program_that_only_evaluates():
    run_python("from cdebrowser.evaluation.naming import as_method; as_method('meaning:rerank=false')")
