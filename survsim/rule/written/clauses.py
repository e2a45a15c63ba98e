"""One clock of a rule: its trigger, its timing, its roll and what comes of it."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import combinations
from typing import Any, NamedTuple

from survsim.errors import InputError
from survsim.notation.names import find
from survsim.notation.text import tidy
from survsim.notation.time import DAY, parse_rolled_duration
from survsim.rule.events import Event
from survsim.rule.fields import KeyedError, under
from survsim.rule.written.actions import Action, read_actions
from survsim.rule.written.model import Timed
from survsim.rule.written.names import OF_THE_ROLL
from survsim.rule.written.nodes import (
    ALWAYS,
    NEVER,
    NUMBER,
    TIME,
    TRUTH,
    Node,
    apply,
    constant,
    evaluate,
    is_rolled,
    names_in,
    walk,
)
from survsim.rule.written.reader import Reader, as_kind
from survsim.rule.written.spread import Spread

OVER, UNDER = (">=", ">"), ("<=", "<")
_BARE_TIMES = {unit: unit for unit in ("minute", "hour", "day", "week")}
_BARE_TIMES |= {"hourly": "hour", "daily": "day", "weekly": "week"}


class Row(NamedTuple):
    low: float
    high: float
    actions: tuple[Action, ...]

    def holds(self, value: Any) -> Any:
        return (self.low == -math.inf or value >= self.low) & (self.high == math.inf or value <= self.high)


class Clause(NamedTuple):
    name: str
    cause: str
    when: Node = ALWAYS
    event: type[Event] | None = None
    after: Node | None = None
    every: Node | None = None  # None acts once
    roll: Node | None = None  # a check has its dice on the left, penalties included
    advantage: Node = NEVER
    disadvantage: Node = NEVER
    success: tuple[Action, ...] = ()
    failure: tuple[Action, ...] = ()
    on: tuple[Row, ...] = ()
    margin: tuple[Row, ...] = ()
    do: tuple[Action, ...] = ()
    onset: tuple[Action, ...] = ()
    needs_total: bool = False  # more than whether the check was passed

    @property
    def acts(self) -> bool:
        return bool(self.roll or self.do)


def just_passing(op: str, target: int) -> int:
    """The whole total that passes a check by the least."""
    return target + (op == ">") - (op == "<")


@contextmanager
def at(key: str) -> Iterator[None]:
    """Errors raised inside name this key."""
    try:
        yield
    except InputError as error:
        raise under(key, error) from None


def found_in(value: Any, kind: type) -> Iterator[Any]:
    """Every `kind` in nested tuples. Neither a node nor what an action passes on is looked into."""
    if isinstance(value, kind):
        yield value
    if isinstance(value, tuple) and not isinstance(value, Node):
        for item in value[:-1] if isinstance(value, Action) else value:
            yield from found_in(item, kind)


def names_used(value: Any) -> set[str]:
    return {name for node in found_in(value, Node) for name in names_in(node)}


def rewritten(value: Any, change: Callable[[Node], Node]) -> Any:
    """Nested tuples with each node in them changed."""
    if isinstance(value, Node):
        return change(value)
    if isinstance(value, Action):
        return value._replace(amount=change(value.amount), only_if=change(value.only_if))
    if not isinstance(value, tuple):
        return value
    items = [rewritten(item, change) for item in value]
    return type(value)(*items) if hasattr(value, "_fields") else tuple(items)


def read_clause(blank: Clause, table: Timed, reader: Reader, of_character: Reader) -> Clause:
    """Fill in a clause that has its name, its event and the trigger that stands if the table gives none."""
    read: dict[str, Any] = {}
    for key, kind in {"when": TRUTH, "advantage": TRUTH, "disadvantage": TRUTH, "after": TIME, "every": TIME}.items():
        if (text := getattr(table, key)) is not None:
            with at(key):
                read[key] = _time(text, reader, key) if kind == TIME else reader.read(text, kind, fixed=True)
    for key in ("success", "failure", "do", "onset"):
        with at(key):
            read[key] = read_actions(getattr(table, key), reader, of_character)
    for key in ("on", "margin"):
        with at(key):
            read[key] = _rows(getattr(table, key), lambda texts: read_actions(texts, reader, of_character))
    clause = blank._replace(**read, cause=table.cause or blank.cause)
    if table.roll is not None:
        with at("roll"):
            clause = clause._replace(roll=_roll(reader.read(table.roll), table.penalties and not reader.of_party))
    if clause.every is None and clause.after is None and clause.event is None:
        clause = clause._replace(every=constant(DAY, TIME))
    if reader.of_party and any(name.startswith(("best ", "worst ")) for name in names_used(clause)):
        clause = clause._replace(when=apply("and", TRUTH, clause.when, reader.read("standing > 0")))
    _check(clause, table)
    return clause._replace(needs_total=bool(clause.on or clause.margin or names_used(clause) & set(OF_THE_ROLL)))


def _time(text: Any, reader: Reader, key: str) -> Node:
    if (unit := find(str(text), _BARE_TIMES)) and not find(str(text), reader.scope):
        text = f"1 {_BARE_TIMES[unit]}"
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


def _roll(node: Node, heeds: bool) -> Node:
    if not is_rolled(node):
        raise InputError('has no dice. Write it like "d20" or "d20 + con_bonus >= 12", or use `when` and `do`.')
    if node.op not in OVER + UNDER:
        return node if node.kind == TRUTH else as_kind(node, NUMBER)
    op, (dice, target) = node.op, node.args
    if not is_rolled(dice):
        op, dice, target = op.translate(str.maketrans("<>", "><")), target, dice
    is_d20 = any(part.op == "dice" and part.args[1] == constant(20) for part in walk(dice))
    for track in ("penalty", "d20_penalty")[: heeds + (heeds and is_d20)]:
        dice = apply("-" if op in OVER else "+", NUMBER, dice, Node("name", NUMBER, value=track))
    return Node(op, TRUTH, (dice, target))


def _rows(table: Mapping[str, list[str]], read: Callable[[list[str]], tuple[Action, ...]]) -> tuple[Row, ...]:
    rows = []
    for key, texts in table.items():
        with at(key):
            actions = read(texts)
            rows += [(key, Row(*_range(run), actions)) for run in tidy(key, "a range").split(",")]
    for (key, one), (other_key, other) in combinations(rows, 2):
        if one.low <= other.high and other.low <= one.high:
            raise KeyedError(other_key, f'overlaps "{key}".')
    return tuple(row for _, row in rows)


def _range(text: str) -> tuple[float, float]:
    number = r"([-+]?[0-9]+)"
    text = text.replace(" ", "").replace("≥", ">=").replace("≤", "<=")
    if end := re.fullmatch(rf"{number}(?:\+|ormore)|>={number}", text):
        return int(end[1] or end[2]), math.inf
    if end := re.fullmatch(rf"{number}(?:-|orless)|<={number}", text):
        return -math.inf, int(end[1] or end[2])
    run = re.fullmatch(rf"{number}(?:(?:-|to|\.\.){number})?", text)
    if not run:
        raise InputError('is no range. Write it like 1, 2-9, "10 or more" or "-5 or less".')
    ends = int(run[1]), int(run[2] or run[1])
    return min(ends), max(ends)


def _check(clause: Clause, table: Timed) -> None:
    """Refuse keys that could have no effect."""
    roll = clause.roll
    has_target = roll is not None and roll.op in OVER + UNDER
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
        if name in early or (name in names_used(clause) and not known):
            raise InputError(f'"{name}" is known only in the actions that follow a `roll` that has one.')
    if roll is None:
        if not clause.do and (table.every is not None or table.after is not None):
            raise KeyedError("after" if table.every is None else "every", "needs a `roll` or a `do` to go with it.")
        return
    if not (table.success or table.failure or table.on or table.margin or names_used(clause) & set(OF_THE_ROLL)):
        raise KeyedError("roll", "nothing comes of it. Add `success`, `failure` or `on`.")
    dice = roll.args[0] if has_target else roll
    if clause.on and not names_in(dice) - {"penalty", "d20_penalty"}:
        fall = evaluate(dice, dict.fromkeys(names_in(dice), 0))
        totals = (
            [value + (0 if has_target else fall.plus) for value, _ in fall.table] if isinstance(fall, Spread) else []
        )
        for row in clause.on:
            if totals and not any(row.low <= total <= row.high for total in totals):
                raise KeyedError("on", f"{fall.text} never comes to {row.high if row.low < totals[0] else row.low}.")
