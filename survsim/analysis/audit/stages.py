"""Stages and deaths that a rule names and nobody can come to."""

import dis
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType

from survsim.analysis.audit.findings import DISARMED, UNTIDY, AuditLog, Evidence
from survsim.analysis.audit.proofs import HORIZON, ProofSearch
from survsim.analysis.audit.trials import Trials
from survsim.analysis.transitions import any_ration, endless, left_out
from survsim.engine.exact.reach import Move, Reach, reach
from survsim.engine.journey.plan import Plan
from survsim.notation.names import listed
from survsim.rule.base import Rule
from survsim.rule.guard import _nested
from survsim.rule.stages import FINE, Rung, Stage
from survsim.rule.written.bounds import span
from survsim.rule.written.script import Action, Script, found_in, is_death, names_used

BUDGET = 10_000_000  # numbers moved
CHART = ("--chart", "stages.svg", "--kind", "stages")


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


def audit_stages(trials: Trials, met: Sequence[Move], has_rolls: bool, log: AuditLog) -> None:
    """`met` holds the changes of stage that are already known to happen."""
    journey = trials.scenario.journey
    log.tried.append("Every stage that a rule names, on a mix of rations and of this journey's days and events.")
    seen = {(machine, stage.name) for machine, _, stage in met}
    missing: dict[str, list[str]] = {}
    waiting = []
    for label, stages, waits_on_others in _staged_rules(Plan(journey, trials.tables)):
        waiting.append(waits_on_others)
        if names := [name for name in stages if (label, name) not in seen]:
            if any(label == other for other, _ in seen) and not waits_on_others:
                missing[label] = names
            else:
                log.not_tried.append(f"{label} never came to {_quoted(names)}, but may in another scenario.")
    # A rule that this journey never sets off has no hole, and a ration that never kills says as much already.
    seeks_death = any(map(_means_to_kill, journey.scripts)) and not any(waiting) and (has_rolls or bool(met))
    seeks_death &= not any(to.rung == Rung.DEAD for *_, to in met) and not any(
        one.kind == "never kills" for one in log.findings
    )
    if not missing and not seeks_death:
        return

    def unmet(found: Reach) -> dict[str, list[str]]:
        reached = {(machine, stage.name) for machine, stage in found.stages}
        left = {label: [name for name in names if (label, name) not in reached] for label, names in missing.items()}
        return {label: names for label, names in left.items() if names}

    def is_enough(found: Reach) -> bool:
        return not unmet(found) and (bool(found.causes) or not seeks_death)

    shares = any_ration(journey)
    found = reach(endless(journey, HORIZON), trials.tables, BUDGET, shares, is_enough)
    search = ProofSearch({}, found, left_out(journey))
    rations = ", on any mix of rations from none to double" * bool(shares)
    if seeks_death and not found.causes and search.is_settled and (trial := trials.show({})).alive == 1:
        text = f"The rules have a way to kill, but for this party in this weather {search.claim()}{rations}."
        log.found("unreachable", text + search.caveat, search.method, DISARMED, [trial.evidence()], [])
    for label, names in unmet(found).items():
        if search.left_out or not search.is_settled:
            why = search.caveat or " Too much can happen to settle it."
            log.not_tried.append(f"Whether {label} can ever come to {_quoted(names)}.{why}")
            continue
        when = "can never come" if found.closed else f"cannot come within {HORIZON} days"
        text = (
            f"Under {label}, this party {when} to {_quoted(names)} in this weather{rations}. "
            "The command draws the stages that it does come to."
        )
        run = trials.base.evidence()
        log.found("unreachable", text, search.method, UNTIDY, [Evidence("run", {}, [*run.words, *CHART], {})], [])


def _means_to_kill(script: Script) -> bool:
    changes = (one.amount for one in found_in(script, Action) if one.verb == "add" and one.target.name == "hp")
    takes_hp = (span(amount, lambda var: (0, math.inf))[0] < 0 for amount in changes)
    return any(map(is_death, script.endings(False))) or any(takes_hp)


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
