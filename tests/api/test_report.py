import subprocess
import sys
import tomllib

import pytest
from bs4 import BeautifulSoup
from publish.pictures import AWKWARD, awkward, desert, perilous

import survsim
from survsim import InputError


@pytest.fixture(scope="module")
def page():
    return BeautifulSoup(survsim.report(awkward(), rng=3), "html.parser")


def test_it_opens_with_the_answer_and_has_every_part(page):
    assert page.select_one(".answer").text.startswith("31.6% of characters are alive after 4 days")
    sections = [section["id"] for section in page.select("section")]
    assert sections == ["odds", "variants", "audit", "story", "readings", "again"]
    assert [link["href"] for link in page.select("nav a")] == [f"#{name}" for name in sections]
    assert [len(image["alt"]) > 40 for image in page.select("img")] == [True] * 5


def test_it_refers_to_nothing_outside_itself(page):
    targets = [tag[key] for key in ("src", "srcset", "href") for tag in page.select(f"[{key}]")]
    assert targets
    assert all(target.startswith(("data:", "#")) for target in targets)


def test_names_stay_text(page):
    assert not page.select("script, [onerror], #readings b")
    assert page.h1.text == page.title.text == awkward().name
    assert [row.td.text for row in page.select("#variants tbody tr")][1:] == AWKWARD
    assert "<b>ours</b>" in page.select_one("#readings").text


def test_the_scenario_in_it_runs_again(page):
    toml, command = (block.text for block in page.select("#again pre"))
    assert survsim.Scenario(tomllib.loads(toml)).data == awkward().data
    assert command == "survsim report scenario.toml --seed 3 -o report.html"


def test_the_command_in_it_makes_the_same_page(tmp_path):
    html = survsim.report(perilous(), method="simulate", parties=100, rng=5)
    toml, command = (block.text for block in BeautifulSoup(html, "html.parser").select("#again pre"))
    (tmp_path / "scenario.toml").write_text(toml, encoding="utf-8")
    main = "from survsim.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", main, *command.split()[1:]], cwd=tmp_path, check=True)
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == html


def test_one_seed_gives_one_file(tmp_path):
    options = {"method": "simulate", "parties": 100, "rng": 5, "audit": False}
    html = survsim.report(perilous(), tmp_path / "a.html", **options)
    assert (tmp_path / "a.html").read_text(encoding="utf-8") == html == survsim.report(perilous(), **options)
    assert "100 parties, seed 5" in html


def test_rules_that_ration_water_get_a_referees_table_and_their_knobs():
    html = survsim.report(desert(duration="3 days"), method="simulate", parties=50, rng=1, audit=False)
    page = BeautifulSoup(html, "html.parser")
    assert [row.td.text for row in page.select("#referee tbody tr")] == ["full", "half", "quarter", "none"]
    assert ["dire_thirst", "false"] in [[cell.text for cell in row("td")[:2]] for row in page.select("#readings tr")]


def test_a_missing_folder_is_refused_before_any_work(tmp_path):
    with pytest.raises(InputError, match="no folder"):
        survsim.report(desert(), tmp_path / "no" / "a.html", method="simulate", progress=pytest.fail)


@pytest.mark.parametrize(
    ("rules", "notice"),
    [
        ("srd-2014", "Creative Commons Attribution 4.0"),
        ("pathfinder-2e", "not affiliated with or endorsed by Paizo"),
        ("deadlands", "not affiliated with or endorsed by Pinnacle"),
    ],
)
def test_a_rules_notice_is_printed(rules, notice):
    scenario = survsim.Scenario(rules=rules, duration="2 days")
    page = BeautifulSoup(survsim.report(scenario, parties=50, rng=1, audit=False), "html.parser")
    assert notice in page.select_one("#readings").text


def test_it_shows_the_best_play_where_a_choice_matters():
    rule = {"needs": {"water": "4 pints"}, "when": "water < half need", "do": "die"}
    scenario = survsim.Scenario(rules={"thirst": rule}, duration="4 days", water={"carried": "8 pints"})
    page = BeautifulSoup(survsim.report(scenario, parties=50, rng=1), "html.parser")
    assert "under best play: 100%" in page.select_one("#best").text
    assert page.select_one("#audit pre").text.startswith("survsim run scenario.toml --set")
