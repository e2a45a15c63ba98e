"""What the rules in play settle between them: whose each track is, what may go below 0, and what 0 hit points do."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from survsim.rule.base import PartyRule, Rule
from survsim.rule.stages import Rung
from survsim.rule.views import SCORES
from survsim.rule.written.bounds import ANYTHING, HIGHEST_SCORE, Span, Spans, direction, gap, given, span
from survsim.rule.written.names import BODY, ILLS, STAGE_TRACKS
from survsim.rule.written.nodes import COMPARISONS, OVER, UNDER, Node, Poll, Var, constant, is_rolled, names_in, walk
from survsim.rule.written.script import Script, found_in, is_death, targets

TRACK_HOMES = ("character", "track", "party")
COUNTER_HOMES = ("counter", "party counter")
FROM_0: Span = (0, math.inf)


class Links:
    """`machines` are the rules in Python. `sheets` and `days` are all that the journey has."""

    def __init__(
        self,
        scripts: Sequence[Script],
        machines: Sequence[Rule],
        sheets: Sequence[Mapping[str, Any]],
        days: Sequence[Mapping[str, Any]],
        stores: Sequence[str],
    ) -> None:
        self.scripts, self.machines, self.sheets, self._days = scripts, machines, sheets, days
        self.changers: dict[str, list[tuple[str, bool]]] = {}  # by track: each rule, and whether it is the party's
        for label, of_party, name in self._changes(stores):
            self.changers.setdefault(name, []).append((label, of_party))
        self.changed_days = {var.name for var in targets(tuple(scripts), "add day", "set day")}
        self.of_party = {name for name, changers in self.changers.items() if changers[0][1]} | {
            "halted",
            "animals_lost",
        }
        self.staged: dict[str, list[str]] = {}  # by track: the rule files whose stages add to it
        for script, (index, track) in product(scripts, enumerate(STAGE_TRACKS)):
            if any(level.effects[index] != constant(0) for level in script.each.levels):
                self.staged.setdefault(track, []).append(script.label)
        self.signed = {"hp"}  # the tracks that may go below 0
        self.signed_counters: set[tuple[str, Var]] = set()
        for script in scripts:
            self._find_signed(script)
        self.dies_at = {name: floor for name in BODY if (floor := self._dies_at(name)) is not None}

    def _changes(self, stores: Sequence[str]) -> Iterator[tuple[str, bool, str]]:
        for machine in self.machines:
            for name in dict.fromkeys(machine.wiring().changes):
                if name not in stores:
                    yield machine.label, isinstance(machine, PartyRule), name
        for script in self.scripts:
            for of_party in (False, True):
                changed = (one.target for one in script.actions(of_party) if one.verb in ("add", "set"))
                tracks = (var for var in changed if var.home in TRACK_HOMES)
                yield from ((script.label, of_party or var.home == "party", var.name) for var in tracks)

    def spans(self, label: str) -> Spans:
        """Bounds on each name, as this rule sees it on this journey."""

        def of(var: Var) -> Span:
            if var.home in COUNTER_HOMES:
                return ANYTHING if (label, var) in self.signed_counters else FROM_0
            if var.home in TRACK_HOMES:
                return self._track_span(var.name)
            if var.home == "day" and var.name in self.changed_days:
                return ANYTHING
            if var.home in ("starting", "day"):
                return _among(var.name, self.sheets if var.home == "starting" else self._days)
            return ANYTHING if var.home == "roll" and var.name != "rolls" else FROM_0

        return of

    def _track_span(self, name: str) -> Span:
        if name in self.staged:
            index = STAGE_TRACKS.index(name)
            effects = ([level.effects[index] for level in script.each.levels] for script in self.scripts)
            return sum(min([0, *(span(one, lambda var: FROM_0)[0] for one in own)]) for own in effects), math.inf
        if name not in self.changers:
            return _among(name, self.sheets) if name in self.sheets[0] else FROM_0
        may_pass_its_start = any(
            Var("character", name) in (*targets(script, "set"), *dict(script.each.limits)) for script in self.scripts
        )
        if name in SCORES and not may_pass_its_start:
            return 0, HIGHEST_SCORE
        return ANYTHING if name in self.signed else FROM_0

    def _for_any_sheet(self, label: str) -> Spans:
        usual = self.spans(label)
        bounds = {"hp": (1, math.inf)} | dict.fromkeys(SCORES, (1, HIGHEST_SCORE))
        return lambda var: bounds[var.name] if var.name in bounds else usual(var)

    def _find_signed(self, script: Script) -> None:
        """Those that may start below 0, or that a condition tests there."""
        spans = self._for_any_sheet(script.label)
        tested = set()
        for test in (part for node in found_in(script, Node) for part in walk(node)):
            if test.op in COMPARISONS and not is_rolled(test):
                tested |= {var for var in names_in(test) if _settled(test, spans, var, 0) is not None}
        self.signed |= {var.name for var in tested if var.home in TRACK_HOMES and var.name not in (*BODY, *ILLS)}
        self.signed -= {"halted", "animals_lost"}
        for counter, start in (*script.each.start, *script.party.start):
            if counter in tested or span(start, spans)[0] < 0:
                self.signed_counters.add((script.label, counter))

    def _dies_at(self, name: str) -> int | None:
        """None where a rule file says what comes of running out."""
        for test, ending in self.tests_at_0(name):
            can_be_missed = name == "hp" and test.op in ("==", "!=")
            if not (can_be_missed and is_death(ending)):
                return None
        floors = [machine.wiring().dies_at for machine in self.machines] if name == "hp" else []
        return min((floor for floor in floors if floor is not None), default=0)

    def tests_at_0(self, name: str) -> Iterator[tuple[Node, str]]:
        """The comparisons by which an ending or a `down` stage begins at or below 0, each with its ending or stage."""
        var = Var("character", name)
        for script in self.scripts:
            spans = self._for_any_sheet(script.label)
            for title, condition in _outcomes(script, Rung.DOWN):
                for test, holds in _tests(condition):
                    if _settled(test, spans, var, 1) == (not holds):
                        yield test, title

    def counts_standing(self, poll: Poll) -> bool:
        """Whether it asks of a score or a skill, and so only of those who can act."""
        home, name = poll.of
        is_skill = home == "character" and name not in ("hp", "down", *ILLS, *self.changers)
        return poll.how != "total" and (name in SCORES or is_skill)

    def polled(self, poll: Poll, label: str) -> str | None:
        """ "highest", "lowest" or "total". None where nothing shows which way is worse."""
        if poll.how not in ("best", "worst"):
            return poll.how
        worse = self._worse(poll.of, label)
        if worse is None and self.counts_standing(poll):
            worse = -1
        return worse and ("highest" if (worse > 0) == (poll.how == "worst") else "lowest")  # type: ignore[return-value]

    def _worse(self, var: Var, label: str) -> int | None:
        """1 if more is worse, and -1 if less is. On a track of one's own, it lies toward its stages and endings."""
        if var.name in (*BODY, *ILLS):
            return -1 if var.name in BODY else 1
        is_track = var.home in TRACK_HOMES
        same = [Var(home, var.name) for home in ("character", "track")] if is_track else [var]
        ways = set()
        for script in (script for script in self.scripts if is_track or script.label == label):
            for test, holds in (test for _, condition in _outcomes(script, Rung.FINE) for test in _tests(condition)):
                if rises := direction(gap(test), same):
                    ways.add(rises * _side_that_holds(test, rises) * (1 if holds else -1))
        return ways.pop() if len(ways) == 1 else None


def _among(name: str, tables: Sequence[Mapping[str, Any]]) -> Span:
    if name not in tables[0]:
        return FROM_0
    values = [table[name] for table in tables]
    return (min(values), max(values)) if all(isinstance(value, (int, Fraction)) for value in values) else ANYTHING


def _outcomes(script: Script, least: Rung) -> Iterator[tuple[str, Node]]:
    """A character's endings, and the stages on this rung or worse, each with its condition."""
    yield from script.each.ends
    yield from ((level.stage.name, level.when) for level in script.each.levels if level.stage.rung >= least)
    yield from ((action.ending, action.only_if) for action in script.actions(False) if action.verb == "end")


def _tests(condition: Node, holds: bool = True) -> Iterator[tuple[Node, bool]]:
    """Its comparisons, each with the outcome that helps the condition to hold."""
    if condition.op in COMPARISONS:
        yield condition, holds
    elif condition.op in ("and", "or", "not", "if"):
        for arg in condition.args[condition.op == "if" :]:
            yield from _tests(arg, holds != (condition.op == "not"))


def _settled(test: Node, spans: Spans, var: Var, least: int) -> bool | None:
    """The outcome that a comparison has for every value from `least` up, if lower ones could change it."""
    low, high = span(test, given(spans, var, (least, math.inf)))
    return bool(low) if low == high and span(test, given(spans, var, ANYTHING)) == (0, 1) else None


def _side_that_holds(test: Node, rises: int) -> int:
    """1 if it holds where its left side is high. "= 0" is the bottom of a track, and "= 3" is not."""
    if test.op in OVER + UNDER:
        return 1 if test.op in OVER else -1
    is_at_bottom = constant(0) in test.args
    return rises * (-1 if is_at_bottom == (test.op == "==") else 1)
