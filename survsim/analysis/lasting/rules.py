"""How long a rule takes to end for one character, on a day that never changes."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from survsim.analysis.lasting.distribution import Lasting
from survsim.analysis.lasting.search import CUT, TOO_MANY, Moves, reached, solved
from survsim.engine.exact.absorbing import Move, RuleChain
from survsim.engine.exact.forward import ALLOWANCE
from survsim.engine.journey.plan import Plan
from survsim.engine.play.blame import blaming
from survsim.engine.tables.cache import Tables
from survsim.errors import InputError, RuleError, TooLargeError
from survsim.notation.names import find
from survsim.notation.time import DAY, HOUR, MINUTE, Seconds
from survsim.rule.base import Rule
from survsim.rule.written.model import RuleFile
from survsim.rule.written.names import entry_of
from survsim.rule.written.ruleset import WrittenRule
from survsim.rule.written.script import names_used
from survsim.rules import catalog
from survsim.scenario.journey import RATIONED, Journey, Occasion
from survsim.scenario.overrides import leaves
from survsim.scenario.scenario import Scenario
from survsim.scenario.tables import Character, Conditions

_UNCHANGING = {"duration": "1 day", "water": {"ration": "none"}, "food": {"ration": "none"}}
_UNITS = {DAY: "days", HOUR: "hours", MINUTE: "minutes", 1: "seconds"}


def rule_lasts(source: str | Rule | type[Rule], changes: Mapping[str, Any]) -> Lasting:
    """`source` is a rule, the name of a ruleset or the path of a rule file. There is no water or food unless set."""
    plan, label = _plan(source, changes)
    rule, file = plan.journey.parts[0][0], next(iter(plan.files), None)
    counters = file.program.script.counters if file else []
    finals = {var.name: file.program.slot_of(var) for var in counters if file and var not in file.program.counted}
    with blaming(label):
        moves = reached(RuleChain(plan, ALLOWANCE, finals, TOO_MANY), plan.budget)
    every_move = [move for row in moves.values() for move in row]
    if not any(isinstance(move.to, str) for move in every_move):
        has_acted = any(move.ticks for move in every_move)
        raise InputError(
            f'"{label}" {"never comes to an ending" if has_acted else "never acts"} for {_setting(rule, changes)}. '
            + "A counter stops at 0 and at its limit, and endings are judged once an act is done. " * has_acted
            + 'Set what triggers it, as in temperature="100 F" or water="half".'
        )
    unit, size, counted = _unit(rule, every_move)
    lasting = solved(moves, lambda move: move.seconds // size if size else move.ticks)
    reading, spreads = [f"{label}, for {_setting(rule, changes)}", counted], {}
    for name in dict.fromkeys(
        [*(var.name for var in counters), *sorted({name for move in every_move for name in move.counts})]
    ):
        try:
            spreads[name] = _spread(moves, name, is_final=name in finals)
        except (RuleError, TooLargeError):  # its amounts are not whole numbers from 0 up, or are too many
            reading.append(f'the spread of "{name}" cannot be worked out')
    ceilings = file.program.ceilings.items() if file else ()
    reading += [
        f"{name} is counted up to {most}" for (_, name), most in ceilings if name in finals and most in spreads[name]
    ]
    endings = {name: chance for name, chance in sorted(lasting.endings.items()) if name != CUT}
    return replace(lasting, name=label, unit=unit, reading="; ".join(reading), endings=endings, counters=spreads)


def _plan(source: str | Rule | type[Rule], changes: Mapping[str, Any]) -> tuple[Plan, str]:
    rules = {source: catalog.inline(source, {}, None)} if isinstance(source, str) else source
    scenario = Scenario(rules=rules, party=_party(rules), **_UNCHANGING)
    (ruleset,) = scenario.rules.values()
    label, keys = ruleset.label, {_key(path, ruleset): value for path, value in leaves(changes)}
    reads = {name for part, _ in scenario.journey.parts for name in part.wiring().reads or ()}
    for store in RATIONED:  # one that is not set is empty
        if f"{store}_left" in reads and not any(find(key.partition(".")[0], [store]) for key in keys):
            keys[f"{store}.carried"] = "none"
    journey = scenario.set(keys).journey
    if len(journey.parts) != 1:
        raise InputError(
            f'"{label}" needs a party and a journey, so it has no length of its own. Run a scenario instead.'
        )
    plan = Plan(_with_own_events(journey), Tables(), alone=True)
    if plan.reads_today or plan.weather.is_rolled or journey.gauges:
        raise InputError(
            f'"{label}" rests on the date, the hour or rolled weather, and so needs a journey. Run a scenario instead.'
        )
    if any(not any(one.ending for side in file.program.standings.values() for one in side) for file in plan.files):
        raise InputError(f'"{label}" has no ending. Give it one, as in ends = {{ dead = "exhaustion >= 6" }}.')
    return plan, ruleset.shown_name


def _party(rules: Any) -> dict[str, str]:
    """The one character has the role that the rule names, if it names one."""
    files = [catalog.ruleset(*entry) for entry in rules.items()] if isinstance(rules, dict) else []
    named = (var for file in files if isinstance(file, WrittenRule) for var in names_used(file.book.script))
    return {"name": min(filter(None, map(entry_of, named)), default="Traveller")}


def _with_own_events(journey: Journey) -> Journey:
    """A rule file's events befall at the start."""
    kinds = (kind for rule, _ in journey.parts if isinstance(rule, WrittenRule) for kind in rule.wiring().events)
    own = (Occasion(kind.kind or "", (kind(),), (), False, (0,), None, False, None, None, None) for kind in kinds)
    return replace(journey, occasions=tuple(own))


def _spread(moves: Moves, name: str, is_final: bool) -> dict[int, float]:
    """Of a counter's value at the end, or of all that is counted on the way."""
    if not is_final:
        return {value: chance for value, chance in enumerate(solved(moves, partial(_amount, name)).pmf()) if chance}

    def by_value(move: Move) -> Move:
        return move._replace(to=str(move.counts[name])) if move.to != CUT and isinstance(move.to, str) else move

    endings = solved({at: list(map(by_value, row)) for at, row in moves.items()}, lambda move: 0).endings
    return dict(sorted((int(value), chance) for value, chance in endings.items() if value != CUT and chance))


def _amount(name: str, move: Move) -> Any:
    return move.counts.get(name, 0)


def _key(path: tuple[str, ...], ruleset: Rule) -> str:
    """The key in a scenario. A bare name may be of the sheet, the day or a ration, and is otherwise the rule's own."""
    key, words = ".".join(path), ruleset.vocabulary()
    if find(path[0], ("party", "rules", "stores")) or (find(path[0], RATIONED) and len(path) > 1):
        return key
    if find(path[0], ("sheet", "conditions")):
        return key if find(path[0], ("conditions",)) else ".".join(("party", *path[1:]))
    if find(key, RATIONED):
        return f"{key}.ration"
    if not find(key, {*type(ruleset).model_fields, *RuleFile.model_fields}):
        if find(key, {*Character.model_fields, *words.sheet.model_fields} - {"count"}):
            return f"party.{key}"
        if find(key, {*Conditions.model_fields, *words.conditions.model_fields}):
            return f"conditions.{key}"
    return f"rules.{ruleset.label}.{key}"


def _unit(rule: Rule, moves: list[Move]) -> tuple[str, int, str]:
    """The unit's name, its length in seconds (0 counts rolls), and how that is put to the user."""
    wiring = rule.wiring()
    file = rule.book.file if isinstance(rule, WrittenRule) else None
    named = file.unit if file else None
    if not (file.parts if file else len(wiring.clocks) > 1 or wiring.hooks & {"dawn", "morning"}):
        return named or "rolls", 0, f"counted in {named or 'rolls'}, the last included"
    step = math.gcd(*(move.seconds for move in moves)) or DAY
    if named:
        return named, step, f"counted in {named} of {Seconds(step)}" if step != DAY else f"counted in {named}"
    size = next(size for size in _UNITS if step % size == 0)
    return _UNITS[size], size, f"counted in {_UNITS[size]}"


def _setting(rule: Rule, changes: Mapping[str, Any]) -> str:
    reads = rule.wiring().reads
    given = [path[0] for path, _ in leaves(changes)]
    lacks = [store for store in ("water", "food") if (reads is None or store in reads) and not find(store, given)]
    shown = [f"{'.'.join(path)} = {value}" for path, value in leaves(changes)]
    withs = [*([f"no {' or '.join(lacks)}"] if lacks else []), *shown]
    return "the default character" + (f" with {', '.join(withs)}" if withs else "")
