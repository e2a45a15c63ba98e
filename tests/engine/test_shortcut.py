"""The quick path through the kernel must give the very draws that the plain one gives."""

from pathlib import Path

import pytest

import survsim
from survsim.engine.tables import machine, table

FOLDER = Path(__file__).parents[2] / "experiments" / "benchmarks"
CROSSING = survsim.example("crossing")
SCENARIOS = {
    **{
        name: survsim.load(FOLDER / f"{name}.toml")
        for name in ("desert", "caravan", "parched", "fever", "ford", "trek")
    },
    **{name: survsim.example(name) for name in ("crossing", "deadlands", "journey", "wsg")},
    "several rules kill": CROSSING.with_rules("deadlands", "afflictions", "wsg", "srd-2024").set(
        {"events": [{"kind": "wound", "chance": "1 in 3", "who": 1}]}
    ),
    "a death stops another's clock": CROSSING.with_rules("deadlands", "wsg", "pathfinder-2e").set({"party.hp": 45}),
}


@pytest.mark.filterwarnings("ignore:Not used")
@pytest.mark.parametrize("name", SCENARIOS)
def test_the_shortcut_changes_no_result(name, monkeypatch):
    taken, marked = [], machine.MarkedDraw
    monkeypatch.setattr(machine, "MarkedDraw", lambda *arguments: taken.append(1) or marked(*arguments))
    results = []
    for threshold, is_taken in (2, True), (10**12, False):
        monkeypatch.setattr(table, "WORTH_A_SHORTCUT", threshold)
        taken.clear()
        result = survsim.simulate(SCENARIOS[name], 3000, rng=4)
        assert bool(taken) == is_taken
        results.append((result.to_dict(), result.stages().to_dict(), result.stores().to_dict()))
    assert results[0] == results[1]
