"""The quick path through the kernel must give the very draws that the plain one gives."""

from pathlib import Path

import pytest

import survsim
from survsim.engine import sample

FOLDER = Path(__file__).parents[2] / "experiments" / "benchmarks"
BENCHMARKS = sorted(path for path in FOLDER.glob("*.toml") if path.stem != "year")


@pytest.mark.parametrize("source", [*BENCHMARKS, *survsim.examples()], ids=lambda source: Path(source).stem)
def test_the_shortcut_changes_no_result(source, monkeypatch):
    scenario = survsim.load(source) if isinstance(source, Path) else survsim.example(source)
    results = []
    for threshold in (2, 10**9):
        monkeypatch.setattr(sample, "WORTH_A_SHORTCUT", threshold)
        result = survsim.simulate(scenario, 3000, rng=4)
        results.append((result.to_dict(), result.stages().to_dict(), result.stores().to_dict()))
    assert results[0] == results[1]


def test_it_changes_none_where_several_rules_kill(monkeypatch):
    scenario = survsim.example("crossing").with_rules("deadlands", "afflictions", "wsg", "srd-2024")
    scenario = scenario.set({"events": [{"kind": "wound", "chance": "1 in 3", "who": 1}]})
    for seed in range(6):
        results = []
        for threshold in (2, 10**9):
            monkeypatch.setattr(sample, "WORTH_A_SHORTCUT", threshold)
            results.append(survsim.simulate(scenario, 6, rng=seed).to_dict())
        assert results[0] == results[1]


@pytest.mark.filterwarnings("ignore:Not used")
@pytest.mark.parametrize("source", [*survsim.examples(), "pathfinder-1e", "wsg+afflictions+srd-2014"])
def test_playing_only_those_who_act_changes_no_result(source, monkeypatch):
    is_example = source in survsim.examples()
    scenario = survsim.example(source) if is_example else survsim.example().with_rules(*source.split("+"))
    monkeypatch.setattr(sample, "WORTH_PICKING_OUT", 2)
    results = []
    for share in (1, -1):
        monkeypatch.setattr(sample, "FEW_ACT", share)
        result = survsim.simulate(scenario, 500, rng=4)
        results.append((result.to_dict(), result.stages().to_dict(), result.stores().to_dict()))
    assert results[0] == results[1]


@pytest.mark.filterwarnings("ignore:Not used")
def test_it_changes_none_where_a_death_stops_another_rules_clock(monkeypatch):
    scenario = survsim.example().with_rules("savage-worlds", "pathfinder-2e").set({"party.hp": 45})
    results = []
    for threshold in (2, 10**9):
        monkeypatch.setattr(sample, "WORTH_A_SHORTCUT", threshold)
        results.append([survsim.simulate(scenario, 20, rng=seed).to_dict() for seed in range(8)])
    assert results[0] == results[1]
