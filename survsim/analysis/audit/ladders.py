"""Moves one thing up by steps, and looks for cliffs and for steps on which fewer survive."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any, NamedTuple

from survsim.analysis.audit.changes import assured, daily_need, daily_needs, set_aside, short_amounts
from survsim.analysis.audit.file_rolls import sets_off_a_part
from survsim.analysis.audit.findings import AuditLog, Changes
from survsim.analysis.audit.trials import AuditRun, Trials, Verdict
from survsim.analysis.story.phrases import alike, amount
from survsim.engine.journey.rations import GRAIN
from survsim.notation.dice import TraitDie
from survsim.rule.written.nodes import Var
from survsim.rule.written.script import names_used
from survsim.scenario.scenario import Scenario

CLIFF = 0.25  # of the party, lost or saved by one step
STEEPER = 4  # times the steps on either side
LEAST_LOSS = 0.001  # of the party, for more to count as less
FLAT = 0.02  # of the party
SHORTFALL = 0.02  # of the party, whom a full ration kills and a double one saves
CARRIED_STEPS = 8  # up to twice what is carried
TEMPERATURE = Var("day", "temperature")


class Ladder(NamedTuple):
    """Every whole number from the first of `places` to the last is a step. Those between are tried near a cliff."""

    what: str
    places: Sequence[int]
    changes: Callable[[int], Changes]
    words: Callable[[int, int], Iterable[str]]  # for two places
    more_is_better: bool = True
    # Whether a leap between two places would only restate the rule. None if any leap would.
    is_expected: Callable[[int, int], bool] | None = lambda low, high: False
    ends_on_double: bool = False  # its last two places are the full ration and twice that


def ladders(
    scenario: Scenario, least_safe: Mapping[str, Fraction | None], fields: Mapping[str, Sequence[Any]]
) -> Iterator[Ladder]:
    """`least_safe` has each store that matters, with any ration that is known never to kill."""
    journey = scenario.journey
    for store in least_safe:
        if journey.stores[store].carried:
            yield _carried(scenario, store)
        yield _ration(scenario, store, least_safe[store])
    # A rule in Python needs new table rows for each value, so it is tried at fewer.
    read = names_used(tuple(journey.scripts))
    for field, values in fields.items():
        yield _sheet(field, values, is_cheap=any(name == field for _, name in read))
    if TEMPERATURE in read:
        yield Ladder(
            "temperature",
            range(10, 131, 20),
            lambda degrees: {"conditions.temperature": f"{degrees} F"},
            lambda *both: map("{} F".format, both),
            more_is_better=False,
            is_expected=lambda *both: sets_off_a_part(journey, TEMPERATURE, both),
        )


def _carried(scenario: Scenario, store: str) -> Ladder:
    grain = GRAIN[store]
    stride = math.ceil(2 * (scenario.journey.stores[store].carried or 0) / grain / CARRIED_STEPS)
    return Ladder(
        f"{store} carried",
        range(stride, stride * CARRIED_STEPS + 1, stride),
        lambda place: {f"{store}.carried": amount(store, place * grain)},
        lambda *both: (f"{text} of {store} carried" for text in alike(store, [place * grain for place in both])),
        is_expected=None,  # it is where the store first lasts the way
    )


def _ration(scenario: Scenario, store: str, least_safe: Fraction | None) -> Ladder:
    """From a store that lasts, since a bigger ration that empties it sooner is no fault of the rule."""
    need = daily_need(scenario.journey, store)
    rations = list(dict.fromkeys([Fraction(0), *short_amounts(scenario.journey, store), need, 2 * need]))

    stride = 1 if scenario.journey.scripts else math.ceil(len(rations) / 4)

    def words(*both: int) -> Iterator[str]:
        for place in both:
            yield f"{amount(store, rations[place])} of {store} a day" if place else f"no {store}"

    def is_expected(low: int, high: int) -> bool:
        both = rations[low], rations[high]
        known = daily_needs(scenario.journey, store) | {least_safe or need}
        if both[1] > need or any(both[0] < one <= both[1] for one in known):
            return True
        return sets_off_a_part(scenario.journey, Var("issue", store), both, {Var("issue", f"{store}_need"): need})

    return Ladder(
        f"the {store} ration",
        sorted({*range(0, len(rations), stride), len(rations) - 2, len(rations) - 1}),
        lambda place: assured(scenario, store, amount(store, rations[place])),
        words,
        is_expected=is_expected,
        ends_on_double=True,
    )


def _sheet(field: str, values: Sequence[Any], is_cheap: bool) -> Ladder:
    """The replay of rolls finds a dip between two values, so few are tried."""
    # A score's bonus moves with every second point.
    steps = list(map(str, values)) if isinstance(values[0], TraitDie) else values[3:-1:2]
    return Ladder(
        field,
        (0, len(steps) // 2, len(steps) - 1) if is_cheap else (0, len(steps) - 1),
        lambda place: {f"party.{field}": steps[place]},
        lambda *both: (f"{field} {steps[place]}" for place in both),
        is_expected=(lambda low, high: False) if is_cheap else None,
    )


class Climb:
    def __init__(self, ladder: Ladder, trials: Trials, log: AuditLog) -> None:
        self.ladder, self.trials, self.log = ladder, trials, log
        self.steps: dict[int, AuditRun] = {}
        self._run(ladder.places)

    def audit(self) -> None:
        if len(self.steps) > 1:
            if self.ladder.more_is_better:
                self._more_gives_less()
            if self.ladder.ends_on_double:
                self._full_is_short()
            if self.ladder.is_expected:
                self._cliff(self.ladder.is_expected)

    def _run(self, places: Iterable[int]) -> None:
        first, last = self.ladder.places[0], self.ladder.places[-1]
        for place in (place for place in places if place not in self.steps and first <= place <= last):
            if accepted := self.trials.run([self.ladder.changes(place)]):
                self.steps[place] = accepted[0]

    def _rise(self, pair: tuple[int, int]) -> float:
        return self.steps[pair[1]].alive - self.steps[pair[0]].alive

    def _height(self, pair: tuple[int, int]) -> float:
        return abs(self._rise(pair))

    def _more_gives_less(self) -> None:
        # A dip hides where the curve is flat, so the flattest stretch is looked into.
        wide = [pair for pair in pairwise(sorted(self.steps)) if pair[1] - pair[0] > 1]
        doubtful = [pair for pair in wide if FLAT < self.steps[pair[0]].alive < 1 - FLAT and self._rise(pair) < FLAT]
        self._run(sum(pair) // 2 for pair in sorted(doubtful, key=self._rise)[:1])
        # Of equal losses, the one over the fewest steps.
        pairs = combinations(sorted(self.steps), 2)
        less, more = min(pairs, key=lambda pair: (round(self._rise(pair), 9), pair[1] - pair[0]))
        if self._rise((less, more)) < -LEAST_LOSS * (1 if self.steps[less].method == "exact" else 5):
            verdict = self._confirm(less, more)
            if verdict.most < -LEAST_LOSS:
                self._tell("more gives less", "more survive with {0} ({2}) than with {1} ({3})", less, more, verdict)

    def _full_is_short(self) -> None:
        both = full, double = self.ladder.places[-2], self.ladder.places[-1]
        if self.steps.keys() >= set(both) and self._rise(both) > SHORTFALL:
            verdict = self._confirm(full, double)
            if verdict.least > 0:
                sentence = "the full ration, {0}, leaves {2} alive, where {1} leaves {3}"
                self._tell("full is short", sentence, full, double, verdict)

    def _cliff(self, is_expected: Callable[[int, int], bool]) -> None:
        """Halve the steepest stretch until it is one step."""
        stretches = [pair for pair in pairwise(sorted(self.steps)) if pair[1] - pair[0] > 1 or not is_expected(*pair)]
        if not stretches:
            return
        low, high = max(stretches, key=self._height)
        while high - low > 1 and self._height((low, high)) >= CLIFF:
            self._run([middle := (low + high) // 2])
            if middle not in self.steps:
                return
            low, high = max((low, middle), (middle, high), key=self._height)
        if self._height((low, high)) < CLIFF or is_expected(low, high):
            return
        self._run([low - 1, high + 1])
        beside = [self._height(pair) for pair in pairwise(sorted(self.steps)) if pair[1] == low or pair[0] == high]
        if self._height((low, high)) >= STEEPER * max(beside, default=1):
            verdict = self._confirm(low, high)
            if max(verdict.least, -verdict.most) >= CLIFF:
                self._tell("cliff", "survival leaps in one step, from {2} with {0} to {3} with {1}", low, high, verdict)

    def _confirm(self, first: int, second: int) -> Verdict:
        return self.trials.confirm(self.steps[first].changes, self.steps[second].changes)

    def _tell(self, kind: str, sentence: str, first: int, second: int, verdict: Verdict) -> None:
        text = sentence.format(*self.ladder.words(first, second), *verdict.shares)
        text = f"On this journey, {text}.{set_aside(verdict.first.changes)}"
        if self.trials.scenario.journey.tactics and "tactics" not in verdict.first.changes:
            text += " The party follows the scenario's tactics, which may be the cause."
        self.log.found(kind, text, verdict.method, verdict.gap, verdict.evidence)
