import pytest

from cdebrowser import Error
from cdebrowser.engine.registry import make_method
from cdebrowser.evaluation import evaluate, open_collection
from tests.evaluation.labeled import separable
from tests.pictures import save_scenes

HISTOGRAM = [make_method("histogram")]
LABELS = {"a/1.jpg": "bus", "a/2.jpg": "bus", "é 3.png": "café"}


def labels_in(folder, content):
    (folder / "labels.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    collection = open_collection(folder / "labels.csv")
    return {collection.name_of(path): label for path, label in collection.labels.items()}


@pytest.mark.parametrize(
    "text",
    [
        "a/1.jpg,bus\na/2.jpg,bus\né 3.png,café",
        "\ufefffile,label\r\na/1.jpg,bus\r\na/2.jpg,bus\r\né 3.png,café\r\n",
        "file,label\ra/1.jpg,bus\ra/2.jpg,bus\ré 3.png,café\r",
        "sep=;\nDatei;Klasse\na\\1.jpg;bus\na\\2.jpg;bus\né 3.png;café\n",
        "label\tfile\nbus\ta/1.jpg\nbus\t./a/2.jpg\ncafé\té 3.png\n",
        'My photos, 2nd try,,\n,,\n,"file","label"\n,"a/1.jpg","bus"\n,,\n,a/2.jpg,bus\n,é 3.png,café\n,,\n',
        "file , label\n a/1.jpg , bus \na/2.jpg,bus\u00a0\né 3.png, cafe\u0301\n",
        'No,File,Note,Class\n1,a/1.jpg,"red,\nbig",bus\n2,a/2.jpg,,bus\n3,é 3.png,x,café\nTotal,3\n',
        "a/1.jpg,bus\na/2.jpg,bus\na/1.jpg,bus\né 3.png,café\n",
        "Photos, sorted\n\nfile|label|note\na/1.jpg|bus|red, big\na/2.jpg|bus|old, slow\né 3.png|café|a, b\n",
        'file;note;label\na/1.jpg;"two\nlines";bus\na/2.jpg;;bus\né 3.png;x;café\n',
    ],
    ids=[
        "bare",
        "excel",
        "mac",
        "semicolons",
        "tabs",
        "title",
        "spaces",
        "more columns",
        "repeated row",
        "bars",
        "line break",
    ],
)
def test_labels_are_read_as_spreadsheets_save_them(tmp_path, text):
    assert labels_in(tmp_path, text) == LABELS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows of file and label"),
        ("1.jpg,\n2.jpg,\n", "no column of labels"),
        ("1.jpg,bus\n2.jpg,bus\n1.jpg,car\n", "lines 1 and 3"),
        ("1.jpg,bus,red\n2.jpg,bus,blue\n", "heading “label”"),
        ('1.jpg,"bus\n2.jpg,bus\n3.jpg,car\n', "line 1.*quote"),
        ("1.jpg,café\n".encode("cp1252"), "CSV UTF-8"),
        (b"PK\x03\x04\xff\xfe", "CSV UTF-8"),
    ],
)
def test_an_unclear_list_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(Error, match=message):
        labels_in(tmp_path, content)


def test_a_list_and_folders_give_the_same_figures_and_missing_files_are_named(tmp_path):
    photos = separable(tmp_path / "photos")
    rows = [f"{path.relative_to(tmp_path)},{path.parent.name}" for path in photos.rglob("*.png")]
    (tmp_path / "labels.csv").write_text("\n".join([*rows, "gone.png,red"]))
    listed, filed = (evaluate(open_collection(one), HISTOGRAM) for one in (tmp_path / "labels.csv", photos))
    assert listed.results["histogram"].means == filed.results["histogram"].means
    assert [failure.path.name for failure in listed.corpus.failed] == ["gone.png"]


@pytest.mark.parametrize(
    ("layout", "fault"),
    [
        ({}, "no pictures"),
        ({"": 3}, "no classes"),
        ({"a": 1, "b": 1}, "no class with two"),
        ({"a": 3}, "one"),
    ],
)
def test_a_folder_without_usable_classes_is_told_how_to_lay_them_out(tmp_path, layout, fault):
    for name, count in layout.items():
        save_scenes(tmp_path / name, count)
    with pytest.raises(Error, match=f"{fault}.*one subfolder for each class"):
        evaluate(open_collection(tmp_path), HISTOGRAM)


def test_loose_lone_and_damaged_pictures_are_no_queries(tmp_path):
    separable(tmp_path)
    save_scenes(tmp_path, 2)
    save_scenes(tmp_path / "alone", 1, first=5)
    (tmp_path / "red" / "damaged.jpg").write_bytes(b"no picture")
    found = evaluate(open_collection(tmp_path), HISTOGRAM)
    assert (len(found.corpus), len(found.queries), len(found.corpus.failed)) == (15, 12, 1)
    assert "(3)" in found.corpus.notes[0]
