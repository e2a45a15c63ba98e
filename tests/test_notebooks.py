"""Each notebook runs in an empty folder, gives the right answer first, and bears out what its prose says."""

import json
import re
from pathlib import Path

import pytest

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)

# How each answer begins, and the claims of its prose as expressions over its own variables.
EXPECTED = {
    "1-supply-die": (
        "**A d20 lasts 20 uses on average.** An unlucky party gets 11 or fewer, and a lucky one 31 or more",
        [
            "supply.median < supply.mean",
            "survsim.lasts('15*d4').sd < supply.sd",
            "survsim.lasts('Ud20').mean > supply.mean",
        ],
    ),
    "2-water-for-the-crossing": (
        "**Carry 63 pints.**",
        ["trip.summary()['standing'] < trip.summary()['alive']", "safe.met"],
    ),
    "3-deadliest-ruleset": (
        "**On this crossing, `pathfinder-1e` is the deadliest",
        [
            "survsim.solve(crossing.set({'events': None, 'party.count': 1, 'water.carried': '4 gallons'}))"
            ".stores()['ran_dry'].iloc[-1] > 0.99",
            "dry.table().set_index('name')['alive'].idxmax() != alive.idxmax()",
        ],
    ),
    "4-affliction-tiers": (
        "**You have 28 days at tier I, and 40 minutes at tier VI.**",
        [
            "all(set(one.survival()['alive'].round(9)) == {0, 1} for one in tiers.values())",
            "list(grid.groupby('events.wound.tier')['alive'].sum().round(9)) == [6, 5, 4, 3, 2, 1]",
            "abs(survsim.solve(as_written).summary()['alive'] - 2 / 6) < 1e-9",
        ],
    ),
    "5-swimming-in-armor": (
        "**In iron, the knight's chance to get across is 0% with no help**, 75% with a line, and 100%",
        [
            "choices.results['In a fight'].summary()['alive'] < 1e-9",
            "choices.results['Pack left ashore'].summary()['alive'] > with_line",
        ],
    ),
    "6-boiling-water": (
        "**Here, boiling costs lives:**",
        [
            "all(set(one.causes().index) == {'thirst'} for one in choice.results.values())",
            "terrains.groupby('conditions.terrain')['alive'].agg(lambda both: both.max() - both.min()).idxmax()"
            " == 'desert'",
            "with_fever.table()['difference_low'].iloc[1] > 0",
        ],
    ),
    "7-your-own-rule": (
        "**Set the DC to 7.**",
        [
            "survsim.solve(flats.set({'rules.heatstroke.dc': tuning.value + 1})).summary()['alive'] < 0.75",
            "survsim.solve(survsim.Scenario(__import__('tomllib').loads(tuned.to_toml()))).summary()['alive'] >= 0.75",
        ],
    ),
    "8-hexcrawl": (
        "**Against a party that uses every tactic:**\n\n- Without “Tighten belts”: ",
        [
            "mire.data['tactics'] == survsim.example('hexcrawl').data['tactics']",
            "list(worth.table()['difference_high'] < 0) == [False, True, True, True, True]",
            "worth.results['Every tactic'].outcomes()['turned back'] > 0",
            "list((worth.results['Every tactic'].causes() - worth.results['Without “Lie up”'].causes())"
            "[['hunger', 'wounds']] > 0) == [True, False]",
        ],
    ),
    "9-delve": (
        "**Turn back at 17 rooms.**",
        [
            "trip.outcomes()['turned back'] > trip.summary()['alive']",
            "trip.causes()['the dark'] > 0",
            "depth.table()['gold'].is_monotonic_increasing",
        ],
    ),
}


# Other inputs for the first code cell, and how the answer then begins.
CHANGED = [
    ("8-hexcrawl", "tactics = {'Sit': {'rest': True}}; judge_by = 'arrived'", "**Against a party"),
    ("9-delve", "shallowest = '28 rooms'", "**No depth in that range will do.**"),
    (
        "9-delve",
        "delve = delve.set({'distance': '5 rooms'}); shallowest, deepest = '4 rooms', '6 rooms'",
        "**They can reach the foot of the stair.**",
    ),
]


def sources(path, kind):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == kind)


def test_every_notebook_has_an_expected_answer():
    assert [path.stem for path in NOTEBOOKS] == list(EXPECTED)


@each_notebook
def test_it_is_saved_clean(path):
    notebook = json.loads(path.read_text(encoding="utf-8"))
    assert set(notebook["metadata"]) == {"kernelspec"}
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook["cells"])


@each_notebook
def test_it_uses_only_the_public_api(path):
    imports = set(re.findall(r"^\s*((?:import|from) .*)$", sources(path, "code"), re.MULTILINE))
    assert imports == {"import survsim", "from IPython.display import Markdown"}
    assert not re.search(r"\._|\.curves|\.journey|survsim\.\w+\.", sources(path, "code"))


@each_notebook
def test_its_prose_has_no_figure_typed_in(path):
    assert not re.findall(r"\b\d\S*", sources(path, "markdown"))  # the name of a die is no figure


@each_notebook
def test_it_runs_and_answers_first(path, tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    pytest.importorskip("ipykernel")
    pytest.importorskip("ipywidgets")
    answer, claims = EXPECTED[path.stem]
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    notebook.cells += [nbformat.v4.new_code_cell(f"assert {claim}") for claim in claims]
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert notebook.cells[2].outputs[0].data["text/markdown"].startswith(answer)
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("stem", "inputs", "answer"), CHANGED)
def test_it_follows_other_inputs(stem, inputs, answer, tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    pytest.importorskip("ipykernel")
    notebook = nbformat.read(NOTEBOOKS[0].with_stem(stem), as_version=4)
    notebook.cells[1].source += f"\n{inputs}"
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    assert notebook.cells[2].outputs[-1].data["text/markdown"].startswith(answer)
