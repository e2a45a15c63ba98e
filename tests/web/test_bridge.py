"""What the page's worker calls, with no browser."""

import json
import subprocess
import sys
import tomllib

import pytest
from web.page import CROSSING, EXAMPLES, HEATSTROKE

import survsim
from survsim.scenario.overrides import parse_value
from survsim.web.bridge import call

JOURNEYS = {title: question for (way, title), question in EXAMPLES.items() if way == "journey"}
pytestmark = pytest.mark.filterwarnings("ignore:Not used")


def ask(name, question, **more):
    return json.loads(call(json.dumps({"call": name, "question": question, **more})))


def edited(question, action, key, value=None):
    return ask("edit", question, edits=[{"action": action, "key": key, "value": value}])["value"]


def controls(question):
    sections = ask("form", question)["value"]["sections"]
    return [control for section in sections for group in section["groups"] for control in group["controls"]]


def test_it_needs_none_of_the_libraries_that_the_page_lacks():
    lone = CROSSING | {"text": CROSSING["text"].replace("count = 4", "count = 1").replace("16 ", "3 "), "parties": 100}
    questions = [lone | {"tool": tool} for tool in ("odds", "compare", "tune", "audit", "story")]
    questions += [lone | {"tool": "best", "options": {"choose": "rest"}}, HEATSTROKE, EXAMPLES["lasts", "Death saves"]]
    code = """if True:
    import json, sys
    sys.modules.update(dict.fromkeys("pandas matplotlib markupsafe jinja2 joblib rich typer bs4".split()))
    from survsim.web.bridge import call
    for question in json.load(sys.stdin):
        for kind in json.loads(call(json.dumps({"call": "answer", "question": question})))["value"]["kinds"]:
            question["options"]["kind"] = kind
            call(json.dumps({"call": "answer", "question": question}))
    """
    subprocess.run([sys.executable, "-c", code], input=json.dumps(questions), text=True, check=True)


@pytest.mark.parametrize("question", JOURNEYS.values(), ids=JOURNEYS)
def test_a_form_writes_what_set_would_and_keeps_every_comment(question):
    scenario = survsim.Scenario(tomllib.loads(question["text"])).set({"variants": None})
    given = {one["key"]: one["value"] for one in controls(question) if one["slides"]}
    comments = [line.partition("# ")[2] for line in question["text"].split("\n") if "# " in line]
    for key, stops in ask("scales", question, values=dict(list(given.items())[:25]))["value"].items():
        if len(stops) > 1:
            other = stops[stops.index(given[key]) - 1]
            text = edited(question, "set", key, other)
            assert all(comment in text for comment in comments)
            written = survsim.Scenario(tomllib.loads(text) | {"variants": {}})
            assert written.journey == scenario.set({key: parse_value(other)}).journey


@pytest.mark.parametrize("question", JOURNEYS.values(), ids=JOURNEYS)
@pytest.mark.parametrize("name", ["party", "tactics"])
def test_an_entry_that_is_added_loads_and_can_be_removed(question, name):
    longer = question | {"text": edited(question, "add", name)}
    assert controls(longer)
    shorter = edited(longer, "remove", f"{name}.{len(tomllib.loads(longer['text'])[name])}")
    assert tomllib.loads(shorter) == tomllib.loads(question["text"])


@pytest.mark.parametrize("question", JOURNEYS.values(), ids=JOURNEYS)
def test_a_journey_still_loads_under_another_ruleset(question):
    own = tomllib.loads(question["text"])["rules"]
    for name, is_played in [("pathfinder-2e", True), *((name, False) for name in own)]:
        question = question | {"text": edited(question, "play", name, is_played)}
    assert list(tomllib.loads(question["text"])["rules"]) == ["pathfinder-2e"]
    assert controls(question)


@pytest.mark.parametrize("rules", ['"srd-2024"', '["srd-2024"]', "{ srd-2024 = true }"])
def test_forms_take_the_short_ways_to_write_rules_and_a_party(rules):
    question = CROSSING | {"text": f'duration = "3 days"\nrules = {rules}\n[party]\nname = "A. Scout"\ncon = 12\n'}
    knob = next(one for one in controls(question) if one["key"].startswith("rules."))
    for key, value in (knob["key"], knob["value"]), ("party.1.con", "14"), ("party.1.name", "1"):
        question["text"] = edited(question, "set", key, value)
        assert {one["key"]: one["value"] for one in controls(question)}[key] == value


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        (CROSSING, '"16 days"', "16 days"),
        (CROSSING, '"16 days"', '"16 dais"'),
        (CROSSING, 'vigor = "d8"', 'vigr = "d8"'),
        (CROSSING, 'vigor = "d8"', 'vigor = "d7x"'),
        (CROSSING, "1 in 8", "9 in 8"),
        (CROSSING, "rules.deadlands", "rules.dedlands"),
        (JOURNEYS["hexcrawl"], "worst hp <= 3", "worst hq <= 3"),
        (JOURNEYS["hexcrawl"], "hp -= 1d4", "hq -= 1d4"),
        (JOURNEYS["hexcrawl"], '"2 on d6"', '"2 on six"'),
        (HEATSTROKE, "con_bonus", "con_bonsu"),
        (HEATSTROKE, "every", "evry"),
        (EXAMPLES["rule", "underclock"], "clock -= result", "clok -= result"),
    ],
)
def test_a_message_knows_its_line(question, right, wrong):
    text = question["text"].replace(right, wrong, 1)
    problem = ask("answer", question | {"text": text})["problem"]
    assert wrong in text.split("\n")[problem["line"] - 1], problem


def test_a_question_reads_and_writes_no_file_outside_its_own(tmp_path):
    (rule := tmp_path / "private.toml").write_text('every = "day"\ndo = "die"\nabout = "hidden"')
    (table := tmp_path / "private.csv").write_text("d2,Result\n1,hidden\n2,hidden\n")
    journey = 'duration = "1 day"\n'
    for question in [
        {"way": "lasts", "text": str(rule)},
        CROSSING | {"text": f"{journey}rules = '{rule}'"},
        CROSSING | {"text": f"{journey}[rules.mine]\nfile = '{rule}'"},
        CROSSING | {"text": f"{journey}rules = 'wsg'\nweather = '{table}'"},
        CROSSING | {"tool": "compare", "options": {"rules": f"wsg+{rule}"}},
        CROSSING | {"files": {str(tmp_path / "new.toml"): ""}},
        HEATSTROKE | {"options": {"book": str(rule)}},
        HEATSTROKE | {"text": f"every = 'day'\non = '{table}'"},
        HEATSTROKE | {"text": f"file = '{rule}'", "journey": None, "options": {}},
    ]:
        assert "hidden" not in ask("answer", question)["problem"]["message"]
    assert "value" in ask("answer", CROSSING | {"name": str(tmp_path / "new"), "parties": 10})
    assert set(tmp_path.iterdir()) == {rule, table}
