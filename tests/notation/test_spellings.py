import json
from fractions import Fraction as F

import numpy as np
import pytest

from survsim.errors import InputError
from survsim.notation import names, quantities as q, time as t
from survsim.notation.dice import parse_dice
from survsim.notation.usage import Chain, Link, UsageDice, parse_chain, parse_usage

LOW_2, LOW_3 = frozenset({1, 2}), frozenset({1, 2, 3})


def pints(text):
    return q.parse_volume(text).amount


def pounds(text):
    return q.parse_weight(text).amount


READ = {
    q.parse_number: {
        "1½": F(3, 2),
        "−1 1/2": F(-3, 2),
        "1⁄2": F(1, 2),
        "0,500": F(1, 2),
        ".5": F(1, 2),
        "1,000,000": 10**6,
        "1,000.5": F(2001, 2),
        "two and a half": F(5, 2),
        "three quarters": F(3, 4),
        0.1: F(1, 10),
        1e-5: F(1, 10**5),
        np.int64(3): 3,
    },
    pints: {
        "1½ quarts": 3,
        "1 1/2 qt": 3,
        "half a pint": F(1, 2),
        "a quarter of a gallon": 2,
        "a quart a day": 2,
        "1/4 gallon": 2,
        "2 quarts/day": 4,
        "2 quarts per day": 4,
        "473 mL": 1,
        "470 mL": 470 * q.MILLILITER,
        "1.004 pints": F("1.004"),
        "3.8 liters": 8,
        "0,5 litre": 500 * q.MILLILITER,
        "1 Gal": 8,
        "1 hlb": 4,
        "3 cups": F(3, 2),
        "16 fl. oz.": 1,
        "2 cubic feet": 112,
        "1 gallon 2 pints": 10,
        0: 0,
    },
    pounds: {
        "0.5lb": F(1, 2),
        "1 hlb": 1,
        "1 lb 8 oz": F(3, 2),
        "2 lbs a day": 2,
        "453.59237 g": 1,
        "0.45359237 kg": 1,
    },
    t.parse_duration: {
        "12 hours": 12 * t.HOUR,
        "12h": 12 * t.HOUR,
        "1 day": t.DAY,
        "1 days": t.DAY,
        "2 weeks": 14 * t.DAY,
        "10 minutes": 600,
        "1 day 12 hours": 36 * t.HOUR,
        "1 day, 2 hours and 1 minute": 26 * t.HOUR + 60,
        "1h30m": 5400,
        "half a day": 12 * t.HOUR,
        "a day and a half": 36 * t.HOUR,
        "1.5 days": 36 * t.HOUR,
        "1 year": 365 * t.DAY,
        "0": 0,
        t.hours(5): 5 * t.HOUR,
    },
    t.parse_rolled_duration: {
        "1d4 hours": t.RolledDuration(parse_dice("d4"), t.HOUR),
        "1d6 days": t.RolledDuration(parse_dice("d6"), t.DAY),
        "2d6 + con weeks": t.RolledDuration(parse_dice("2d6+con"), t.WEEK),
        "d2 fortnights": t.RolledDuration(parse_dice("2*d2"), t.WEEK),
        "1.5 days": t.RolledDuration(parse_dice("36"), t.HOUR),
    },
    q.parse_temperature: {
        "100 F": 100,
        "90° F": 90,
        "134 °F": 134,
        "-7C": F(97, 5),
        "−20 °C": -4,
        "100 degrees Fahrenheit": 100,
        "37,5℃": F(199, 2),
        "-273.15 C": q.ABSOLUTE_ZERO,
    },
    q.parse_rolled_temperature: {"70 F": {70: 1.0}, "80 + d2 F": {81: 0.5, 82: 0.5}, "5*d2-10 C": {23: 0.5, 32: 0.5}},
    q.parse_distance: {"20 miles": 20, "1.609344 km": 1, "2 leagues": 6, "1.609344 kilometres": 1},
    q.parse_pace: {
        "20 miles a day": 20,
        "20 miles/day": 20,
        "1.609344 km per day": 1,
        "70 miles a week": 10,
        "9 mi": 9,
    },
    q.parse_height: {"5000 ft": 5000, "1 foot": 1, "3048 m": 10_000},
    q.parse_chance: {"4-in-6": F(2, 3), "4 in 6": F(2, 3), "25%": F(1, 4), "1/4": F(1, 4), 0.25: F(1, 4), 1: 1},
    q.parse_target: {"TN-8": 8, "DC15": 15, "dc 15": 15, 12: 12, "4+": 4, -1: -1},
    q.parse_faces: {"1-3": LOW_3, "1–3": LOW_3, "6": {6}, 6: {6}, "1,2": LOW_2, "1 or 2": LOW_2, (1, "2-3"): LOW_3},
    parse_usage: {
        "*d20": UsageDice((20,), LOW_3),
        "3*d4": UsageDice((4, 4, 4), LOW_3),
        "*d12 + *d8": UsageDice((12, 8), LOW_3),
        "Ud8": UsageDice((8,), LOW_2),
        "UD8": UsageDice((8,), LOW_2),
        "dR10": UsageDice((10,), LOW_3),
        "Δ8": UsageDice((8,), LOW_3),
        "d20": UsageDice((20,), None),
        "2 Ud6": UsageDice((6, 6), LOW_2),
        "2*Ud6": UsageDice((6, 6), LOW_2),
        "2 x *d6": UsageDice((6, 6), LOW_3),
    },
    parse_chain: {
        "d20 -> d12": (20, 12),
        "d20 → d12": (20, 12),
        "d12,d8,d4": (12, 8, 4),
        "Ud6 > Ud4 > gone": (6, 4),
        (12, "d8"): (12, 8),
        "d8, d6, d6": (8, 6, 6),
        "d8 on 1-2, d6 (1–3) -> d4": (Link(8, LOW_2), Link(6, LOW_3), 4),
    },
}

REFUSED = {
    q.parse_number: {"1/0": "zero", "10²": "cannot read", "1.2.3": "cannot read", float("nan"): "at most"},
    pints: {
        "1,000 ml": "ambiguous",
        "-1 pint": "negative",
        "−1 pint": "negative",
        5: "needs a unit",
        "2 galons": 'Did you mean "gallon"',
        "2 lb": "unknown unit",
        "2 pints a week": "unknown unit|needs a unit",
        "2 pints 3 pints": "cannot read",
    },
    t.parse_duration: {
        "1d": "a day or a die",
        "1d6 days": "roll",
        "day 3": "cannot read",
        12: "needs a unit",
        "-1 day": "negative",
        "2 months": "differ",
        "3 turns": "differs by game",
        "5 ms": "unknown unit",
        "0.333 hours": "whole number of seconds",
    },
    t.parse_rolled_duration: {"1d4": "cannot read", "1d12h": "cannot read", "1d4-2 hours": "negative"},
    q.parse_temperature: {"90 degrees": "no scale", 90: "no scale", "-300 C": "absolute zero", "2d6 C": "roll"},
    q.parse_pace: {"3 mph": "how far a day", "3 miles an hour": "how far a day"},
    q.parse_chance: {"7 in 6": "outside", 25: "outside", "-5%": "outside", "1 in 0": "zero", "often": "cannot read"},
    q.parse_target: {"hard": "cannot read", 1.5: "cannot read"},
    q.parse_faces: {"3-1": "upward", 0: "start at 1", "5+": "cannot read", (): "at least one", "1-99999999": "sides"},
    parse_usage: {"Ud8 + *d8": "mixes", "d8 + *d8": "mixes", "0*d4": "number", "999d4+2d4": "number", "d6+1": "cannot"},
    parse_chain: {"d4, d6": "largest", "2d6, d4": "cannot read", "": "cannot read"},
}


def cases(table):
    return [
        pytest.param(parse, text, value, id=f"{parse.__name__}-{text}")
        for parse, rows in table.items()
        for text, value in rows.items()
    ]


@pytest.mark.parametrize(("parse", "text", "value"), cases(READ))
def test_reads(parse, text, value):
    assert parse(text) == value


@pytest.mark.parametrize(("parse", "text", "message"), cases(REFUSED))
def test_refuses(parse, text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


@pytest.mark.parametrize("text", ["5 gallons each", "5 gallons per person", "5 gal a day each", "5 gal/person/day"])
def test_each(text):
    assert q.parse_volume(text)[:3] == (40, "volume", True)
    assert not q.parse_volume("5 gallons a day").each


def test_the_amount_before_the_snap_is_kept():
    assert q.parse_volume("473 mL").exact == 473 * q.MILLILITER < 1


def test_what_is_shown():
    assert [f"{s}" for s in (t.hours(12), t.days(1), t.minutes(90), t.weeks(1))] == [
        "12 hours",
        "1 day",
        "90 minutes",
        "7 days",
    ]
    assert json.dumps(t.hours(1)) == "3600"
    assert [q.show_volume(n) for n in (8, 4, 1.5, pints("500 ml"))] == ["1 gallon", "2 quarts", "1.5 pints", "500 ml"]
    assert q.show_faces({1, 2, 3, 6}) == "1–3, 6"
    assert q.celsius(F(-4)) == -20


def test_names():
    assert names.fold("  Iron - Armour ") == "iron_armor"
    assert names.fold("Sterilised") == "sterilized"
    assert names.match("Dire Thirst", ["every", "dire_thirst"], "knob") == "dire_thirst"
    assert names.match("SRD2014", iter(["srd-2024", "srd-2014"]), "ruleset") == "srd-2014"
    assert names.find("direthirst", {"dire_thirst": 1}) == "dire_thirst"
    assert names.find("Al", ["AL", "Al"]) == "Al"
    assert names.find("thirst", ["dire_thirst"]) is None
    with pytest.raises(InputError, match=r'unknown ruleset "dedlands"\. Did you mean "deadlands"'):
        names.match("dedlands", iter(["deadlands"]), "ruleset")


def test_mean_uses():
    def mean_uses(die, *chain):
        return Chain(*chain).mean_uses(Chain(*chain).way_down([die]))[0]

    assert mean_uses(10) == F(28, 3)
    assert mean_uses(2, (4, 2), LOW_3) == mean_uses(2, (4, 2), LOW_2) == 1
    assert mean_uses(6, (8, Link(6, LOW_3), 6, 4), LOW_2) == 2 + 3 + 2
    with pytest.raises(InputError, match="not on the chain"):
        mean_uses(7)
    with pytest.raises(InputError, match="for ever"):
        mean_uses(6, (6, 4), frozenset({6}))
