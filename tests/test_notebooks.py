"""Each notebook runs in an empty folder, and gives the right answer first: as it comes, and after an edit."""

import json
import re
from pathlib import Path

import pytest

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
SHOWN = ("execute_result", "display_data", "stream", "error")
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)

# What each answer says, with "…" for any words, and what else holds, as expressions over the notebook's variables.
EXPECTED = {
    "01-supply-die": (
        "d20 lasts 20.0 uses on average; … from 11 to 31 … d20 is not enough: it lasts 20 uses or more",
        ["supply.median < supply.mean", "min(one.chance_of_lasting(20) for one in choices) >= 0.9"],
    ),
    "02-water-for-the-crossing": (
        "The least … at least 90% of characters alive is 63 pints",
        [
            "trip.summary()['standing'] < trip.summary()['alive']",
            "safe.met",
            "enough.value in survsim.explore(crossing, parties=10).controls['water.carried'].options",
        ],
    ),
    "03-deadliest-ruleset": (
        "The deadliest … The kindest",
        [
            "comparison.table().set_index('name')['alive'].idxmin() == 'pathfinder-1e'",
            "survsim.solve(crossing.set({'events': None, 'party.count': 1, 'water.carried': '4 gallons'}))"
            ".stores()['ran_dry'].iloc[-1] > 0.99",
        ],
    ),
    "04-affliction-tiers": (
        "Tier I. … dead after 28 days. … Tier VI. … dead after 40 minutes.",
        [
            "list(grid.groupby('events.wound.tier')['alive'].sum().round(9)) == [6, 5, 4, 3, 2, 1]",
            "abs(survsim.solve(as_written).summary()['alive'] - 2 / 6) < 1e-9",
        ],
    ),
    "05-swimming-in-armor": (
        "is 0%. … With a line. … is 7… With a line and a float. … is 100%.",
        [
            "choices.results['In a fight'].summary()['alive'] < 1e-9",
            "choices.table()['difference'].iloc[1] > 0",
        ],
    ),
    "06-boiling-water": (
        "Boil it: … points fewer survive",
        [
            "all(set(one.causes().index) == {'thirst'} for one in choice.results.values())",
            "both['tainted drinks'].is_monotonic_decreasing",
            "terrains.groupby('conditions.terrain')['alive'].agg(lambda both: both.max() - both.min()).idxmax()"
            " == 'desert'",
            "with_fever.table()['difference_low'].iloc[1] > 0",
        ],
    ),
    "07-your-own-rule": (
        "Second draft. The highest … at least 75% of characters alive is",
        [
            "list(versions.results)[:3] == ['The book', 'First draft', 'Second draft']",
            "survsim.solve(tuned.set({tuning.key: tuning.value + 1})).summary()['alive'] < 0.75",
            "survsim.solve(survsim.Scenario(__import__('tomllib').loads(tuned.to_toml()))).summary()['alive'] >= 0.75",
        ],
    ),
    "08-hexcrawl": (
        "Against a party that uses every tactic:\n- Without “Tighten belts”: … points fewer survive",
        [
            "mire.data['tactics'] == survsim.example('hexcrawl').data['tactics']",
            "(worth.table()['difference_high'].iloc[1:] < -0.01).all()",  # each of the example's tactics saves lives
            "worth.results['Every tactic'].outcomes()['turned back'] > 0",
            "list((worth.results['Every tactic'].causes() - worth.results['Without “Lie up”'].causes())"
            "[['hunger', 'wounds']] > 0) == [True, False]",
        ],
    ),
    "09-delve": (
        "at most 5% of parties is 17 rooms",
        [
            "trip.outcomes()['turned back'] > trip.summary()['alive']",
            "trip.causes()['the dark'] > 0",
            "depth.table()['gold'].is_monotonic_increasing",
        ],
    ),
    "10-best-play": (
        "under best play: 100%. … With no choices made. … is 0%.",
        ["good.value == '5 gallons'", "not plain.met", "survsim.solve(play.scenario).summary()['alive'] > 1 - 1e-9"],
    ),
}

# Edits to the first code cell, as old text and new. Then what the answer says, and what else holds.
EDITS = [
    (
        "01-supply-die",
        {'die = "d20"': 'die = "Ud12"', "= 20,": "= 30,"},
        "Ud12 lasts 20.0 uses … Ud12 is not enough",
        ["all(survsim.lasts(one.name, steps_on='1-2').mean == one.mean for one in choices)"],
    ),
    (
        "01-supply-die",
        {'die = "d20"': 'die = "d4"', "steps_on = None": 'steps_on = "1-4"', "= 20,": "= 1,"},
        "d4 always lasts 1 use. … d4 is enough: it lasts 1 use or more 100%",
        [],
    ),
    (
        "02-water-for-the-crossing",
        {'"96 pints"': '"10 pints"', '"count": 4': '"count": 1', "20_000": "200"},
        "No …",
        [],
    ),
    (
        "03-deadliest-ruleset",
        {'"16 days"': '"12 hours"', "5_000": "200"},
        "They tie, with 100% alive in each.",
        [],
    ),
    ("04-affliction-tiers", {'"5 weeks"': '"1 week"'}, "Tier I. Nobody dies … Tier VI. … dead after 40 minutes", []),
    ("04-affliction-tiers", {'"100%"': '"0%"', '"I", "II", "III", "IV", "V", ': ""}, "Tier VI. Nobody dies", []),
    ("05-swimming-in-armor", {'"armor": "iron"': '"armor": "none"'}, "is 100%. … With a line. … is 100%.", []),
    (
        "06-boiling-water",
        {'{"wsg": {}}': '{"wsg": {"boil": True}}', "5_000": "2_000"},
        "Boil it: … points fewer survive",
        [],
    ),
    (
        "06-boiling-water",
        {'"14 days"': '"1 day"', '"forage": True': '"forage": False', "5_000": "200"},
        "Boil it: as many survive",
        [],
    ),
    (
        "07-your-own-rule",
        {'"1 day"},\n': '"1 day"},\n    "Mild": first_draft | {"after": "1 week"},\n', '"75%"': '"10%"'},
        "Mild. Every … makes no difference",
        ["list(versions.results)[1:4] == ['First draft', 'Second draft', 'Mild']"],
    ),
    (
        "08-hexcrawl",
        {'judge_by = "alive"': "tactics = {'Sit': {'rest': True}}\njudge_by = 'arrived'", "20_000": "200"},
        "With no tactics: parties that arrive up by",
        [],
    ),
    ("09-delve", {'"2 rooms"': '"28 rooms"', "10_000": "500"}, "No …", []),
    (
        "09-delve",
        {'{"stores': '{"distance": "5 rooms", "stores', '"2 rooms", "30': '"6 rooms", "7', "10_000": "500"},
        "Every … makes no difference",
        ["trip.outcomes()['arrived'] > 0.9"],
    ),
    ("10-best-play", {'"12 days"': '"2 days"'}, "under best play: 100%. … Skill is worth nothing", []),
    (
        "10-best-play",
        {'"6 gallons"': '"1 pint"', '"8 gallons"': '"3 gallons"'},
        "under best play: 0%.",
        ["not good.met"],
    ),
]


def sources(path, kind):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == kind)


def test_every_notebook_has_an_expected_answer_and_an_edit():
    assert [path.stem for path in NOTEBOOKS] == list(EXPECTED) == list(dict.fromkeys(edit[0] for edit in EDITS))


@each_notebook
def test_it_is_saved_clean(path):
    notebook = json.loads(path.read_text(encoding="utf-8"))
    assert set(notebook["metadata"]) == {"kernelspec"}
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook["cells"])


@each_notebook
def test_it_uses_only_the_public_api(path):
    imports = set(re.findall(r"^\s*((?:import|from) .*)$", sources(path, "code"), re.MULTILINE))
    assert imports == {"import survsim"}
    assert not re.search(r"\._|\.curves|\.journey|survsim\.\w+\.", sources(path, "code"))


@each_notebook
def test_its_prose_has_no_figure_typed_in(path):
    assert not re.findall(r"\b\d\S*", sources(path, "markdown"))  # the name of a die is no figure


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs cells in one kernel, which forgets its variables each time, and gives each cell's outputs."""
    manager = pytest.importorskip("jupyter_client.manager")
    pytest.importorskip("ipykernel")
    pytest.importorskip("ipywidgets")
    folder = tmp_path_factory.mktemp("notebooks")
    kernel, client = manager.start_new_kernel(cwd=str(folder))

    def outputs_of(cell):
        messages = []
        client.execute_interactive(cell, output_hook=messages.append, timeout=300)
        return [message["content"] for message in messages if message["msg_type"] in SHOWN]

    def run(cells):
        outputs = [outputs_of(cell) for cell in ["%reset -f", *cells]][1:]
        assert list(folder.iterdir()) == []
        return outputs

    yield run
    client.stop_channels()
    kernel.shutdown_kernel(now=True)


def check(run, path, edits, answer, claims):
    nbformat = pytest.importorskip("nbformat")
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    for old, new in edits.items():
        assert cells[0].count(old) == 1
        cells[0] = cells[0].replace(old, new)
    cells += [f"assert {claim}" for claim in claims]
    outputs = run(cells)

    for cell, shown in zip(cells, outputs, strict=True):
        assert [one for one in shown if "traceback" in one or one.get("name") == "stderr"] == [], cell
    said = outputs[1][-1]["data"]["text/plain"]
    assert re.search(".*".join(re.escape(part.strip()) for part in answer.split("…")), said, re.DOTALL), said
    assert any("image/png" in one.get("data", {}) for shown in outputs for one in shown)


@each_notebook
def test_it_runs_and_answers_first(run, path):
    check(run, path, {}, *EXPECTED[path.stem])


@pytest.mark.parametrize(("stem", "edits", "answer", "claims"), EDITS, ids=[edit[0] for edit in EDITS])
def test_it_follows_an_edit(run, stem, edits, answer, claims):
    check(run, NOTEBOOKS[0].with_stem(stem), edits, answer, claims)


def test_a_mistake_shows_one_message_and_other_errors_are_left_alone(run):
    (ours,), (other,) = run(["import survsim\nsurvsim.example('crosing')", "1 / 0"])
    (message,) = ours["traceback"]
    assert message.startswith("survsim: ") and message.endswith('Did you mean "crossing"?')
    assert len(other["traceback"]) > 1
