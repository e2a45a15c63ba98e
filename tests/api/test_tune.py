import json

import pytest
from bench_scenarios import Peril, coin, desert

import survsim
from survsim.publish.names import of_key


@pytest.mark.parametrize(
    ("key", "between", "target", "of", "value", "word"),
    [
        ("rules.peril.dc", (1, 20), 0.6, "alive", 5, "highest"),  # 0.8² = 0.64, and 0.75² = 0.56
        ("rules.peril.dc", (20, 1), "64%", "alive", 5, "highest"),
        ("rules.peril.dc", (1, 20), 0.6, "all_alive", 3, "highest"),  # 0.9⁴ = 0.66
        ("rules.peril.dc", (1, 20), 1, "alive", 1, "highest"),
        ("rules.peril.die", ("d4", "d20"), 0.6, "alive", "d10", "smallest"),  # 0.8², where a d8 gives 0.75²
        ("rules.peril.mishap", (0, 1), 0.5, "alive", 0.21, "highest"),  # (0.9 × 0.79)² = 0.506
        ("rules.peril.mishap", ("10%", "30%"), 0.5, "alive", "21%", "highest"),
        ("duration", "1..12 days", 0.5, "alive", "6 days", "longest"),  # 0.9⁶ = 0.53
        ("party.count", (1, 6), 0.99, "any_alive", 3, "lowest"),  # 1 - 0.19³ = 0.993
    ],
)
def test_the_harshest_value_that_meets_the_target(key, between, target, of, value, word):
    tuning = survsim.tune(coin(), key, between, target, of)
    assert (tuning.value, tuning.method) == (value, "exact")
    assert tuning.sentence.startswith(f"The {word} {of_key(key).removeprefix('peril ')} from")
    assert survsim.solve(coin().set({key: tuning.value})).curves.final()[of] == pytest.approx(tuning.achieved)


def test_more_water_is_not_assumed_to_be_better():
    # Both ends miss: about 35.5% live on 20 pints, 36.6% on 24 and 35.5% on 32.
    tuning = survsim.tune(desert(), "water.carried", ("20 pints", "32 pints"), 0.36, step=4, parties=40_000, rng=1)
    assert tuning.value == "24 pints"
    assert tuning.low >= 0.36


def test_gallons_go_by_the_pint_and_stay_gallons():
    lone = desert(party_count=1)
    odds = survsim.sweep(lone, {"water.carried": "0..24 pints"}).alive.tolist()
    tuning = survsim.tune(lone, "water.carried", ("0 gallons", "3 gallons"), 0.5)
    pints = next(pints for pints, alive in enumerate(odds) if alive >= 0.5)
    assert tuning.value == f"{pints / 8:g} gallons"
    assert "from 0 gallons to 3 gallons" in tuning.sentence
    assert survsim.tune(lone, "water.carried", ("0", "12 quarts"), 0.5).value == f"{pints / 2:g} quarts"


def test_a_dip_beyond_the_answer_is_reported():
    class Unlucky(Peril):
        def step(self, state, reading, dice):
            return state if self.dc in (4, 5, 9) else survsim.Dead("luck")

    tuning = survsim.tune(coin().with_rules(Unlucky), "rules.unlucky.dc", (1, 9))
    assert tuning.value == 4
    assert tuning.notes == ("More is not always safer: 6 gives only 0%.",)


def test_the_answer_is_confirmed_on_fresh_draws():
    options = {"method": "simulate", "parties": 5_000, "rng": 2}
    tuning = survsim.tune(coin(), "rules.peril.dc", (1, 9), 0.6, **options)
    scanned = tuning.table().set_index("rules.peril.dc").alive[5]
    assert tuning.value == 5
    assert scanned == survsim.simulate(coin(dc=5), 5_000, 2).curves.final()["alive"] != tuning.achieved
    assert (
        json.loads(json.dumps(tuning.to_dict())) == survsim.tune(coin(), tuning.key, (1, 9), 0.6, **options).to_dict()
    )


def test_a_value_on_the_target_is_too_close_to_call():
    tuning = survsim.tune(coin(), "rules.peril.dc", (1, 9), 0.64, method="simulate", parties=2_000, rng=1)
    assert tuning.value == 4
    assert "Too close to the target to call: 5. More parties may settle it." in tuning.notes


def test_it_says_when_no_value_does():
    tuning = survsim.tune(coin(), "rules.peril.dc", (5, 9))
    assert (tuning.value, tuning.met, tuning.scenario, tuning.closest) == (None, False, None, 5)
    assert tuning.sentence == (
        "No DC from 5 to 9 leaves at least 90% of characters alive. The best is 5, with 64.00% (exact)."
    )


def test_a_long_range_is_still_answered_to_the_step():
    tuning = survsim.tune(coin(days=1, count=1, die="d1000"), "rules.peril.dc", (1, 402), 0.876)
    assert tuning.value == 125
    assert "one value in 3" in tuning.notes[-1]


def test_the_other_end_on_request():
    tuning = survsim.tune(coin(), "rules.peril.dc", (2, 9), 0.6, prefer="least")
    assert tuning.value == 2
    assert "end of the range" in tuning.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": 90}, "target: a chance runs from 0 to 1"),
        ({"of": "all alive!"}, 'Did you mean "all_alive"'),
        ({"between": (1,)}, "two values"),
        ({"between": ("d4", "3 days")}, "cannot count"),
        ({"key": "rules.peril.dcc"}, 'Did you mean "dc"'),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(survsim.InputError, match=message):
        survsim.tune(coin(), **{"key": "rules.peril.dc", "between": (1, 5)} | options)
