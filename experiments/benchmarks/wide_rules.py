"""Plays generated rule files with wide counters, and prints how many run, how many are refused, and how soon.

python experiments/benchmarks/wide_rules.py      takes about four minutes, on Linux or macOS
"""

import gc
import random
import signal
import time
import warnings
from collections import Counter

import survsim

SEEDS = range(2000, 2080)
PARTIES = 2000
PATIENCE = 8  # seconds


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


def fate(table):
    gc.collect()
    start = time.perf_counter()
    signal.alarm(PATIENCE)
    try:
        survsim.simulate(survsim.Scenario(table), PARTIES, rng=1)
    except survsim.SurvsimError:
        return f"Refused {'within' if time.perf_counter() - start <= 2 else 'after'} 2 s"
    except TooSlow:
        return f"Still running at {PATIENCE} s"
    finally:
        signal.alarm(0)
    return "Ran"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, give_up)
    for what, number in Counter(fate(generated(seed)) for seed in SEEDS).most_common():
        print(f"| {what} | {number} |")
