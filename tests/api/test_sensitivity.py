import math

import pytest
from bench_scenarios import Z, coin, desert

import survsim
from survsim.analysis.knob_steps import knobs, step_knob, steps


def test_each_knob_moves_one_step_and_they_are_ranked():
    frame = survsim.sensitivity(coin())
    expected = {
        "rules.peril.cursed": (None, True, math.nan, 0.7**2),
        "rules.peril.mishap": (None, 0.1, math.nan, 0.81**2),
        "rules.peril.die": ("d12", None, (10 / 12) ** 2, math.nan),
        "rules.peril.dc": (2, 4, 0.95**2, 0.85**2),
        "duration": ("1 day", "3 days", 0.9, 0.9**3),
        "party.Scout.count": (1, 3, 0.81, 0.81),
    }
    assert frame.knob.tolist() == list(expected)
    for row, (lower, higher, *alive) in zip(frame.itertuples(), expected.values(), strict=True):
        assert (row.lower, row.higher) == (lower, higher)
        assert [0.81 + row.lower_effect, 0.81 + row.higher_effect] == pytest.approx(alive, nan_ok=True)
    assert (frame.attrs["method"], frame.attrs["alive"]) == ("exact", pytest.approx(0.81))


def test_simulated_effects_carry_their_margins():
    frame = survsim.sensitivity(coin(), "rules.peril.dc", method="simulate", rng=1)
    (row,) = frame.itertuples()
    assert abs(row.lower_effect - (0.95**2 - 0.81)) < Z * row.lower_margin / 1.96 < 0.01
    assert frame.attrs["seed"] == 1


@pytest.mark.parametrize(
    ("value", "lower", "higher"),
    [
        ("40 pints", "36 pints", "44 pints"),
        ("1 gallon each", "0.5 gallons each", "1.5 gallons each"),
        ("100 F", "90 F", "110 F"),
        ("-7 C", "-12 C", "-2 C"),
        ("25%", "15%", "35%"),
        ("1/2", 0.4, 0.6),
        ("4-in-6", "3-in-6", "5-in-6"),
        ("3d8", "3d6", "3d10"),
        ("*d10 + *d4", "*d8 + *d4", "*d12 + *d4"),
        ("DC 15", "DC 14", "DC 16"),
    ],
)
def test_steps(value, lower, higher):
    assert (steps(value, -1)[0], steps(value, 1)[0]) == (lower, higher)


def test_words_step_through_their_choices_and_refused_steps_are_left_out():
    scenario = desert(conditions_activity="heavy", rules_deadlands_every="24 hours", water_ration="half")
    known = {knob.key: knob for knob in knobs(scenario)}
    moved = {
        key: [(one := step_knob(scenario, knob, way)) and one.value for way in (-1, 1)] for key, knob in known.items()
    }
    assert moved["conditions.activity"] == ["moderate", None]
    assert moved["rules.deadlands.every"] == ["0.5 days", None]
    assert moved["water.ration"] == ["quarter", "full"]


def test_legs_and_events_count_and_what_cannot_move_is_named():
    legs = [{"duration": "2 days", "water": {"ration": "stretch"}, "events": [{"kind": "rain", "chance": "1/2"}]}]
    frame = survsim.sensitivity(desert(duration=None, legs=legs, party_count=1, water_ration=None), parties=10, rng=1)
    assert {"legs.1.duration", "legs.1.events.1.chance", "water.carried"} <= set(frame.knob)
    assert "legs.1.water.ration" in frame.attrs["notes"][-1]


def test_an_unknown_key_is_refused():
    with pytest.raises(survsim.InputError, match='Did you mean "duration"'):
        survsim.sensitivity(coin(), ["duraton"])


def test_a_default_can_be_moved():
    frame = survsim.sensitivity(desert(party_count=1, duration="2 days"), "conditions.activity,party.count")
    assert dict(zip(frame.knob, frame.higher, strict=True)) == {"conditions.activity": "heavy", "party.count": 2}


def test_a_field_of_the_whole_party_moves_each_from_their_own_value():
    party = [{"name": "Dr. No", "vigor": "d8"}, {"name": "Hand"}]
    scenario = desert(party=party, duration="5 days", water={"ration": "1 pint"})
    frame = survsim.sensitivity(scenario, "party.Vigor,party.spirit,party.hand.vigor", method="exact").set_index("knob")
    assert frame.loc["party.vigor", ["value", "lower", "higher"]].tolist() == ["d8, d6", "d6, d4", "d10, d8"]
    assert frame.loc["party.spirit", "higher"] == frame.loc["party.Hand.vigor", "higher"] == "d8"
    tougher = survsim.solve(scenario.set({"party.1.vigor": "d10", "party.2.vigor": "d8"})).summary()["alive"]
    assert frame.attrs["alive"] + frame.loc["party.vigor", "higher_effect"] == pytest.approx(tougher)
