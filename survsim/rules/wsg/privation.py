"""Going without water or food: tolerance, checks, collapse and recovery."""

from fractions import Fraction
from typing import NamedTuple

from survsim.notation.time import DAY, HOUR
from survsim.rule.base import Rule, Wiring
from survsim.rule.dice import Dice
from survsim.rule.stages import FINE, Rung, Stage
from survsim.rule.views import Day, Who
from survsim.rules.wsg.knobs import Knobs
from survsim.rules.wsg.needs import activity, days_for_build, days_without_food

WEAKENED, INCAPACITATED = 1, 3
STAGES = (FINE, Stage("weakened"), Stage("distressed"), Stage("incapacitated", Rung.DOWN))


class Strains(NamedTuple):
    """What shortens a dry spell. Each holds for the rest of the spell once it has happened."""

    dry_food: bool = False
    exertion: bool = False
    heat: bool = False
    missed_meal: bool = False

    def days(self) -> int:
        return 2 * (not self.dry_food) + (not self.exertion) - self.heat - self.missed_meal


class Today(NamedTuple):
    strains: Strains | None  # None on a day with enough water
    build: int
    food_tolerance: int | None  # None on a day with enough food
    score: int  # what a check must not exceed
    spent: bool  # out of hit points


class Want(NamedTuple):
    """Thirst or hunger. Its clock counts the tolerance, then the checks; on full days it counts recovery."""

    level: int = 0
    tolerance: int = 0  # days; 0 outside a spell of want
    plus: int | None = None  # on the next check; None until the tolerance is used up

    @property
    def wasting(self) -> bool:
        return self.level == INCAPACITATED and self.tolerance > 0


class Wants(NamedTuple):
    thirst: Want = Want()
    hunger: Want = Want()
    strains: Strains = Strains()


class Privation(Rule):
    called = "wsg"
    stage_names = tuple(stage.name for stage in STAGES[1:])
    State = Wants
    reads = ("water", "food", "temperature", "activity", "hp", "str", "con", "penalty", "d20_penalty")
    changes = ("hp",)
    clocks = ("thirst", "hunger", "waste")

    knobs: Knobs

    def wiring(self) -> Wiring:
        return super().wiring()._replace(dies_at=self.knobs.dies_at)

    def sense(self, who: Who, day: Day) -> Today:
        knobs = self.knobs
        dry, unfed = (
            _short(day.water, day.water_need, knobs.enough_water),
            _short(day.food, day.food_need, knobs.enough_food),
        )
        strains = Strains(
            dry_food=not (day.moist_food and day.food),
            exertion=activity(day) != "inactive",
            heat=day.temperature >= knobs.hot_from,
            missed_meal=unfed and not day.food,
        )
        return Today(
            strains if dry else None,
            days_for_build(who),
            days_without_food(who) if unfed else None,
            max(who.str, who.con) - who.penalty - who.d20_penalty,
            who.hp <= knobs.dies_at,
        )

    def stage(self, state: Wants, today: Today) -> Stage:
        if today.spent and (state.thirst.wasting or state.hunger.wasting):
            return Stage("thirst" if state.thirst.wasting else "hunger", Rung.DEAD)
        return STAGES[max(state.thirst.level, state.hunger.level)]

    def wake(self, state: Wants, today: Today, dice: Dice) -> Wants:
        strains, tolerance = Strains(), None
        if today.strains is not None:
            strains = Strains(*map(max, state.strains, today.strains))
            tolerance = max(1, self.knobs.tolerance + today.build + strains.days())
        thirst = self._count(state.thirst, tolerance, "thirst", dice)
        hunger = self._count(state.hunger, today.food_tolerance, "hunger", dice)
        return self._mind_the_loss(Wants(thirst, hunger, strains), dice)

    def thirst(self, state: Wants, today: Today, dice: Dice) -> Wants:
        starving = today.strains is not None and today.strains.missed_meal
        thirst = self._advance(state.thirst, "thirst", today.score, INCAPACITATED if starving else 1, dice)
        return self._mind_the_loss(state._replace(thirst=thirst), dice)

    def hunger(self, state: Wants, today: Today, dice: Dice) -> Wants:
        hunger = self._advance(state.hunger, "hunger", today.score, 1, dice)
        return self._mind_the_loss(state._replace(hunger=hunger), dice)

    def waste(self, state: Wants, today: Today, dice: Dice) -> Wants:
        parched = state.thirst.wasting or (today.strains is not None and today.strains.missed_meal)
        loss = self.knobs.thirst_loss if parched else self.knobs.hunger_loss
        dice.add("hp", -max(0, dice.roll(loss, "Hit points lost")))
        dice.wait(HOUR, "waste")
        return state

    def _count(self, want: Want, tolerance: int | None, clock: str, dice: Dice) -> Want:
        """Begin or end a spell of want, or move its deadline when the tolerance changes."""
        if tolerance is None:
            if want.tolerance and want.level:
                dice.wait(DAY, clock)
            elif want.tolerance:
                dice.cancel(clock)
            return Want(want.level)
        if want.plus is not None:
            return want
        gone = want.tolerance * DAY - (dice.left(clock) or 0) if want.tolerance else 0
        if gone >= tolerance * DAY:
            return self._begin_checks(want, clock, dice)
        dice.wait(tolerance * DAY - gone, clock)
        return want._replace(tolerance=tolerance)

    def _begin_checks(self, want: Want, clock: str, dice: Dice) -> Want:
        """Thirst weakens at once; hunger only on a failed check."""
        dice.wait(self.knobs.every, clock)
        if clock == "hunger":
            return want._replace(plus=0)
        return want._replace(level=max(want.level, WEAKENED), plus=self.knobs.check_step)

    def _advance(self, want: Want, clock: str, score: int, fall: int, dice: Dice) -> Want:
        """The clock has run: a day of recovery is over, or the tolerance is, or a check is due."""
        if not want.tolerance:
            if want.level > self.knobs.recovery:
                dice.wait(DAY, clock)
            return Want(max(0, want.level - self.knobs.recovery))
        if want.plus is None:
            return self._begin_checks(want, clock, dice)
        passed = dice.check("d20", plus=want.plus, target=score, under=True, label=f"Holds out against {clock}")
        level = want.level if passed else want.level + fall
        if level >= INCAPACITATED:
            return Want(INCAPACITATED, want.tolerance, 0)
        dice.wait(self.knobs.every, clock)
        return Want(level, want.tolerance, want.plus + (self.knobs.check_step if level else self.knobs.hunger_step))

    def _mind_the_loss(self, state: Wants, dice: Dice) -> Wants:
        if not (state.thirst.wasting or state.hunger.wasting):
            dice.cancel("waste")
        elif dice.left("waste") is None:
            dice.wait(self.knobs.loss_after if state.thirst.wasting else self.knobs.hunger_loss_after, "waste")
        return state


def _short(issued: Fraction, need: Fraction, enough: Fraction) -> bool:
    return need > 0 and (not issued or issued < need * enough)
