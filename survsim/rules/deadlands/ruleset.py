"""A. Buell Ruch's "Dehydration Rules" (2020), for Deadlands and Savage Worlds by Pinnacle Entertainment Group."""

from collections.abc import Sequence
from fractions import Fraction
from typing import ClassVar

from survsim.rule.base import Rule
from survsim.rule.readings import Reading
from survsim.rule.setup import Setup
from survsim.rule.views import Day, Who
from survsim.rules.deadlands.finding import Forage, Powers, Succored
from survsim.rules.deadlands.knobs import Knobs, OtherFluid
from survsim.rules.deadlands.thirst import Thirst


class Deadlands(Knobs):
    """Four rationing regimes, Fatigue by Vigor rolls, and a death spiral. By A. Buell Ruch, for Deadlands."""

    events = (OtherFluid,)
    notice: ClassVar[str] = (
        "These mechanics are restated in our own words. Deadlands and Savage Worlds are trademarks of Pinnacle "
        "Entertainment Group. survsim is not affiliated with or endorsed by Pinnacle."
    )
    readings: ClassVar[tuple[str, ...]] = (
        "The need is a gallon a day from 90 F or in heavy activity, and otherwise 2 quarts.",
        Reading(
            "The first short day has no rolls, so the first Vigor roll is at hour 36. A full day restores that grace.",
            "short of water",
        ),
        Reading(
            "A ration between 1 pint and 2 quarts that is no regime's own takes the better regime, at -1.",
            "short of water",
        ),
        Reading("The Incapacitated keep a -2 on the rolls that they must make, and cannot forage.", "short of water"),
        Reading(
            "The spiral's first Spirit roll comes 12 hours in, at -3. Only a full day's water ends it.",
            "short of water",
        ),
        Reading("On a full day, each 2 quarts lifts one level, at hours 8, 16 and 24.", "short of water"),
        Reading(
            "Unless the knobs say otherwise, theft always succeeds, and murder and suicide never do.", "short of water"
        ),
        Reading("Fate Chips are kept for the spiral, unless `spend_chips` says otherwise.", "fate_chips"),
    )

    def water_need(self, who: Who, day: Day) -> Fraction:
        return self.hot_need if day.temperature >= self.hot_from or day.activity == "heavy" else self.need

    def parts(self, setup: Setup) -> Sequence[Rule]:
        def anyone_has(*fields: str) -> bool:
            return any(getattr(who, field) for who in setup.members for field in fields)

        forages = any(day.forage_water for day in setup.days)
        has_chips = anyone_has("fate_chips")
        parts: list[Rule] = [
            Thirst(
                knobs=self,
                can_run_out=setup.can_run_out("water"),
                forages=forages,
                has_chips=has_chips,
                has_succor=anyone_has("succor"),
                other_rules=len(setup.rulesets) > 1,
                can_get_up=len(setup.rulesets) > 1 or anyone_has("succor", "call_rain") or setup.is_enough("water"),
            )
        ]
        if anyone_has("succor"):
            parts.append(Succored())
        if anyone_has("succor", "conjure", "call_rain"):
            freely = any((day.spend_chips or self.spend_chips) == "any" for day in setup.days)
            parts.append(Powers(knobs=self, spends_chips=has_chips and freely))
        if forages:
            parts.append(Forage(target=self.forage_target, may_pass_out=self.dire_thirst))
        if (forages or anyone_has("conjure")) and not setup.can_run_out("water"):
            setup.notes.append(
                "Water that is found goes into the store, so it helps only where `water.carried` is given."
            )
        return parts
