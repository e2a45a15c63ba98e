"""Input as people save and type it gives what the clean form gives. What can have no effect is refused or named."""

import re
import tomllib
import unicodedata
from fractions import Fraction

import pytest
from pydantic import Field

import survsim
from survsim import InputError, Scenario
from survsim.rule.fields import Chance, Duration, Fields, Pints
from survsim.scenario.notes import Unused, UnusedWarning
from survsim.scenario.overrides import parse_setting, parse_value

FILE = """name = "Café"
duration = "1½ days"
[rules.deadlands]
[party]
name = "Zoë"
[water]
carried = "1½ quarts"
[conditions]
temperature = "90° F"
"""
COIN = {"every": "1 day", "roll": "d20 >= dc", "failure": "die", "knobs": {"dc": 11}}


def trip(**keys):
    return Scenario({"duration": "4 days", "rules": "deadlands", "party": {"name": "Hired hand"}} | keys)


def each_leg(scenario, key):
    return [[dict(scene)[key] for scene, _ in leg.weather] for leg in scenario.journey.legs]


def unused(scenario):
    return [note.partition(": ")[2] for note in scenario.notes if isinstance(note, Unused)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be", "cp1252"])
def test_files_as_editors_save_them(tmp_path, saved_as, line_end):
    text = "\ufeff" * saved_as.startswith("utf-16") + FILE.replace("\n", line_end)
    (tmp_path / "a.toml").write_bytes(text.encode(saved_as))
    scenario = survsim.load(tmp_path / "a.toml")
    journey = scenario.journey
    assert (journey.name, journey.groups[0].name, journey.end) == ("Café", "Zoë", 36 * 3600)
    assert (journey.stores["water"].carried, each_leg(scenario, "temperature")) == (3, [[90]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"```toml\n{FILE}```", "Remove the lines of backticks"),
        (FILE + '[rules.heat]\nfile = "mine\\heat.toml"', "in place of a backslash"),
        (FILE + "[party]", "as in [[party]]"),
        (FILE.replace('"Café"', "“Café”"), "straight quotes"),
        ('temperature = "90 F"\n' + FILE, 'Did you mean "conditions.temperature"?'),
        (FILE + "a" + '."b\\""' * 30 + " = 1", "nested deeper"),
    ],
)
def test_a_slip_in_a_file_is_named(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=re.escape(cause)):
        survsim.load(tmp_path / "a.toml")


@pytest.mark.parametrize(
    ("key", "clean", "spellings"),
    [
        ("water.carried", "3 pints", ["1½ quarts", "1 1/2 qt", "0,375 Gal", "1 419 mL"]),
        ("water.carried", "0 pints", ["none", 0]),
        ("water.ration", "4 pints", ["2 quarts/day", "1 hlb", "half a gallon"]),
        ("water.ration", "1 pint", ["473 mL"]),
        ("water.ration", "8 pints", ["3.8 liters", "1 Gal"]),
        ("water.ration", "half", ["Half", "half rations"]),
        ("water.source", "none", ["no", "False", False]),
        ("party.carry", "8 oz", ["0.5lb"]),
        ("party.vigor", "d6", ["D6", "W6", "1d6", 6, "6"]),
        ("party.count", 2, ["2", "two", 2.0]),
        ("party.wild_card", False, ["no", "No", "FALSE"]),
        ("duration", "12 hours", ["12h", "half a day"]),
        ("conditions.temperature", "-4 F", ["−20 °C", "-20C", "−4 degrees Fahrenheit"]),
        ("conditions.rest", True, ["yes"]),
        ("rules.deadlands.vigor_modifier", -2, ["−2", "-2"]),
        ("events.chance", "2/3", ["4-in-6", "4 in 6"]),
        ("events.who", 1, ["1"]),
    ],
)
def test_each_spelling_in_a_file_a_flag_and_python(key, clean, spellings):
    base = trip(events={"kind": "rain", "chance": 0.5})
    expected = base.set({key: clean}).journey
    for typed in spellings:
        changed = base.set({key: typed})
        flag = dict([parse_setting(f"{key.upper().replace('_', ' ')}={typed}")])
        assert changed.journey == base.set(flag).journey == expected
        assert Scenario(tomllib.loads(changed.to_toml())).journey == expected


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"water.carried": "2 quarts a day"}, "is an amount a day"),
        ({"water.carried": "1.500 ml"}, "is ambiguous"),
        ({"party.hp": "1,000"}, "is ambiguous"),
        ({"party.count": "1½"}, "expected a whole number"),
        ({"water.source": "2 gallons"}, "is an amount"),
        ({"stores.antibiotics": True}, "not true or false"),
        ({"events": [{"kind": "rain", "at": "1 day", "who": []}]}, "For everyone, leave it out"),
        ({"events": [{"kind": "rain", "at": "1 day", "who": True}]}, "For everyone, leave it out"),
        ({"rules.dire_thirst": False}, 'unknown ruleset "dire_thirst"'),
        ({"dire_thirst": False}, 'Did you mean "rules.deadlands.dire_thirst"?'),
        ({"water.carried": "1 pint", "Water": {"Carried": "2 pints"}}, "given twice"),
        ({"party": [{"name": "Guide"}, {"name": "guide"}]}, "two entries have this name"),
        ({"party.vigr": None}, 'Did you mean "vigor"?'),
        ({"conditions.activity": "hevy", "legs": [{"duration": "4 days", "activity": "light"}]}, "conditions.activity"),
    ],
)
def test_what_would_be_misread_is_refused(changes, message):
    with pytest.raises(InputError, match=re.escape(message)):
        trip().set(changes)


def test_a_store_in_two_spellings_is_refused():
    with pytest.raises(InputError, match=r"stores\.antibiotics: is given twice"):
        trip(rules="afflictions", stores={"antibiotics": 1, "Antibiotics": 0})


def test_a_flag_loses_nothing_after_a_hash_or_a_comma():
    assert [parse_value(text) for text in ("7 # 2", "1,5", "1, a = 2", "[1, 2]")] == [
        "7 # 2",
        "1,5",
        "1, a = 2",
        [1, 2],
    ]


def test_names_may_be_quoted_or_have_their_accents_apart():
    scenario = trip(party=[{"name": unicodedata.normalize("NFD", "Zoë")}, {"name": "Dr. Quill"}])
    groups = scenario.set({"party.Zoë.count": 2, 'party."Dr. Quill".count': 3}).journey.groups
    assert [group.size for group in groups] == [2, 3]


def test_a_range_or_a_sign_in_a_key_is_no_separator():
    rule = {"roll": "d100", "on": {"2-9": "die"}}
    assert trip(rules={"r": rule}).set({"rules.r.on.29": "die"}).data["rules"]["r"]["on"].keys() == {"2-9", "29"}


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"conditions": {"temperature": "90 F"}, "legs": {"temperature": "80 F"}}, "conditions.temperature"),
        ({"water": {"ration": "half"}, "legs": {"water": {"ration": "none"}}}, "water.ration"),
        ({"water": {"source": "well"}, "legs": {"source": "none"}}, "water.source"),
        ({"weather": {"chance": 0.5, "temperature": "90 F"}, "legs": {"temperature": "80 F"}}, "weather.1.temperature"),
    ],
)
def test_a_key_that_every_leg_overrides_is_named(keys, named):
    whole, part = (trip(**keys | {"legs": keys["legs"] | {"duration": days}}) for days in ("4 days", "3 days"))
    assert (unused(whole), unused(part)) == ([f"{named}."], [])
    with pytest.warns(UnusedWarning, match=named):
        survsim.simulate(whole, 1)


def test_other_keys_without_effect_are_named():
    assert unused(trip(halt_when="never")) == ["halt_when."]
    assert unused(trip(pace="9 miles", legs={"distance": "9 miles", "pace": "3 miles"})) == ["pace."]
    assert unused(trip(water={"source": "well"}, conditions={"source": "none"})) == ["conditions.source."]


def test_rest_is_inactive_unless_an_activity_stands_beside_it():
    legs = [{"duration": "1 day", "rest": "yes"}, {"duration": "1 day", "rest": True, "activity": "light"}]
    weather = [{"chance": 0.25, "activity": "heavy"}, {"chance": 0.25, "rest": True}]
    days = each_leg(trip(legs=legs, weather=weather), "activity")
    assert days == [["inactive"] * 3, ["light"] * 3, ["heavy", "inactive", "moderate"]]


def test_a_leg_s_condition_is_set_in_either_form():
    legs = [{"duration": "2 days", "temperature": "80 F"}, {"duration": "2 days", "conditions": {"temperature": "9 C"}}]
    for key in "legs.temperature", "legs.conditions.temperature":
        assert each_leg(trip(legs=legs).set({key: "99 F"}), "temperature") == [[99], [99]]


def test_a_knob_is_one_thing_by_either_name():
    turned = trip(rules={"coin": COIN}).set({"rules.coin.dc": 5})
    assert tomllib.loads(turned.to_toml())["rules"]["coin"] == COIN | {"knobs": {"dc": 5}}
    assert turned.set({"rules.coin.knobs.dc": 7}).rules["coin"].book.file.knobs["dc"].value == 7


def test_a_rule_s_keys_may_come_in_any_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "coin.toml").write_text('roll = "d20 >= dc"\nfailure = "die"\nknobs = { dc = 3 }')
    added = trip().set({"rules.coin2": COIN})
    swapped = added.set({"rules.coin2": {"dc": 9, "file": "coin.toml"}})
    assert [one.rules["coin2"].book.file.knobs["dc"].value for one in (added, swapped)] == [11, 9]


@pytest.mark.parametrize("rules", [{"srd-2014": {"dc": 3, "DC": 19}}, {"coin": COIN, "COIN": COIN}])
def test_a_rule_or_a_knob_in_two_spellings_is_refused(rules):
    with pytest.raises(InputError, match="given twice"):
        trip(rules=rules)


def test_supplies_may_be_endless():
    endless = trip(rules="supply-dice", duration="2 weeks", supplies={"carried": "Endless"})
    assert not any("listed as carried" in note for note in endless.notes)
    assert survsim.solve(endless).summary()["alive"] == 1


def test_a_file_leaves_out_what_only_the_old_rules_read():
    house = COIN | {"roll": "d20 + grit >= dc", "when": "dusty", "sheet": {"grit": 1}, "conditions": {"dusty": False}}
    scenario = trip(
        rules={"afflictions": {}, "house": house},
        party={"grit": 2},
        stores={"antibiotics": 1},
        conditions={"dusty": True},
        legs={"duration": "1 day", "dusty": False, "events": {"kind": "resupply", "stores": {"alcohol": 1}}},
    ).with_rules("deadlands")
    assert Scenario(tomllib.loads(text := scenario.to_toml())).journey.legs == scenario.journey.legs
    assert re.findall(r"cannot use it: (.*)", text) == ["alcohol", "antibiotics", "dusty", "grit"]


def test_bounds_hold_on_fields_that_are_read_from_text():
    class Knobs(Fields):
        every: Duration = Field("1 day", gt=0, le=86400)
        sip: Pints | None = Field(None, ge=1)
        luck: Chance = 0

    assert Knobs(every="2h", sip="1 quart").sip == 2
    for values, message in [
        ({"every": "0 hours"}, "every: must be more than 0"),
        ({"every": "2 days"}, "every: must be at most 1 day"),
        ({"sip": "1 cup"}, "sip: "),
        ({"luck": Fraction(3, 2)}, "luck: a chance runs from 0 to 1"),
    ]:
        with pytest.raises(InputError, match=message):
            Knobs(**values)


@pytest.mark.parametrize(
    "keys",
    [
        {"legs": [{"duration": "1 hour"}] * 11, "conditions": {"temperature": "1d1000 F"}},
        {"legs": [{"duration": "1 hour", "events": [{"kind": "rain"}] * 1000}] * 6},
        {"legs": [{"duration": "1 hour"}] * 90, "variants": {str(number): {} for number in range(300)}},
        {"variants": {str(number): {"conditions.temperature": "1d1000 F"} for number in range(30)}},
        {"variants": {"a": {f"stores.s{number}": 1 for number in range(1001)}}},
    ],
)
def test_tables_that_multiply_have_a_limit(keys):
    with pytest.raises(InputError, match="the limit of"):
        trip(**keys)


@pytest.mark.parametrize("ask", [survsim.solve, survsim.simulate, lambda one: survsim.compare([{"A": one}, one])])
def test_a_warning_points_to_the_users_own_line(ask):
    with pytest.warns(UserWarning, match="Not used") as caught:
        ask(survsim.Scenario(duration="2 days", rules="wsg", party={"name": "A", "vigor": "d8"}))
    assert {warning.filename for warning in caught} == {__file__}
