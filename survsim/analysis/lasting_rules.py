"""How long a rule takes to end for one character, with no party and no journey."""

import math
import random
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from survsim.analysis.lasting import Lasting
from survsim.analysis.lasting_solve import check_loops, groups
from survsim.engine.bout import Parts
from survsim.engine.census import Count, census
from survsim.engine.positions import Situation, blaming
from survsim.engine.steps import MAX_STATES, Steps, building_tables, too_many_states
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

BUDGETS = (300, 3_000, 4_500, 30_000)  # numbers of states at which to ask whether the rest can matter
MOVES_A_STATE = 8  # on average; a rule with more meets each budget sooner
CENSUS_ROUNDS = 400
NEGLIGIBLE = 1e-16
_CUT = ""  # the ending of a tail that is cut off
_UNITS = {DAY: "days", HOUR: "hours", MINUTE: "minutes", 1: "seconds"}


class Moment(NamedTuple):
    position: int
    cues: tuple[Any, ...] = ()  # what the machine must act on before time passes
    since_dawn: int = 0


class Move(NamedTuple):
    chance: float
    to: Moment | str  # or the name of an ending
    seconds: int
    ticks: int
    counts: Mapping[str, Any]


Moves = dict[Moment, list[Move]]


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
    lasting = _chain(start, moves, lambda move: move.seconds // size if size else move.ticks)
    reading, counters = [f"{ruleset.label}, for {_setting(machine, changes)}", counted], {}
    for name in _counted(machine, moves):
        try:
            odds = _chain(start, moves, partial(_amount, name)).pmf()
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
    endings = {name: chance for name, chance in lasting.endings.items() if name != _CUT}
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
    return machine.model_copy(update={"alone": True, "size": None})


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

    steps = Steps(machine, tracks, stores)
    situation = Situation(lambda values: steps.rule.sense(*views(values)))
    first = tuple(sheet[name] for name in tracks)
    daily = ("dawn",) * ("dawn" in wiring.hooks) + ("look",) + ("morning",) * ("morning" in wiring.hooks)
    daily = daily if len(daily) > 1 else ()
    written = machine.program.script.clauses if isinstance(machine, CharacterMachine) else ()
    events = dict.fromkeys(clause.event() for clause in written if clause.event)  # they befall at the start
    start = Moment(steps.start(views(first)[0], first), (*events, *(daily or ("look",))))

    def onward(at: Moment) -> Iterator[Move]:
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

    def count_ahead() -> None:
        """Polls would change with the tracks, and a census takes the reading to be fixed."""
        if isinstance(machine, CharacterMachine) and not any(" " in name for name in wiring.reads or ()):
            player = Together(machine.cast)
            sensed = dict(zip(player.sensed, situation.reading(first), strict=True))
            own = dict(zip(tracks, first, strict=True))
            _refuse_if_vast(census(Parts(player, wiring.clocks, tracks), sensed, own, list(events)))

    return _reached(start, onward, count_ahead), start


@building_tables()
def _reached(start: Moment, onward: Callable[[Moment], Iterator[Move]], count_ahead: Callable[[], None]) -> Moves:
    """Every moment that the start leads to, nearest first. A tail that is all but never reached is cut off."""
    moves: Moves = {}
    waiting, work = deque([start]), 0
    for budget in BUDGETS:
        while waiting and len(moves) < budget and work < MOVES_A_STATE * budget:
            if (at := waiting.popleft()) not in moves:
                moves[at] = list(onward(at))
                work += len(moves[at])
                waiting += [move.to for move in moves[at] if isinstance(move.to, Moment) and move.to not in moves]
        beyond = {at: [Move(1.0, _CUT, 0, 0, {})] for at in waiting if at not in moves}
        if not beyond:
            return moves
        if _strays(start, moves):
            if budget < BUDGETS[-1]:
                _check_loops(moves)
        elif _chain(start, moves | beyond, lambda move: 0).endings[_CUT] < NEGLIGIBLE:
            return moves | beyond
        if budget == BUDGETS[0]:
            count_ahead()
            _scout(start, onward)
    raise _too_large()


def _refuse_if_vast(counts: Iterator[Count]) -> None:
    for count in islice(counts, CENSUS_ROUNDS):
        if count.beyond < 1000 * NEGLIGIBLE:  # it searches in another order, so it keeps clear of the edge
            return
        if count.states > MAX_STATES:
            raise too_many_states()
        if count.searched > BUDGETS[-1] or count.moves > MOVES_A_STATE * BUDGETS[-1]:
            raise _too_large()


def _too_large() -> InputError:
    return InputError(
        f"its state grows without bound, or past the limit of {BUDGETS[-1]:,} states "
        f"or {MOVES_A_STATE * BUDGETS[-1]:,} moves. "
        "Give each counter a highest value or an ending."
    )


def _strays(start: Moment, moves: Moves) -> bool:
    """Whether play at random soon leaves these moments, which shows without a solve that the rest matter."""
    dice = random.Random(0)
    at: Moment | str = start
    for _ in range(BUDGETS[1]):
        at = at if isinstance(at, Moment) else start
        if at not in moves:
            return True
        at = _by_chance(dice, moves[at])
    return False


def _check_loops(moves: Moves) -> None:
    numbers: dict[Moment | str, int] = {at: number for number, at in enumerate(moves)}
    check_loops(
        groups([[(move.chance, numbers[move.to]) for move in row if move.to in numbers] for row in moves.values()])
    )


def _scout(start: Moment, onward: Callable[[Moment], Iterator[Move]]) -> None:
    """One path at random runs far ahead of the search, and so meets the limit on states much sooner if it must."""
    dice = random.Random(0)
    met: set[Moment] = set()
    at: Moment | str = start
    work = 0
    while isinstance(at, Moment) and at not in met:
        met.add(at)
        work += len(moves := list(onward(at)))
        if len(met) > BUDGETS[-1] or work > MOVES_A_STATE * BUDGETS[-1]:
            raise _too_large()
        at = _by_chance(dice, moves)


def _by_chance(dice: random.Random, moves: list[Move]) -> Moment | str:
    return dice.choices(moves, [move.chance for move in moves])[0].to


def _chain(start: Moment, moves: Moves, cost: Callable[[Move], int]) -> Lasting:
    first: dict[Hashable, float] = {start: 1.0}
    rows: dict[Hashable, Any] = {at: [(move.chance, move.to, cost(move)) for move in row] for at, row in moves.items()}
    ends: dict[Hashable, str] = {move.to: move.to for row in moves.values() for move in row if isinstance(move.to, str)}
    return Lasting.of_chain(first, rows, ends, name="")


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
