"""Plays generated rules with wide counters, and prints how many run, how many are refused, and how soon.

python experiments/benchmarks/wide_rules.py      takes about ten minutes, on Linux or macOS
"""

import gc
import random
import signal
import time
import warnings
from collections import defaultdict
from statistics import median
from typing import NamedTuple

import survsim

SEEDS = range(7000, 7040)
PARTIES = 2000
PATIENCE = 30  # seconds


class TooSlow(BaseException):
    pass


def give_up(*_):
    raise TooSlow


def generated(seed):
    rng = random.Random(seed)
    pick, names = rng.choice, list("abce"[: rng.randint(1, 4)])
    far = pick([30, 100, 1000, 10**5, 10**6])

    def action(name=None):
        amounts = ["1", "1d4", "1d6", "1d20", "2d6", "1d100"]
        return f"{name or pick(names)} {pick(['+=', '+=', '+=', '-='])} {pick(amounts)}"

    def part():
        every = pick(["10 minutes", "1 hour", "1 hour", "6 hours", "1 day"])
        plain = {"do": [action() for _ in range(rng.randint(1, 2))]}
        rolls = ["d20 >= 11", "d20 + con_bonus >= 8", f"d20 >= {pick(names)} / 10", f"d100 + {pick(names)} >= 30"]
        return {"every": every} | pick([plain, {"roll": pick(rolls), "failure": action(), "success": action()}])

    each = [f"{name} >= {far}" for name in names]
    deaths = [f"{' + '.join(names)} >= {far}", " and ".join(each), " or ".join(each)]
    rule = {
        "ends": {"dead": pick([*deaths, f"{' * '.join(names)} = {far + 7}"])},
        "start": dict.fromkeys(names, 0),
        "every": pick(["1 hour", "1 day"]),
        "do": [action(name) for name in names[:2]],
        "parts": {f"p{number}": part() for number in range(rng.randint(0, 2))}
        | {f"q{name}": {"do": action(name)} for name in names[2:]},
    }
    return {"duration": f"{pick([10, 30, 365])} days", "rules": {"house": rule}, "party": {"name": "A", "count": 4}}


class Wanders(survsim.Rule):
    """A rule in Python whose counters move by dice, and have no bound."""

    every: survsim.Duration
    dice: tuple[str, ...]

    class State(NamedTuple):
        counters: tuple[int, ...] = (0, 0, 0)

    def step(self, state, reading, dice):
        steps = zip(state.counters, self.dice, strict=False)
        return self.State(tuple(max(0, counter + dice.roll(step)) for counter, step in steps))


def in_python(seed):
    rng = random.Random(seed)
    steps = ["d2", "d4", "d6", "d20", "d3 - 2", "d6 - 3", "2d6 - 7", "d20 - 10"]
    dice = rng.choices(steps, k=rng.choice([1, 2, 2, 3]))
    rule = Wanders(every=rng.choice(["1 hour", "6 hours", "1 day"]), dice=dice)
    return {"duration": f"{rng.choice([10, 30, 365])} days", "rules": [rule], "party": {"name": "A", "count": 4}}


def simulate(table):
    survsim.simulate(survsim.Scenario(table), PARTIES, rng=1)


def lasts(table):
    survsim.lasts(*survsim.Scenario(table).rules.values())


def timed(ask, table):
    """Whether it was answered, refused or given up on, and after how long."""
    gc.collect()
    start, fate = time.perf_counter(), "answered"
    signal.alarm(PATIENCE)
    try:
        ask(table)
    except survsim.SurvsimError:
        fate = "refused"
    except TooSlow:
        fate = "running"
    signal.alarm(0)
    return fate, time.perf_counter() - start


def row(name, ask, tables):
    times = defaultdict(list)
    for fate, seconds in (timed(ask, table) for table in tables):
        times[fate].append(seconds)
    answered, refused = (
        f"{len(times[fate])} | {median(times[fate]):.2f} s | {max(times[fate]):.1f} s" if times[fate] else "0 | |"
        for fate in ("answered", "refused")
    )
    print(f"| {name} | {answered} | {refused} | {len(times['running'])} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, give_up)
    print(f"| Question | Answered | Median | Slowest | Refused | Median | Slowest | Running at {PATIENCE} s |")
    print("|---" * 8 + "|")
    for ask in (simulate, lasts):
        row(f"`{ask.__name__}`, rule files", ask, map(generated, SEEDS))
        row(f"`{ask.__name__}`, Python", ask, map(in_python, SEEDS[:20]))
