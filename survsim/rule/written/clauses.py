"""Reads one clock of a rule: its trigger, its timing, its roll and what comes of it."""

import re
from collections.abc import Mapping
from itertools import groupby, pairwise
from typing import Any

from survsim.errors import InputError
from survsim.notation.names import find, match
from survsim.notation.own_units import own_unit
from survsim.notation.ranges import parse_ranges
from survsim.notation.time import DAY, parse_rolled_duration
from survsim.rule.fields import KeyedError, at_key
from survsim.rule.written.actions import read_actions, receivers
from survsim.rule.written.model import Rolling, RowTable, Timed
from survsim.rule.written.nodes import ALWAYS, TIME, TRUTH, Node, Var, constant, evaluate, is_closed, summed, walk
from survsim.rule.written.reader import Reader
from survsim.rule.written.saves import as_roll, natural_and_rest
from survsim.rule.written.script import Action, Clause, Row, names_used
from survsim.rule.written.single_dice import handfuls_of
from survsim.rule.written.spread import Spread

SUPPLIES = Var("store", "supplies")
_BARE_TIMES = {unit: unit for unit in ("minute", "hour", "day", "week")}
_BARE_TIMES |= {"hourly": "hour", "daily": "day", "weekly": "week"}


class Clauses:
    """Reads the clauses of one file. `called` gathers those that are rows of another's."""

    def __init__(self, readers: Mapping[bool, Reader], moves: Mapping[str, RowTable]) -> None:
        self._readers, self._moves = readers, moves
        self._made: dict[tuple[str, str, bool], Action | None] = {}  # None while it is being read
        self.called: list[Clause] = []

    def check_moves(self) -> None:
        for name in (name for name in self._moves if all(name != made for made, *_ in self._made)):
            raise KeyedError(f"moves.{name}", f'no action asks for this move, as "roll {name}" would.')

    def timed(self, blank: Clause, table: Timed) -> Clause:
        """Fill in a clause that has its name, its event and the trigger that stands if the table gives none."""
        reader, read = self._readers[blank.of_party], dict[str, Any]()
        for key in ("when", "after", "every"):
            if (text := getattr(table, key)) is not None:
                with at_key(key):
                    read[key] = reader.read(text, TRUTH, fixed=True) if key == "when" else _time(text, reader, key)
        with at_key("onset"):
            clause = blank._replace(**read)
            clause = clause._replace(onset=self._actions(table.onset, clause))
        if clause.every is None and clause.after is None and clause.event is None:
            clause = clause._replace(every=constant(DAY, TIME))
        clause = self._rolling(clause, table)
        if not (clause.roll or clause.do) and (table.every is not None or table.after is not None):
            raise KeyedError("after" if table.every is None else "every", "needs a `roll` or a `do` to go with it.")
        return clause

    def _rolling(self, blank: Clause, table: Rolling) -> Clause:
        reader, doubts = self._readers[blank.of_party], list[str]()
        clause = blank._replace(cause=table.cause or blank.cause, heeds_penalties=table.penalties)
        read: dict[str, Any] = {}
        for key in ("advantage", "disadvantage"):
            with at_key(key):
                read[key] = reader.read(getattr(table, key), TRUTH, fixed=True)
        for key in ("success", "failure", "do"):
            with at_key(key):
                read[key] = self._actions(getattr(table, key), clause)
        if table.roll is not None:
            with at_key("roll"):
                clause = clause._replace(roll=as_roll(reader.read(table.roll), table.penalties and not reader.of_party))
        for key in ("on", "margin"):
            with at_key(key):
                read[key] = self._rows(getattr(table, key), clause, key == "on", doubts)
        clause = clause._replace(**read)
        _check_keys(clause, table)
        return clause._replace(doubts=(*doubts, *_check_rows(clause)))

    def _actions(self, deeds: list[str | RowTable], clause: Clause) -> tuple[Action, ...]:
        actions: list[Action] = []
        for is_text, run in groupby(deeds, lambda deed: isinstance(deed, str)):
            if not is_text:
                actions += [action for row in run for action in self._row(row, clause)]  # type: ignore[arg-type]
                continue
            for action in read_actions(map(str, run), self._readers[clause.of_party]):
                if clause.key and action.verb == "stop":
                    raise InputError('"stop" stops a clock, and a row that is played by itself has none.')
                actions.append(
                    self._move(action, clause) if action.verb == "move" else self._as_own_act(action, clause)
                )
        return tuple(actions)

    def _move(self, action: Action, clause: Clause) -> Action:
        """It is read once for each kind of player, however many ask for it."""
        if not self._moves:
            raise InputError(f'"{action.text}" asks for a move, and this rule has none. Give it under `moves`.')
        name, who = match(action.words[0], self._moves, "move"), action.words[1]
        if (key := (name, who, clause.of_party)) not in self._made:
            self._made[key], move = None, self._moves[name]
            blank = clause._replace(name=name, cause=move.name or name)
            with at_key(f"moves.{name}"):
                self._made[key] = self._call(move.model_copy(update={"who": who or move.who}), blank, counts=True)
        if (call := self._made[key]) is None:
            raise InputError(f'"{name}" asks for itself, and so might never end.')
        return call._replace(only_if=action.only_if, text=action.text)

    def _as_own_act(self, action: Action, clause: Clause) -> Action:
        """A receiver's action that the journey or another rule must carry out."""
        own = action.passed_on
        if own is None or not (own.verb in ("add day", "set day", "turn back") or own.target == SUPPLIES):
            return action
        called = Clause(clause.name, clause.cause, when=own.only_if, do=(own._replace(only_if=ALWAYS),))
        return action._replace(passed_on=None, calls=self._keep(called))

    def _keep(self, clause: Clause) -> str:
        self.called.append(clause._replace(key=f"row {len(self.called)}"))
        return self.called[-1].key

    def _rows(self, table: Mapping[str, RowTable], clause: Clause, is_on: bool, doubts: list[str]) -> tuple[Row, ...]:
        dice = list(walk(clause.roll)) if clause.roll and is_on else []
        is_d100 = any(part.op == "dice" and part.args[1] == constant(100) for part in dice)
        cards = [word for part in dice if part.op == "draw" for word in part.value.words]
        rows = []
        for key, row in table.items():
            with at_key(key):
                actions = self._row(row, clause)
                for first, last in parse_ranges(
                    str(cards.index(match(key, cards, "card")) + 1) if cards else key, is_d100
                ):
                    if first > last:
                        doubts.append(f'the range "{key}" runs backwards. Write it like "{last} to {first}".')
                    else:
                        rows.append((key, Row(first, last, actions)))
        for (key, one), (other_key, other) in pairwise(sorted(rows, key=lambda row: row[1].low)):
            if other.low <= one.high:
                raise KeyedError(other_key, f'overlaps "{key}".')
        return tuple(row for _, row in rows)

    def _row(self, row: RowTable, clause: Clause) -> tuple[Action, ...]:
        """One with a `who` or a `roll` of its own is an act of its own. Time that it costs is lost once."""
        if row.model_fields_set <= {"name", "do"}:
            return (*_count(row), *self._actions(row.do, clause))
        call = self._call(row, clause)
        called = self.called[-1]
        once = [one for one in called.do if one.verb == "delay" and call.verb == "everyone" and not names_used(one)]
        if once:
            self.called[-1] = called._replace(do=tuple(one for one in called.do if one not in once))
        return (*_count(row), call, *once)

    def _call(self, row: RowTable, clause: Clause, counts: bool = False) -> Action:
        verb, when = receivers(row.who) if row.who else ("the same", ALWAYS)
        of_party = bool(find(row.who, ["party"])) if row.who else clause.of_party
        blank = Clause(row.name or clause.name, row.name or clause.cause, of_party, when, key="row")
        called = self._rolling(blank, row)
        if Var("roll", "rolls") in names_used(called):
            raise InputError('"rolls" belongs to the part, and this row is played by itself.')
        called = called._replace(do=(*_count(row), *called.do)) if counts else called
        return Action("the same" if of_party else verb, calls=self._keep(called))


def _count(row: RowTable) -> tuple[Action, ...]:
    return (Action("count", Var("engine", row.name)),) if row.name else ()


def _time(text: Any, reader: Reader, key: str) -> Node:
    if (unit := find(str(text), _BARE_TIMES)) and not find(str(text), reader.scope):
        text = f"1 {_BARE_TIMES[unit]}"
    elif own_unit(str(text).lower()) and not find(str(text), reader.scope):
        text = f"1 {text}"
    try:
        duration = parse_rolled_duration(text)  # "half a day" and "1 day 12 hours" are no expressions
        text = f"({duration.dice}) * {duration.unit} seconds"
    except InputError:
        if re.fullmatch(r"[0-9]+ ?(d|w|months?|rounds?|turns?|watch(es)?)", str(text).lower()):
            raise
    node = reader.read(text, TIME)
    if node.op == "value" and node.value < (key == "every"):
        raise InputError("must be more than 0.")
    return node


def _check_keys(clause: Clause, table: Rolling) -> None:
    """Refuse keys that could have no effect."""
    roll, has_target = clause.roll, clause.has_target
    is_check = roll is not None and roll.kind == TRUTH
    has_total = roll is not None and (has_target or not is_check)
    needs = {"success": is_check, "failure": is_check, "margin": has_target}
    needs |= dict.fromkeys(("on", "advantage", "disadvantage"), has_total)
    for key, met in needs.items():
        if getattr(table, key) and not met:
            raise KeyedError(key, 'needs a `roll` to go with it, such as "d20 + con_bonus >= 12".')
    early = names_used(
        (clause.when, clause.after, clause.every, roll, clause.advantage, clause.disadvantage, clause.onset)
    )
    for name, known in {"result": has_total, "natural": has_total, "margin": has_target}.items():
        if Var("roll", name) in early or (Var("roll", name) in names_used(clause) and not known):
            raise InputError(f'"{name}" is known only in the actions that follow a `roll` that has one.')
    for var in clause.ways_read:
        if var in early or roll is None or not has_total:
            raise InputError("the dice of a `roll` can be read only in the actions that follow it.")
        with at_key("roll"):
            handfuls_of(clause)
    if roll is None:
        return
    is_read = any(var.home == "roll" and var.name != "rolls" for var in names_used(clause))
    if not (table.success or table.failure or table.on or table.margin or is_read):
        raise KeyedError("roll", "nothing comes of it. Add `success`, `failure` or `on`.")


def _check_rows(clause: Clause) -> list[str]:
    """Refuse a row that plain dice never come to. In a check it may be meant for the total, and is a doubt."""
    if clause.roll is None or not clause.on:
        return []
    dice = clause.roll
    if clause.has_target:
        natural, _ = natural_and_rest(clause.roll.args[0])
        dice = summed([(sign * natural[0][0], term) for sign, term in natural])
    if not is_closed(dice) or not isinstance(fall := evaluate(dice, {}), Spread):
        return []
    totals = list(fall.odds())
    for row in clause.on:
        if not any(row.low <= total <= row.high for total in totals):
            problem = f"{fall.text} never comes to {row.high if row.low < totals[0] else row.low}."
            if not clause.has_target:
                raise KeyedError("on", problem)
            return [f'`on` goes by the natural roll, and {problem} For the total, write "ACTION if result >= 20".']
    return []
