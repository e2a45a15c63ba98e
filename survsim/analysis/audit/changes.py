"""The changes that put a scenario on a given ration, or have its party play in a given way."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from survsim.analysis.audit.findings import Changes
from survsim.analysis.best.choices import nested
from survsim.engine.journey.rations import GRAIN
from survsim.notation.names import fold, listed
from survsim.rule.views import Day
from survsim.scenario.journey import RATIONED, Journey, as_at_start, needs
from survsim.scenario.overrides import entries
from survsim.scenario.scenario import Scenario

MOST_AMOUNTS = 12
WEATHER = "in this journey's weather"


def daily_needs(journey: Journey, store: str) -> set[Fraction]:
    """Each character's, on each kind of day."""
    found = set()
    for scene in dict.fromkeys(scene for leg in journey.legs for scene, _ in leg.weather):
        for group in journey.groups:
            who = as_at_start(group.sheet)
            food = needs(journey.rulesets, "food", who, Day(dict(scene)))[0]
            day = Day(dict(scene) | {"food": food, "food_need": food})
            found.add(needs(journey.rulesets, store, who, day)[0])
    return found


def daily_need(journey: Journey, store: str) -> Fraction:
    return max(daily_needs(journey, store))


def short_amounts(journey: Journey, store: str) -> list[Fraction]:
    """Rations between none and the need, in whole pints or quarter pounds, and half the need."""
    need = daily_need(journey, store)
    step = GRAIN[store] * max(1, math.ceil(need / GRAIN[store] / MOST_AMOUNTS))
    return sorted({*(step * number for number in range(1, math.ceil(need / step))), need / 2} - {0})


def one_in(days: int) -> list[str]:
    return ["full", *["none"] * (days - 1)]


def rationed(scenario: Scenario, store: str, ration: Any) -> dict[str, Any]:
    """The whole journey is on this ration, whatever its legs and tactics say."""
    changes = {f"{store}.ration": ration}
    if _a_leg_has(scenario, store, "ration"):
        changes[f"legs.{store}.ration"] = ration
    if any(store in dict(tactic.rations) for tactic in scenario.journey.tactics):
        changes[f"tactics.{store}.ration"] = ration
    return changes


def assured(scenario: Scenario, store: str, ration: Any) -> dict[str, Any]:
    """Everyone gets just this ration: no running out, no finds, no tactics, and all else in full."""
    journey, changes = scenario.journey, rationed(scenario, store, ration)
    scenes = [dict(scene) for leg in journey.legs for scene, _ in leg.weather]
    for name in (name for name in RATIONED if name in journey.stores):
        if name != store and journey.is_ever_cut(name):
            changes |= rationed(scenario, name, "full")
        if journey.stores[name].carried is not None:
            changes[f"{name}.carried"] = "endless"
        if any(scene[f"forage_{name}"] for scene in scenes):
            changes[f"{name}.forage"] = False
            changes |= {f"legs.{name}.forage": False} if _a_leg_has(scenario, name, "forage") else {}
    if any(scene["source"] for scene in scenes):
        for path in ("water", "source"), ("source",), ("conditions", "source"):
            changes |= {".".join(["legs", *path]): "none"} if _a_leg_has(scenario, *path) else {}
            changes |= {".".join(path): "none"} if _has([scenario.data], *path) else {}
    changes |= {"events": []} if scenario.data.get("events") else {}
    changes |= {"legs.events": []} if _a_leg_has(scenario, "events") else {}
    if journey.tactics:
        changes = {key: value for key, value in changes.items() if not key.startswith("tactics.")} | {"tactics": []}
    return changes


def set_aside(changes: Changes, scope: str = "") -> str:
    """What `assured` has changed beside the ration, as a sentence. Empty if nothing."""
    endless = [store for store in RATIONED[::-1] if changes.get(f"{store}.carried") == "endless"]
    endless = [store for store in endless if changes.get(f"{store}.ration") != "none"]
    names = {"forage": "foraging", "source": "springs or wells", "events": "events", "tactics": "tactics"}
    gone = dict.fromkeys(
        names[last]
        for key, value in changes.items()
        if (last := key.split(".")[-1]) in names and value in (False, "none", [])
    )
    parts = [f"{listed(endless)} that never run{'s' * (len(endless) == 1)} out"] if endless else []
    parts += [f"no {name}" for name in gone]
    conditions = ", ".join(filter(None, [scope, f"with {listed(parts)}" if parts else ""]))
    return f" This is {conditions}." if conditions else ""


def playing(scenario: Scenario, tactics: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """These tactics come after the scenario's own."""
    return {"tactics": [*entries(scenario.data, "tactics"), *map(nested, tactics)]}


def _a_leg_has(scenario: Scenario, *path: str) -> bool:
    return _has(entries(scenario.data, "legs"), *path)


def _has(tables: list[Any], *path: str) -> bool:
    for key in path:
        tables = [value for table in tables for typed, value in table.items() if fold(typed) == key]
    return bool(tables)
