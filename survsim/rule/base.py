"""What a rule is: frozen knobs, a small state, and plain functions from one state to the next."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

from survsim.notation.names import spaced
from survsim.notation.time import days
from survsim.rule.dice import Dice
from survsim.rule.events import Event
from survsim.rule.fields import Duration, Fields
from survsim.rule.listing import listing
from survsim.rule.setup import Setup
from survsim.rule.stages import FINE, Stage
from survsim.rule.views import Day, Who

HOOKS = ("wake", "morning", "dawn", "stage")


class Vocabulary(NamedTuple):
    """What a ruleset adds to the scenario file."""

    sheet: type[Fields]
    conditions: type[Fields]
    events: tuple[type[Event], ...]


class Wiring(NamedTuple):
    """How one machine meets the others. Each field before `hooks` is the class attribute of that name on `Rule`."""

    reads: tuple[str, ...] | None
    changes: tuple[str, ...]
    clocks: tuple[str, ...]
    events: tuple[type[Event], ...]
    watchful: bool
    keeps: str | None
    hooks: frozenset[str]  # those of HOOKS that the rule defines
    dies_at: int | None = None  # hit points, where it keeps a character alive below 0


class Rule(Fields):
    """A state machine for one character. Annotated attributes are its knobs.

    Write `sense` and `step`. All else is optional. Every method must be pure: it may use only its arguments and the
    knobs, and take all chance from `dice`. Those that act return the next state, `Dead(cause)` or `Ended(name)`.
    """

    State: ClassVar[Any] = tuple  # a NamedTuple whose fields have defaults
    Sheet: ClassVar[Any] = Fields  # a Fields class: what this ruleset adds to a character's sheet
    Conditions: ClassVar[Any] = Fields  # a Fields class: what it adds to [conditions] and to legs

    called: ClassVar[str | None] = None  # the name in files and results; by default, from the class's name
    # What `sense` looks at, sheet fields of its own aside. None means water, food, `down` and every track.
    reads: ClassVar[tuple[str, ...] | None] = None
    # The tracks, scores and stores that `dice.add` may change. No rule file can name a track that begins with _.
    changes: ClassVar[tuple[str, ...]] = ()
    clocks: ClassVar[tuple[str, ...]] = ("step",)  # methods that `dice.wait` may call on; ties go in this order
    events: ClassVar[tuple[type[Event], ...]] = ()  # what `befall` hears
    stage_names: ClassVar[tuple[str, ...]] = ()  # those that `stage` may give, so that tactics can ask for them
    day_choices: ClassVar[tuple[str, ...]] = ()  # those of its conditions that are the players' to pick each day
    watchful: ClassVar[bool] = True  # False: senses only when it acts, and is never woken early
    keeps: ClassVar[str | None] = None  # names a store that the rule holds in its own state; see `stock`

    @property
    def label(self) -> str:
        return self.called or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", type(self).__name__).lower()

    @property
    def shown_name(self) -> str:
        """What charts and sentences call it."""
        return spaced(self.label)

    def daily_choices(self) -> tuple[str, ...]:
        return self.day_choices

    def start(self, who: Any) -> Any:
        """The state at hour 0."""
        return self.State()

    def sense(self, who: Any, day: Day) -> Any:
        """Boil the character and the day down to a small reading. On None the rule sleeps, and its clocks stop."""
        return ()

    def step(self, state: Any, reading: Any, dice: Dice) -> Any:
        """Acts each `every` from when the rule wakes, unless `dice.wait` or `dice.cancel` says otherwise."""
        return state

    def wake(self, state: Any, reading: Any, dice: Dice) -> Any:
        """Acts at hour 0 and whenever the reading changes to something other than None."""
        return state

    def dawn(self, state: Any, reading: Any, dice: Dice) -> Any:
        """Acts each dawn, before the ration is set: the time to forage."""
        return state

    def morning(self, state: Any, reading: Any, dice: Dice) -> Any:
        """Acts each dawn, once the day's ration is issued."""
        return state

    def befall(self, state: Any, reading: Any, event: Any, dice: Dice) -> Any:
        """Acts on one of `events`, even while the rule sleeps."""
        return state

    def stage(self, state: Any, reading: Any) -> Stage:
        """Where this leaves the character. A stage on the dead rung kills."""
        return FINE

    def stock(self, state: Any) -> float:
        """How much is left in the store that the rule `keeps`."""
        return 0

    def named_stages(self) -> Sequence[str]:
        return self.stage_names

    def interval(self) -> int:
        """Seconds between steps: the knob `every` where the rule has one, or else a day."""
        every: Duration = getattr(self, "every", days(1))
        return every

    def water_need(self, who: Who, day: Day) -> Fraction | int | None:
        """Pints a day. It may look at the starting sheet, the conditions, `day.food` and `day.food_need`."""
        return None

    def food_need(self, who: Who, day: Day) -> Fraction | int | None:
        """Pounds a day. It may look at the starting sheet and the conditions."""
        return None

    def attached_events(self) -> Mapping[str, Mapping[str, Any]]:
        """By knob, the event tables that this ruleset may send, so that others find them in `setup.events`."""
        return {}

    def parts(self, setup: Setup) -> Sequence["Rule"]:
        """The machines that play this ruleset, in the order in which they act. Each needs a label of its own."""
        return [self]

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.Sheet, self.Conditions, self.events)

    def wiring(self) -> Wiring:
        """Override where the wiring depends on the knobs: `super().wiring()._replace(...)`."""
        clocks = tuple(clock for clock in self.clocks if self.defines(clock))
        hooks = frozenset(filter(self.defines, HOOKS))
        return Wiring(self.reads, self.changes, clocks, self.events, self.watchful, self.keeps, hooks)

    def defines(self, method: str) -> bool:
        return getattr(type(self), method, None) is not getattr(Rule, method, False)

    def _repr_html_(self) -> str:
        values, fields = self.model_dump(mode="json"), type(self).model_fields
        rows = [(key, values[key], field.description) for key, field in fields.items()]
        return listing(self.label, rows, (type(self).__doc__ or "").strip().splitlines()[:1])


class PartyRule(Rule):
    """One machine for the whole party. It senses a `Party` in place of a `Who`, and its tracks belong to the party.

    It reaches the characters by `dice.send`, and stops when the last of them dies.
    """
