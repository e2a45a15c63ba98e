import gc
import itertools
import weakref

import numpy as np
import pytest
from bench_scenarios import coin, desert

import survsim
from survsim.analysis import evaluate
from survsim.analysis.spans import listed
from survsim.engine.journey.plan import Plan
from survsim.engine.tables.cache import Tables
from survsim.engine.tables.table import Table


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("1..3 pints", ["1 pint", "2 pints", "3 pints"]),
        ("8..17 pints by 4", ["8 pints", "12 pints", "16 pints"]),
        ("3 quarts..1 gallon", ["6 pints", "7 pints", "8 pints"]),
        ("1..2 gallons each", ["1 gallon each", "2 gallons each"]),
        ("500 ml..1 l by 250 ml", ["500 ml", "750 ml", "1000 ml"]),
        ("1..2 days by 12 hours", ["24 hours", "36 hours", "48 hours"]),
        ("d4..d12", ["d4", "d6", "d8", "d10", "d12"]),
        ("d20..d10", ["d20", "d12", "d10"]),
        ("1d4..1d8 hours", ["1d4 hours", "1d6 hours", "1d8 hours"]),
        ("1d20..3d20", ["1d20", "2d20", "3d20"]),
        ("*d8..*d12", ["*d8", "*d10", "*d12"]),
        ("1..2*d4", ["1*d4", "2*d4"]),
        ("-1..1", [-1, 0, 1]),
        ("0.1..0.3", [0.1, 0.2, 0.3]),
        ("1/4..3/4", [0.25, 0.5, 0.75]),
        ("0%..100% by 50", ["0%", "50%", "100%"]),
        ("1-in-6..2-in-6", ["1-in-6", "2-in-6"]),
        ("90..100 F by 10", ["90 F", "100 F"]),
        ("DC 10..11", ["DC 10", "DC 11"]),
        ("1, 2,4 quarts", ["1 quart", "2 quarts", "4 quarts"]),
        ("0..1 pint, 1 gallon", ["0 pints", "1 pint", "1 gallon"]),
        ("true,false", [True, False]),
        ("1-2,1-3", ["1-2", "1-3"]),
        ("../a1.toml,b2/../c.toml", ["../a1.toml", "b2/../c.toml"]),
        ('["full","none"],["half"]', [["full", "none"], ["half"]]),
        (["1..3"], ["1..3"]),
        (7, [7]),
    ],
)
def test_values_as_typed(typed, values):
    assert listed(typed, 100) == values


def test_a_row_for_each_combination_with_its_counts():
    frame = survsim.sweep(coin(), {"rules.peril.dc": np.arange(3, 6, 2), "duration": "1..2 days"})
    assert frame.iloc[:, :2].to_numpy().tolist() == [[3, "1 day"], [3, "2 days"], [5, "1 day"], [5, "2 days"]]
    assert frame.alive.tolist() == pytest.approx([0.9, 0.81, 0.8, 0.64])
    assert frame.rolls.tolist() == pytest.approx([2, 3.8, 2, 3.6])
    assert (frame.attrs["method"], frame.attrs["keys"]) == ("exact", ["rules.peril.dc", "duration"])


def test_a_point_is_the_same_as_a_lone_run():
    frame = survsim.sweep(desert(), {"water.carried": "24,32 pints"}, parties=2_000, rng=3)
    lone = survsim.simulate(desert(water_carried="32 pints"), 2_000, frame.attrs["seed"])
    assert frame.iloc[1, 1:].to_dict() == lone.curves.final() | lone.counts().to_dict()


def test_points_share_tables_and_the_solver_is_not_tried_on_each(monkeypatch):
    built, tried, build, solve = [], [], Table.__init__, evaluate.solve_tally
    monkeypatch.setattr(Table, "__init__", lambda *given: built.append(1) or build(*given))
    monkeypatch.setattr(evaluate, "solve_tally", lambda *given: tried.append(1) or solve(*given))
    survsim.simulate(desert(), 10, 1)
    for_one = len(built)
    survsim.sweep(desert(), {"water.carried": "31..40 pints", "party.vigor": "d6,d8"}, parties=10, rng=1)
    assert (len(built), len(tried)) == (2 * for_one, 1)


def test_a_long_sweep_of_one_knob_does_not_keep_every_table():
    bench = evaluate.Bench(seed=1)
    first = weakref.ref(Plan(coin(dc=0).journey, bench.tables).tables[0])
    bench.evaluate([coin(days=1, dc=dc) for dc in range(1, bench.tables.MOST_KEPT + 1)])
    gc.collect()
    assert first() is None


def test_varying_what_no_rule_uses_is_reported():
    with pytest.warns(UserWarning, match="Not used by peril: party.hp"):
        survsim.sweep(coin(), {"party.hp": [5, 6]})


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({"water.carried": "1..1000000000 pints"}, "limit of 2,500"),
        ({"party.hp": itertools.count(1)}, "limit of 2,500"),
        ({"party.hp": "1..60", "party.con": "1..60"}, "limit of 2,500"),
        ({"water.carried": "d4..80 pints"}, "cannot count"),
        ({"water.carried": "1 gallon each..40 pints"}, "cannot count"),
        ({"water.carried": "1,000 pints"}, "none inside a number"),
        ({"water.carried": "1..4 pints by 0"}, "more than 0"),
        ({"water.caried": "1..2 pints"}, 'Did you mean "carried"'),
        ({"party.vigor": "d4", "party.Vigour": "d6"}, "varied twice"),
        ({"duration": []}, "at least one value"),
        ({}, "keys to vary"),
    ],
)
def test_bad_input(vary, message):
    with pytest.raises(survsim.InputError, match=message):
        survsim.sweep(desert(), vary)


def test_large_tables_are_dropped_sooner(monkeypatch):
    monkeypatch.setattr(Tables, "MOST_POSITIONS", 100)
    tables = Tables()
    bench = evaluate.Bench(seed=0, parties=200, method="simulate", tables=tables)
    settings = [survsim.example().set({"rules.deadlands.every": f"{hours} hours"}) for hours in (12, 10, 8, 6, 12)]
    tallies = bench.evaluate(settings).tallies
    assert tallies[0] == tallies[-1]
    assert max(len(shelf) for shelf in tables._kept.values() if isinstance(shelf[0][1], Table)) == 2
