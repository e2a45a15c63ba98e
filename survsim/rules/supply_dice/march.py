"""How a week is spent: in haste, at the usual pace, with care, or halted to forage."""

import math
from fractions import Fraction
from typing import NamedTuple

from survsim.notation.time import DAY
from survsim.rule.base import PartyRule, Wiring
from survsim.rule.dice import Dice
from survsim.rule.events import Delay
from survsim.rule.views import Day, Party
from survsim.rules.supply_dice.knobs import SPEEDS, Knobs


def speed(day: Day, by_distance: bool, halted: int) -> int:
    """1 in haste, -1 with care, and 0 at the usual pace or in a week that covers no distance."""
    stays = halted or day.oasis or day.rest or (by_distance and not day.covers_distance)
    return 0 if stays else SPEEDS[day.travel]


def cash(banked: int, bank_days: int) -> tuple[int, int]:
    """The days gained (or lost, below 0) that now count, and those that stay in the bank."""
    counted = math.trunc(banked / bank_days) * bank_days
    return counted, banked - counted


class Way(NamedTuple):
    speed: int
    must_forage: bool


class Camp(NamedTuple):
    foraging: bool = False
    banked: int = 0


class March(PartyRule):
    called = "supply-dice travel"
    State = Camp

    knobs: Knobs
    by_distance: bool
    forages: tuple[str, ...]  # the conditions that let the party forage

    def interval(self) -> int:
        return self.knobs.every

    def wiring(self) -> Wiring:
        empty = "_out_of_supplies" if self.knobs.stashes == "pooled" else "total _out_of_supplies"
        reads = ("rest", "_foraging", "halted", *self.forages, *(empty,) * bool(self.forages))
        changes = ("_foraging", *("halted",) * self.by_distance) * bool(self.forages)
        return super().wiring()._replace(reads=reads, changes=changes)

    def sense(self, party: Party, day: Day) -> Way:
        must_forage = any(getattr(day, key) for key in self.forages) and not day.oasis
        if must_forage:
            pooled = self.knobs.stashes == "pooled"
            must_forage = bool(party._out_of_supplies if pooled else party.total("_out_of_supplies"))
        return Way(speed(day, self.by_distance, party.halted or party._foraging), must_forage)

    def wake(self, camp: Camp, way: Way, dice: Dice) -> Camp:
        """Foraging begins only as a week does, and ends early if supplies turn up."""
        if dice.left() == 0:
            return camp
        return self._camp(camp, way.must_forage and (camp.foraging or dice.left() == self.knobs.every), dice)

    def step(self, camp: Camp, way: Way, dice: Dice) -> Camp:
        dice.count("weeks foraging", camp.foraging)
        if way.speed:
            camp = camp._replace(banked=self._bank(camp.banked, way.speed, dice))
        return self._camp(camp, way.must_forage, dice)

    def _bank(self, banked: int, speed: int, dice: Dice) -> int:
        name = "days gained by haste" if speed > 0 else "days lost to care"
        if not self.by_distance:  # the calendar does not move, so the mean is all that there is to tell
            dice.count(name, Fraction(self.knobs.haste_days.mean).limit_denominator(10**6))
            return banked
        days = dice.roll(self.knobs.haste_days, name.capitalize())
        dice.count(name, days)
        gained, banked = cash(banked + speed * days, self.knobs.bank_days)
        if gained:
            dice.send(Delay(seconds=-gained * DAY))
        return banked

    def _camp(self, camp: Camp, foraging: bool, dice: Dice) -> Camp:
        for track in self.wiring().changes:
            dice.add(track, foraging - camp.foraging)
        return camp._replace(foraging=foraging)
