"""One caravan after another, week by week, with every roll followed exactly."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from survsim.errors import TooLargeError
from survsim.notation.time import DAY
from survsim.rules.supply_dice.chain import Store, Supplies, meals
from survsim.rules.supply_dice.knobs import Knobs
from survsim.rules.supply_dice.march import cash

MAX_WORK = 5_000_000  # moves followed


class Caravan(NamedTuple):
    speed: int
    size: int
    chain: Supplies
    supplies: Store | None  # None never runs out


class Race(NamedTuple):
    gap: int  # seconds at the usual pace
    pursuer_bank: int = 0
    quarry_bank: int | None = 0  # None once it has run out and stands still


def pursue(knobs: Knobs, lead: int, pursuer: Caravan, quarry: Caravan, weeks: int) -> Iterator[tuple[float, float]]:
    """For each week: the chance that the quarry is caught at its end, and that the pursuer runs out and gives up."""
    races, work = {Race(lead): 1.0}, 0
    gains, escapes = _marches(knobs, pursuer.speed), _marches(knobs, quarry.speed)
    for gives_up, stops in zip(_hazards(knobs, pursuer, weeks), _hazards(knobs, quarry, weeks), strict=True):
        fled: dict[Race, float] = defaultdict(float)
        for (gap, own, bank), chance in races.items():
            for seconds, left, share in [(0, None, 1.0)] if bank is None else escapes[bank]:
                fled[Race(gap + seconds, own, left)] += chance * share
        work += len(races) * len(escapes[0]) + len(fled) * len(gains[0])
        _check(work)
        caught = given_up = 0.0
        later: dict[Race, float] = defaultdict(float)
        for (gap, own, bank), chance in fled.items():
            for seconds, left, share in gains[own]:
                if gap <= seconds:
                    caught += chance * share
                    continue
                given_up += chance * share * gives_up
                later[Race(gap - seconds, left, bank)] += chance * share * (1 - gives_up) * (1 - stops)
                if stops:
                    later[Race(gap - seconds, left, None)] += chance * share * (1 - gives_up) * stops
        races = {race: chance for race, chance in later.items() if chance}
        yield caught, given_up


def _marches(knobs: Knobs, speed: int) -> dict[int, list[tuple[int, int, float]]]:
    """From each number of banked days: the way covered in a week, the days then banked, and the chance."""
    marches: dict[int, list[tuple[int, int, float]]] = defaultdict(list)
    for banked in range(1 - knobs.bank_days, knobs.bank_days):
        for days, chance in (knobs.haste_days.odds() if speed else {0: 1.0}).items():
            gained, left = cash(banked + speed * days, knobs.bank_days)
            marches[banked].append((knobs.every + gained * DAY, left, chance))
    return marches


def _hazards(knobs: Knobs, caravan: Caravan, weeks: int) -> Iterator[float]:
    """For each week, the chance of running out at its end, given that supplies were left at its start."""
    stores = {} if caravan.supplies is None else {caravan.supplies: 1.0}
    work = 0
    for _ in range(weeks):
        work += len(stores) * caravan.size**2
        _check(work)
        later: dict[Store, float] = defaultdict(float)
        for store, chance in stores.items():
            for meal, share in meals(caravan.chain, store, caravan.size, caravan.speed * knobs.haste_bonus).items():
                later[meal.store] += chance * share
        before, emptied = sum(later.values()), later.pop(caravan.chain.store([]), 0.0)
        stores = later
        yield emptied / before if before else 0.0


def _check(work: int) -> None:
    if work > MAX_WORK:
        raise TooLargeError("This chase has too many ways to go for an exact answer. Ask about fewer weeks or people.")
