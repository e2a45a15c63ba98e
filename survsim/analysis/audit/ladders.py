"""Moves one thing up by steps, and looks for cliffs and for steps on which fewer survive."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any, NamedTuple

from survsim.analysis.audit.findings import AuditLog, Changes
from survsim.analysis.audit.rations import assured, daily_need, short_amounts
from survsim.analysis.audit.trials import Trial, Trials, Verdict
from survsim.analysis.story.phrases import alike, amount
from survsim.engine.journey.rations import GRAIN
from survsim.notation.dice import TraitDie
from survsim.scenario.scenario import Scenario

CLIFF = 0.25  # of the party, lost or saved by one step
STEEPER = 4  # times the steps on either side
LEAST_LOSS = 0.001  # of the party, for more to count as less
CARRIED_STEPS = 16  # up to twice what is carried


class Ladder(NamedTuple):
    """Every whole number from the first of `places` to the last is a step. Those between are tried near a cliff."""

    what: str
    places: Sequence[int]
    changes: Callable[[int], Changes]
    words: Callable[[int, int], Iterable[str]]  # for two places
    more_is_better: bool = True


def ladders(scenario: Scenario, stores: Sequence[str], fields: Mapping[str, Sequence[Any]]) -> Iterator[Ladder]:
    for store in stores:
        if scenario.journey.stores[store].carried:
            yield _carried(scenario, store)
        yield _ration(scenario, store)
    for field, values in fields.items():
        yield _sheet(field, values)
    rules = [*scenario.journey.rulesets, *(part for part, _ in scenario.journey.parts)]
    if any("temperature" in (rule.wiring().reads or ["temperature"]) for rule in rules):
        yield Ladder(
            "temperature",
            range(10, 131, 20),
            lambda degrees: {"conditions.temperature": f"{degrees} F"},
            lambda *both: map("{} F".format, both),
            more_is_better=False,
        )


def _carried(scenario: Scenario, store: str) -> Ladder:
    grain = GRAIN[store]
    stride = math.ceil(2 * (scenario.journey.stores[store].carried or 0) / grain / CARRIED_STEPS)
    return Ladder(
        f"{store} carried",
        range(0, stride * CARRIED_STEPS + 1, stride),
        lambda place: {f"{store}.carried": amount(store, place * grain)},
        lambda *both: (f"{text} of {store} carried" for text in alike(store, [place * grain for place in both])),
    )


def _ration(scenario: Scenario, store: str) -> Ladder:
    """From a store that lasts, since a bigger ration that empties it sooner is no fault of the rule."""
    need = daily_need(scenario.journey, store)
    rations = list(dict.fromkeys([Fraction(0), *short_amounts(scenario.journey, store), need, 2 * need]))

    def words(*both: int) -> Iterator[str]:
        for place in both:
            yield f"{amount(store, rations[place])} of {store} a day" if place else f"no {store}"

    return Ladder(
        f"the {store} ration",
        range(len(rations)),
        lambda place: assured(scenario, store, amount(store, rations[place])),
        words,
    )


def _sheet(field: str, values: Sequence[Any]) -> Ladder:
    """Each value needs table rows of its own, and the replay of rolls finds a dip between two, so few are tried."""
    # A score's bonus moves with every second point.
    steps = list(map(str, values)) if isinstance(values[0], TraitDie) else values[3:-1:2]
    return Ladder(
        field,
        (0, len(steps) // 2, len(steps) - 1),
        lambda place: {f"party.{field}": steps[place]},
        lambda *both: (f"{field} {steps[place]}" for place in both),
    )


class Climb:
    def __init__(self, ladder: Ladder, trials: Trials, log: AuditLog) -> None:
        self.ladder, self.trials, self.log = ladder, trials, log
        self.steps: dict[int, Trial] = {}
        self._run(ladder.places)

    def audit(self) -> None:
        if len(self.steps) > 1:
            if self.ladder.more_is_better:
                self._more_gives_less()
            self._cliff()

    def _run(self, places: Iterable[int]) -> None:
        first, last = self.ladder.places[0], self.ladder.places[-1]
        wanted = {at: self.ladder.changes(at) for at in places if at not in self.steps and first <= at <= last}
        for trial in self.trials.run(list(wanted.values())):
            self.steps[next(place for place, changes in wanted.items() if changes is trial.changes)] = trial

    def _rise(self, pair: tuple[int, int]) -> float:
        return self.steps[pair[1]].alive - self.steps[pair[0]].alive

    def _height(self, pair: tuple[int, int]) -> float:
        return abs(self._rise(pair))

    def _more_gives_less(self) -> None:
        # Of equal losses, the one over the fewest steps.
        pairs = combinations(sorted(self.steps), 2)
        less, more = min(pairs, key=lambda pair: (round(self._rise(pair), 9), pair[1] - pair[0]))
        if self._rise((less, more)) < -LEAST_LOSS:
            verdict = self.trials.confirm(self.steps[less], self.steps[more])
            if verdict.most < -LEAST_LOSS:
                self._tell("more gives less", "more survive with {0} ({2}) than with {1} ({3})", less, more, verdict)

    def _cliff(self) -> None:
        """Halve the steepest stretch until it is one step."""
        low, high = max(pairwise(sorted(self.steps)), key=self._height)
        while high - low > 1 and self._height((low, high)) >= CLIFF:
            self._run([middle := (low + high) // 2])
            if middle not in self.steps:
                return
            low, high = max((low, middle), (middle, high), key=self._height)
        if self._height((low, high)) < CLIFF:
            return
        self._run([low - 1, high + 1])
        beside = [self._height(pair) for pair in pairwise(sorted(self.steps)) if pair[1] == low or pair[0] == high]
        if self._height((low, high)) >= STEEPER * max(beside, default=1):
            verdict = self.trials.confirm(self.steps[low], self.steps[high])
            if max(verdict.least, -verdict.most) >= CLIFF:
                self._tell("cliff", "survival leaps in one step, from {2} with {0} to {3} with {1}", low, high, verdict)

    def _tell(self, kind: str, sentence: str, first: int, second: int, verdict: Verdict) -> None:
        text = sentence.format(*self.ladder.words(first, second), *verdict.shares)
        self.log.found(kind, text, verdict.method, verdict.first.changes, verdict.second.changes)
