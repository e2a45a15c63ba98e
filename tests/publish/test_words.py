"""What is published is in the designer's words."""

import pytest
from bs4 import BeautifulSoup
from publish.pictures import desert, perilous

import survsim
from survsim.api.plot import chart
from survsim.publish import names, summaries, words

FEVER = {
    "name": "Marsh fever",
    "knobs": {
        "dc": {"value": 5, "about": "The save against fever. It rises in summer."},
        "hl": {"value": 2, "about": "Hit points healed each night."},
        "low_hp": 0,
    },
    "start": {"bad_nights": 0},
    "ends": {"dead": "hp <= low_hp"},
    "parts": {"night": {"every": "1 day", "roll": "d20 >= dc", "failure": "hp -= 1d6; bad_nights += 1"}},
    "do": "heal hl hp",
}


def marsh(**keys):
    return survsim.Scenario({"duration": "4 days", "rules": {"t": FEVER}, "party": {"name": "Ann", "hp": 5}} | keys)


@pytest.mark.parametrize(
    ("key", "said"),
    [
        ("rules.t.dc", "save against fever"),
        ("rules.t.hl", "hit points healed each night"),
        ("rules.t.low_hp", "low HP"),
        ("rules.t.parts.night.every", "night interval"),
        ("rules.t.parts.night.start.back", "back at the start"),
        ("stores.lamp_oil", "lamp oil carried"),
        ("party.Ann.con", "Ann's CON"),
        ("events.swim.rounds", "swim rounds"),
        ("legs.2.pace", "leg 2 pace"),
    ],
)
def test_a_key_reads_as_words(key, said):
    assert names.of_key(key, marsh()) == said


def test_two_keys_never_share_a_name():
    assert len(set(names.of_keys(["party.bonus", "conditions.bonus"]).values())) == 2


def test_a_switch_is_on_or_off():
    values = {"rules.wsg.boil": False, "party.bonus": -1}
    assert words.setting(values, names.of_keys(values)) == "wsg boil off, bonus −1"


def test_a_rule_goes_by_its_name_and_keeps_its_key():
    result = survsim.solve(marsh())
    assert [line.name for line in result.chart().plot.lines] == ["Marsh fever"]
    assert words.trip(result.scenario) == "A party of 1, 4 days, under Marsh fever."
    compared = survsim.compare(marsh(), rules="srd-2014")
    assert (list(compared.results), compared.shown_rows()[0][""]) == (["t", "srd-2014"], "Marsh fever")


def test_a_tuning_marks_its_answer_with_the_figure_in_its_sentence():
    tuning = survsim.tune(marsh(), "rules.t.hl", (0, 4), 0.7, method="simulate", parties=500, rng=1)
    (mark,) = tuning.chart().plot.marks
    assert (mark.x, mark.y) == (tuning.value, tuning.achieved)
    assert f"with {mark.text.split()[-1]} " in tuning.sentence
    assert tuning.sentence.startswith("The lowest value of “Hit points healed each night” from 0 to 4")


def test_a_sensitivity_has_a_key_and_no_bookkeeping():
    table = survsim.sensitivity(marsh())
    assert not any(".start." in key for key in table["knob"])
    assert [swatch.name for swatch in chart(table).plot.key] == ["One step down", "One step up"]


def test_stores_and_times_are_in_the_units_that_were_typed():
    made = survsim.simulate(desert(water={"carried": "40 liters"}), 10, rng=1).chart("stores")
    assert made.subtitle.endswith("in liters") and 20 < made.plot.lines[0].y[0] < 40
    for duration, name in (("4 days", "Days"), ("12 watches", "Watches")):
        assert survsim.solve(perilous(duration=duration, units={"watch": "8 hours"})).chart().plot.x.name == name


def test_a_nested_count_follows_its_parent():
    inner = {"name": "Monster", "roll": "d2", "on": {"1": {"name": "big_rats", "do": "hp -= 1"}}}
    rule = {"roll": "d4", "on": {"1": inner, "2": {"name": "Trap", "do": "hp -= 1"}}, "ends": {"dead": "hp <= 0"}}
    rows = summaries.counts(survsim.solve(marsh(rules={"t": rule})))
    assert [list(row.values())[:2] for row in rows] == [
        ["Monster", "1.00"],
        ["Monster: Big rats", "0.50"],
        ["Trap", "1.00"],
    ]


def test_a_table_in_which_less_water_saves_more_says_why():
    table = survsim.referee_table(survsim.example("crossing"), parties=2_000, rng=1)
    assert "every row sets out with the same water" in table.explanation
    assert table.explanation in table.to_markdown()
    assert not survsim.referee_table(desert(duration="4 days", water={}), parties=2_000, rng=1).explanation


def test_a_report_opens_with_the_trip_and_what_kills_and_keeps_only_readings_that_matter():
    html = survsim.report(desert(), style="Dark", method="simulate", parties=200, rng=1, audit=False)
    page = BeautifulSoup(html, "html.parser")
    assert "A party of 4, 10 days, 40 pints of water" in page.header.text and "of death: " in page.header.text
    assert "first short day" in page.select_one("#readings").text
    assert "Fate Chips are kept" not in page.select_one("#readings ul").text
    assert page.select("#again pre")[-1].text.endswith("--style dark --no-audit -o report.html")


def test_lasts_charts_a_counter_or_an_ending():
    saves = survsim.lasts("death-saves")
    assert saves.chart(of="dead").plot.rows[0].bars[0].length == pytest.approx(0.404875)
    assert saves.chart(of="failures").plot.lines[0].y[0] == pytest.approx(1)


def test_a_step_is_spelled_as_a_designer_would():
    table = survsim.sensitivity(
        survsim.example("delve"), "pace,stores.torches,rules.dungeon.parts.light.every", parties=20, rng=1
    )
    assert {"1 turn", "1.5 rooms a turn", "Ud10"} <= {*table["lower"], *table["higher"]}
