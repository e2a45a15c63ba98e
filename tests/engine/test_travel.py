"""Legs, distance, weather and events, against arithmetic done by hand."""

import pytest
from engine.toys import Coin, Gauge, at, issued, solved, trip
from pytest import approx

import survsim

ROAD = {"distance": "50 miles", "pace": "20 miles a day"}
TWO = [{"name": "Ann"}, {"name": "Bob"}]


def arrival_day(**keys):
    return solved(**keys).to_dict()["summary"]["median_arrival_day"]


def test_legs_override_conditions_and_rations_for_their_length():
    legs = [
        {"duration": "2 days", "temperature": "100 F", "water": {"ration": "1 pint"}},
        {"duration": "1 day", "rest": True},
    ]
    result = solved(duration="5 days", legs=legs, water={"ration": "half"})
    assert issued(result) == [1, 1, 4, 4, 4]
    assert result.counts()[["hot days", "inactive", "moderate"]].tolist() == [2, 1, 4]


def test_those_who_rest_are_inactive_unless_the_activity_is_given():
    assert solved(duration="1 day", conditions={"rest": True}).counts()["inactive"] == 1
    assert solved(duration="1 day", conditions={"rest": True, "activity": "light"}).counts()["light"] == 1


def test_a_legs_ration_list_starts_with_the_leg():
    legs = [{"duration": "1 day"}, {"duration": "3 days", "water": {"ration": ["1 pint", "2 pints"]}}]
    assert issued(solved(legs=legs)) == [8, 1, 2, 1]


def test_a_leg_that_begins_at_noon_sets_the_next_dawns_ration():
    legs = [{"duration": "36 hours"}, {"duration": "36 hours", "water": {"ration": "none"}}]
    assert issued(solved(legs=legs)) == [8, 8, 0]


def test_distance_over_pace():
    assert arrival_day(**ROAD) == 2.5
    legs = [{"distance": "10 miles", "pace": "5 miles a day"}, {"duration": "1 day", "rest": True}]
    assert arrival_day(**ROAD, legs=legs) == 2 + 1 + 2


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([{"kind": "lame", "at": "1 day"}], 1 + 3),
        ([{"kind": "lame", "at": "1 day"}, {"kind": "lame", "at": "2 days", "slowed": 0}], 3),
        ([{"kind": "lame", "at": "1 day"}, {"kind": "strike", "at": "2 days"}], 3),
        ([{"kind": "detour", "at": "1 day", "hours": 18}], 3.25),
        ([{"kind": "detour", "at": "6 hours", "hours": -12}], 2),
        ([{"kind": "detour", "at": "1 day", "hours": -240}], 1),
        ([{"kind": "faint", "at": "1 day"}], 2.5),
    ],
)
def test_one_who_is_slowed_or_delayed_holds_back_all(events, expected):
    assert arrival_day(**ROAD, party=TWO, events=[event | {"who": "Ann"} for event in events]) == expected


def test_a_party_halts_when_told_to():
    faint = {"kind": "faint", "at": "1 day"}
    dies = {"kind": "strike", "at": "3 days", "who": "Ann"}
    assert arrival_day(**ROAD, party=TWO, halt_when="any down", events=[faint | {"who": "Ann"}, dies]) == 4.5
    assert arrival_day(**ROAD, party=TWO, halt_when="never", events=faint) == 2.5
    stranded = solved(**ROAD, party=TWO, events=faint)
    assert stranded.summary()["days"] == 25
    assert any("with some still on the way" in note for note in stranded.notes)


def test_a_duration_beside_a_distance_is_when_the_party_gives_up():
    assert at(solved(**ROAD, duration="2 days").arrival(at="2 days"), "arrived") == [0]


def test_nothing_befalls_a_party_that_has_arrived():
    result = solved(
        **ROAD, rules=[Gauge, Coin], events={"kind": "strike", "at": "3 days"}, water={"carried": "9 gallons"}
    )
    assert at(result.survival(at=["2 days", "9 days"]), "alive") == [0.25, 0.25]
    assert at(result.arrival(at=["59 hours", "60 hours"]), "arrived") == [0, 0.25]
    assert result.summary()["expected_days_alive"] == 1 + 0.5 + 0.25 / 2
    assert at(result.stores(at="9 days"), "used") == [8 + 4 + 2]


def test_each_party_has_its_own_progress():
    # Two days' walk, and each dawn an even chance of losing one: arrival on day n takes 2 clear dawns in n.
    keys = {"distance": "2 miles", "pace": "1 mile a day", "events": {"kind": "detour", "chance": 0.5}}
    arrived = solved(**keys).arrival(at=["2 days", "3 days", "4 days"])
    assert at(arrived, "arrived") == approx([1 / 4, 1 / 2, 11 / 16])


def test_stretch_counts_the_days_left_at_the_usual_pace():
    lame = {"kind": "lame", "at": "0 days"}
    result = solved(**ROAD, water={"carried": "12 pints", "ration": "stretch"}, events=lame)
    assert issued(result) == [4, 4, 2, 2, 0]


def test_a_legs_resupply_waits_for_the_party_to_get_there():
    legs = [{"distance": "20 miles"}, {"distance": "10 miles", "water": {"resupply": "8 pints"}}]
    result = solved(pace="20 miles a day", legs=legs, water={"carried": "0"}, events={"kind": "lame", "at": "0 days"})
    assert issued(result) == [0, 0, 8]


def test_weather_is_rolled_each_dawn():
    weather = {"chance": "1 in 6", "temperature": "100 F"}
    assert solved(duration="3 days", weather=weather).counts()["hot days"] == approx(0.5)
    assert solved(duration="2 days", conditions={"temperature": "80 + 1d20 F"}).counts()["hot days"] == approx(1.1)


def test_a_legs_own_conditions_and_weather_stand():
    legs = [
        {"duration": "1 day", "temperature": "50 F"},
        {"duration": "1 day", "weather": {"chance": 0.25, "temperature": "95 F"}},
    ]
    result = solved(duration="3 days", legs=legs, weather={"chance": 0.5, "temperature": "100 F"})
    assert result.counts()["hot days"] == approx(0 + 0.25 + 0.5)


def test_the_weather_is_the_same_for_everyone():
    class Sunstroke(Coin):
        reads = ("temperature",)

        def sense(self, who, day):
            return day.temperature

        def step(self, state, degrees, dice):
            return survsim.Dead("sun") if degrees > 90 else state

    result = solved(rules=Sunstroke, duration="2 days", party=TWO, weather={"chance": 0.25, "temperature": "100 F"})
    assert result.survival(at="2 days")[["all_alive", "any_alive"]].iloc[0].tolist() == approx([9 / 16] * 2)


@pytest.mark.parametrize(
    ("event", "alive", "all_alive", "any_alive"),
    [
        ({"at": "1 day"}, 0, 0, 0),
        ({"at": "2 days", "who": "ann"}, 1 / 2, 0, 1),
        ({"at": "1 day", "who": 1}, 1 / 2, 0, 1),
        ({"every": "1 day", "who": 1}, 0, 0, 0),
        ({"at": "1 day", "chance": "1 in 4"}, 3 / 4, 3 / 4, 3 / 4),
        ({"chance": "50%"}, 1 / 4, 1 / 4, 1 / 4),
        ({"chance": "50%", "each": True}, 1 / 4, 1 / 16, 7 / 16),
        ({"chance": "50%", "who": "Ann"}, 5 / 8, 1 / 4, 1),
        ({"chance": "50%", "who": 1}, 1 / 2, 1 / 4, 3 / 4),
        ({"chance": 0}, 1, 1, 1),
    ],
)
def test_events(event, alive, all_alive, any_alive):
    scenario = trip(duration="2 days", party=TWO, events={"kind": "strike", **event})
    for result, tolerance in (survsim.solve(scenario), 1e-12), (survsim.simulate(scenario, 20_000, rng=1), 0.02):
        end = result.survival(at="2 days").iloc[0]  # 0.02 is over five standard errors
        assert end[["alive", "all_alive", "any_alive"]].tolist() == approx([alive, all_alive, any_alive], abs=tolerance)


def test_a_legs_events_keep_to_the_leg():
    def alive(event):
        legs = [
            {"duration": "2 days"},
            {"duration": "2 days", "events": {"kind": "strike", **event}},
            {"duration": "1 day"},
        ]
        return at(solved(legs=legs).survival(at=["47 hours", "2 days", "3 days", "5 days"]), "alive")

    assert alive({}) == [1, 0, 0, 0]
    assert alive({"at": "1 day"}) == [1, 1, 0, 0]
    assert alive({"chance": 0.5}) == [1, 0.5, 0.25, 0.25]


def test_a_roll_at_dawn_belongs_to_the_day_just_ended():
    assert issued(solved(rules=[Gauge, Coin], duration="3 days")) == [8, 4, 2]
