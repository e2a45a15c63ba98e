"""Stages that a rule names and nobody can come to."""

import dis
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType

from survsim.analysis.audit.findings import AuditLog
from survsim.analysis.transitions import any_ration, endless
from survsim.engine.exact.reach import Move, Reach, reach
from survsim.engine.journey.plan import Plan
from survsim.engine.tables.cache import Tables
from survsim.notation.names import listed
from survsim.rule.base import Rule
from survsim.rule.guard import _nested
from survsim.rule.stages import FINE, Rung, Stage
from survsim.rule.written.script import names_used
from survsim.scenario.journey import Journey

HORIZON = 120  # days
BUDGET = 30_000_000  # numbers moved


def named(rule: Rule) -> list[str]:
    """The living stages that its `stage` method spells out, or can get at by name."""
    method = type(rule).stage
    if not rule.defines("stage") or not isinstance(method, FunctionType):
        return []
    codes, seen = list(_nested(method.__code__)), set[int]()
    held = [method.__globals__.get(name, getattr(rule, name, None)) for code in codes for name in code.co_names]
    living = [stage.name for stage in _within(held, seen) if stage != FINE and stage.rung != Rung.DEAD]
    return list(dict.fromkeys([*living, *(name for code in codes for name in _spelled(code))]))


def _within(value: object, seen: set[int]) -> Iterator[Stage]:
    if isinstance(value, Stage):
        yield value
    elif id(value) not in seen and not callable(value) and not isinstance(value, ModuleType):
        seen.add(id(value))
        items = value if isinstance(value, (tuple, list, Mapping)) else getattr(value, "__dict__", ())
        for item in items.values() if isinstance(items, Mapping) else items:
            yield from _within(item, seen)


def _spelled(code: CodeType) -> list[str]:
    """Each name in a `Stage("name")`, where the name is whole and not the start of a longer text."""
    steps = [one for one in dis.get_instructions(code) if one.opname != "PUSH_NULL"]
    return [
        name.argval
        for (maker, name), (_, after) in pairwise(pairwise(steps))
        if maker.argval == "Stage"
        and name.opname == "LOAD_CONST"
        and isinstance(name.argval, str)
        and (after.opname in ("CALL", "PRECALL") or after.argval in ("Rung", "survsim"))
    ]


def audit_stages(journey: Journey, met: Sequence[Move], tables: Tables, log: AuditLog) -> None:
    """`met` holds the changes of stage that are already known to happen."""
    log.tried.append("Every stage that a rule names, on any mix of rations and of this journey's days and events.")
    seen = {(machine, stage.name) for machine, _, stage in met}
    missing: dict[str, list[str]] = {}
    for label, stages, waits_on_others in _staged_rules(Plan(journey, tables)):
        if names := [name for name in stages if (label, name) not in seen]:
            if any(label == other for other, _ in seen) and not waits_on_others:
                missing[label] = names
            else:
                log.not_tried.append(f"{label} never came to {_quoted(names)}, but may in another scenario.")
    if not missing:
        return

    def unmet(found: Reach) -> dict[str, list[str]]:
        reached = {(machine, stage.name) for machine, stage in found.stages}
        left = {label: [name for name in names if (label, name) not in reached] for label, names in missing.items()}
        return {label: names for label, names in left.items() if names}

    found = reach(endless(journey, HORIZON), tables, BUDGET, any_ration(journey), lambda found: not unmet(found))
    for label, names in unmet(found).items():
        if found.closed or found.days == HORIZON:
            when = "can never come" if found.closed else f"cannot come within {HORIZON} days"
            sentence = f"under {label}, this party {when} to {_quoted(names)} in this weather, on any rations or rolls"
            log.found("unreachable", sentence, "proved" if found.closed else "searched")
        else:
            log.not_tried.append(f"Too many states to settle whether {label} can come to {_quoted(names)}.")


def _staged_rules(plan: Plan) -> Iterator[tuple[str, list[str], bool]]:
    """Each rule, its stages, and whether it waits on an event that the scenario lacks, a store or another's track."""
    links, events = plan.links, [event for occasion in plan.journey.occasions for event in occasion.events]

    def lacks_events(kinds: Iterable[type]) -> bool:
        return not all(any(isinstance(event, kind) for event in events) for kind in kinds)

    for machine in plan.machines:
        sources = machine.layout.party_sources + machine.layout.member_sources
        senses_others = any(source.kind in ("left", "track", "staged") for source in sources)
        yield machine.rule.label, named(machine.rule), senses_others or lacks_events(machine.wiring.events)
    for script in links.scripts:
        by_others = {
            name for name, changers in links.changers.items() if any(one != script.label for one, _ in changers)
        }
        senses_others = any(home == "store" or name in by_others for home, name in names_used(script))
        stages = [level.stage.name for level in (*script.each.levels, *script.party.levels)]
        yield script.label, stages, senses_others or lacks_events(one.event for one in script.clauses if one.event)


def _quoted(names: Sequence[str]) -> str:
    return listed(f'"{name}"' for name in names)
