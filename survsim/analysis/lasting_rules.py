"""How long a rule takes to end for one character, with no party and no journey."""

import math
import random
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from survsim.analysis.lasting import Lasting
from survsim.analysis.lasting_search import CUT, Moment, Move, Moves, chain, count_ahead, reached, scout
from survsim.engine.acts import Scouting
from survsim.engine.bout import Parts
from survsim.engine.census import Census
from survsim.engine.positions import Situation, blaming
from survsim.engine.steps import Steps
from survsim.errors import InputError, RuleError, TooLargeError
from survsim.notation.names import find
from survsim.notation.time import DAY, HOUR, MINUTE, Seconds
from survsim.rule.base import PartyRule, Rule
from survsim.rule.stages import Rung
from survsim.rule.views import Day, Party, Who
from survsim.rule.written.model import RuleFile
from survsim.rule.written.ruleset import CharacterMachine
from survsim.rule.written.together import Together
from survsim.rules import catalog
from survsim.scenario.journey import RATIONED, Journey, as_at_start, needs
from survsim.scenario.overrides import leaves
from survsim.scenario.scenario import Scenario
from survsim.scenario.tables import Character, Conditions

LAVISH = 200  # falls of one act
_UNITS = {DAY: "days", HOUR: "hours", MINUTE: "minutes", 1: "seconds"}


def rule_lasts(source: str | Rule | type[Rule], changes: Mapping[str, Any]) -> Lasting:
    """`source` is a rule, the name of a ruleset or the path of a rule file. There is no water or food unless set."""
    unfed = {store: {"ration": "none"} for store in RATIONED}
    rules = {source: catalog.inline(source, {}, None)} if isinstance(source, str) else source
    scenario = Scenario(rules=rules, duration="1 day", **unfed)
    (ruleset,) = scenario.rules.values()
    scenario = scenario.set({_key(path, ruleset): value for path, value in leaves(changes)})
    machine = _only_machine(scenario.journey, ruleset.label)
    with blaming(machine):
        moves, start = _explore(machine, scenario.journey)
    if not any(move.ticks or isinstance(move.to, str) for row in moves.values() for move in row):
        raise InputError(
            f'"{ruleset.label}" never acts for {_setting(machine, changes)}. '
            'Set what triggers it, as in temperature="100 F" or water="half".'
        )
    unit, size, counted = _unit(machine, moves)
    lasting = chain(start, moves, lambda move: move.seconds // size if size else move.ticks)
    reading, counters = [f"{ruleset.label}, for {_setting(machine, changes)}", counted], {}
    for name in _counted(machine, moves):
        try:
            odds = chain(start, moves, partial(_amount, name)).pmf()
            counters[name] = {value: chance for value, chance in enumerate(odds) if chance}
        except (RuleError, TooLargeError):  # its amounts are not whole numbers from 0 up, or are too many
            reading.append(f'the spread of "{name}" cannot be worked out')
    if isinstance(machine, CharacterMachine):
        ceilings = machine.program.ceilings.items()
        reading += [
            f"{name} is counted up to {most}"
            for name, most in ceilings
            if name not in machine.program.tallies and most in counters.get(name, ())
        ]
    endings = {name: chance for name, chance in lasting.endings.items() if name != CUT}
    return replace(
        lasting, name=ruleset.label, unit=unit, reading="; ".join(reading), endings=endings, counters=counters
    )


def _amount(name: str, move: Move) -> Any:
    return move.counts.get(name, 0)


def _key(path: tuple[str, ...], ruleset: Rule) -> str:
    """The key in a scenario. A bare name may be of the sheet, the day or a ration, and is otherwise the rule's own."""
    key, words = ".".join(path), ruleset.vocabulary()
    if find(path[0], ("party", "rules")) or (find(path[0], RATIONED) and len(path) > 1):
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


def _only_machine(journey: Journey, label: str) -> Rule:
    if len(journey.parts) != 1:
        raise InputError(
            f'"{label}" needs a party and a journey, so it has no length of its own. Run a scenario instead.'
        )
    machine = journey.parts[0][0]
    if not isinstance(machine, CharacterMachine):
        return machine
    if not machine.program.script.ends and not machine.program.script.changes("end"):
        raise InputError(f'"{label}" has no ending. Give it one, as in ends = {{ dead = "exhaustion >= 6" }}.')
    return machine.model_copy(update={"alone": True})


def _world(machine: Rule, journey: Journey) -> tuple[dict[str, Any], dict[str, Any]]:
    """What `who` and `day` hold at the start. The day never changes."""
    wiring, leg = machine.wiring(), journey.legs[0]
    who = as_at_start(journey.groups[0].sheet)
    day = dict(leg.weather[0][0]) | {"size": 1, "living": 1, "standing": 1, "alone": True}
    for store in RATIONED:
        need, ration = needs(journey.rulesets, store, who, Day(day))[0], leg.rations[store].on(0)
        day |= {store: ration.of(need), f"{store}_need": need}
    read = {*(wiring.reads or ()), *wiring.changes, "penalty", "d20_penalty"}
    if "today" in read or len(leg.weather) > 1:
        raise InputError("it rests on the date or on rolled weather, and so needs a journey. Run a scenario instead.")
    return {**{name: 0 for name in read if name not in day}, **who._values, "down": False, "rung": Rung.FINE}, day


def _explore(machine: Rule, journey: Journey) -> tuple[Moves, Moment]:
    wiring, (sheet, day) = machine.wiring(), _world(machine, journey)
    stores = {*RATIONED, *journey.stores}
    tracks = tuple(name for name in dict.fromkeys(wiring.changes) if name not in stores)

    def views(values: tuple[int, ...]) -> tuple[Who | Party, Day]:
        who = sheet | dict(zip(tracks, values, strict=True))
        polls = {name: getattr(Who(who), name.split()[1], 0) for name in wiring.reads or () if " " in name}
        today = {name: 0 for name in who if name.endswith("_left") or name in ("halted", "animals_lost")} | day | polls
        return (Party(who | today), Day(who | today)) if isinstance(machine, PartyRule) else (Who(who), Day(today))

    def sense(values: tuple[int, ...]) -> Any:
        return steps.rule.sense(*views(values))

    steps = Steps(machine, tracks, stores)
    first = tuple(sheet[name] for name in tracks)
    daily = ("dawn",) * ("dawn" in wiring.hooks) + ("look",) + ("morning",) * ("morning" in wiring.hooks)
    daily = daily if len(daily) > 1 else ()
    written = machine.program.script.clauses if isinstance(machine, CharacterMachine) else ()
    events = dict.fromkeys(clause.event() for clause in written if clause.event)  # they befall at the start
    start = Moment(steps.start(views(first)[0], first), (*events, *(daily or ("look",))))

    def onward(situation: Situation, at: Moment) -> Iterator[Move]:
        wait = steps.waits[at.position]
        if at.cues:
            cue, seconds = at.cues[0], 0
        elif wait is not None and (not daily or at.since_dawn + wait <= DAY):
            cue, seconds = "tick", wait
        else:
            seconds = DAY - at.since_dawn if daily else 0
            yield Move(1.0, Moment(steps.passed(at.position, seconds), daily), seconds, 0, {})
            return
        for chance, position, trace in steps.moves(steps.passed(at.position, seconds), situation, cue):
            to: Moment | str = Moment(position, at.cues[1:], at.since_dawn + seconds if daily else 0)
            if steps.positions[position].over:
                name, rung = steps.traces[trace].stages[-1][1]
                to = f"dead of {name}" if rung == Rung.DEAD and name != "dead" else name
            yield Move(chance, to, seconds, cue == "tick", dict(steps.traces[trace].counts))

    def look_ahead() -> None:
        # A census takes the reading to be fixed, and polls would change with the tracks.
        if isinstance(machine, CharacterMachine) and not any(" " in name for name in wiring.reads or ()):
            player, own = Together(machine.cast), dict(zip(tracks, first, strict=True))
            sensed = dict(zip(player.sensed, sense(first), strict=True))
            count_ahead(Census(Parts(player, wiring.clocks, tracks), sensed, own, list(events)))
        steps.scouting = Scouting(random.Random(0))
        scout(start, lambda at: onward(Situation(sense), at))
        steps.scouting = None

    is_lavish = isinstance(machine, CharacterMachine) and machine.size is not None and machine.size.falls > LAVISH
    return reached(start, partial(onward, Situation(sense)), look_ahead, at_once=is_lavish), start


def _unit(machine: Rule, moves: Moves) -> tuple[str, int, str]:
    """The unit's name, its length in seconds (0 counts rolls), and how that is put to the user."""
    wiring = machine.wiring()
    file = machine.book.file if isinstance(machine, CharacterMachine) else None
    named = file.unit if file else None
    if not (file.parts if file else len(wiring.clocks) > 1 or wiring.hooks & {"dawn", "morning"}):
        return named or "rolls", 0, f"counted in {named or 'rolls'}, the last included"
    step = math.gcd(*(move.seconds for row in moves.values() for move in row)) or DAY
    if named:
        return named, step, f"counted in {named} of {Seconds(step)}" if step != DAY else f"counted in {named}"
    size = next(size for size in _UNITS if step % size == 0)
    return _UNITS[size], size, f"counted in {_UNITS[size]}"


def _counted(machine: Rule, moves: Moves) -> list[str]:
    own = [name for name, _ in machine.program.script.start] if isinstance(machine, CharacterMachine) else []
    return list(dict.fromkeys(own + sorted({name for row in moves.values() for move in row for name in move.counts})))


def _setting(machine: Rule, changes: Mapping[str, Any]) -> str:
    reads = machine.wiring().reads
    given = [path[0] for path, _ in leaves(changes)]
    lacks = [store for store in ("water", "food") if (reads is None or store in reads) and not find(store, given)]
    shown = [f"{'.'.join(path)} = {value}" for path, value in leaves(changes)]
    withs = [*([f"no {' or '.join(lacks)}"] if lacks else []), *shown]
    return "the default character" + (f" with {', '.join(withs)}" if withs else "")
