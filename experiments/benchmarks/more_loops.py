"""More baselines in the manner of loops.py: an affliction, a swim, a mixed journey and two rule files.

Each rolls real dice, one party at a time, and returns the share of characters alive at the end.
"""

import numba
import numpy as np

INTERVALS = (0, 168, 24, 6, 3)  # hours, by an infection's tier
NEVER = 10**9


@numba.njit
def die(sides):
    return int(np.random.random() * sides) + 1


@numba.njit
def trait(sides):
    best = 0
    for size in (sides, 6):
        total = face = die(size)
        while face == size:
            face = die(size)
            total += face
        best = max(best, total)
    return -99 if best == 1 else best


@numba.njit
def fever(parties, size=4, days=21):
    """fever.toml: two dirty wounds, and four days' rest after the first."""
    survivors = 0
    for _ in range(parties * size):
        tier = stage = clock = rest_left = 0
        for day in range(days):
            if day in (0, 10) and die(6) <= 4:
                rolled = die(4)
                if not stage:
                    tier, stage, clock = rolled, 1, INTERVALS[rolled]
                elif rolled > tier:
                    tier, clock = rolled, clock * INTERVALS[rolled] / INTERVALS[tier]
            if 0 < stage < 4 and 2 <= day < 6:
                rest_left = (rest_left or die(6)) - 1
                stage = stage if rest_left else 0
            elif stage:
                clock -= 24
                while clock <= 0 and stage < 5:
                    stage += 1
                    clock += INTERVALS[tier]
            if stage == 5:
                break
        survivors += stage < 5
    return survivors / (parties * size)


@numba.njit
def test_of_fate(swords):
    first = die(57) - 1  # 0 is the Fool
    total = swords + (first + 3) // 4
    if total >= 14:
        return True
    second = die(56) - 1
    second += second >= first
    return second > 0 and total + (second + 3) // 4 >= 14


@numba.njit
def ford(parties, size=4, swims=2, rounds=3, swords=3):
    """ford.toml: two swims in iron armor and salt water, where each safe round takes a test of Swords."""
    survivors = 0
    for _ in range(parties * size):
        drownings = 0
        for _swim in range(swims):
            safe = 0
            while safe < rounds and drownings < 3:
                if test_of_fate(swords):
                    safe += 1
                else:
                    drownings += 1
        survivors += drownings < 3
    return survivors / (parties * size)


@numba.njit
def trek(parties, days=14, pints=48):
    """trek.toml: six mixed characters, rolled weather, an oasis, Deadlands thirst and one wound."""
    vigor, survival = (10, 8, 8, 8, 4, 4), (10, 6, 6, 6, 4, 4)
    size = len(vigor)
    level, grace, spiral, waited, dead = np.zeros((5, size), np.int64)
    survivors = 0
    for _ in range(parties):
        for c in range(size):
            level[c], grace[c], spiral[c], waited[c], dead[c] = 0, 1, -1, 0, 0
        water, alive, down_at, dies_at = pints, size, NEVER, NEVER
        for day in range(days):
            if alive == 0:
                break
            need = 8 if die(3) <= 2 else 4
            if day == 3 and die(6) <= 4:
                interval = INTERVALS[die(4)]
                down_at, dies_at = 72 + 2 * interval, 72 + 4 * interval
            for c in range(size):
                if not dead[c] and level[c] < 3 and (c or 24 * day < down_at):
                    total = trait(survival[c]) - level[c]
                    if total >= 8:
                        water += 1 + (total - 8) // 4
            if day == 6:
                ration, water = need, max(water, pints)
            else:
                ration = min(need, water // (alive * (days - day)))
                water -= ration * alive
            cap = 1 if ration >= 3 else 2 if ration == 2 else 3
            for c in range(size):
                if dead[c]:
                    continue
                if ration == need:
                    level[c] = 3 if spiral[c] >= 0 else max(0, level[c] - need // 4)
                    grace[c], spiral[c], waited[c] = 1, -1, 0
                elif grace[c]:
                    grace[c] = 0
                else:
                    for _half in range(2):
                        if level[c] == 3 and spiral[c] < 0 and ration == 0:
                            spiral[c] = 0
                        if spiral[c] >= 0:
                            if trait(6) - 3 - spiral[c] < 4:
                                dead[c] = 1
                                break
                            spiral[c] += 1
                        elif level[c] < cap:
                            level[c] += trait(vigor[c]) - level[c] - (ration == 3) < 4
                            if level[c] == 3 and ration == 0:
                                spiral[c] = 0
                        elif level[c] == 3 and ration == 1:
                            if waited[c] and trait(vigor[c]) - 2 < 4:
                                spiral[c] = 0
                            waited[c] = 1 - waited[c]
                if c == 0 and dies_at <= 24 * (day + 1):
                    dead[c] = 1
                alive -= dead[c]
        survivors += alive
    return survivors / (parties * size)


@numba.njit
def mire(parties):
    """The hexcrawl example. The way is counted in half watches, and food in half pounds."""
    survivors = 0
    hp, fatigue, most = np.zeros(4, np.int64), np.zeros(4, np.int64), np.array([8, 10, 10, 10])
    clear, fog, storm = 0, 1, 2
    for _ in range(parties):
        hp[:], fatigue[:] = most, 0
        food, left, nearest, turned, living, weather, spell = 88, 48, 48, False, 4, clear, 0
        for _day in range(16):
            if spell:
                spell -= 1
            else:
                if weather == storm:
                    weather = (fog, fog, clear, storm)[die(4) - 1]
                else:
                    weather = (fog, storm, clear, clear, clear, clear)[die(6) - 1]
                spell = die(3) - 1 if weather == fog else 0
            worst, weariest = 99, 0
            for who in range(4):
                if hp[who] > 0:
                    worst, weariest = min(worst, hp[who]), max(weariest, fatigue[who])
            ration = 1 if food < 2 * living * max(1, -(-left // 6)) and weariest < 2 else 2
            rest = worst <= 3 and food >= 4 * living
            if living < 4 and not turned and nearest > 24:
                turned, left, nearest = True, left + 48 - 2 * nearest, 48 - nearest
            fed, unfed = ration == 2 and food >= 2 * living, food == 0
            food = max(0, food - ration * living)
            speed = 0 if rest else 1 if weather == storm else 2
            for watch in range(3):
                left -= speed
                if left < 0:
                    break
                nearest = min(nearest, left)
                if hp[0] > 0 and not rest:
                    rolled = min(die(20), die(20)) if weather == fog else die(20)
                    if rolled + 2 - 2 * (fatigue[0] >= 3) < 6:
                        left += 2
                hazard = die(12)
                if hazard == 1:
                    place = die(living)
                    for who in range(4):
                        place -= hp[who] > 0
                        if place == 0:
                            hp[who] -= die(8)
                            break
                elif hazard == 2:
                    for who in range(4):
                        if hp[who] > 0 and die(20) - 2 * (fatigue[who] >= 3) < 8:
                            hp[who] -= die(4)
                elif hazard == 3:
                    food = max(0, food - 2)
                living = 0
                for who in range(4):
                    if watch == 2 and hp[who] > 0:
                        fatigue[who] = max(0, fatigue[who] - 1) if fed else fatigue[who] + 1 + unfed
                        if rest:
                            hp[who] = min(most[who], hp[who] + die(4))
                        if fatigue[who] >= 8:
                            hp[who] = 0
                    living += hp[who] > 0
                if left == 0 or not living:
                    break
            if left <= 0 or not living:
                break
        survivors += living
    return survivors / (parties * 4)
