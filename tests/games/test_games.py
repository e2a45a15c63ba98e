"""Three published games, each played by survsim and by a plain loop that shares no code with it.

Each figure is a mean over independent parties. The two means are compared by a z-test, with the spread taken from the
loop's parties. A fresh seed would fail any of the comparisons by chance about once in 10,000 runs.
"""

import random
from pathlib import Path
from statistics import NormalDist, fmean, stdev

import pytest

import survsim

FALSE_ALARMS = 1e-4
LOOPED = 15_000
SIMULATED = 30_000


def forbidden_lands(rng):
    def d(sides):
        return rng.randint(1, sides)

    def sixes(dice):
        return sum(rng.random() < 1 / 6 for _ in range(dice))

    def might(who):
        return max(strength[who] - harm[who], 0)

    pathfinder = 0
    strength, agility, rations = [3, 4, 2, 2], [3, 4, 3, 3], [8, 8, 6, 6]
    harm, living = [0, 0, 0, 0], [0, 1, 2, 3]
    to_go, delay = 20, 0  # in quarters of a day
    sleet = mishaps = 0

    for _ in range(12):
        sleet = max(sleet - 1, 0)
        if not sleet and d(6) == 6:
            sleet = d(3)
        resting = any(might(who) == 0 for who in living)

        for quarter in (1, 2, 3, 4):
            if not resting and any(might(who) for who in living):
                if delay:
                    delay -= 1
                else:
                    to_go -= 1
            if quarter <= 2 and not resting and pathfinder in living and not sixes(4):
                mishaps += 1
                tens = d(6)
                if tens <= 3:
                    delay += 2
                if tens == 1 and not sixes(might(pathfinder)):
                    harm[pathfinder] += 1
                if tens == 4:
                    for who in living:
                        if not sixes(agility[who]):
                            harm[who] += sixes(7)
                if tens == 5:
                    sleet = d(3)
            if quarter == 4:
                for who in list(living):
                    hungry = rations[who] < 4
                    if not hungry and d(rations[who]) <= 2:
                        rations[who] -= 2
                    if sleet and not sixes(might(who) + 2):
                        if might(who) == 0:
                            living.remove(who)
                        harm[who] += 1
                    elif not hungry:
                        harm[who] = 0
            if not living or to_go + delay == 0:
                return {"alive": len(living) / 4, "arrived": bool(living), "Mishap": mishaps}
    return {"alive": len(living) / 4, "arrived": False, "Mishap": mishaps}


def black_hack(rng):
    def d(sides):
        return rng.randint(1, sides)

    def drink(who):
        nonlocal potions
        if 0 < hp[who] <= 2 and potions and who not in dosed:
            potions -= 1
            hp[who] = min(hp[who] + d(8), most_hp[who])
            dosed.add(who)
        if not 0 < hp[who] <= 2:
            dosed.discard(who)

    def defend(who, score, dice, sides):
        if (d(20) if torch >= 4 else max(d(20), d(20))) >= score:
            hp[who] -= sum(d(sides) for _ in range(dice))
            drink(who)

    warrior = 0
    most_hp, strength, dex = [10, 6, 4], [14, 10, 10], [10, 14, 9]
    hp, living, dosed = list(most_hp), [0, 1, 2], set()
    torch, potions, deck, monsters = 8, 2, [], 0
    turn, last_turn, turned_back = 0, 12, False

    while living and turn < last_turn:
        turn += 1
        fallen = [who for who in living if hp[who] <= 0]
        if turn % 3 == 0 and torch >= 4 and d(torch) <= 2:
            torch -= 2

        face = d(6)
        if face == 3:
            torch -= 2
        elif face <= 2:
            monsters += 1
            deck = deck or rng.sample(["rats"] * 3 + ["goblins"] * 2 + ["ogre"], 6)
            card = deck.pop()
            if card == "rats":
                who = rng.choice(living)
                defend(who, dex[who], 1, 4)
            elif card == "goblins":
                for who in living:
                    defend(who, dex[who], 1, 6)
            elif warrior in living:
                defend(warrior, strength[warrior] - 3, 2, 6)

        for who in fallen:
            face = d(6)
            if face in (3, 4):
                dex[who] -= 2
                strength[who] -= 2
            if face == 6 or min(dex[who], strength[who]) <= 0:
                living.remove(who)
            else:
                hp[who] = d(4)
                drink(who)

        if not turned_back and turn < 12 and (torch < 4 or len(living) < 3):
            turned_back, last_turn = True, 2 * turn
    return {"alive": len(living) / 3, "arrived": bool(living) and not turned_back, "Monster": monsters}


def ironsworn(rng):
    def beaten(score):
        return (score > rng.randint(1, 10)) + (score > rng.randint(1, 10))

    def move(stat):
        return beaten(rng.randint(1, 6) + stat)

    wits, iron, heart = 2, 1, 1
    health, supply, progress, misses = 5, 5, 0, 0

    for _ in range(20):
        if health <= 1 and supply >= 3:
            if move(supply):
                health += 1
            else:
                supply -= 1
            continue

        hits = move(wits)
        if hits:
            progress += 2
        else:
            misses += 1
        if hits == 1 or (hits == 0 and rng.randint(1, 6) <= 2):
            supply = max(supply - 1, 0)
        elif hits == 0:
            health = max(health - 2, 0)
            if not move(max(health, iron)) and health == 0 and not move(heart):
                return {"alive": 0, "arrived": False, "Miss": misses}

        if progress >= 8:
            if beaten(progress):
                return {"alive": 1, "arrived": True, "Miss": misses}
            progress = 1
    return {"alive": 1, "arrived": False, "Miss": misses}


GAMES = {"forbidden-lands": forbidden_lands, "black-hack": black_hack, "ironsworn": ironsworn}
FIGURES = 3
Z = NormalDist().inv_cdf(1 - FALSE_ALARMS / (2 * FIGURES * len(GAMES)))


@pytest.mark.parametrize("game", GAMES)
def test_survsim_agrees_with_a_plain_loop(game):
    rng = random.Random(1)
    parties = [GAMES[game](rng) for _ in range(LOOPED)]
    result = survsim.simulate(survsim.load(Path(__file__).with_name(f"{game}.toml")), parties=SIMULATED, rng=1)
    figures = {
        "alive": result.survival()["alive"].iloc[-1],
        "arrived": result.arrival()["arrived"].iloc[-1],
        **result.counts(),
    }

    expected = {}
    for name in parties[0]:
        values = [float(party[name]) for party in parties]
        error = stdev(values) * (1 / LOOPED + 1 / SIMULATED) ** 0.5
        expected[name] = pytest.approx(fmean(values), abs=Z * error)
    assert len(expected) == FIGURES
    assert {name: figures[name] for name in expected} == expected
