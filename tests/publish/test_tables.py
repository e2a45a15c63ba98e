import csv
import html
import io
import subprocess
import sys

import numpy as np
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from publish.pictures import AWKWARD

from survsim.publish.tables import markdown_text, percent, to_csv, to_html, to_markdown

NAMES = [*AWKWARD, "_a_", "**b**", "`c`", "[d](e)", "![f](g)", "~~h~~", "&amp;", "i\\|j", "k\\", "<!-- l", "all_alive"]


def cells(html):
    page = BeautifulSoup(html, "html.parser")
    assert not page.select("td *, th *")
    return [[cell.text for cell in row.select("th, td")] for row in page.select("tr")]


@pytest.mark.parametrize(
    "as_html", [to_html, lambda rows: MarkdownIt("gfm-like", {"linkify": False}).render(to_markdown(rows))]
)
@pytest.mark.parametrize("name", NAMES)
def test_a_name_stays_text_in_a_heading_and_in_a_cell(as_html, name):
    assert cells(as_html([{name: name, "n": -3}])) == [[name, "n"], [name, "-3"]]


def test_markdown_aligns_numbers_right_and_keeps_a_row_on_one_line():
    rows = [{"name": "two\nlines", "all_alive": 0.123456}, {"name": "$5", "all_alive": "<1%"}]
    assert to_markdown(rows).splitlines() == [
        "| name      | all_alive |",
        "| --------- | --------: |",
        "| two lines |    0.1235 |",
        "| \\$5       |       <1% |",
    ]


@pytest.mark.parametrize("formula", ["=SUM(A1)", "+A1", "-2+3", "@cmd", " =1", "\t=1", "-1 days"])
def test_csv_defuses_a_formula(formula):
    assert list(csv.reader(io.StringIO(to_csv([{formula: formula}])))) == [[f"'{formula}"]] * 2


def test_csv_keeps_numbers_whole_and_rows_may_differ_in_keys():
    rows = [{"a": -3, "b": np.float64(-1 / 3), "c": "-1.5%"}, {"a": None, "b": float("nan"), "d": 'x,"y"\r=1'}]
    assert list(csv.reader(io.StringIO(to_csv(rows)))) == [
        ["a", "b", "c", "d"],
        ["-3", "-0.3333333333333333", "-1.5%", ""],
        ["", "", "", 'x,"y"\n=1'],
    ]


def test_no_rows_make_an_empty_table():
    assert (to_markdown([]), to_csv([]), cells(to_html([]))) == ("", "", [])


def test_a_percentage_is_certain_only_when_the_share_is():
    assert [percent(share) for share in (0, 1e-6, 0.37893, 0.99999, 1)] == ["0%", "<0.1%", "37.9%", ">99.9%", "100%"]
    assert [percent(share, 0) for share in (0.004, 0.5, 0.996)] == ["<1%", "50%", ">99%"]


def test_tables_and_files_load_no_heavy_library():
    code = "import sys, survsim.publish.tables, survsim.publish.files; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "numpy", "matplotlib", "pydantic"} & set(loaded)


@pytest.mark.parametrize("name", ["1. Dry", "2) Wet", "# wet", "- dry", "+ mule", "---", "> far", "1.5 days", "-3"])
def test_a_name_that_opens_a_line_stays_text_in_markdown(name):
    assert MarkdownIt().render(markdown_text(name)) == f"<p>{html.escape(name)}</p>\n"
