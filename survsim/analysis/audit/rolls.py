"""Rolls on which a bigger die or a higher score does worse, found by replaying the acts that the tables hold."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import Any, NamedTuple

from survsim.analysis.audit.file_rolls import FileCheck, checks_made
from survsim.analysis.audit.findings import UNTIDY, AuditLog
from survsim.analysis.audit.odds import chance_of, odds_shown
from survsim.analysis.audit.scores import everyone_at, is_usual
from survsim.analysis.audit.trials import Trials
from survsim.analysis.differences import ROUNDING
from survsim.analysis.percents import percents
from survsim.engine.journey.plan import Plan
from survsim.engine.play.blame import blaming
from survsim.engine.tables.table import Table
from survsim.notation.dice import Roll, TraitDie, parse_dice
from survsim.notation.names import listed
from survsim.rule.base import HOOKS, PartyRule, Rule
from survsim.rule.dice import Dice, Rolled, replay
from survsim.rule.views import SCORES, Day, Who
from survsim.rule.written.script import names_used
from survsim.scenario.journey import Journey

DICE = tuple(TraitDie(sides) for sides in (4, 6, 8, 10, 12))
SCORE_RANGE = tuple(range(3, 21))
MOST_ACTS = 100  # of one machine, replayed for each value of one field
MOST_BRANCHES = 200  # of one act


class RollCall(NamedTuple):
    method: str
    state: Any
    reading: Any
    event: tuple[Any, ...]
    timers: tuple[tuple[str, int | None], ...]


class Dip(NamedTuple):
    """One roll that goes better with the smaller of two values."""

    roll: str
    smaller: float
    bigger: float
    lines: tuple[Rolled | None, Rolled | None]


class Witness:
    """Stands between a table and its rule, and keeps what the rule was shown and each call in which it rolled."""

    def __init__(self, rule: Rule) -> None:
        self.rule, self.stand_in = rule, rule.model_copy()
        self.views: dict[Any, tuple[Who, Day]] = {}  # by reading
        self.calls: dict[RollCall, None] = {}
        self.stand_in.__dict__["sense"] = self._sense
        for name in {*HOOKS, "befall", *rule.wiring().clocks} - {"stage"}:
            if rule.defines(name):
                self.stand_in.__dict__[name] = partial(self._act, name)

    def _sense(self, who: Who, day: Day) -> Any:
        reading = self.rule.sense(who, day)
        self.views.setdefault(reading, (who, day))
        return reading

    def _act(self, method: str, state: Any, reading: Any, *rest: Any) -> Any:
        dice = rest[-1]
        timers = tuple(dice._timers.items())
        after = getattr(self.rule, method)(state, reading, *rest)
        if dice.probability < 1:
            self.calls[RollCall(method, state, reading, rest[:-1], timers)] = None
        return after

    def reading_with(self, reading: Any, field: str, value: Any) -> Any:
        who, day = self.views[reading]
        sheet = Who({**who.sheet._values, field: value})
        return self.rule.sense(Who({**who._values, field: value, "sheet": sheet}, who._hidden), day)

    def branches(self, call: RollCall, reading: Any) -> list[tuple[Any, Dice]]:
        """None of them where there are too many, or the rule sleeps."""
        act = partial(getattr(self.rule, call.method), call.state, reading, *call.event)
        branches = list(islice(replay(act, dict(call.timers), True), MOST_BRANCHES)) if reading is not None else []
        return branches if len(branches) < MOST_BRANCHES else []

    def varied_calls(self) -> list[RollCall]:
        """Calls that differ only in their clocks count as one. Of too many, an even spread."""
        calls = list({call._replace(timers=()): call for call in self.calls}.values())
        return calls[:: len(calls) // MOST_ACTS + 1]


class RollAudit:
    def __init__(self, trials: Trials, log: AuditLog) -> None:
        self.trials, self.log = trials, log
        self.met_a_sure_one = False  # a check of a rule in Python, which could go only one way
        self.witnesses: dict[Table, Witness] = {}
        self.fields: dict[str, Sequence[Any]] = {}  # the dice and scores that a rule senses, with values to try
        self._replayed: dict[str, None] = {}
        self._checks: list[FileCheck] = []  # of rule files
        self._read_by_files: set[str] = set()

    def watch(self, plan: Plan) -> None:
        """Call before any plan is walked on these tables: a row that is already built is never seen."""
        for table in plan.tables:
            if table not in self.witnesses:
                witness = self.witnesses[table] = Witness(table.steps.rule)
                table.steps.rule = witness.stand_in

    def look_away(self) -> None:
        for table, witness in self.witnesses.items():
            table.steps.rule = witness.rule

    def add_files(self, journey: Journey, lines: Iterable[tuple[str, Rolled]]) -> None:
        self._checks = list(checks_made(journey, lines))
        self._read_by_files = {name for script in journey.links().scripts for _, name in names_used(script)}

    def audit(self, sheet: Mapping[str, Any]) -> None:
        candidates: dict[str, Sequence[Any]] = {name: DICE for name, one in sheet.items() if isinstance(one, TraitDie)}
        for field, values in (candidates | dict.fromkeys(SCORES, SCORE_RANGE)).items():
            dips: dict[tuple[Any, Any], dict[Dip, None]] = defaultdict(dict)
            for witness in self.witnesses.values():
                with blaming(witness.rule.label):
                    for pair, dip in self._dips_in_field(witness, field, values):
                        dips[pair][dip] = None
            for pair, dip in self._dips_in_files(field, values):
                dips[pair][dip] = None
            self._report(field, dips)
        if not any(isinstance(values[0], TraitDie) for values in self.fields.values()):
            self._audit_fixed_dice()
        if self._replayed:
            self.log.tried.append(f"Each character's rolls, exactly, for every size of {listed(self._replayed)}.")

    def _dips_in_files(self, field: str, values: Sequence[Any]) -> Iterator[tuple[Any, Dip]]:
        self.fields |= {field: values} if field in self._read_by_files else {}
        for check in self._checks:
            if lines := check.lines(field, values):
                self._replayed[field] = None
                forks = [{"check": Fork(one, {True: chance_of(one), False: 1 - chance_of(one)})} for one in lines]
                yield from _dips(forks, values, check.rule)  # type: ignore[arg-type]

    def _dips_in_field(self, witness: Witness, field: str, values: Sequence[Any]) -> Iterator[tuple[Any, Dip]]:
        if isinstance(witness.rule, PartyRule):
            polls = [name.split()[-1].removesuffix("_bonus") for name in witness.rule.wiring().reads or ()]
            self.fields |= {field: values} if field in polls else {}
            return
        calls = witness.varied_calls()
        sampled = [*(call.reading for call in calls), *islice(witness.views, MOST_ACTS)]
        tried = [values[0], values[len(values) // 2], values[-1]]
        sampled = list(dict.fromkeys(sampled))
        if all(len({witness.reading_with(one, field, value) for value in tried}) == 1 for one in sampled):
            return
        readings = {
            call.reading: [witness.reading_with(call.reading, field, value) for value in values] for call in calls
        }
        self.fields[field] = values
        self._replayed[field] = None
        done = set()
        for call in calls:
            row = readings[call.reading]
            if len(set(row)) > 1 and (key := (call.method, call.state, *row)) not in done:
                done.add(key)
                forks = {reading: _forks(witness.branches(call, reading)) for reading in dict.fromkeys(row)}
                usual = (forks[one] for one, value in zip(row, values, strict=True) if is_usual(value))
                made = (fork for ways in usual for fork in ways.values() if fork.roll and fork.roll.target)
                self.met_a_sure_one |= any(len(fork.odds) == 1 for fork in made)
                yield from _dips([forks[reading] for reading in row], values, witness.rule.label)

    def _report(self, field: str, dips: Mapping[tuple[Any, Any], Mapping[Dip, None]]) -> None:
        """The widest dip between the first pair of values, and any other pairs by name."""
        if not dips:
            return
        (smaller, bigger), *others = sorted(dips)
        name: Callable[[Any], str] = "a {}".format if isinstance(smaller, TraitDie) else str
        dip = min(dips[smaller, bigger], key=lambda dip: (round(dip.bigger - dip.smaller, 9), dip.roll))
        changes = [everyone_at({field: one}) for one in (smaller, bigger)]
        text = f"In {field}, {name(smaller)} beats {name(bigger)} on {dip.roll}"
        shown = list(filter(None, map(odds_shown, dip.lines, (dip.smaller, dip.bigger))))
        if len(shown) == 2:
            text += ": it passes {} of the time, against {}.".format(*percents(dip.smaller, dip.bigger))
        else:
            verdict = self.trials.confirm(*changes)
            text += ". Over the whole journey, they leave {} and {} alive.".format(*verdict.shares)
            shown = verdict.evidence
        if others:
            text += f" On other rolls, {listed(f'{name(low)} beats {name(high)}' for low, high in others)}."
        self.log.found("more gives less", text, "exact", dip.smaller - dip.bigger, shown, changes)

    def _audit_fixed_dice(self) -> None:
        """Where the rule names exploding dice itself, the next smaller one should not pass more often."""
        checks: dict[tuple[str, Roll], dict[int, Rolled]] = defaultdict(dict)
        lines = [(check.rule, check.line) for check in self._checks]
        for witness in self.witnesses.values():
            with blaming(witness.rule.label):
                logs = [dice.log for call in witness.varied_calls() for _, dice in witness.branches(call, call.reading)]
            lines += [(witness.rule.label, one) for log in logs for one in log or ()]
        for rule, one in lines:
            if one.target is not None and not one.under and re.fullmatch(r"\d*d\d+!", str(one.dice)):
                checks[rule, parse_dice(str(one.dice))].setdefault(one.target - one.plus, one)
        for (machine, dice), by_need in checks.items():
            smaller = _smaller(dice)
            for needed, check in sorted(by_need.items()):
                chances = smaller.at_least(needed), dice.at_least(needed)
                if chances[0] > chances[1] + ROUNDING:
                    odds = "it passes {} of the time, against {}".format(*percents(*chances))
                    text = f"In {machine}, {smaller} would beat {dice} on {_name(check, machine)}: {odds}."
                    shown = map(odds_shown, (check._replace(dice=smaller), check), chances)
                    self.log.found("more gives less", text, "exact", UNTIDY, list(filter(None, shown)))
                    break


def _smaller(dice: Roll) -> Roll:
    """A size down, to no less than a d4."""
    ((_, handful),) = dice.handfuls
    sides = max((die.sides for die in DICE if die.sides < handful.sides), default=handful.sides)
    return Roll(((1, handful._replace(sides=sides)),))


class Fork(NamedTuple):
    roll: Rolled | None
    odds: dict[Hashable, float]  # of each way that it can go


def _forks(branches: Sequence[tuple[Any, Dice]]) -> dict[Hashable, Fork]:
    """Each pass-or-fail roll of an act, by the way to it. With none, the act's own outcomes."""
    forks: dict[Hashable, Fork] = {}
    whole = Fork(None, defaultdict(float))
    for state, dice in branches:
        rolls = [one for one in dice.log or () if one.result is not None]
        whole.odds[state, *dice.changes] += dice.probability
        whole = whole._replace(roll=whole.roll or next(iter(rolls), None))
        for index, one in enumerate(rolls):
            if isinstance(one.result, bool):
                way = tuple(earlier.result for earlier in rolls[:index])
                forks.setdefault(way, Fork(one, defaultdict(float))).odds[one.result] += dice.probability
    return forks or ({"outcomes": whole} if branches else {})


def _dips(
    by_value: Sequence[Mapping[Hashable, Fork]], values: Sequence[Any], machine: str
) -> Iterator[tuple[Any, Dip]]:
    """Steps that go against the trend. Nothing says which side of a roll is good, so the trend has to."""
    for way in by_value[0]:
        forks = [one[way] for one in by_value if way in one]
        sides = list(dict.fromkeys(side for fork in forks for side in fork.odds))
        if len(forks) < len(values) or len(sides) != 2:
            continue
        chances = [fork.odds.get(sides[0], 0) / sum(fork.odds.values()) for fork in forks]
        if chances[-1] < chances[0]:
            chances = [1 - chance for chance in chances]
        for index, (smaller, bigger) in enumerate(pairwise(chances)):
            if smaller > bigger + ROUNDING:
                lines = forks[index].roll, forks[index + 1].roll
                dip = Dip(_name(lines[0], machine), round(smaller, 12), round(bigger, 12), lines)
                yield (values[index], values[index + 1]), dip


def _name(roll: Rolled | None, machine: str) -> str:
    label = f'"{roll.label}"' if roll and roll.label else f"the {machine} roll"
    if roll is None or roll.target is None:
        return label
    return f"{label}{f' at {roll.plus:+}' if roll.plus else ''} with a target of {roll.target}"
