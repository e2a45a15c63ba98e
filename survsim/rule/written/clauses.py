"""Reads one clock of a rule: its trigger, its timing, its roll and what comes of it."""

import math
import re
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from survsim.errors import InputError
from survsim.notation.names import find
from survsim.notation.text import tidy
from survsim.notation.time import DAY, parse_rolled_duration
from survsim.rule.fields import KeyedError, at_key
from survsim.rule.written.actions import read_actions
from survsim.rule.written.model import Timed
from survsim.rule.written.names import OF_THE_ROLL
from survsim.rule.written.nodes import TIME, TRUTH, Node, Var, constant, evaluate, is_closed, summed, walk
from survsim.rule.written.reader import Reader
from survsim.rule.written.saves import as_roll, natural_and_rest
from survsim.rule.written.script import Clause, Row, names_used
from survsim.rule.written.spread import Spread

_BARE_TIMES = {unit: unit for unit in ("minute", "hour", "day", "week")}
_BARE_TIMES |= {"hourly": "hour", "daily": "day", "weekly": "week"}


def read_clause(blank: Clause, table: Timed, reader: Reader) -> Clause:
    """Fill in a clause that has its name, its event and the trigger that stands if the table gives none."""
    read: dict[str, Any] = {"cause": table.cause or blank.cause, "heeds_penalties": table.penalties}
    doubts: list[str] = []
    for key, kind in {"when": TRUTH, "advantage": TRUTH, "disadvantage": TRUTH, "after": TIME, "every": TIME}.items():
        if (text := getattr(table, key)) is not None:
            with at_key(key):
                read[key] = _time(text, reader, key) if kind == TIME else reader.read(text, kind, fixed=True)
    for key in ("success", "failure", "do", "onset"):
        with at_key(key):
            read[key] = read_actions(getattr(table, key), reader)
    if table.roll is not None:
        with at_key("roll"):
            read["roll"] = as_roll(reader.read(table.roll), table.penalties and not reader.of_party)
    dice = [part for part in walk(read["roll"]) if part.op == "dice"] if "roll" in read else []
    for key in ("on", "margin"):
        is_d100 = key == "on" and any(part.args[1] == constant(100) for part in dice)
        with at_key(key):
            read[key] = _rows(getattr(table, key), reader, is_d100, doubts)
    clause = blank._replace(**read)
    if clause.every is None and clause.after is None and clause.event is None:
        clause = clause._replace(every=constant(DAY, TIME))
    _check_keys(clause, table)
    return clause._replace(doubts=(*doubts, *_check_rows(clause)))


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


def _rows(table: Mapping[str, list[str]], reader: Reader, is_d100: bool, doubts: list[str]) -> tuple[Row, ...]:
    rows = []
    for key, texts in table.items():
        with at_key(key):
            actions = read_actions(texts, reader)
            for run in tidy(key, "a range").split(","):
                first, last = _range(re.sub(r"(?<![0-9])00(?![0-9])", "100", run) if is_d100 else run)
                if first > last:
                    doubts.append(f'the range "{key}" runs backwards. Write it like "{last} to {first}".')
                else:
                    rows.append((key, Row(first, last, actions)))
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
    return int(run[1]), int(run[2] or run[1])


def _check_keys(clause: Clause, table: Timed) -> None:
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
    if roll is None:
        if not clause.do and (table.every is not None or table.after is not None):
            raise KeyedError("after" if table.every is None else "every", "needs a `roll` or a `do` to go with it.")
        return
    is_read = any(Var("roll", name) in names_used(clause) for name in OF_THE_ROLL)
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
