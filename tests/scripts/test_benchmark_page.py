import re

from scripts.benchmark.page import PAGE, with_machine, with_rows
from scripts.benchmark.row import Row

_PAGE = """| `a` | one | 1 |
|  | two | 2 |
| `b` | three | 3 |

| Machine | Groups |
|---|---|
| old | `a`, `b` |

| `a` | its method |
"""


def test_a_group_replaces_its_own_rows_and_no_others():
    written = with_rows(_PAGE, "a", [Row("new", "5"), Row("detail", "6", minor=True)])
    assert written == _PAGE.replace("one | 1 |\n|  | two | 2", "new | 5")
    assert with_rows(written, "a", [Row("one", "1"), Row("two", "2")]) == _PAGE


def test_each_group_stands_under_the_machine_that_measured_it():
    mixed = with_machine(_PAGE, "a", "new")
    assert mixed == _PAGE.replace("| old | `a`, `b` |", "| old | `b` |\n| new | `a` |")
    assert with_machine(mixed, "b", "new") == _PAGE.replace("old", "new")


def test_the_page_has_figures_and_a_method_for_the_same_groups():
    figures, _, method = PAGE.read_text("utf-8").partition("\n## Method")
    named = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", method, re.MULTILINE)))
    assert named
    assert sorted(re.findall(r"^\| `(\w+)` \|", figures, re.MULTILINE)) == sorted(named)
