"""What a journey can be judged by: a share of characters or of parties, or a count."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from survsim.analysis.curves import Curves
from survsim.analysis.intervals import Z, share_interval
from survsim.engine.journey.plan import Plan
from survsim.engine.journey.tactics import days_of
from survsim.engine.record.followed import GRAIN
from survsim.engine.sampling.blocks import sample_tally
from survsim.engine.tables.cache import Tables
from survsim.errors import InputError
from survsim.notation.names import capital, find, match, spaced
from survsim.rule.stages import Rung
from survsim.rule.written.script import DEAD, OUTCOMES, is_death
from survsim.scenario.journey import Journey

PILOT = 4096  # parties, played to learn what rules in Python count


class Measure(NamedTuple):
    name: str
    unit: Literal["characters", "parties", "count"]
    heading: str
    goal: str  # what a value does that meets a target, which goes in the braces
    is_wanted: bool = True  # whether more is taken to be better

    @property
    def is_share(self) -> bool:
        return self.unit != "count"


class Estimate(NamedTuple):
    """With its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2


ALIVE = Measure("alive", "characters", "Characters alive", "leaves {} of characters alive")
SURVIVAL = {
    one.name: one
    for one in (
        ALIVE,
        Measure("standing", "characters", "Characters on their feet", "leaves {} of characters standing"),
        Measure("all_alive", "parties", "Parties with no deaths", "brings {} of parties through with no deaths"),
        Measure("any_alive", "parties", "Parties with a survivor", "leaves someone alive in {} of parties"),
    )
}
PARTY_OUTCOMES = {
    one.name: one
    for one in (
        Measure("arrived", "parties", "Parties that arrive", "gets {} of parties to the end"),
        Measure("turned back", "parties", "Parties that turn back and get home", "brings {} of parties home again"),
        Measure("still out", "parties", "Parties still out", "leaves {} of parties still out", False),
        Measure("wiped out", "parties", "Parties wiped out", "wipes out {} of parties", False),
    )
}


def ending(name: str, of_party: bool = False) -> Measure:
    unit: Literal["parties", "characters"] = "parties" if of_party else "characters"
    heading = f"{unit.capitalize()} that end {spaced(name)}"
    return Measure(name, unit, heading, f"has {{}} of {unit} end {spaced(name)}", not is_death(name))


def count(name: str) -> Measure:
    words = spaced(name)
    return Measure(name, "count", capital(words), f"brings the average party's {words} to {{}}")


def measure_of(typed: str, journeys: Sequence[Journey]) -> Measure:
    """By its name, in any of these journeys."""
    known: dict[str, Measure] = {}
    for one in (one for journey in journeys for one in declared(journey)):
        known.setdefault(one.name, one)
    if (outcome := find(typed, OUTCOMES)) and not find(typed, known):
        raise InputError(
            f"this journey has nowhere to arrive, so no party has {outcome}. Give it a `distance` and a `pace`, or a "
            'party\'s ending called "arrived". For those who last to its end, ask for "any_alive".'
        )
    if not find(typed, known):
        some = journeys[:: math.ceil(len(journeys) / 4)]
        known = {one.name: one for journey in (*some, journeys[-1]) for one in _met(journey)} | known
    return known[match(typed, known, "measure")]


def declared(journey: Journey) -> Iterator[Measure]:
    yield from SURVIVAL.values()
    yield from (one for name, one in PARTY_OUTCOMES.items() if journey.can_arrive or name not in OUTCOMES)
    yield ending(DEAD)
    yield from (ending(*one) for one in journey.endings)
    for script in journey.scripts:
        yield from (count(var.name) for var in script.counters)
        causes = (script.cause, *(clause.cause for clause in script.clauses))
        yield from (ending(f"{DEAD} of {cause}") for cause in causes)
    yield from map(count, [*journey.counts, *map(days_of, journey.tactics)])


def _met(journey: Journey) -> Iterator[Measure]:
    """A table holds every outcome of the rows that were reached, the rare ones too."""
    sample_tally(plan := Plan(journey, Tables()), 0, range(PILOT))
    for table in plan.tables:
        yield from (ending(name, table.of_party) for name in table.steps.ended.values())
        for trace in table.steps.traces.values:
            yield from (count(name) for name, _ in trace.counts)
            yield from (ending(f"{DEAD} of {stage.name}") for _, stage in trace.stages if stage.rung == Rung.DEAD)


def value_of(measure: Measure, curves: Curves) -> float:
    """At the journey's end."""
    name = measure.name
    if name in SURVIVAL:
        return curves.final()[name]
    if name in PARTY_OUTCOMES and measure.unit == "parties":
        return curves.final_outcomes()[name]
    if measure.is_share and is_death(name):
        return 1 - curves.final()["alive"] if name == DEAD else curves.causes().get(name.split(" ", 2)[2], 0.0)
    return (curves.endings() if measure.is_share else curves.counted()).get(name, 0.0)


def scale_of(measure: Measure, journey: Journey) -> int:
    """What a party's score comes to where the measure is 1."""
    return GRAIN * (journey.size if measure.unit == "characters" else 1)


def scores_of(measure: Measure, curves: Curves) -> dict[float, float]:
    """The share of parties at each value. Empty unless the run followed this measure."""
    scale = scale_of(measure, curves.journey)
    return {score / scale: share for (name, score), share in curves.totals("score").items() if name == measure.name}


def estimate(measure: Measure, curves: Curves) -> Estimate:
    value = value_of(measure, curves)
    if curves.parties is None:
        return Estimate(value, value, value)
    if measure == ALIVE:
        return Estimate(value, curves.final()["low"], curves.final()["high"])
    if scores := scores_of(measure, curves):
        square = mean_square(scores)
    else:  # as if each party were all or nothing, which for a share errs on the wide side
        square = value if measure.is_share else value**2
    if measure.is_share:
        return Estimate(value, *map(float, share_interval(value, square, curves.parties)))
    return about(value, square, curves.parties)


def mean_square(shares: Mapping[float, float]) -> float:
    return math.fsum(value**2 * share for value, share in shares.items())


def about(mean: float, square: float, parties: int) -> Estimate:
    """For a value with no bounds, given its mean and the mean of its square."""
    half = Z * math.sqrt(max(square - mean**2, 0) / max(parties - 1, 1))
    return Estimate(mean, mean - half, mean + half)
