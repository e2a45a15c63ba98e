"""A week without supplies: a Constitution save, lost scores, and death when any reaches zero."""

from typing import Any, ClassVar, NamedTuple

from survsim.rule.base import Rule, Wiring
from survsim.rule.dice import Dice
from survsim.rule.events import Event
from survsim.rule.stages import FINE, Dead, Stage
from survsim.rule.views import SCORES, Day, Who
from survsim.rules.supply_dice.knobs import Knobs

PHYSICAL, MENTAL = SCORES[:3], SCORES[3:]
FED, HUNGRY, STARVING = 0, 1, 2
STAGES = (FINE, Stage("Hungry"), Stage("Starving"))
AT_DISADVANTAGE = "2d20kl1"


class WeekOver(Event):
    """Follows `Unfed`, so that those who did not get that know that they ate."""


class Unfed(Event):
    pass


class Butchered(Event):
    pass


class Body(NamedTuple):
    save: int
    physical: int  # the lowest score of each kind
    mental: int
    disadvantage: bool  # on saves, from another rule


class Hunger(NamedTuple):
    level: int = FED
    just_unfed: bool = False


class Starving(Rule):
    """It has no clock: the store says who went without."""

    called = "supply-dice"
    stage_names = tuple(stage.name for stage in STAGES[1:])
    State = Hunger
    events: ClassVar[tuple[type[Event], ...]] = (Unfed, WeekOver, Butchered)
    watchful = False

    knobs: Knobs
    marks: tuple[str, ...]  # the tracks that are 1 higher for the starving

    def wiring(self) -> Wiring:
        reads = (*SCORES, "penalty", "d20_penalty", "save_disadvantage")
        return super().wiring()._replace(reads=reads, changes=(*SCORES, *self.marks))

    def sense(self, who: Who, day: Day) -> Any:
        physical, mental = (min(getattr(who, score) for score in scores) for scores in (PHYSICAL, MENTAL))
        return Body(who.con_bonus - who.penalty - who.d20_penalty, physical, mental, who.save_disadvantage > 0)

    def stage(self, state: Any, reading: Any) -> Stage:
        return STAGES[state.level]

    def befall(self, state: Any, reading: Any, event: Event, dice: Dice) -> Any:
        if isinstance(event, Butchered):
            return Dead("cannibalism")
        if isinstance(event, WeekOver):
            return Hunger(state.level if state.just_unfed else self.eat(state.level, dice))
        level = self.go_without(state.level, reading, dice)
        return level if isinstance(level, Dead) else Hunger(level, self.knobs.recovery)

    def eat(self, hunger: int, dice: Dice) -> int:
        return self._become(hunger, FED, dice) if self.knobs.recovery else hunger

    def go_without(self, hunger: int, body: Body, dice: Dice) -> int | Dead:
        knobs = self.knobs
        roll = AT_DISADVANTAGE if body.disadvantage or (hunger and knobs.disadvantage_on_saves) else "d20"
        saved = dice.check(roll, plus=body.save, target=knobs.save_dc, label="Constitution save without supplies")
        dice.count("weeks without supplies")
        result = HUNGRY if saved else STARVING
        losses = ((0, 0), (knobs.hungry_loss, 0), (knobs.starving_loss, knobs.starving_mental_loss))
        already = losses[FED if knobs.losses_add_up else hunger]
        physical, mental = (max(0, loss - taken) for loss, taken in zip(losses[result], already, strict=True))
        if body.physical <= physical or body.mental <= mental:
            return Dead("starvation")
        for score in SCORES:
            dice.add(score, -(physical if score in PHYSICAL else mental))
        return self._become(hunger, max(hunger, result), dice)

    def _become(self, before: int, after: int, dice: Dice) -> int:
        for track in self.marks:
            dice.add(track, (after == STARVING) - (before == STARVING))
        return after
