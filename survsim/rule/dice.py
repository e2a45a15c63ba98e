"""The `dice` that a rule is handed, and the replay that follows every way that they can fall."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, TypeVar

from survsim.errors import InputError
from survsim.notation.dice import parse_dice
from survsim.notation.time import parse_duration
from survsim.rule.events import Event

MAX_ROLLS = 200  # in one step
MAX_BRANCHES = 100_000  # of one step

T = TypeVar("T", bound=Hashable)
Amount = int | Fraction
Falls = tuple[tuple[int, int], ...]  # for each roll: the branch taken, and how many there are


class Rollable(Hashable, Protocol):
    """Parsed dice, or a game's own kind of roll. It must be hashable, and print as it should read in a story."""

    def odds(self) -> Mapping[int, float]: ...
    def at_least(self, total: int, /) -> float: ...


class Rolled(NamedTuple):
    """One line of a story. A check has a `target` and a true or false `result`; a bare note has no `result`."""

    label: str
    result: Any = None
    dice: Rollable | None = None
    plus: int = 0
    target: int | None = None
    rolls: int = 1  # at the table, that this line stands for
    under: bool = False  # the check passes at or under its target
    is_usage: bool = False  # a note on a usage die
    is_idle: bool = False  # it changes nothing, and a story may leave it out

    def passes(self, shown: int) -> bool:
        """Whether dice that show this would pass the check."""
        assert self.target is not None
        return shown + self.plus <= self.target if self.under else shown + self.plus >= self.target


class Change(NamedTuple):
    how: str  # "add", "set", "fill" or "provide"; in a story, also "rolled by" and "rolled to"
    name: str
    amount: Amount


class Sent(NamedTuple):
    event: Event
    to: int | None
    prefer: str | None
    spare_self: bool


_read = lru_cache(maxsize=1024)(parse_dice)


def _ways(odds: Mapping[T, float | Fraction]) -> tuple[list[T], list[float]]:
    """What can come up, and the chance of each."""
    weights = [float(weight) for weight in odds.values() if weight]
    if abs(sum(weights) - 1) > 1e-9 or min(weights) < 0:
        raise InputError(f"the odds that it picks from add up to {sum(weights)}; they must be shares of 1")
    return [value for value, weight in odds.items() if weight], weights


@lru_cache(maxsize=64, typed=True)
def _totals(dice: str | Rollable) -> tuple[list[int], list[float]]:
    return _ways((_read(dice) if isinstance(dice, str) else dice).odds())


class Dice:
    """All of a step's chance, and all that it does beyond returning a state. A `label` names the roll in a story."""

    __slots__ = "_choices _depth _timers changes counts log probability saw_clocks sent wound".split()  # noqa: SIM905

    def __init__(self, timers: Mapping[str, int | None], choices: list[list[Any]], logged: bool) -> None:
        self._choices, self._depth = choices, 0
        self.probability = 1.0
        self._timers, self.saw_clocks = timers, False
        self.wound: dict[str, int | None] = {}  # the clocks that have been set
        self.changes: list[Change] = []
        self.counts: list[tuple[str, Amount]] = []
        self.sent: list[Sent] = []
        self.log: list[Rolled] | None = [] if logged else None

    def check(self, dice: str | Rollable, *, target: int, plus: int = 0, label: str = "", under: bool = False) -> bool:
        """Whether the dice plus `plus` reach `target`, or with `under` do not exceed it.

        Prefer it to `roll`: two branches, however the dice ace.
        """
        roll = _read(dice) if isinstance(dice, str) else dice
        needed = target - plus
        passed = self._either(1 - roll.at_least(math.floor(needed) + 1) if under else roll.at_least(math.ceil(needed)))
        if self.log is not None:
            self.log.append(Rolled(label, passed, roll, plus, target, under=under))
        return passed

    def roll(self, dice: str | Rollable, label: str = "") -> int:
        """The total of the dice."""
        totals, chances = _totals(dice)
        total = totals[self._branch(chances)]
        if self.log is not None:
            self.log.append(Rolled(label, total, _read(dice) if isinstance(dice, str) else dice))
        return total

    def chance(self, probability: float | Fraction, label: str = "") -> bool:
        """True with this probability."""
        happened = self._either(float(probability))
        if self.log is not None and (label or 0 < probability < 1):
            self.log.append(Rolled(label, happened))
        return happened

    def pick(self, odds: Mapping[T, float | Fraction], label: str = "", rolls: int | Callable[[T], int] = 1) -> T:
        """One of the keys. Their probabilities must add up to 1. It stands for so many `rolls` at the table."""
        picked = self._among(odds)
        if self.log is not None and label:
            self.log.append(Rolled(label, picked, rolls=rolls(picked) if callable(rolls) else rolls))
        return picked

    def note(self, text: str) -> None:
        """Put a line in the story."""
        if self.log is not None:
            self.log.append(Rolled(text))

    def add(self, name: str, amount: Amount) -> None:
        """Add to a track or store, or take from it. Only hit points go below 0."""
        if amount:
            self.changes.append(Change("add", name, amount))

    def set(self, track: str, value: int) -> None:
        self.changes.append(Change("set", track, value))

    def fill(self, store: str, share: Amount = 1) -> None:
        """Bring a store up to this share of its brim."""
        self.changes.append(Change("fill", store, share))

    def provide(self, store: str) -> None:
        """Meet everyone's need at the coming issue, without drawing on the store."""
        self.changes.append(Change("provide", store, 1))

    def count(self, name: str, amount: Amount = 1) -> None:
        """Tally something for the results. Counts are never kept in the state."""
        if amount:
            self.counts.append((name, amount))

    def send(self, event: Event, to: int | None = None, prefer: str | None = None, spare_self: bool = False) -> None:
        """Have an event befall the party: all the living, or `to` of them at random.

        With `prefer`, those highest in that track or sheet field go first; with "-con", those lowest.
        """
        if to is None or to > 0:
            self.sent.append(Sent(event, to, prefer, spare_self))

    def wait(self, time: int | str, clock: str = "step") -> None:
        """Have the method named `clock` act after this many seconds, in place of when it was due."""
        seconds = parse_duration(time) if isinstance(time, str) else time
        if seconds != int(seconds) or seconds < 1:
            raise InputError(f"it waits {seconds} seconds; a wait must be a whole number of seconds, at least 1")
        self.wound[self._known(clock)] = int(seconds)

    def cancel(self, *clocks: str) -> None:
        """Stop these clocks, or all of them."""
        for clock in clocks or self._timers:
            self.wound[self._known(clock)] = None

    def left(self, clock: str = "step") -> int | None:
        """Seconds until the clock acts, or None if it is stopped."""
        self.saw_clocks = True
        return self.wound.get(clock, self._timers[self._known(clock)])

    def twin(self) -> "Dice":
        """Dice that will fall as these are about to."""
        return Dice(self._timers, self._choices, logged=False)

    def _known(self, clock: str) -> str:
        if clock not in self._timers:
            raise InputError(f'it uses the clock "{clock}", which must be a method listed in `clocks`')
        return clock

    def _falls(self) -> Falls:
        return tuple([(choice[0], choice[1]) for choice in self._choices[: self._depth]])

    def _either(self, probability: float) -> bool:
        if not -1e-12 <= probability <= 1 + 1e-12:
            raise InputError(f"it asks for a chance of {probability}, outside 0 to 1")
        if 0 < probability < 1:
            return self._branch((1 - probability, probability)) == 1
        self._branch((1.0,))
        return probability >= 1

    def _among(self, odds: Mapping[T, float | Fraction]) -> T:
        met = self._choices[self._depth][2:] if self._depth < len(self._choices) else None
        if not met or met[0] != odds:  # each branch of a large pick comes through here, so it is checked once
            met = [dict(odds), *_ways(odds)]
        picked: T = met[1][self._branch(met[2])]
        self._choices[self._depth - 1][2:] = met
        return picked

    def _branch(self, weights: Sequence[float]) -> int:
        if self._depth == len(self._choices):
            if self._depth == MAX_ROLLS:
                raise InputError(f"it rolls without end: more than {MAX_ROLLS} rolls in one step")
            self._choices.append([0, len(weights)])
        taken: int = self._choices[self._depth][0]
        if self._choices[self._depth][1] != len(weights):
            raise InputError("it acts differently on the same rolls; take all randomness from `dice`")
        self._depth += 1
        self.probability *= weights[taken]
        return taken


def replay(
    act: Callable[[Dice], T], timers: Mapping[str, int | None], logged: bool = False
) -> Iterator[tuple[T, Dice]]:
    """Run `act` for every way that its dice can fall, and yield each result with its dice."""
    choices: list[list[Any]] = []  # for each roll: the branch taken, how many there are, and what `_among` keeps
    for _ in range(MAX_BRANCHES):
        dice = Dice(timers, choices, logged)
        yield act(dice), dice
        while choices and choices[-1][0] + 1 == choices[-1][1]:
            choices.pop()
        if not choices:
            return
        choices[-1][0] += 1
    raise InputError(f"it rolls too much or without end: one step can fall more than {MAX_BRANCHES:,} ways")
