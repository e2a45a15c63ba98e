"""Rule files with a hole planted in each, and sound ones. A hole has the kinds of finding that would name it."""

THIRST = """
duration = "8 days"
water = { carried = "1 gallon" }
[rules.house]
needs = { water = "4 pints" }
start = { debt = 0 }
when = "water < need"
roll = "d20 + con_bonus >= 8 + 2 * (need - water) / (1 pint)"
failure = "debt += 1"
stages = { Dry = "debt >= 1", Parched = "debt >= 2" }
ends = { dead = "debt >= 3" }
"""
HUNGER = """
duration = "12 days"
party = [{ name = "Hand", count = 2, hp = 10 }]
food = { carried = "6 lb" }
[rules.house.parts.hunger]
when = "food < need"
do = "hp -= 1d4"
"""
COLD = """
duration = "6 days"
conditions = { temperature = "20 F" }
[rules.house]
when = "temperature < 32 F"
every = "12 hours"
roll = "d20 + con_bonus >= 12"
failure = "chill += 1"
start = { chill = 0 }
stages = { Numb = "chill >= 2" }
ends = { dead = "chill >= 6" }
"""
MARCH = """
distance = "60 miles"
pace = "10 miles a day"
duration = "9 days"
party = [{ name = "Scout", hp = 8 }]
[rules.house]
conditions = { sneak = { value = false, choice = true } }
[rules.house.parts.ambush]
when = "not rest"
roll = "d20 + dex_bonus >= 12"
advantage = "sneak"
failure = "hp -= 1d6"
"""
SLOW_SNEAK = '[rules.house.parts.slow]\nwho = "party"\nwhen = "sneak"\ndo = "lose 12 hours"\n'


def but(text, old, new):
    assert old in text
    return text.replace(old, new)


HOLES = {
    "nobody can fail": (but(THIRST, "8 + 2 * (need - water) / (1 pint)", "5"), {"sure roll"}),
    "nobody can pass": (but(COLD, ">= 12", ">= 21"), {"sure roll"}),
    "rest outheals hunger": (HUNGER + '[rules.house.parts.sleep]\nwhen = "rest"\ndo = "heal 4 hp"\n', {"safe choice"}),
    "a choice with no cost": (MARCH, {"always right"}),
    "one drink resets the clock": (THIRST + 'recovery = "debt = 0"\n', {"fooled clock"}),
    "a sip is enough": (but(THIRST, "water < need", "no water"), {"never kills"}),
    "a score cancels the damage": (but(HUNGER, "1d4", "max(0, 1d4 - con_bonus)"), {"safe score"}),
    "the full ration harms": (but(THIRST, "water < need", "water <= need"), {"full is short"}),
    "the bonus is subtracted": (but(COLD, "+ con_bonus", "- con_bonus"), {"more gives less"}),
    "food from nothing": (HUNGER + '[rules.house.parts.berries]\ndo = "food += 1d2 lb"\n', {"free supplies"}),
}
SOUND = {
    "thirst": THIRST,
    "hunger": HUNGER,
    "cold": COLD,
    "sneaking is slow": MARCH + SLOW_SNEAK,
    "rest heals the fed": HUNGER + '[rules.house.parts.sleep]\nwhen = "rest and food >= need"\ndo = "heal 1 hp"\n',
}

# A second set, in other shapes of game.
POISON = """
duration = "5 days"
party = [{ name = "Bitten", hp = 12 }]
[rules.house.parts.venom]
every = "8 hours"
roll = "d20 + con_bonus >= 13"
failure = "hp -= 1d4"
"""
DELVE = """
distance = "20 rooms"
pace = "1 room a turn"
duration = "40 turns"
units = { turn = "10 minutes", room = "60 feet" }
stores = { torches = "Ud6" }
party = [{ name = "Delver", count = 2, hp = 6 }]
[rules.house]
stores = ["torches"]
[rules.house.parts.light]
who = "party"
every = "2 turns"
do = "use torches"
[rules.house.parts.dark]
when = "no torches"
every = "turn"
roll = "d20 + dex_bonus >= 11"
failure = "hp -= 1d4"
"""
TRAIL = """
distance = "100 miles"
pace = "10 miles a day"
duration = "16 days"
party = [{ name = "Guide", wis = 12 }, { name = "Hand", count = 2 }]
[rules.house]
start = { strain = 0 }
ends = { dead = "strain >= 6" }
[rules.house.parts.march]
when = "not rest"
roll = "d20 + con_bonus >= 11"
failure = "strain += 1"
[rules.house.parts.way]
who = "Guide"
when = "not rest"
roll = "d20 + wis_bonus >= 10"
failure = "lose 12 hours"
"""
FEVER = """
duration = "10 days"
[rules.house]
start = { fever = 1 }
roll = "2d6 + con_bonus"
on = { "5 or less" = "fever += 2", "6-8" = "fever += 1", "9 or more" = "fever -= 1" }
stages = { Ill = "fever >= 3" }
ends = { dead = "fever >= 8" }
"""
LATER_HOLES = {
    "healing keeps up with poison": (
        POISON + '[rules.house.parts.mend]\nevery = "8 hours"\ndo = "heal 4 hp"\n',
        {"unreachable"},
    ),
    "the light never runs out": (
        but(DELVE, '"use torches"', '"use torches; step torches up"'),
        {"free supplies", "unreachable"},
    ),
    "one night's camp undoes it all": (
        TRAIL + '[rules.house.parts.camp]\nwhen = "rest"\ndo = "strain = 0"\n',
        {"harmless"},
    ),
    "the worst rows cannot come up": (
        but(FEVER, "2d6 + con_bonus", "2d6 + con"),
        {"unreachable", "safe score", "sure roll"},
    ),
    "the sick are better off": (
        but(COLD, 'Numb = "chill >= 2"', 'Numb = { when = "chill >= 2", bonus = 12 }'),
        {"unreachable", "sure roll"},
    ),
}
LATER_SOUND = {"poison": POISON, "a delve": DELVE, "a fever": FEVER}
