import json

import numpy as np
import pytest
from bench_scenarios import Peril, Z, coin, desert

import survsim
from survsim.analysis.intervals import gap_interval
from survsim.engine.core.state import NEVER
from survsim.engine.sampling.blocks import gap_squared
from survsim.rules import catalog


def test_a_variant_equal_to_its_base_differs_by_exactly_zero():
    same = desert(rules_deadlands_every="12 hours", name="Again")
    comparison = survsim.compare(desert(), same, parties=5_000, rng=1)
    assert not comparison.difference()[["difference", "low", "high"]].to_numpy().any()
    assert comparison.verdicts == ["Again: the same as the base"]


def test_the_interval_does_not_collapse_where_no_party_happened_to_differ():
    comparison = survsim.compare(desert(), desert(conditions_temperature="101 F"), parties=1_000, rng=1)
    last = comparison.difference().iloc[-1]
    assert last.low < -0.002 < last.difference == 0 < 0.002 < last.high
    assert "too close to call" in comparison.verdicts[0]


def test_pairing_cuts_the_variance_of_one_more_pint_at_least_fourfold():
    table = survsim.compare(desert(), desert(water_carried="41 pints"), parties=30_000, rng=1).table()
    assert ((table.high - table.low) ** 2).sum() > 4 * (table.difference_high[1] - table.difference_low[1]) ** 2


@pytest.mark.parametrize("changes", [{"water_carried": "41 pints"}, {"party_count": 3, "duration": "8 days"}])
def test_the_interval_is_that_of_each_partys_own_difference(changes):
    comparison = survsim.compare(desert(), desert(**changes), parties=17_000, rng=2)
    rows = [result.rows() for result in comparison.results.values()]
    for _, day, *reported in comparison.difference(["6.5 days", "9 days", "10 days"]).itertuples(index=False):
        base, other = ((one.event & (one.duration <= day)).groupby(one.party).mean() for one in rows)
        gaps = base - other
        assert reported == pytest.approx([gaps.mean(), *gap_interval(gaps.mean(), (gaps**2).mean(), len(gaps))])


@pytest.mark.parametrize("sizes", [(1, 1), (4, 4), (3, 5), (200, 199)])
def test_squared_gaps_match_a_plain_count(sizes):
    rng = np.random.default_rng(1)
    base, other = (rng.choice([0, 5, 9, 300_000_000, NEVER], (size, 50)).astype(np.int32) for size in sizes)
    changes = gap_squared(base, other)
    for time in (0, 5, 9, 300_000_000):
        gaps = (base <= time).sum(axis=0) * sizes[1] - (other <= time).sum(axis=0) * sizes[0]
        assert sum(change for when, change in changes.items() if when <= time) == (gaps**2).sum()


def test_cheap_scenarios_are_solved_and_each_is_judged_at_its_own_end():
    comparison = survsim.compare({"short": coin(2), "long": coin(3, count=5)})
    assert (comparison.method, comparison.seed) == ("exact", None)
    assert comparison.table().difference.tolist() == pytest.approx([0, 0.9**3 - 0.9**2])
    assert comparison.verdicts == ["long: 8.1 points fewer survive (exact)"]
    assert sum("differ in" in note for note in comparison.notes) == 2


def test_a_simulated_difference_agrees_with_the_odds():
    comparison = survsim.compare(coin(dc=5), coin(dc=3), method="simulate", parties=20_000, rng=1)
    last = comparison.difference().iloc[-1]
    assert abs(last.difference - (0.9**2 - 0.8**2)) < Z * (last.high - last.low) / 3.92
    assert f"{100 * last.difference:.1f} points more survive, ±0." in comparison.verdicts[0]


def test_a_verdict_tells_of_a_gap_that_closes_before_the_end():
    comparison = survsim.compare({"slow": coin(400, dc=3), "fast": coin(400, dc=21)}, method="exact")
    assert comparison.verdicts == ["fast: as many survive (exact), but 90.0 points fewer are alive at day 1"]


def test_methods_are_never_mixed_and_results_match_lone_runs():
    comparison = survsim.compare(desert(), coin(), parties=3_000)
    assert {result.method for result in comparison.results.values()} == {comparison.method} == {"simulated"}
    for result in comparison.results.values():
        assert result.to_dict() == survsim.simulate(result.scenario, 3_000, comparison.seed).to_dict()
    assert json.loads(json.dumps(comparison.to_dict(), allow_nan=False))["seed"] == comparison.seed


def test_with_nothing_it_compares_the_usual_rulesets():
    usual = [name for name in ("deadlands", "wsg", "afflictions", "supply-dice", "srd-2014") if name in catalog.names()]
    assert list(survsim.compare(parties=100, rng=1, method="simulate").results) == usual


@pytest.mark.parametrize(
    ("rules", "names"),
    [
        ("deadlands, wsg,deadlands+wsg", ["deadlands", "wsg", "deadlands+wsg"]),
        ("deadlands", ["peril", "deadlands"]),
        ([Peril, Peril(dc=9), Peril], ["peril", "peril (dc=9)", "peril (2)"]),
        ({"easy": Peril(dc=1), "both": ["deadlands", Peril]}, ["easy", "both"]),
    ],
)
def test_rulesets_are_named_and_kept_apart(rules, names):
    assert list(survsim.compare(coin(), rules=rules).results) == names


def test_variants_and_files(tmp_path):
    text = 'name = "Trek"\nduration = "2 days"\n[rules.deadlands]\n[variants.Trek]\nduration = "3 days"\n'
    paths = [tmp_path / "a.toml", tmp_path / "b.toml"]
    for path in paths:
        path.write_text(text)
    assert survsim.compare(paths[0]).table().days.tolist() == [2, 3]
    both = survsim.compare(*paths)
    assert list(both.results) == [f"Trek ({path})" for path in paths]
    assert "variants of Trek are left out" in both.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to compare"),
        ({"rules": "deadlands,"}, "needs a name"),
        ({"rules": "deadlnds,wsg"}, 'Did you mean "deadlands"'),
        ({"rules": ["deadlands"] * 201}, "limit of 200"),
        ({"method": "exakt"}, 'Did you mean "exact"'),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(survsim.InputError, match=message):
        survsim.compare(coin(), **options)
