"""Where survsim departs from the referee. Each function gives a line for each mismatch, and none if they agree.

With `tests` on the path:

    python -m referee.compare solve 0 2000    # a range of seeds; also `simulate` and `lasts`
    python -m referee.compare solve 17        # every mismatch of one seed
    python -m referee.compare show 17         # its scenario file; `show-rule` for a seed of `lasts`
    python -m referee.compare shrink 17       # the least of that scenario on which `solve` still differs

These take the seeds of `generator`. With `expeditions` before the command, they take that module's.
"""

import json
import math
import sys
import tempfile
import warnings
from pathlib import Path

import survsim
from referee import expeditions, generator
from referee.odds import SHARES, exact
from referee.rules import DAY
from referee.shrink import shrink

TOLERANCE = 1e-9
FALSE_ALARM = 1e-9  # for one figure of one simulation
OUTCOMES = ("arrived", "turned back", "still out", "wiped out")
SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": DAY, "weeks": 7 * DAY}


def differences(seed, source=generator):
    """Of `survsim.solve`, on a generated scenario."""
    return solve_differences(*source.scenario_and_odds(seed))


def simulate_differences(seed, source=generator, parties=10_000):
    return sample_differences(*source.scenario_and_odds(seed), parties, seed)


def lasts_differences(seed, source=generator):
    return rule_differences(*source.lone_rule_and_odds(seed))


def solve_differences(scenario, odds):
    with warnings.catch_warnings(action="ignore"):
        result = survsim.solve(survsim.Scenario(**scenario))
    return _mismatches(result, odds, lambda found, right, low, high: abs(found - right) <= TOLERANCE)


def sample_differences(scenario, odds, parties, seed):
    with warnings.catch_warnings(action="ignore"):
        result = survsim.simulate(survsim.Scenario(**scenario), parties=parties, rng=seed)
    return _mismatches(result, odds, lambda found, right, low, high: is_plausible(found, right, parties, low, high))


def is_plausible(found, right, parties, low=0, high=1):
    """Whether independent parties, each with a value from `low` to `high`, may well have this mean.

    By the Chernoff-Hoeffding bound, a true mean of `right` fails less often than `FALSE_ALARM`.
    """
    if abs(found - right) <= TOLERANCE:
        return True
    if not (low < right < high and low - TOLERANCE <= found <= high + TOLERANCE):
        return False
    found, right = ((value - low) / (high - low) for value in (found, right))
    divergence = sum(a * math.log(a / b) for a, b in ((found, right), (1 - found, 1 - right)) if a > 0)
    return parties * divergence <= math.log(2 / FALSE_ALARM)


def _mismatches(result, odds, agrees):
    return [
        f"{what}: survsim has {found:.10g}, the referee {right:.10g}"
        for what, found, right, low, high in _figures(result, odds)
        if not agrees(found, right, low, high)
    ]


def _figures(result, odds):
    """Each figure's name, survsim's value, the referee's, and the least and most that one party can give."""
    times = {round(day * DAY) for day in result.survival().day}
    last = max(times)
    times = sorted(times | {time for time in odds.changes if time < last})
    at = [f"{time} seconds" for time in times]
    table = result.survival(at=at)
    table["arrived"] = list(result.arrival(at=at).arrived) if odds.journey.has_a_goal else 0.0
    for time, row in zip(times, table.to_dict("records"), strict=True):
        right = odds.at(math.inf if time == last else time)
        for name in SHARES:
            yield f"{name} at hour {time / 3600:g}", row[name], right[name], 0, 1

    causes = result.causes().to_dict()
    for cause in sorted({*causes, *odds.causes}):
        yield f"dead of {cause}", causes.get(cause, 0), odds.causes.get(cause, 0), 0, 1

    stages = {}
    for row in result.stages(at=at[-1]).itertuples():
        stages[row.rule.removesuffix(" (party)"), row.stage] = row.share
    wiped_out = 1 - odds.at()["any_alive"]
    of_parties = {(rule.name, mark.name) for rule in odds.journey.rules for mark in rule.party.stages}
    of_parties |= {(rule.name, mark.name) for rule in odds.journey.rules for mark in rule.party.endings}
    for key in sorted({*stages, *odds.stages, *odds.party_stages}):
        found, right = stages.get(key, 0), odds.stages.get(key, 0) + odds.party_stages.get(key, 0)
        if key in of_parties or _is_party_end(odds, key):
            right = min(max(found, right), right + wiped_out)  # nothing settles the stage of a party that is all dead
        if key[1] != "fine" and not key[1].startswith("dead"):
            yield f"at stage {key[1]} of {key[0]}", found, right, 0, 1

    stores = {row.store: row.left for row in result.stores(at=at[-1]).itertuples()}
    report = result.to_dict()
    if odds.journey.has_a_goal:
        for name in OUTCOMES:
            yield f"{name} in outcomes", report["outcomes"][name], odds.outcomes[name], 0, 1
    deaths = {name for name in report["endings"] if name.startswith("dead")}  # their causes are compared above
    yield "dead in endings", sum(report["endings"][name] for name in deaths), 1 - odds.at()["alive"], 0, 1
    for name in sorted({*odds.endings, *report["endings"]} - deaths):
        found, right = report["endings"].get(name, 0), odds.endings.get(name, 0)
        if any(key[1] == name and (key in of_parties or _is_party_end(odds, key)) for key in stages):
            right = min(max(found, right), right + wiped_out)
        yield f"{name} in endings", found, right, 0, 1

    for kind, found in (("stores", stores), ("counts", report["counts"]), ("tactics", report["tactics"])):
        for name, right in getattr(odds, kind).items():
            seen = odds.seen[kind, name]
            yield f"{name} in {kind}", found.get(name, 0), right, float(min(seen)), float(max(seen))


def _is_party_end(odds, key):
    parts = [part for part in odds.journey.parts if part.for_party and part.rule.name == key[0]]
    return any(action.deed == ("end", key[1]) for part in parts for action in part.actions())


def rule_differences(rule, right):
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "rule.toml")
        path.write_text(to_toml(rule))
        lasting = survsim.lasts(path)

    lines = []
    endings = {}
    for name, chance in lasting.endings.items():
        name = "dead" if name.startswith("dead") else name
        endings[name] = endings.get(name, 0) + chance
    for name in sorted({*endings, *right.endings}):
        found, least = endings.get(name, 0), right.endings.get(name, 0)
        if not least - TOLERANCE <= found <= least + right.unfinished + TOLERANCE:
            lines.append(f"ending {name}: survsim has {found:.10g}, the referee {least:.10g} + {right.unfinished:.3g}")

    if right.in_seconds != (lasting.unit in SECONDS):
        return [*lines, f"survsim counts {lasting.unit}"]
    size = SECONDS[lasting.unit] if right.in_seconds else 1
    table = lasting.distribution()
    lengths = {n * size: chance for n, chance in zip(table.n, table.chance, strict=True) if chance}
    for length in sorted({*lengths, *right.lengths}):
        found, chance = lengths.get(length, 0), right.lengths.get(length, 0)
        if length <= min(right.known_up_to, table.n.max() * size) and abs(found - chance) > TOLERANCE:
            lines.append(f"lasts {length / size:g} {lasting.unit}: survsim has {found:.10g}, the referee {chance:.10g}")
    if right.unfinished < 1e-12 and abs(lasting.mean * size - right.mean) > 1e-8 * right.mean:
        lines.append(f"mean: survsim has {lasting.mean:.10g}, the referee {right.mean / size:.10g}")
    return lines


def to_toml(table, path=()):
    """The text of a scenario or rule file."""

    def inline(value):
        if isinstance(value, dict):
            return f"{{ {', '.join(f'{key_text(key)} = {inline(each)}' for key, each in value.items())} }}"
        return f"[{', '.join(map(inline, value))}]" if isinstance(value, list) else json.dumps(value)

    def key_text(key):
        return key if key.isidentifier() else json.dumps(key)

    text = "".join(
        f"{key_text(key)} = {inline(each)}\n" for key, each in table.items() if key not in ("rules", "parts")
    )
    for group in ("rules", "parts"):
        for name, inner in table.get(group, {}).items():
            text += f"\n[{'.'.join([*path, group, name])}]\n{to_toml(inner, (*path, group, name))}"
    return text


def main(source, command, first, stop=None):
    if command in ("show", "show-rule"):
        print(to_toml((source.scenario if command == "show" else source.lone_rule)(int(first))))
        return 0
    if command == "shrink":
        scenario = shrink(source.scenario(int(first)), lambda draft: solve_differences(draft, exact(draft, 5_000)))
        print(to_toml(scenario), *solve_differences(scenario, exact(scenario)), sep="\n")
        return 0
    check = {"solve": differences, "simulate": simulate_differences, "lasts": lasts_differences}[command]
    seeds, failures = range(int(first), int(stop or int(first) + 1)), 0
    for seed in seeds:
        try:
            lines = check(seed, source)
        except Exception as error:
            lines = [f"{type(error).__name__}: {error}"]
        if lines:
            failures += 1
            more = f" (and {len(lines) - 1} more)" if len(lines) > 1 else ""
            print(f"{seed}: {lines[0]}{more}" if stop else "\n".join(lines), flush=True)
    print(f"{failures} of {len(seeds)} seeds differ.")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(expeditions, *sys.argv[2:]) if sys.argv[1] == "expeditions" else main(generator, *sys.argv[1:]))
