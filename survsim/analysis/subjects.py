"""What a sweep or a search varies: a scenario, or a rule that has no journey."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from survsim.analysis.evaluate import Bench
from survsim.analysis.lasting.distribution import Lasting
from survsim.analysis.lasting.rules import rule_lasts
from survsim.analysis.measures import ALIVE, PARTY_OUTCOMES, SURVIVAL, Estimate, Measure
from survsim.notation.names import fold, match
from survsim.notation.own_units import OwnUnits
from survsim.rule.base import Rule
from survsim.rule.written.script import is_death
from survsim.scenario.scenario import Scenario

Point = Mapping[str, Any]  # values by dotted key


@dataclass(frozen=True)
class LoneRule:
    """A rule as `lasts` plays it."""

    source: str | Rule | type[Rule]
    changes: Point = field(default_factory=dict)

    def set(self, changes: Point) -> "LoneRule":
        return replace(self, changes={**self.changes, **changes})


Subject = Scenario | LoneRule


class Measured(NamedTuple):
    """A subject at some points."""

    name: str
    of: Measure
    rows: list[dict[str, Any]]
    shares: list[str]  # the columns that are
    estimates: list[Estimate]
    how: dict[Hashable, Any]
    notes: list[str]


def units_of(subject: Subject) -> OwnUnits:
    return subject.journey.units if isinstance(subject, Scenario) else ()


def measured(bench: Bench, subject: Subject, points: Sequence[Point], of: str | Measure | None) -> Measured:
    """Left out, the measure is those alive, or how long a rule lasts on average."""
    if isinstance(subject, LoneRule):
        return _of_rule(subject, points, of)
    scenarios = [subject.set(point) for point in points]
    bench = replace(bench, of=of) if isinstance(of, Measure) else bench.measuring(of or ALIVE.name, scenarios)
    evaluation = replace(bench, brief=bench.brief and not is_death(bench.of.name)).evaluate(scenarios)
    rows = []
    for curves, estimate in zip(evaluation.curves, evaluation.estimates, strict=True):
        row = curves.final() | (curves.final_outcomes() if curves.journey.can_arrive else {})
        row = {name: share for name, share in curves.endings().items() if not is_death(name)} | row
        counted = curves.counts() if evaluation.best else curves.counted()
        row |= {f"{name} (count)" if name in row else name: mean for name, mean in sorted(counted.items())}
        rows.append(dict.fromkeys(curves.final()) | row | {bench.of.name: estimate.value})
    held = Counter(note for scenario in scenarios for note in dict.fromkeys(scenario.notes))
    notes = [*evaluation.notes, *(note if n == len(points) else f"At some values: {note}" for note, n in held.items())]
    shares = [*SURVIVAL, *PARTY_OUTCOMES, *(name for curves in evaluation.curves for name in curves.endings())]
    return Measured(
        subject.name, bench.of, _filled(rows), list(dict.fromkeys(shares)), evaluation.estimates, evaluation.how, notes
    )


def _of_rule(rule: LoneRule, points: Sequence[Point], of: str | Measure | None) -> Measured:
    found = [rule_lasts(rule.source, rule.set(point).changes) for point in points]
    typed = of.name if isinstance(of, Measure) else of or "mean"
    length = int(asked[1]) if (asked := re.fullmatch(r"lasts_?([0-9]{1,6})", fold(typed))) else None
    rows = _filled([_figures(one, length) for one in found])
    name = f"lasts {length}" if length is not None else match(typed, [*rows[0], "lasts N"], "measure")
    endings = dict.fromkeys(ending for one in found for ending in one.endings)
    measure = _measure(name, found[0].unit, name in endings)
    estimates = [Estimate(row[name], row[name], row[name]) for row in rows]
    how: dict[Hashable, Any] = {"method": "exact", "parties": None, "seed": None}
    return Measured(found[0].name, measure, rows, ["never", *endings], estimates, how, [])


def _figures(lasting: Lasting, length: int | None) -> dict[str, Any]:
    figures = {name: getattr(lasting, name) for name in ("mean", "sd", "p10", "median", "p90", "never")}
    figures = {name: float("inf") if value is None else value for name, value in figures.items()} | lasting.endings
    for name, spread in lasting.counters.items():
        figures.setdefault(name, sum(value * chance for value, chance in spread.items()) / sum(spread.values()))
    return figures | ({} if length is None else {f"lasts {length}": lasting.chance_of_lasting(length)})


def _measure(name: str, unit: str, is_ending: bool) -> Measure:
    if is_ending:
        return Measure(name, "characters", f"Chance to end {name}", f"ends {name} {{}} of the time", not is_death(name))
    if name == "never" or name.startswith("lasts "):
        what = "never ends" if name == "never" else f"{name} {unit} or more"
        return Measure(name, "characters", f"Chance that it {what}", f"{what} {{}} of the time")
    what = f"{name} length in {unit}" if name in ("mean", "sd", "p10", "median", "p90") else f"mean {name} at the end"
    return Measure(name, "count", what.capitalize(), f"brings the {what} to {{}}")


def _filled(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """What a point never comes to is 0 there."""
    blank = {name: 0.0 for row in rows for name in row}
    return [blank | row for row in rows]
