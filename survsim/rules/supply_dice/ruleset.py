"""Luka Rejec's supply dice for the Ultraviolet Grasslands, after David Black's usage die in The Black Hack."""

from collections.abc import Sequence
from typing import Any, ClassVar

from survsim.errors import InputError
from survsim.rule.base import Rule
from survsim.rule.events import Resupply
from survsim.rule.readings import Reading
from survsim.rule.setup import Setup
from survsim.rules.supply_dice.foraging import Forager
from survsim.rules.supply_dice.knobs import Knobs, Repack
from survsim.rules.supply_dice.loading import convertible, first_store, read_chain
from survsim.rules.supply_dice.march import March, speed
from survsim.rules.supply_dice.starving import Starving
from survsim.rules.supply_dice.stores import Pool, Stash


class SupplyDice(Knobs):
    """Weekly rolls on usage dice, and lost scores once they run out. By Luka Rejec, for the Ultraviolet Grasslands."""

    events = (Repack,)
    reads = ()
    readings: ClassVar[tuple[str, ...]] = (
        "At each week's end the living roll in random order, on the smallest die first.",
        "The roll that empties the store still feeds its roller.",
        "The unfed save on d20 + their current CON modifier against DC 15, without disadvantage.",
        "Lost scores add up, and neither they nor hunger heal during the journey.",
        "One starving character halves the party's pace.",
        Reading(
            "A party that may forage does so in any week begun with nothing, on d20 + WIS modifier against DC 15.",
            "supply-dice foraging",
        ),
        Reading(
            "Foraging and oasis weeks cover no distance, and the party eats after the gain.",
            "supply-dice foraging",
            "oasis",
        ),
        "A week is played under the conditions of its last day.",
        Reading("Haste shows no downside, as the text defines neither encounters nor misfortune.", "travel = haste"),
    )

    def parts(self, setup: Setup) -> Sequence[Rule]:
        self._check(setup)
        forage_keys = _forage_keys(setup)
        forages = bool(forage_keys)
        has_oasis = any(day.oasis for day in setup.days)
        varies_pace = any(speed(day, setup.by_distance, halted=False) for day in setup.days)
        animals = len(setup.animals) * (self.cannibalism != "never")
        found = ["small_find", "large_find"] * forages + ["oasis_find"] * has_oasis + ["animal_yield"] * bool(animals)
        chain = read_chain(self, setup, found + ["human_yield"] * (self.cannibalism in ("dead", "weakest")))
        carried = first_store(self, chain, setup)
        self._remark(setup, endless=carried is None)
        if carried is None:
            forages = has_oasis = False

        keeper: dict[str, Any] = {"knobs": self, "chain": chain, "carried": carried, "signals": forages}
        keeper |= {"by_distance": setup.by_distance, "converted": convertible(setup)}
        marks = ("slowed",) * setup.by_distance + ("_too_starved",) * forages
        parts: list[Rule]
        if self.stashes == "separate":
            parts = [Stash(**keeper, marks=marks, gathers=forages or has_oasis, shares=setup.has(Resupply))]
        else:
            parts = [Forager(knobs=self)] if forages or has_oasis else []
            parts += [Pool(**keeper, animals=animals), Starving(knobs=self, marks=marks)]
        if forages or varies_pace:
            parts.append(March(knobs=self, by_distance=setup.by_distance, forages=forage_keys * forages))
        return parts

    def _check(self, setup: Setup) -> None:
        for day in setup.days:
            if day.supplies_ration not in ("full", "none"):
                raise InputError(
                    f'supplies.ration is "{day.supplies_ration.replace("_", " ")}", which supply dice give no meaning: '
                    'a character either rolls or goes without. Use "full" or "none"'
                )
            if day.oasis and day.covers_distance:
                raise InputError("a week at an oasis covers no distance, so give the oasis a leg with a `duration`")
        if self.cannibalism != "never" and self.stashes == "separate":
            raise InputError('cannibalism fills a common store, so it needs stashes = "pooled"')

    def _remark(self, setup: Setup, endless: bool) -> None:
        notes, days = setup.notes, setup.days
        if any(day.travel != "normal" for day in days):
            notes.append(
                "The supply dice text defines neither encounters nor misfortune, "
                "so haste shows no downside here, and careful travel no benefit."
            )
            if not setup.by_distance:
                notes.append("Days gained or lost move the arrival only on a journey with a `distance` and a `pace`.")
        if len({(day.travel, day.oasis, day.supplies_ration, day.finds, day.large_finds) for day in days}) > 1:
            notes.append("Supply dice play each week under the conditions of its last day.")
        keys = _forage_keys(setup)
        if keys and not all(any(getattr(day, key) for key in keys) for day in days):
            notes.append("Supply dice forage by the whole week, so it must be allowed from a week's first day.")
        if endless and (self.cannibalism != "never" or setup.has(Repack) or any(day.oasis for day in days)):
            notes.append("Oases, repacking and cannibalism matter only where `supplies.carried` is given.")
        if self.cannibalism == "animals" and not setup.animals:
            notes.append("There are no [[animals]] to eat.")
        if any(day.finds != 1 or 2 * day.large_finds != 1 for day in days) and not _forage_keys(setup):
            notes.append("`finds` and `large_finds` matter only with `supplies.forage = true`.")


def _forage_keys(setup: Setup) -> tuple[str, ...]:
    """Where dice stand in for water and food, foraging for either is foraging for supplies."""
    keys = (f"forage_{store}" for store in ("supplies", *convertible(setup)))
    return tuple(key for key in keys if any(getattr(day, key) for day in setup.days))
