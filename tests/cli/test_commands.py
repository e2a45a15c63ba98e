import csv
import io
import os
import re
import shlex
import sys
import tomllib
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest
from pytest import approx

import survsim as library
from survsim.cli.app import COMMANDS
from survsim.cli.commands import lab
from survsim.cli.sketch import Sketch

TUNE = "tune coin.toml --vary rules.coin.dc --between 1 20 --target 50%"


def test_the_front_door_shows_rulesets_that_differ_and_writes_nothing(survsim):
    ran = survsim("compare")
    assert ran.code == 0 and os.listdir() == ["coin.toml"]
    assert max(map(len, (ran.out + ran.err).splitlines())) <= 80 and len(ran.err.splitlines()) == 2
    assert "10,000 parties each, seed 1" in ran.out and "100% ┤" in ran.out
    alive = sorted(float(share) for share in re.findall(r"(?m)^[\w-]+ +([\d.]+)%", ran.out))
    assert len(alive) == 5 and alive[0] > 2 and alive[-1] < 90
    assert min(b - a for a, b in pairwise(alive)) > 4


def test_run_gives_the_exact_odds_at_the_times_asked(survsim):
    data = survsim("run coin.toml --exact --at 36h --at '3 days' --format json").json
    assert [(row["day"], row["alive"]) for row in data["survival"]] == [(1.5, 0.5), (3, 0.125)]
    assert data["summary"]["median_day"] == 1 and data["method"] == "exact"
    rows = csv.DictReader(io.StringIO(survsim("run coin.toml --exact -f csv --set rules.coin.dc=6").out))
    assert [float(row["alive"]) for row in rows] == approx([1, 0.75, 0.75**2, 0.75**3])


def test_one_command_gives_the_same_bytes_and_the_librarys_answer(survsim):
    line = "run coin.toml --parties 1000 -f json"
    assert survsim(line) == survsim(line) != survsim(line, "--seed", "2")
    assert survsim(line).json == library.simulate("coin.toml", 1000, rng=1).to_dict()


@pytest.mark.parametrize("typed", ["2000", "2,000", "2_000", "2e3", "0.2E4", "2 000"])
def test_parties_as_people_write_them(survsim, typed):
    assert survsim("run coin.toml -f json --parties", typed).json["parties"] == 2000


def test_a_file_wins_over_the_example_of_that_name(survsim):
    assert survsim("run Crossing --parties 10 -f json").json["name"] == "The Llano crossing"
    Path("coin.toml").rename("crossing")
    assert survsim("run crossing --parties 10 -f json").json["name"] == "Coin"


def test_compare_sets_variants_beside_the_base(survsim):
    with open("coin.toml", "a") as file:
        file.write("[variants.Kind]\nrules.coin.dc = 6\n")
    assert survsim("compare coin.toml -f json").json["table"][1]["difference"] == approx(0.75**3 - 0.125)
    assert survsim("compare coin.toml --at 1day -f csv").out.splitlines()[2].startswith("Kind,1.0,0.75,")
    assert re.search(r"Kind +75.0%", survsim("compare coin.toml --at 1day --chart out.svg").out)
    assert "Kind" in Path("out.svg").read_text()


def test_lasts(survsim):
    ran = survsim("lasts d20 -f json")
    assert [ran.json[key] for key in ("mean", "p10", "median", "p90")] == approx([20, 11, 19, 31])
    assert "steps down on 1–3" in ran.err
    assert survsim("lasts Ud20 --at 30 -f json").json["at_least"]["30"] == approx(1 - 0.5575, abs=1e-4)
    assert [one["mean"] for one in survsim("lasts d6 2d6 --remove-on 6 -f json").json["things"]] == approx([6, 96 / 11])
    assert survsim("lasts death-saves -f json").json["endings"]["dead"] == approx(1 - 4761 / 8000)
    assert survsim("lasts death-saves --set start.failures=2 -f json").json["mean"] == approx(1.75)
    found = survsim("lasts --need 30 --chance 90% -f json").json["things"]
    assert min(one["at_least"]["30"] for one in found) >= 0.9 and found[0]["name"] == "2d20 + d6"


def test_a_book_rule_prints_as_a_file_that_plays_the_same(survsim):
    text = survsim("rules srd-2024").out
    assert "rules.srd-2024.dc = 10" in text and tomllib.loads(text)["knobs"]["dc"]["value"] == 10
    Path("mine.toml").write_text(text, encoding="utf-8")
    table = survsim("compare --rules srd-2024,mine.toml --set party.count=1 -f json").json["table"]
    assert table[1]["difference"] == 0 < table[1]["alive"]


def test_every_ruleset_shows_its_knobs(survsim):
    for name in (row["name"] for row in survsim("rules -f json").json):
        shown = survsim("rules", name).out
        assert all(knob["key"].split(".")[-1] in shown for knob in survsim("rules -f json", name).json["knobs"])


def test_the_balancing_commands(survsim):
    rows = survsim("sweep coin.toml --vary rules.coin.dc=6,11 --vary 'duration=1,2 days' -f json").json
    assert [row["alive"] for row in rows] == approx([0.75, 0.75**2, 0.5, 0.25]) and rows[1]["duration"] == "2 days"
    assert survsim(TUNE, "-f", "json").json["value"] == 5  # 0.8 ** 3 is 0.512
    assert "--set rules.coin.dc=5" in survsim(TUNE).out
    (row,) = survsim("sensitivity coin.toml --vary rules.coin.dc -f json").json
    assert row["lower_effect"] == approx(0.55**3 - 0.125)
    table = survsim("table coin.toml --vary rules.coin.dc=6,11 --at '2 days' -o t.md -f json").json
    assert [row["2 days"] for row in table] == approx([0.75**2, 0.25]) and "25%" in Path("t.md").read_text()


def test_audit_story_and_chase_give_the_librarys_answers(survsim):
    assert survsim("story coin.toml --luck lucky -f json").json["survivors"] == 1
    assert survsim("audit coin.toml -f json").json["rolls_per_day"] == library.audit("coin.toml", 1).rolls_per_day
    chased = survsim("chase --lead '2 weeks' --within '4 weeks' --set haste_bonus=0 -f json").json
    assert chased["caught"] == library.chase("2 weeks", within="4 weeks", haste_bonus=0).caught


def test_report(survsim):
    assert survsim("report coin.toml -o out.html").code == 0
    assert "12.5%" in Path("out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("format", ["table", "json", "csv", "markdown"])
@pytest.mark.parametrize(
    "line",
    [
        "run journey --parties 50",
        "lasts underclock d4 --at 3",
        "rules wsg",
        "sweep coin.toml --vary rules.coin.dc=6,11",
        TUNE,
        "sensitivity coin.toml",
        "story coin.toml",
        "chase",
        "table coin.toml --vary rules.coin.dc=6,11",
        "examples",
    ],
)
def test_every_format_is_well_formed(survsim, line, format):
    ran = survsim(line, "--format", format)
    assert ran.code == 0 and ran.out.endswith("\n")
    if format == "json":
        assert ran.json
    elif format == "csv":
        assert len({len(row) for row in csv.reader(io.StringIO(ran.out))}) == 1
    elif format == "table":
        assert max(map(len, ran.out.splitlines())) <= 80
    else:
        assert ran.out.startswith("**")


def test_new_writes_a_scenario_that_runs_also_with_every_comment_switched_on(survsim):
    assert survsim("new trip.toml").code == 0
    assert len(survsim("compare trip.toml --parties 100 --simulate -f json").json["table"]) == 3
    Path("all.toml").write_text(re.sub(r"(?m)^#(?=\S)", "", Path("trip.toml").read_text()))
    assert len(library.load("all.toml").journey.legs) == 3
    assert survsim("new road.toml --from journey").code == 0 and library.load("road.toml").name == "The salt road"


def test_lab_copies_keeps_and_opens(survsim, monkeypatch):
    Path("source/.ipynb_checkpoints").mkdir(parents=True)
    for name in "a.ipynb", "b.ipynb", ".ipynb_checkpoints/a.ipynb":
        Path("source", name).write_text("{}")
    monkeypatch.setattr(lab, "NOTEBOOKS", Path("source"))
    assert survsim("lab mine --no-open").code == 0 and sorted(os.listdir("mine")) == ["a.ipynb", "b.ipynb"]
    Path("mine/a.ipynb").write_text("my work")
    opened = []
    monkeypatch.setitem(sys.modules, "jupyterlab.labapp", SimpleNamespace(main=lambda argv: opened.extend(argv)))
    assert "kept the 2" in survsim("lab mine").err and opened == [str(Path("mine").resolve())]
    assert Path("mine/a.ipynb").read_text() == "my work"
    monkeypatch.setitem(sys.modules, "jupyterlab.labapp", None)
    assert 'pip install ".[notebooks]"' in survsim("lab mine").err


@pytest.mark.parametrize("command", COMMANDS)
def test_help_examples_are_safe_to_paste_and_use_real_flags(survsim, command):
    text = survsim(command, "--help").out
    assert text.startswith(f"Usage: survsim {command}")
    for line in re.findall(r"(?m)^    (survsim .*)", text):
        assert re.fullmatch(r'([\w .,=%+-]|"[\w .,=%+*>-]*")+', line)
        assert all(word in text.partition("Options:")[2] for word in shlex.split(line) if word.startswith("-"))


def test_version(survsim):
    assert re.fullmatch(r"survsim \d\S+\n", survsim("--version").out)


def test_a_sketch_falls_where_its_curve_does(survsim):
    curves = {"late": lambda xs: [1.0 if x < 7.5 else 0.5 for x in xs], "flat": lambda xs: [0.0] * len(xs)}
    lines = Sketch("Alive", curves, 10, {0: "0", 7.5: "7.5", 10: "10"}).terminal().splitlines()
    assert lines[1].index("┓") == lines[6].index("┗") == lines[12].index("┬", 7)
    assert lines[6].endswith("late") and lines[11].endswith("flat") and lines[6].startswith(" 50%")


def test_lab_finds_the_shipped_notebooks(survsim):
    shipped = sorted(path.name for path in (Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
    assert survsim("lab --no-open").code == 0
    assert sorted(path.name for path in Path("survsim-notebooks").glob("*.ipynb")) == shipped != []


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("run coin.toml --exact --of any_alive", "Parties with a survivor"),
        ("lasts death-saves --of dead", "The chance to end dead"),
    ],
)
def test_a_chart_takes_a_measure_and_a_title(survsim, tmp_path, line, shown):
    assert survsim(f'{line} --chart a.svg --title "My own"').code == 0
    svg = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert "My own" in svg and shown in svg


def test_a_gentle_rule_is_sketched_on_a_fitted_scale(survsim):
    assert "(the scale starts at 80%)" in survsim("run coin.toml --exact --set rules.coin.dc=2").out
