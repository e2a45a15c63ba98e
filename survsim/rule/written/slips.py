"""Finds what in the rules in play could never do anything, or could mean two things."""

import difflib
import math
from collections.abc import Iterator

from survsim.notation.names import find
from survsim.rule.views import SCORES, behind
from survsim.rule.written.bounds import ANYTHING, Span, Spans, given, span
from survsim.rule.written.links import COUNTER_HOMES, FROM_0, TRACK_HOMES, Links
from survsim.rule.written.names import BODY, ILLS, STAGE_TRACKS
from survsim.rule.written.nodes import Node, Var, names_in, walk
from survsim.rule.written.script import (
    OUTCOMES,
    RECEIVERS,
    Action,
    Clause,
    Script,
    found_in,
    is_death,
    names_used,
    targets,
)

_HEEDED = (*BODY, *STAGE_TRACKS, "halted", "animals_lost")  # these do something with no rule's help


def faults(links: Links) -> Iterator[str]:
    """What stops a run. The file still loads, so that it can be opened and put right."""
    for name, changers in links.changers.items():
        label, owners = changers[-1][0], {of_party for _, of_party in changers}
        if True in owners and (False in owners or name in links.sheets[0]):
            yield f'rule "{label}": "{name}" cannot belong both to the party and to each character'
        if not isinstance(links.sheets[0].get(name, 0), int):
            yield f'rule "{label}": it cannot change "{name}", which is not a whole number'
    for script in links.scripts:
        checks = (_doubts, _idle_changes, _misspelled_tracks, _unclear_polls, _endings_out_of_reach)
        yield from (f'rule "{script.label}": {fault}' for check in checks for fault in check(script, links))
    tests = list(links.tests_at_0("hp"))
    if "hp" not in links.dies_at and all(test.op in ("==", "!=") for test, _ in tests):
        yield f'"{tests[0][1]}" comes at exactly 0 hit points, and a blow can take them lower. Write "hp <= 0".'


def notes(links: Links, by_distance: bool) -> Iterator[str]:
    for script in links.scripts:
        label, own = script.label, list(script.actions(False))
        spans = links.spans(label)
        for name in (name for name, floor in links.dies_at.items() if not floor):
            if any(one.target == Var("character", name) and _may_lower(one, spans) for one in own):
                yield f'"{label}" does not say what running out of {name} does, so it kills at 0.'
        endings = [*dict(script.each.ends), *(one.ending for one in own if one.verb == "end")]
        if endings and not any(map(is_death, endings)):
            yield f'No ending of "{label}" kills. One that does is called "dead" or "dead of ...".'
        for name in filter(None, (find(name, OUTCOMES) for name in endings)):
            yield f'"{name}" in "{label}" is a character\'s ending. To end the journey, make it the party\'s.'
        if targets(script, "delay") and not by_distance:
            yield f'"{label}" loses or gains time, which counts only on a journey with a `distance`.'
        for action in found_in(script, Action):
            if action.verb == "add" and span(action.amount, _any(links, label), any_knobs=True) == (0, 0):
                yield f'"{label}" changes {action.target.name} by 0, which does nothing. To say so, write "nothing".'
        changed = {var.name for var in targets(script, "add", "set") if var.home in TRACK_HOMES}
        if idle := sorted(name for name in changed if name not in _HEEDED and not _is_read(name, links)):
            yield (
                f'"{label}" changes {" and ".join(idle)}, and no rule in play says what that does. '
                "Give it `stages` or `ends`, or add a ruleset that does."
            )
        if unchanged := sorted(var.name for var in _read_in_vain(script, links) if var.home == "track"):
            yield f'"{label}" reads {" and ".join(unchanged)}, which no rule in play changes.'


def _may_lower(action: Action, spans: Spans) -> bool:
    return action.verb == "set" or bool(span(action.amount, spans)[0] < 0)


def _is_read(name: str, links: Links) -> bool:
    by_files = (var.name for script in links.scripts for var in names_used(script) if var.home in TRACK_HOMES)
    lists = [machine.wiring().reads for machine in links.machines]
    return name in by_files or any(
        reads is None or name in [behind(one.split()[-1]) for one in reads] for reads in lists
    )


def _read_in_vain(script: Script, links: Links) -> list[Var]:
    read = (var for var in names_used(script) if var.home == "track" or var.name in ("fatigue", "exhaustion"))
    return sorted(var for var in read if var.name not in links.changers)


def _any(links: Links, label: str) -> Spans:
    """Bounds that hold on any journey."""
    usual = links.spans(label)

    def of(var: Var) -> Span:
        is_floored = var.home in COUNTER_HOMES or var.name in (*SCORES, *ILLS, *links.changers)
        return FROM_0 if is_floored and usual(var)[0] >= 0 else ANYTHING

    return of


def _doubts(script: Script, links: Links) -> Iterator[str]:
    yield from script.doubts
    for clause in script.clauses:
        yield from clause.doubts
        for action in found_in(clause, Action, into_actions=False):
            if doubt := (action.passed_on or action).doubt:
                yield f'"{action.text}" is unclear: {doubt}'


def _idle_changes(script: Script, links: Links) -> Iterator[str]:
    for action in (*script.actions(False), *script.actions(True)):
        low, high = span(action.amount, _any(links, script.label), any_knobs=True)
        if action.verb == "add" and -1 < low <= high < 1 and (low or high):
            name = action.target.name
            yield (
                f'"{action.text}" never changes {name}, since a fraction is dropped. Make it a chance, as in '
                f'"{name} {"+" if high > 0 else "-"}= 1 if 50%", or count the fractions in a counter of their own.'
            )


def _misspelled_tracks(script: Script, links: Links) -> Iterator[str]:
    for _, name in _read_in_vain(script, links):
        for near in difflib.get_close_matches(name, links.changers, n=1, cutoff=0.8):
            yield f'it reads "{name}", which nothing changes, while "{near}" is changed. Write "{near}" for both.'


def _unclear_polls(script: Script, links: Links) -> Iterator[str]:
    for poll in (part.value for node in found_in(script, Node) for part in walk(node) if part.op == "poll"):
        name = poll.of.name
        if links.polled(poll, script.label) is None:
            rewrite = f'For "{poll.how}", write "highest {name}" or "lowest {name}".'
            yield f"nothing shows whether more {name} is worse. {rewrite}"
    own_acts = [clause for clause in script.clauses if clause.of_party]
    senders = [action._replace(passed_on=None) for action in found_in(tuple(own_acts), Action, into_actions=False)]
    timing = [(one.when, one.after, one.every, one.roll, one.advantage, one.disadvantage) for one in own_acts]
    for node in found_in((script.party, *senders, *timing), Node):
        for name in _unpolled(node):
            if name in links.changers and name not in links.of_party:
                rewrite = f'In a part for the party, write "highest {name}" or "total {name}".'
                yield f'"{name}" differs by character. {rewrite}'


def _unpolled(node: Node) -> Iterator[str]:
    if node.op == "name" and node.value.home == "track":
        yield node.value.name
    for arg in node.args if node.op != "poll" else ():
        yield from _unpolled(arg)


def _endings_out_of_reach(script: Script, links: Links) -> Iterator[str]:
    spans = _any(links, script.label)
    for ending, condition in (*script.each.ends, *script.party.ends):
        for var in sorted(names_in(condition)):
            low, high = _range_between_acts(var, script, links)
            can_hold = [span(condition, given(spans, var, own), True)[1] for own in ((low, high), ANYTHING)]
            if can_hold == [0, 1]:
                if not span(condition, given(spans, var, (-math.inf, high)), True)[1]:
                    cause = f"its limit holds it to {high}. Raise the limit, or end it sooner."
                else:
                    cause = (
                        f"it stops at 0, and is at least {low} once an act is done. "
                        f'End it at "{var.name} <= {low}", or take away last.'
                    )
                yield f'the ending "{ending}" can never come: {var.name} never gets there, since {cause}'


def _range_between_acts(var: Var, script: Script, links: Links) -> Span:
    """Bounds on a counter or track at the moments when endings are judged, however the knobs are turned."""
    floor = _any(links, script.label)(var)[0]
    by_files = {one.label for one in links.scripts}
    if var.home in COUNTER_HOMES:
        scripts, start = [script], dict((*script.each.start, *script.party.start))[var]
        first = span(start, _any(links, script.label), any_knobs=True)
        if any(clause.event and var.name in clause.event.model_fields for clause in script.clauses):
            return floor, math.inf
    elif (
        var.home in TRACK_HOMES
        and var.name in links.changers
        and all(label in by_files for label, _ in links.changers[var.name])
    ):
        starts = [sheet.get(var.name, 0) for sheet in links.sheets]
        scripts, first = list(links.scripts), (min(starts), max(starts))
    else:
        return floor, math.inf
    if var.name in links.staged:
        return floor, math.inf

    def after_any_act(before: Span) -> Span:
        ends = [first, *(end for one in scripts for end in _after_acts(var, one, before, _any(links, one.label)))]
        return max(floor, min(low for low, _ in ends)), max(high for _, high in ends)

    limits = [_limit(var, one, _any(links, one.label)) for one in scripts]
    highest = max([first[1], *(limit for limit in limits if limit < math.inf)])
    low, high = after_any_act((floor, highest))
    if high <= highest and highest in limits:
        return low, highest
    return after_any_act((floor, math.inf))[0], math.inf


def _is_same(one: Var, other: Var) -> bool:
    return one == other or (one.name == other.name and one.home in TRACK_HOMES and other.home in TRACK_HOMES)


def _limit(var: Var, script: Script, spans: Spans) -> float:
    limits = (node for own, node in (*script.each.limits, *script.party.limits) if _is_same(own, var))
    return min((span(node, spans, any_knobs=True)[1] for node in limits), default=math.inf)


def _after_acts(var: Var, script: Script, before: Span, spans: Spans) -> Iterator[Span]:
    """Bounds on it after each act that changes it, and wherever the act is broken off for another's."""
    floor, limit = before[0], _limit(var, script, spans)
    for actions in (actions for clause in script.clauses for actions in _acts(clause)):
        (low, high), changed = before, False
        for action in actions:
            if action.verb in RECEIVERS and changed:
                yield low, high
            if action.verb in ("add", "set") and _is_same(action.target, var):
                least, most = span(action.amount, spans, any_knobs=True)
                least, most = (end if math.isinf(end) else math.trunc(end) for end in (least, most))
                least, most = (low + least, high + most) if action.verb == "add" else (least, most)
                least = max(floor, min(least, low) if limit < math.inf and least > limit else least)
                most = max(floor, min(most, max(high, limit)))
                is_sure = span(action.only_if, spans, any_knobs=True)[0]
                low, high = (least, most) if is_sure else (min(low, least), max(high, most))
                changed = True
        if changed:
            yield low, high


def _acts(clause: Clause) -> Iterator[tuple[Action, ...]]:
    """Each list of actions that may be taken in one act."""
    outcomes = [(), clause.success, clause.failure, *(row.actions for row in (*clause.on, *clause.margin))]
    yield from (actions + clause.do for actions in outcomes)
    yield clause.onset
    yield from ((action.passed_on,) for action in found_in(clause, Action) if action.passed_on)
