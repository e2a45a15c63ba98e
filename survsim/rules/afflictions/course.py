"""The course that every affliction runs: four stages, a clock set by its tier, and treatment."""

from typing import ClassVar, NamedTuple

from survsim.notation.dice import parse_dice
from survsim.notation.names import fold
from survsim.notation.time import RolledDuration
from survsim.rule.base import Rule, Wiring
from survsim.rule.dice import Dice
from survsim.rule.events import Event
from survsim.rule.stages import FINE, Dead, Rung, Stage
from survsim.rule.views import Day, Who
from survsim.rules.afflictions.knobs import Knobs
from survsim.rules.afflictions.words import NUMERALS, Care, Dose, Respite

LAST_STAGE = 4


class Now(NamedTuple):
    cause: int  # the tier that a lasting cause gives, or 0 without one
    remedy: RolledDuration | None  # how long the treatment at hand takes
    care: bool


class Course(NamedTuple):
    stage: int = 0
    tier: int = 0
    paused: int = 0  # seconds left of this stage, while its clock is stopped
    remedy: RolledDuration | None = None  # the treatment under way
    respite: bool = False  # an event's rest or warmth is going on
    tended: bool = False  # the expert care at hand has been tried at this stage
    overdue: bool = False  # it would have faded by now, but for stage 4
    rads: int = 0
    peak: int = 0  # the worst stage so far, where that has a lasting cost


class Affliction(Rule):
    """A subclass says what causes it (`cause`, `expose`) and what treats it (`remedy`)."""

    State = Course
    clocks = ("fade", "mend", "worsen", "set_in", "respite_ends")
    reads: ClassVar[tuple[str, ...]] = ()

    knobs: Knobs
    name: str
    onset: int = 0  # seconds that a lasting cause takes to bring stage 1
    needs_cause: bool = True  # False: it advances whether or not its cause lasts
    cured_outright: bool = False
    respite_takes: RolledDuration | None = None  # of the rest or warmth that an event gives
    dosed: bool = False  # a counted store can treat it

    def cause(self, who: Who, day: Day) -> int:
        """The tier that today's lasting cause gives, or 0."""
        return 0

    def remedy(self, who: Who, day: Day) -> RolledDuration | None:
        """How long today's treatment takes to work, if there is one."""
        return None

    def expose(self, state: Course, event: Event, dice: Dice) -> Course:
        """Acts on one of the subclass's own `events`."""
        return state

    def responds_to_care(self, stage: int) -> bool:
        return stage >= self.knobs.care_from

    @property
    def label(self) -> str:
        return f"afflictions {self.name}"

    @property
    def dose_tracks(self) -> tuple[str, str]:
        """Whether a character wants a dose, and how urgently."""
        return f"_{fold(self.name)}_untreated", f"_{fold(self.name)}_urgency"

    def wiring(self) -> Wiring:
        events: tuple[type[Event], ...] = (*self.events, Care, Dose) if self.dosed else (*self.events, Care)
        return super().wiring()._replace(events=events, changes=self.dose_tracks * self.dosed)

    def sense(self, who: Who, day: Day) -> Now:
        return Now(self.cause(who, day), self.remedy(who, day), day.care)

    def named_stages(self) -> list[str]:
        return [f"{self.name} stage {stage}" for stage in range(1, 5)]

    def stage(self, state: Course, now: Now) -> Stage:
        if not state.stage:
            return FINE
        rung = Rung.DOWN if state.stage >= self.knobs.down_from else Rung.IMPAIRED
        return Stage(f"{self.name} stage {state.stage}", rung)

    def wake(self, state: Course, now: Now, dice: Dice) -> Course:
        return self._carry_on(state, now, dice)

    def befall(self, state: Course, now: Now, event: Event, dice: Dice) -> Course:
        if isinstance(event, Respite):
            dice.wait(max(event.duration, dice.left("respite_ends") or 0), "respite_ends")
            state = state._replace(respite=True)
        elif isinstance(event, Care):
            state = self._tend(state, dice)
        elif isinstance(event, Dose):
            state = self._treat(state, dice) if event.affliction == self.name else state
        else:
            state = self.expose(state, event, dice)
        return self._carry_on(state, now, dice)

    # The clocks

    def set_in(self, state: Course, now: Now, dice: Dice) -> Course:
        return self._carry_on(self.catch(state, now.cause, dice), now, dice)

    def worsen(self, state: Course, now: Now, dice: Dice) -> Course | Dead:
        if state.stage == LAST_STAGE:
            return self.die(state, dice)
        return self._carry_on(self.move(state, state.stage + 1, dice), now, dice)

    def mend(self, state: Course, now: Now, dice: Dice) -> Course:
        return self._carry_on(self._treat(state._replace(remedy=None), dice), now, dice)

    def fade(self, state: Course, now: Now, dice: Dice) -> Course:
        if state.stage == LAST_STAGE:
            return state._replace(overdue=True)
        return self._carry_on(self.move(state, 0, dice), now, dice)

    def respite_ends(self, state: Course, now: Now, dice: Dice) -> Course:
        return self._carry_on(state._replace(respite=False), now, dice)

    # Changes of stage and tier

    def catch(self, state: Course, tier: int, dice: Dice) -> Course:
        """Stage 1 begins. One who is already afflicted keeps their stage, at the worse tier."""
        if state.stage:
            return self._at_tier(state, max(tier, state.tier), dice)
        dice.count(f"{self.name} cases")
        dice.note(f"Comes down with {self.name}, tier {NUMERALS[tier - 1]}")
        return self.move(state._replace(tier=tier), 1, dice)

    def strike(self, state: Course, tier: int, dice: Dice) -> Course:
        """As `catch`, but a repeat may add a stage."""
        deepens = self.knobs.repeats_worsen and 0 < state.stage < LAST_STAGE
        return self.catch(self.move(state, state.stage + 1, dice) if deepens else state, tier, dice)

    def move(self, state: Course, stage: int, dice: Dice) -> Course:
        """Go to a stage, with its whole time ahead."""
        dice.cancel("worsen", "set_in")
        wanted = range(self.knobs.dose_from, LAST_STAGE)
        if self.dosed and (stage in wanted or state.stage in wanted):
            untreated, urgency = self.dose_tracks
            dice.set(untreated, int(stage in wanted))
            dice.set(urgency, (stage * len(NUMERALS) + state.tier) * (stage in wanted))
        if stage:
            return state._replace(stage=stage, paused=self.knobs.time_to_progress(state.tier), tended=False)
        dice.cancel("fade", "mend")
        dice.count(f"{self.name} recoveries")
        return Course(respite=state.respite, peak=state.peak)

    def die(self, state: Course, dice: Dice) -> Dead:
        return Dead(self.name)

    def _at_tier(self, state: Course, tier: int, dice: Dice) -> Course:
        """The share of the interval that is done carries over."""
        if tier == state.tier:
            return state
        time = self.knobs.time_to_progress
        left = (dice.left("worsen") or state.paused) * time(tier) // time(state.tier)
        dice.cancel("worsen")
        return state._replace(tier=tier, paused=max(left, 1))

    def _treat(self, state: Course, dice: Dice) -> Course:
        if state.stage in (0, LAST_STAGE):
            return state
        return self.move(state, 0 if self.cured_outright else state.stage - 1, dice)

    def _tend(self, state: Course, dice: Dice) -> Course:
        if not (self.responds_to_care(state.stage) and dice.chance(self.knobs.care_works, "Expert care")):
            return state
        dice.count("stages lifted by expert care")
        return self.move(state, 0 if state.overdue else state.stage - 1, dice)

    def _carry_on(self, state: Course, now: Now, dice: Dice) -> Course:
        """Start and stop the clocks to suit the stage, the cause and the treatment as they now are."""
        remedy = self.respite_takes if state.respite else now.remedy
        exposed = bool(now.cause) and remedy is None
        if exposed and not state.stage and not self.onset:
            state = self.catch(state, now.cause, dice)
        if not state.stage:
            _run(dice, "set_in", self.onset if exposed else None)
            return state
        if exposed:
            state = self._at_tier(state, now.cause, dice)
        if now.care and not state.tended and self.responds_to_care(state.stage):
            return self._carry_on(self._tend(state._replace(tended=True), dice), now, dice)

        dying = state.stage == LAST_STAGE
        remedy = None if dying else remedy
        if remedy is None:
            dice.cancel("mend")
        elif remedy != state.remedy:
            dice.wait(roll_time(dice, remedy, f"Time to treat {self.name}"), "mend")
        advances = dying or (remedy is None and (exposed or not self.needs_cause))
        left = dice.left("worsen") or state.paused
        _run(dice, "worsen", left if advances else None)
        return state._replace(paused=0 if advances else left, remedy=remedy, tended=state.tended and now.care)


def roll_time(dice: Dice, spell: RolledDuration, label: str, times: int = 1) -> int:
    """Seconds: the spell, rolled so many times and added up."""
    roll = parse_dice(" + ".join([str(spell.dice)] * times))
    totals = list(roll.odds())
    return spell.unit * (totals[0] if len(totals) == 1 else dice.roll(roll, f"{label} ({spell})"))


def _run(dice: Dice, clock: str, seconds: int | None) -> None:
    """Stop a clock on None. Otherwise start it, unless it is running."""
    if seconds is None:
        dice.cancel(clock)
    elif dice.left(clock) is None:
        dice.wait(seconds, clock)
