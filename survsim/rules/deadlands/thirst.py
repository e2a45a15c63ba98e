"""Rationing, dire thirst, the death spiral and recovery."""

from typing import NamedTuple

from survsim.notation.time import DAY, HOUR
from survsim.rule.base import Rule, Wiring
from survsim.rule.dice import Dice
from survsim.rule.events import Event
from survsim.rule.stages import FINE, Dead, Rung, Stage
from survsim.rule.views import Day, Who
from survsim.rules.deadlands.knobs import Knobs, OtherFluid
from survsim.rules.deadlands.tables import CONSEQUENCES, MEAN_HOURS, Regime, consequences, regime_of
from survsim.rules.deadlands.traits import Trait, roll

EXHAUSTED, INCAPACITATED = 2, 3
STAGES = (FINE, Stage("Fatigued"), Stage("Exhausted"), Stage("Incapacitated", Rung.DOWN))
SPIRAL = Stage("Death spiral", Rung.DOWN)
HALF_DAY = 12 * HOUR
PINT, QUART, EVERYTHING = 1, 2, 10**6


class Murder(Event):
    pass


class Today(NamedTuple):
    regime: Regime
    fatigue: int
    vigor: Trait
    spirit: Trait
    survival: Trait
    penalty: int  # on every roll: Fatigue, and whatever other rules impose
    modifier: int  # on Vigor rolls alone
    half_gallons: int  # drunk on a full day
    chips: int
    spend_chips: str
    alone: bool
    helpless: bool  # down under another rule


class Body(NamedTuple):
    spiral: int = 0  # which Spirit roll of the spiral comes next; 0 outside it
    short_days: int = 0  # in a row, counted until the grace is over
    down_for: int = 0  # seconds on Extreme rations since the last roll, while that clock is paused
    dire_failures: int = 0
    desperate: bool = False
    bad_fluid: bool = False
    periods: int = 0  # of recovery, today
    convalescent: bool = False
    injuries: int = 0


class Thirst(Rule):
    called = "deadlands"
    State = Body
    clocks = ("spiral_roll", "down_roll", "vigor_roll", "dire_roll", "recover")
    events = (OtherFluid, Murder)
    stage_names = tuple(stage.name for stage in (*STAGES[1:], SPIRAL))

    knobs: Knobs
    can_run_out: bool
    forages: bool
    has_chips: bool
    has_succor: bool
    other_rules: bool
    can_get_up: bool  # if the Incapacitated never can, what they did while Exhausted is forgotten

    def wiring(self) -> Wiring:
        wiring, dire = super().wiring(), self.knobs.dire_thirst
        chips = ("fate_chips",) * self.has_chips
        company = ("alone", *("down",) * self.other_rules) * self._minds_company
        return wiring._replace(
            reads=("water", "temperature", "activity", "fatigue", "penalty", *chips, *company),
            changes=("fatigue", *chips, *("water",) * (dire and self.can_run_out))
            + ("_passed_out",) * (dire and self.forages)
            + ("_spiralling",) * self.has_succor,
            hooks=wiring.hooks if self.has_succor else wiring.hooks - {"dawn"},
        )

    @property
    def _minds_company(self) -> bool:
        return self.knobs.dire_thirst and (self.can_run_out or self.knobs.murder > 0)

    def sense(self, who: Who, day: Day) -> Today:
        regime, between = regime_of(day.water, day.water_need)
        modifier = self.knobs.vigor_modifier + between * self.knobs.between_regimes
        modifier += 2 * (self.knobs.night_travel if day.night_travel is None else day.night_travel)
        modifier -= 2 * (day.activity == "heavy")
        fatigue = min(who.fatigue, INCAPACITATED)
        return Today(
            regime,
            fatigue,
            *(Trait(die, who.wild_card) for die in (who.vigor, who.spirit, who.survival)),  # type: ignore[arg-type]
            penalty=(self.knobs.down_penalty if fatigue == INCAPACITATED else -fatigue) - who.penalty,
            modifier=modifier,
            half_gallons=min(3, day.water // (2 * QUART)) if regime == Regime.FULL else 0,
            chips=who.fate_chips,
            spend_chips=(day.spend_chips or self.knobs.spend_chips) if who.fate_chips else "",
            alone=self._minds_company and day.alone,
            helpless=self._minds_company and self.other_rules and fatigue == EXHAUSTED and who.down,
        )  # type: ignore[misc]

    def stage(self, state: Body, today: Today) -> Stage:
        return SPIRAL if state.spiral else STAGES[today.fatigue]

    def dawn(self, state: Body, today: Today, dice: Dice) -> Body:
        dice.set("_spiralling", int(state.spiral > 0))
        return state

    def morning(self, state: Body, today: Today, dice: Dice) -> Body:
        state = _mended(state, today.fatigue)  # Succor or another rule may have lifted a level
        if today.regime == Regime.FULL:
            return self._full_day(state, today, dice)
        if state.short_days < self.knobs.grace_days:
            return state._replace(short_days=state.short_days + 1, periods=0)
        if state.spiral and dice.left("spiral_roll") is None:
            dice.wait(HALF_DAY, "spiral_roll")
        if dice.left("vigor_roll") is None and not state.spiral:
            dice.wait(self.knobs.every, "vigor_roll")
        if self.knobs.dire_thirst and not state.spiral:
            dice.wait(HALF_DAY, "dire_roll")
        return self._lie_down(state, today.regime, today.fatigue, dice)

    # Rationing

    def vigor_roll(self, state: Body, today: Today, dice: Dice) -> Body:
        dice.wait(self.knobs.every, "vigor_roll")
        fatigue = today.fatigue
        if fatigue < min(today.regime, INCAPACITATED):  # each regime stops its rolls one level lower
            if not self._vigor(state, today, dice, grave=fatigue == EXHAUSTED):
                fatigue += 1
                dice.add("fatigue", 1)
                if dice.left("dire_roll") == 0:  # they were not Exhausted before this mark
                    dice.wait(HALF_DAY, "dire_roll")
            if fatigue == INCAPACITATED and not self.can_get_up:
                state = state._replace(dire_failures=0)
            if state.bad_fluid or state.desperate:
                state = state._replace(bad_fluid=False, desperate=state.desperate and fatigue < INCAPACITATED)
        return self._lie_down(state, today.regime, fatigue, dice)

    def _lie_down(self, state: Body, regime: Regime, fatigue: int, dice: Dice) -> Body:
        """The Incapacitated start the spiral on Survival rations, and run a daily clock on Extreme ones."""
        left = dice.left("down_roll")
        if fatigue < INCAPACITATED or state.spiral:
            dice.cancel("down_roll")
            return state._replace(down_for=0) if state.down_for else state
        if regime == Regime.SURVIVAL:
            return _start_spiral(state, dice)
        if regime == Regime.EXTREME:
            dice.wait(left or DAY - state.down_for, "down_roll")
            return state._replace(down_for=0)
        dice.cancel("down_roll")
        return state if left is None else state._replace(down_for=DAY - left)

    def down_roll(self, state: Body, today: Today, dice: Dice) -> Body:
        if today.fatigue < INCAPACITATED:
            return state
        dice.wait(DAY, "down_roll")
        passed = self._vigor(state, today, dice, grave=True)
        state = state._replace(bad_fluid=False)
        return state if passed else _start_spiral(state, dice)

    def spiral_roll(self, state: Body, today: Today, dice: Dice) -> Body | Dead:
        if not roll(dice, today.spirit, today.penalty - state.spiral, today.chips, "Spirit against the spiral"):
            return Dead("thirst")
        dice.wait(HALF_DAY, "spiral_roll")
        return state._replace(spiral=state.spiral + 1)

    def _vigor(self, state: Body, today: Today, dice: Dice, grave: bool = False) -> bool:
        spends = today.spend_chips == "any" or (grave and today.spend_chips == "collapse")
        plus = today.penalty + today.modifier - state.bad_fluid
        return roll(dice, today.vigor.lowered(state.injuries), plus, today.chips * spends, "Vigor")

    # Dire thirst

    def dire_roll(self, state: Body, today: Today, dice: Dice) -> Body | Dead:
        dice.wait(HALF_DAY, "dire_roll")
        if today.fatigue != EXHAUSTED or roll(dice, today.spirit, today.penalty, 0, "Spirit against dire thirst"):
            return state
        if state.desperate:
            dice.count("dire: suicide attempt")
            if dice.chance(self.knobs.suicide):
                return Dead("suicide")
        result = dice.pick(consequences(state.dire_failures), "Dire thirst")
        dice.count(f"dire: {result}")
        dice.count(f"hours of {result}", MEAN_HOURS.get(result, 0))
        if result == "collapse" and self.forages:
            dice.set("_passed_out", 1)
        if not today.helpless:
            self._act_out(result, today.alone, dice)
        return state._replace(
            dire_failures=min(state.dire_failures + 1, max(CONSEQUENCES) - 1),
            desperate=result == "murder",
            bad_fluid=state.bad_fluid or result == "any liquid",
        )

    def _act_out(self, result: str, alone: bool, dice: Dice) -> None:
        if result == "murder" and not alone and dice.chance(self.knobs.murder):
            dice.send(Murder(), to=1, spare_self=True)
        if self.can_run_out and alone:
            dice.add("water", -{"begging": PINT, "theft": QUART, "murder": EVERYTHING}.get(result, 0))
        elif self.can_run_out and result == "theft" and dice.chance(self.knobs.theft):
            dice.add("water", -QUART)

    # Recovery

    def _full_day(self, state: Body, today: Today, dice: Dice) -> Body:
        dice.cancel()
        rested = state._replace(spiral=0, short_days=0, down_for=0, periods=0)
        if state.spiral:  # this day's water only ends the spiral
            dice.count("spirals survived")
            injuries = min(state.injuries + self.knobs.lasting_injury, 10)
            return rested._replace(convalescent=self.knobs.slow_recovery, injuries=injuries)
        if today.fatigue:
            dice.wait(DAY if state.convalescent else 8 * HOUR, "recover")
        return rested

    def recover(self, state: Body, today: Today, dice: Dice) -> Body:
        watered = state.periods < today.half_gallons
        rolls = state.convalescent or (self.knobs.recovery_rolls and not watered)
        lifted = self._vigor(state, today, dice) if rolls else watered
        state = state._replace(bad_fluid=state.bad_fluid and not rolls)
        again = state.periods < 2 and not state.convalescent and today.fatigue > lifted
        if again:
            dice.wait(8 * HOUR, "recover")
        state = state._replace(periods=(state.periods + 1) * again)
        dice.add("fatigue", -lifted)
        return _mended(state, today.fatigue - lifted)

    def befall(self, state: Body, today: Today, event: Event, dice: Dice) -> Body | Dead:
        if isinstance(event, Murder):
            return Dead("murder")
        harmful = isinstance(event, OtherFluid) and event.fluid != "fish" and today.fatigue < INCAPACITATED
        if harmful and not roll(dice, today.survival, today.penalty, 0, "Survival to know better"):
            dice.count("other fluids drunk")
            return state._replace(bad_fluid=True)
        return state


def _start_spiral(state: Body, dice: Dice) -> Body:
    dice.cancel()
    dice.wait(HALF_DAY, "spiral_roll")
    return state._replace(spiral=1, down_for=0)


def _mended(state: Body, fatigue: int) -> Body:
    """Recovery from Exhaustion clears the count of dire failures."""
    if fatigue >= EXHAUSTED or not (state.dire_failures or state.convalescent):
        return state
    return state._replace(dire_failures=0, desperate=False, convalescent=state.convalescent and fatigue > 0)
