"""Seeded, uneven journeys, each followed hour by hour as a referee would and set beside `solve`."""

import random
from collections import defaultdict
from itertools import permutations

import pytest

import survsim

DEAD = "dead"
CHAIN = (20, 12, 10, 8, 6, 4)


def advance(odds, outcomes, *arguments):
    later = defaultdict(float)
    for state, chance in odds.items():
        for after, share in [(state, 1)] if state == DEAD else outcomes(state, *arguments):
            if share:
                later[after] += chance * share
    return later


def shares(odds, down_at):
    """Alive and standing, where each state begins with its level."""
    return 1 - odds.get(DEAD, 0), sum(chance for state, chance in odds.items() if state != DEAD and state[0] < down_at)


def agrees(expected, **keys):
    table = survsim.solve(survsim.Scenario(**keys)).survival(at=[f"{hour} hours" for hour in expected])
    assert list(table.alive) == pytest.approx([alive for alive, _ in expected.values()], abs=1e-10)
    assert list(table.standing) == pytest.approx([standing for _, standing in expected.values()], abs=1e-10)


def spells(chance, values, days):
    return [value for value in chance.choices(values, k=days) for _ in range(chance.randint(1, 4))][:days]


def d20(needed):
    return min(max(21 - needed, 0), 20) / 20


def acing(sides, total):
    return 1 if total <= 1 else (sides - total + 1) / sides if total <= sides else acing(sides, total - sides) / sides


def trait(sides, wild_card, plus):
    needed = max(4 - plus, 2)
    return 1 - (1 - acing(sides, needed)) * (1 - acing(6, needed) * wild_card)


def deadlands(rations, need, every, vigor, spirit, wild_card, modifier):
    def dawn(state, pints):
        level, spiral, _, *rest = state
        if pints >= need:
            return [((level, None if spiral is None else "ending", 0, *rest), 1)]
        return [((3, 0, 0, *rest) if level == 3 and spiral is None and pints < 1 else state, 1)]

    def watered(state, pints, hour):
        level, spiral, _, failures, fluid = state
        if spiral is None and hour % 8 == 0 and hour // 8 <= pints // 4:
            level = max(level - 1, 0)
        return [((level, None if hour == 24 else spiral, 0, failures * (level >= 2), fluid), 1)]

    def parched(state, pints, hours):
        level, spiral, down, failures, fluid = state
        plus = modifier - (2 < pints < 4 or 1 < pints < 2) - min(level, 2) - fluid
        holds = trait(vigor, wild_card, plus)
        if spiral is not None:
            lives = 1 if (spiral + 1) % 12 else trait(spirit, wild_card, -2 - (spiral + 1) // 12)
            return [((3, spiral + 1, 0, failures, fluid), lives), (DEAD, 1 - lives)]
        if level == 3 and (down := down + (pints == 1)) < 24:
            return [((3, None, down, failures, fluid), 1)]
        if level == 3:
            return [((3, None, 0, failures, 0), holds), ((3, 0, 0, failures, 0), 1 - holds)]
        sunk = []
        if hours % every == 0 and level < (1 if pints > 2 else 2 if pints > 1 else 3):
            sunk, fluid = [((level + 1, 0 if level == 2 and pints < 1 else None, 0, failures, 0), 1 - holds)], 0
        else:
            holds = 1
        dire = 1 - trait(spirit, wild_card, -2) if level == 2 and hours % 12 == 0 else 0
        frayed = [(2, None, 0, failures + 1, fluid or face + failures == 10) for face in range(1, 11)]
        steady = (level, None, 0, failures, fluid)
        return [*sunk, (steady, holds * (1 - dire)), *((one, holds * dire / 10) for one in frayed)]

    odds, expected, short_days = {(0, None, 0, 0, 0): 1.0}, {}, 0
    for day, pints in enumerate(rations):
        short_days = 0 if pints >= need else short_days + 1
        odds = advance(odds, dawn, pints)
        for hour in range(1, 25):
            if short_days == 0:
                odds = advance(odds, watered, pints, hour)
            elif short_days > 1:
                odds = advance(odds, parched, pints, 24 * (short_days - 2) + hour)
            expected[24 * day + hour] = shares(odds, 3)
    return expected


@pytest.mark.parametrize("seed", range(8))
def test_deadlands_on_a_changing_ration(seed):
    chance = random.Random(seed)
    # The first has one who is down put on Survival rations for the day of grace alone.
    rations = spells(chance, [0, 0, 0.5, 1, 1, 1.5, 2, 3, 4, 8, 12], 10) if seed else [0, 0, 0, 8, 0, 2, 8, 0, 8, 8]
    hot, heavy, night, wild_card = (chance.random() < 0.5 for _ in range(4))
    every, vigor, spirit = chance.choice([6, 8, 12, 18, 24]), chance.choice([4, 6, 10]), chance.choice([4, 12])
    agrees(
        deadlands(rations, 8 if hot or heavy else 4, every, vigor, spirit, wild_card, 2 * night - 2 * heavy),
        duration="10 days",
        rules={"deadlands": {"every": f"{every} hours", "night_travel": night}},
        party={"vigor": f"d{vigor}", "spirit": f"d{spirit}", "wild_card": wild_card},
        water={"ration": [f"{pints} pints" for pints in rations]},
        conditions={"temperature": "90 F" if hot else "89 F", "activity": "heavy" if heavy else "light"},
    )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("year", [2014, 2024])
def test_the_srds_with_thirst_hunger_and_recovery(year, seed):
    chance = random.Random(seed)
    water, food = spells(chance, [0.25, 0.5, 0.75, 1, 1, 1, 1], 16), spells(chance, [0, 0, 0.25, 0.5, 1], 16)
    bonus = chance.choice([-4, -1, 0, 2])

    def thirst(state, gallons):
        level, unfed, dry = state
        saves = 1 if year == 2024 or gallons == 1 else d20(15 - bonus) ** (1 + (level >= 3))
        saves *= gallons >= 0.5
        return [(state, saves), ((level + 1 + (year == 2014 and level > 0), unfed, dry + (year == 2024)), 1 - saves)]

    def hunger(state, pounds):
        level, unfed, dry = state
        if pounds == 1:
            return [((level, 0, dry), 1)]
        if year == 2014:
            unfed += 0.5 if pounds >= 0.5 else 1
            return [((level + (unfed > max(1, 3 + bonus)), unfed, dry), 1)]
        if not pounds:
            return [((level + (unfed >= 4), unfed + 1, dry), 1)]
        saves = 1 if pounds >= 0.5 else d20(10 - bonus + 2 * level)
        return [((level, 0, dry), saves), ((level + 1, 0, dry), 1 - saves)]

    def rest(state, gallons, pounds):
        """`dry` are the levels from thirst, which the 2024 rules lift on water alone."""
        level, unfed, dry = state
        if level >= 6:
            return [(DEAD, 1)]
        if dry and gallons == 1:
            return [((level - 1, unfed, dry - 1), 1)]
        return [((level - (level > dry and pounds == 1 and (year == 2024 or gallons == 1)), unfed, dry), 1)]

    def ended(state):
        return [(DEAD if state[0] >= 6 else state, 1)]

    odds, expected = {(0, 0, 0): 1.0}, {}
    for day, (gallons, pounds) in enumerate(zip(water, food, strict=True), 1):
        odds = advance(advance(advance(odds, thirst, gallons), ended), hunger, pounds)
        odds = advance(odds, rest, gallons, pounds)
        expected[24 * day] = shares(odds, 5 if year == 2014 else 6)
    agrees(
        expected,
        duration="16 days",
        rules=f"srd-{year}",
        party={"con": 10 + 2 * bonus},
        water={"ration": [f"{gallons} gallons" for gallons in water]},
        food={"ration": [f"{pounds} lb" for pounds in food]},
    )


@pytest.mark.parametrize("seed", range(6))
def test_wsg_with_relapses(seed):
    chance = random.Random(seed)
    full = spells(chance, [False, False, False, True], 14)
    hot, inactive, female = (chance.random() < 0.5 for _ in range(3))
    strength, con, hp = chance.choice([7, 14, 18]), chance.choice([13, 16]), chance.choice([4, 20])
    tolerance = 24 * (3 + female + inactive - hot - (strength < 8))

    def an_hour(state, hour, dry):
        level, down, left = state
        if not dry:
            return [((max(level - (hour % 24 == 0), 0), 0, left), 1)]
        if level == 3 and down == 11:
            return [(DEAD if left - lost <= -10 else (3, down, left - lost), 1 / 8) for lost in range(1, 9)]
        if level == 3 or dry <= tolerance or dry % 12:
            return [((max(level, dry >= tolerance), down + (level == 3), left), 1)]
        fails = d20(max(strength, con) + 1 - 2 * (dry - tolerance) // 12)
        return [(state, 1 - fails), ((level + 1, 0, left), fails)]

    odds, expected, dry = {(0, 0, hp): 1.0}, {}, 0
    for hour in range(1, 14 * 24 + 1):
        dry = 0 if full[(hour - 1) // 24] else dry + 1
        odds = advance(odds, an_hour, hour, dry)
        expected[hour] = shares(odds, 3)
    agrees(
        expected,
        duration="14 days",
        rules="wsg",
        party={"str": strength, "con": con, "hp": hp, "sex": "female" if female else "male"},
        water={"ration": ["full" if one else "half" for one in full]},
        conditions={"temperature": "90 F" if hot else "40 F", "activity": "inactive" if inactive else "heavy"},
    )


@pytest.mark.parametrize(
    ("dice", "scores", "travel", "forage"),
    [((4, 8), (10, 19), "haste", False), ((6, 6), (13, 7, 19), "careful", False), ((4,), (19, 13), "haste", True)],
)
def test_supply_dice_for_a_mixed_party(dice, scores, travel, forage):
    """Each character is their physical scores, their mental scores and whether they starve, or None when dead."""

    def gather(state, who):
        store, party, halted = state
        if not (halted and party[who]):
            return [(state, 1)]
        finds = d20(15 - (party[who][1] - 10) // 2) ** (1 + party[who][2])
        return [(state, 1 - finds), *(((tuple(sorted((*store, die))), party, halted), finds / 2) for die in (4, 6))]

    def eat(state):
        store, party, halted, (who, *waiting) = state
        rest = (halted, tuple(waiting))
        if not party[who]:
            return [((store, party, *rest), 1)]
        if store:
            steps = (3 if halted else 2 if travel == "haste" else 4) / store[0]
            smaller = (*CHAIN[CHAIN.index(store[0]) + 1 :][:1], *store[1:])
            return [((store, party, *rest), 1 - steps), ((smaller, party, *rest), steps)]
        body, mind, starving = party[who]
        saves = d20(15 - (body - 10) // 2)
        ends = [((body - 6, mind, starving), saves), ((body - 9, mind - 6, True), 1 - saves)]
        return [((store, (*party[:who], e if min(e[:2]) > 0 else None, *party[who + 1 :]), *rest), p) for e, p in ends]

    odds, expected = {(dice, tuple((score, score, False) for score in scores)): 1.0}, {}
    orders = list(permutations(range(len(scores))))
    for week in range(1, 7):
        odds = advance(odds, lambda state: [((*state[:2], forage and not state[0]), 1)])
        for who in range(len(scores)):
            odds = advance(odds, gather, who)
        odds = advance(odds, lambda state: [((*state, order), 1 / len(orders)) for order in orders])
        for _ in scores:
            odds = advance(odds, eat)
        expected[168 * week] = (sum(p * sum(map(bool, state[1])) for state, p in odds.items()) / len(scores),) * 2
    agrees(
        expected,
        duration="6 weeks",
        rules="supply-dice",
        party=[{"name": n} | dict.fromkeys(("str", "dex", "con", "int", "wis", "cha"), n) for n in scores],
        supplies={"carried": " + ".join(f"*d{die}" for die in dice), "forage": forage},
        conditions={"travel": travel},
    )
