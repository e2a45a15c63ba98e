"""What tainted water does to those who drink it."""

from typing import NamedTuple

from survsim.rule.base import PartyRule, Rule, Wiring
from survsim.rule.dice import Dice
from survsim.rule.events import Event
from survsim.rule.stages import FINE, Stage
from survsim.rule.views import Day, Party, Who
from survsim.rules.wsg.finding import CLEAN, MILD
from survsim.rules.wsg.knobs import Knobs

STAGES = (FINE, Stage("mildly sick"), Stage("severely sick"))


class Gut(NamedTuple):
    sick: int = CLEAN


class Sickness(Rule):
    """A day's ration of tainted water is one drink, and impairs for the least time that the book gives."""

    called = "wsg taint"
    stage_names = tuple(stage.name for stage in STAGES[1:])
    State = Gut
    clocks = ("recover",)

    knobs: Knobs
    has_aftermath: bool

    def wiring(self) -> Wiring:
        changes = ("_drank_taint",) * self.has_aftermath
        return super().wiring()._replace(reads=("water", "_water_taint"), changes=changes)

    def sense(self, who: Who, day: Day) -> int:
        return int(day._water_taint) if day.water else CLEAN

    def morning(self, state: Gut, taint: int, dice: Dice) -> Gut:
        if self.has_aftermath:
            dice.set("_drank_taint", taint)
        if not taint:
            return state
        dice.count("tainted drinks")
        lasts = self.knobs.mild_for if taint == MILD else self.knobs.severe_for
        dice.wait(max(lasts, dice.left("recover") or 0), "recover")
        return Gut(max(state.sick, taint))

    def recover(self, state: Gut, taint: int, dice: Dice) -> Gut:
        return Gut()

    def stage(self, state: Gut, taint: int) -> Stage:
        return STAGES[state.sick]


class Aftermath(PartyRule):
    """Sends the scenario's own event after a tainted drink. The whole party drinks from the same store."""

    called = "wsg aftermath"
    reads = ("total _drank_taint", "_water_taint")

    after_mild: tuple[Event, ...]
    after_severe: tuple[Event, ...]

    def sense(self, party: Party, day: Day) -> int:
        return int(day._water_taint) if party.total("_drank_taint") else CLEAN

    def morning(self, state: tuple[()], taint: int, dice: Dice) -> tuple[()]:
        for event in ((), self.after_mild, self.after_severe)[taint]:
            dice.send(event)
        return state
