"""A rule file as ordinary rules. Each holds only text, so it can be pickled and compared."""

import json
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, ClassVar

from pydantic import SkipValidation, model_serializer

from survsim.errors import InputError
from survsim.notation.names import find
from survsim.rule.base import PartyRule, Rule, Vocabulary, Wiring
from survsim.rule.batch import OnColumns
from survsim.rule.dice import Dice
from survsim.rule.events import Event
from survsim.rule.fields import known_keys
from survsim.rule.listing import listing
from survsim.rule.setup import Setup
from survsim.rule.stages import FINE, Stage
from survsim.rule.views import SCORES, Day, View, Who
from survsim.rule.written.actions import is_death
from survsim.rule.written.book import Book
from survsim.rule.written.bounds import HIGHEST_SCORE
from survsim.rule.written.clauses import names_used
from survsim.rule.written.declared import Order
from survsim.rule.written.model import FORMAT, RuleFile
from survsim.rule.written.names import BODY, STAGE_TRACKS, Name, Scope
from survsim.rule.written.nodes import evaluate
from survsim.rule.written.program import BEGUN, Program
from survsim.rule.written.single import SingleTurn, State, values_of
from survsim.rule.written.size import Size, table_size
from survsim.rule.written.together import Together
from survsim.rule.written.turn import Cast


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A rule's table with some keys replaced, at any depth."""
    table, given = dict(base), set[str]()
    for typed, value in changes.items():
        key = (find(typed, table) if str(typed)[:1].isalpha() else None) or str(typed)  # "2-9" is not "29"
        if key in given:
            raise InputError(f'"{key}" is given twice, in two spellings')
        given.add(key)
        old = table.get(key)
        if isinstance(old, Mapping) and isinstance(value, Mapping):
            value = merged(old, value)
        elif isinstance(old, Mapping) and (inner := find("value", old)):
            value = {**old, inner: value}
        table[key] = value
    return table


def with_changes(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """As `merged`, where a knob's bare name stands for `knobs.NAME`."""
    table = merged(base, changes)
    holder = find("knobs", table) or "knobs"
    knobs = list(table[holder]) if isinstance(table.get(holder), Mapping) else []
    table = known_keys(table, [*RuleFile.model_fields, *knobs])
    turned = {name: table.pop(name) for name in knobs if name in table and name not in RuleFile.model_fields}
    return merged(table, {"knobs": turned}) if turned else table


@lru_cache(maxsize=256)
def _book(label: str, source: str) -> Book:
    return Book(label, RuleFile.read(json.loads(source)))


@lru_cache(maxsize=256)
def _cast(label: str, source: str, of_party: bool, highest: int, alone: bool) -> Cast:
    book = _book(label, source)
    orders = book.programs[False].orders if False in book.programs else []
    return Cast(book.programs[of_party].fitted(highest), label, book.file.cause or label, orders, alone)


class Written(Rule):
    title: str
    source: str  # the file's table, as JSON

    @property
    def book(self) -> Book:
        return _book(self.title, self.source)

    @property
    def label(self) -> str:
        return self.title

    def vocabulary(self) -> Vocabulary:
        return self.book.vocabulary

    def __repr__(self) -> str:
        return f"<Rule {self.label!r}, written in TOML>"

    def _repr_html_(self) -> str:
        return listing(self.label, json.loads(self.source).items())


class WrittenRule(Written):
    """A rule written in TOML."""

    @classmethod
    def of(cls, label: str, table: Mapping[str, Any]) -> "WrittenRule":
        """Every fault in the table shows here, before anything is played."""
        rule = cls(title=label, source=json.dumps(with_changes(table, {}), default=str))
        rule.vocabulary()
        return rule

    @model_serializer
    def table(self) -> dict[str, Any]:
        return {"format": FORMAT, **json.loads(self.source)}

    @property
    def readings(self) -> tuple[str, ...]:
        return tuple(self.book.file.readings)

    @property
    def notice(self) -> str:
        return self.book.file.notice

    def wiring(self) -> Wiring:
        book = self.book
        used = {name for program in book.programs.values() for name in program.outside if name.startswith("starting_")}
        reads = {name.removeprefix("starting_") for name in used} | names_used(tuple(book.needs.values()))
        return Wiring(tuple(sorted(reads)), (), (), (), True, None, frozenset())

    def defines(self, method: str) -> bool:
        return method.removesuffix("_need") in self.book.needs if method.endswith("_need") else super().defines(method)

    def water_need(self, who: Who, day: Day) -> Fraction | None:
        return self._need("water", who, day)

    def food_need(self, who: Who, day: Day) -> Fraction | None:
        return self._need("food", who, day)

    def _need(self, store: str, who: Who, day: Day) -> Fraction | None:
        if (node := self.book.needs.get(store)) is None:
            return None
        values = {name: _look_up(name, self.book.scope, who, day) for name in names_used(node)}
        return max(Fraction(0), Fraction(evaluate(node, values)))

    def parts(self, setup: Setup) -> Sequence[Rule]:
        book = self.book
        setup.notes.extend(book.notes)
        judged = {name.split()[-1] for program in book.programs.values() for name in program.outside}
        for of_party, program in book.programs.items():
            endings = [*(name for name, _ in program.script.ends), *program.script.changes("end")]
            if endings and not of_party and not any(map(is_death, endings)):
                setup.notes.append(
                    f'No ending of "{self.label}" kills. One that does is called "dead" or "dead of ...".'
                )
            if program.script.changes("delay") and not setup.by_distance:
                setup.notes.append(
                    f'"{self.label}" loses or gains time, which counts only on a journey with a `distance`.'
                )
            idle = set(program.tracks) - judged - {*BODY, *STAGE_TRACKS, "halted", "animals_lost"}
            if idle and len(setup.rulesets) == 1:
                setup.notes.append(
                    f'"{self.label}" changes {" and ".join(sorted(idle))}, and no rule in play says what that does. '
                    "Give it `stages` or `ends`, or add a ruleset that does."
                )
        changed = {name for program in book.programs.values() for name in program.tracks}
        unchanged = sorted(name for name in judged - changed if book.scope.get(name) == Name("track"))
        if unchanged and len(setup.rulesets) == 1:
            setup.notes.append(f'"{self.label}" reads {" and ".join(unchanged)}, which no rule in play changes.')
        scores = [getattr(who, score) for who in setup.members for score in SCORES]
        highest = max(scores) if len(setup.rulesets) == 1 else HIGHEST_SCORE  # another ruleset might raise one
        kinds = {False: CharacterMachine, True: PartyMachine}
        return [
            kinds[of_party](
                title=self.title, source=self.source, highest=highest, size=table_size(program.fitted(highest), setup)
            )
            for of_party, program in book.programs.items()
        ]


class CharacterMachine(Written):
    """Plays the file for one character, with a clock for each of its parts."""

    State = State
    of_party: ClassVar[bool] = False

    alone: bool = False  # played by `lasts`
    highest: int = HIGHEST_SCORE  # that any score can be
    size: SkipValidation[Size | None] = None
    tabled: bool = True

    @property
    def cast(self) -> Cast:
        return _cast(self.title, self.source, self.of_party, self.highest, self.alone)

    @property
    def program(self) -> Program:
        return self.cast.program

    def wiring(self) -> Wiring:
        program, scope = self.program, self.book.scope
        names = (name for name in program.outside if not name.startswith("starting_") and name != "party_size")
        reads = tuple(f"{name}_left" if name in scope and scope[name].home == "store" else name for name in names)
        # Filling a store looks at it, as far as the order of its changes goes.
        ordered = set(program.script.changes("fill")).intersection(program.script.changes("stock"))
        reads += tuple(f"{name}_left" for name in program.stores if scope[name].home == "store" or name in ordered)
        clocks = tuple(timer.clock for timer in program.timers if timer.clause.acts)
        heard: list[type[Event]] = [Order] if program.script.orders else []
        events = tuple(dict.fromkeys([*heard, *(clause.event for clause in program.script.clauses if clause.event)]))
        hooks = frozenset({"wake", "stage"} if program.script.levels else {"wake"})
        wiring = Wiring(reads, (*program.tracks, *program.stores), clocks, events, True, None, hooks)
        if not self.tabled:
            return wiring._replace(player=Together(self.cast))
        if self.size is None or self.alone:
            return wiring
        untabled = self.model_copy(update={"size": None, "tabled": False})
        return wiring._replace(untabled=OnColumns(untabled, self.size))

    def start(self, who: Any) -> Any:
        return State((0,) * len(self.program.own))

    def sense(self, who: Any, day: Day) -> tuple[Any, ...]:
        program = self.program
        values = {name: _look_up(name, program.scope, who, day) for name in program.looked_up}
        return tuple([evaluate(node, values) for node in program.sensed.values()])

    def wake(self, state: Any, reading: Any, dice: Dice) -> Any:
        return SingleTurn(self.cast, state, reading, dice).result()

    def befall(self, state: Any, reading: Any, event: Event, dice: Dice) -> Any:
        turn = SingleTurn(self.cast, state, reading, dice)
        turn.hear(event)
        return turn.result()

    def stage(self, state: Any, reading: Any) -> Stage:
        program = self.program
        values = values_of(program, state, reading)
        level = values[BEGUN] and evaluate(program.level, values)
        return program.script.levels[level - 1].stage if level else FINE

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """The clocks are methods, as many as the file needs."""
        if not name.startswith("clock_"):
            raise AttributeError(name)
        return partial(self._tick, self.cast, int(name.removeprefix("clock_")))

    def _tick(self, cast: Cast, number: int, state: Any, reading: Any, dice: Dice) -> Any:
        turn = SingleTurn(cast, state, reading, dice)
        turn.tick(cast.program.timers[number - 1])
        return turn.result()


class PartyMachine(CharacterMachine, PartyRule):
    """Plays the file's parts that are for the whole party."""

    of_party = True

    @property
    def label(self) -> str:
        return f"{self.title} (party)" if len(self.book.programs) > 1 else self.title


def _look_up(name: str, scope: Scope, who: View, day: Day) -> Any:
    if " " in name:
        how, polled = name.split()
        return getattr(day, how)(polled) or 0
    home = scope[name].home
    if home == "starting":
        return getattr(who.sheet, name.removeprefix("starting_"))
    if home in ("character", "track", "party"):
        try:
            return getattr(who, name)
        except InputError:  # a track that belongs to the party
            return getattr(day, name)
    return getattr(day, "size" if name == "party_size" else f"{name}_left" if home == "store" else name)
