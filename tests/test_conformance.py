"""Every ruleset passes the one conformance check on generated journeys, and the check catches planted faults."""

import random
from functools import cache

import pytest

import survsim
from survsim.analysis import conformance
from survsim.analysis.conformance import conform
from survsim.engine.core import kernel
from survsim.engine.journey.rations import Rations
from survsim.engine.record.tally import Recorder
from survsim.rules import catalog

PARTIES = 2000
BUDGET = 8_000_000
JOURNEYS = 6  # for each ruleset
MIXES = 16

SHEETS = {
    "deadlands": lambda pick: {
        "vigor": pick(["d4", "d8"]),
        "fate_chips": pick([0, 0, 1]),
        "succor": pick([None] * 5 + ["d6"]),
    },
    "swimming": lambda pick: {"swords": pick([1, 3]), "armor": "iron", "pack": False, "resolve": pick([0, 4])},
    "supply-dice": lambda pick: {"str": pick([6, 10])},
}
KNOBS = {
    "deadlands": lambda pick: {"dire_thirst": pick([True, False, False]), "murder": pick([0, 0.5])},
}
EVENTS = {
    "deadlands": lambda pick: {"kind": "other fluid", "chance": 0.3, "each": pick([True, False])},
    "swimming": lambda pick: {"kind": "swim", "at": "1 day", "salt": True, "rescue": pick([True, False])},
    "afflictions": lambda pick: {"kind": "wound", "tier": pick([3, 4]), "chance": 0.3, "who": pick([1, None])},
}
DAYS = {
    "supply-dice": 28,
    "afflictions": 4,
    "wsg": 5,
    "pathfinder-1e": 3,
    "pathfinder-2e": 4,
    "savage-worlds": 4,
    "srd-2024": 8,
}


def generated(names, seed):
    """A small party on a hard road, with some of everything that a scenario can hold."""
    rng = random.Random(f"{list(names)} {seed}")
    pick, days = rng.choice, min(DAYS.get(name, 6) for name in names)

    def sometimes(keys):
        return keys if rng.random() < 0.4 else {}

    def own(tables):
        return [tables[name](pick) for name in names if name in tables]

    party = [
        {"name": name, "count": count, "con": pick([8, 12]), "hp": pick([6, 10])}
        | {key: value for sheet in own(SHEETS) for key, value in sheet.items()}
        for name, count in pick([[("Ann", 1)], [("Hand", 2)], [("Ann", 1), ("Bob", 1)]])
    ]
    hours, by_distance = pick([24, 30, 48]), rng.random() < 0.4
    lengths = [
        {"distance": f"{n} miles"} if by_distance else {"duration": f"{n} hours"} for n in (hours, days * 24 - hours)
    ]
    legs = [
        lengths[0] | sometimes({"activity": "heavy"}) | sometimes({"source": "river"}),
        lengths[1] | sometimes({"water": {"resupply": "1 pint"}}) | sometimes({"temperature": "95 F"}),
    ]
    water = {"carried": f"{rng.randint(0, 8)} pints", "ration": pick(["full", "full", "stretch", ["none", "full"]])}
    return survsim.Scenario(
        {
            "rules": {name: KNOBS[name](pick) if name in KNOBS else {} for name in names},
            "party": party,
            "legs": legs,
            "water": pick([water, water, water | {"forage": "wsg" not in names}, {"ration": "none"}]),
            "events": [*own(EVENTS), {"kind": "rain", "chance": 0.2, "amount": pick([None, None, "1 gallon"])}],
        }
        | ({"pace": "24 miles a day", "duration": f"{days + 1} days"} if by_distance else {})
        | ({"supplies": {"carried": pick(["*d4", "*d6"])}} if "supply-dice" in names else {})
        | sometimes({"weather": {"chance": 0.3, "temperature": "100 F"}})
        | sometimes({"animals": {"kind": pick(["burro", "camel"])}})
        | sometimes({"food": {"carried": "2 lb"}})
    )


def journeys_of(name):
    return [((name,), seed) for seed in range(JOURNEYS)]


MIXED = [(tuple(random.Random(seed).sample(catalog.names(), 2)), seed) for seed in range(MIXES)]


@cache
def conforms(names, seed):
    """Fails unless it conforms. True if it was also solved, and ended with both survivors and dead."""
    scenario = generated(names, seed)
    with pytest.MonkeyPatch.context() as patch:
        if seed % 2:  # played as a large run is
            patch.setattr("survsim.engine.tables.table.WORTH_A_SHORTCUT", 1)
            patch.setattr("survsim.engine.sampling.sample.WORTH_A_LONG_ROW", 1)
        report = conform(scenario.journey, PARTIES, budget=BUDGET)
    assert report.passed, f"{[check for check in report.checks if not check.passed]}\n{scenario.to_toml()}"
    return report.exact is not None and 0.01 < report.exact.final()["alive"] < 0.99


@pytest.mark.parametrize("name", catalog.names())
def test_every_ruleset_conforms(name):
    assert sum(conforms(*case) for case in journeys_of(name)) > 0


def test_rulesets_conform_together():
    assert sum(conforms(*case) for case in MIXED) > 0


def test_at_least_half_are_solved_and_end_with_both_survivors_and_dead():
    cases = [*MIXED, *(case for name in catalog.names() for case in journeys_of(name))]
    assert sum(conforms(*case) for case in cases) >= len(cases) / 2


SOUND = survsim.Scenario(
    duration="6 days", rules={"deadlands": {"dire_thirst": False}}, party={"count": 2}, water={"carried": "10 pints"}
)


def failures():
    return {check.name for check in conform(SOUND.journey).checks if not check.passed}


def tamper(monkeypatch, owner, name, change):
    """Have a method run on arguments that `change` has altered."""
    method = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda self, *arguments, **keys: method(self, *change(*arguments), **keys))


def test_nothing_fails_without_a_fault():
    assert failures() == set()


def test_a_row_that_loses_mass_is_caught(monkeypatch):
    tamper(monkeypatch, kernel.Rows, "add", lambda cells, chances: (cells, tuple(0.999 * chance for chance in chances)))
    assert "rows sum to 1" in failures()


def test_a_solver_that_is_off_by_one_on_a_roll_is_caught(monkeypatch):
    solve, other = conformance.solve_tally, SOUND.set({"rules.deadlands.vigor_modifier": -1}).journey
    monkeypatch.setattr(conformance, "solve_tally", lambda journey, *rest: solve(other, *rest))
    assert failures() == {"simulate agrees with solve"}


def test_water_from_nowhere_is_caught(monkeypatch):
    issue = Rations.issue

    def topped_up(self):
        self.rules.set_store("water", self.state.stores["water"] + conformance.unit("water"))
        return issue(self)

    monkeypatch.setattr(Rations, "issue", topped_up)
    assert "stores never go negative, and balance" in failures()


@pytest.mark.parametrize(
    ("key", "check"),
    [
        (("order", 1, 100), "the dead stay dead"),
        (("stage", "deadlands", "Fatigued", survsim.Rung.IMPAIRED, 100), "stage shares add up"),
    ],
)
def test_a_miscount_is_caught(monkeypatch, key, check):
    tally = Recorder.tally

    def miscounted(self):
        counts = tally(self).copy()
        counts[key] -= 0.001
        return counts

    monkeypatch.setattr(Recorder, "tally", miscounted)
    assert check in failures()
