"""The "Afflictions" procedures, written for the games Our Mother, the Sea and Violence."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import ClassVar

from survsim.notation.names import find
from survsim.rule.base import Rule, Vocabulary
from survsim.rule.readings import Reading
from survsim.rule.setup import Setup
from survsim.rule.views import Day, Who
from survsim.rules.afflictions import recipe, words
from survsim.rules.afflictions.course import Affliction
from survsim.rules.afflictions.doses import Doses
from survsim.rules.afflictions.kinds import Custom, Hunger, Hypothermia, Infection, Radiation, Stress, Thirst
from survsim.rules.afflictions.knobs import Knobs


class Afflictions(Knobs):
    """Thirst, hunger, stress, cold, infection and radiation in four timed stages. From Our Mother, the Sea."""

    Sheet = words.Sheet
    Conditions = words.Conditions
    events = words.EVENTS
    reads = ("water", "food", "temperature", "rest")
    changes = ("alcohol", "antibiotics")
    readings: ClassVar[tuple[str, ...]] = (
        "A handpound (hlb) is 2 quarts of water or 1 lb of food, and over-eating is 2 hlb.",
        "Thirst and hunger reach stage 1 at the end of the first short day; the others, at once.",
        "Stage 3 is down. Stage 4 kills one interval later, and only expert care lifts it.",
        "Thirst, hunger, cold and stress advance only while their cause lasts.",
        "A clock pauses during treatment, and restarts when a stage is lifted.",
        Reading(
            "Mild weather stops hypothermia, and only warmth treats it. A change of tier carries over the share done.",
            "afflictions hypothermia",
        ),
        Reading(
            "A character has one infection at a time, at the worse tier, and a treatment heals it outright.",
            "afflictions infection",
        ),
        "Doses are taken as soon as they are needed, the worst off first.",
        Reading(
            "Rads add up while the sickness lasts. Cancer goes by the peak stage, and is counted apart from the curve.",
            "afflictions radiation",
        ),
    )

    def water_need(self, who: Who, day: Day) -> Fraction:
        return self.water

    def food_need(self, who: Who, day: Day) -> Fraction:
        return self.food

    def vocabulary(self) -> Vocabulary:
        own = [one for _, one in self.custom]
        events = dict.fromkeys(recipe.exposure(one.event) for one in own if one.event)
        conditions = recipe.conditions(tuple(one.during for one in own if one.during))
        return Vocabulary(self.Sheet, conditions, (*self.events, *events))

    def parts(self, setup: Setup) -> Sequence[Rule]:
        afflictions = [*self._built_in(setup), *self._own(setup)]
        parts: list[Rule] = [affliction for affliction, _ in afflictions]
        for affliction, stores in afflictions:
            parts += [Doses(affliction=affliction.name, store=store, tracks=affliction.dose_tracks) for store in stores]
        for respite in (words.Rest, words.Warmth):
            if setup.has(respite) and not any(respite in part.wiring().events for part in parts):
                setup.notes.append(f'No affliction that "{respite.kind}" treats can arise, so that event does nothing.')
        return parts

    def _built_in(self, setup: Setup) -> Iterator[tuple[Affliction, list[str]]]:
        """Each affliction that can matter, with the stores that treat it."""
        yield Thirst(knobs=self), []
        yield Hunger(knobs=self), []
        cold = Hypothermia(knobs=self, respite_takes=self.rewarming)
        if any(cold.cause(who, day) for who in setup.members for day in setup.days):
            yield cold, []
            mild = any(not cold.cause(who, day) for who in setup.members for day in setup.days)
            warmed = self.rewarm_from is not None or setup.has(words.Warmth) or any(day.warmth for day in setup.days)
            if mild and not warmed:
                setup.notes.append(
                    "Mild weather stops hypothermia but does not treat it. To rewarm, give a leg `warmth = true`, "
                    "add a warmth event, or set `rewarm_from`."
                )

        alcohol, antibiotics = ([store] * (store in setup.stores) for store in self.changes)
        stressful = setup.has(words.Horror) or any(day.at_sea for day in setup.days)
        if stressful or alcohol:
            stress = Stress(knobs=self, onset=self.stress_after, respite_takes=self.stress_rest, dosed=bool(alcohol))
            yield stress, alcohol
        if setup.has(words.Contagion) or antibiotics:
            heals, rest = self.infection_heals, self.infection_rest
            yield Infection(knobs=self, cured_outright=heals, respite_takes=rest, dosed=bool(antibiotics)), antibiotics
        if setup.has(words.Irradiation):
            yield Radiation(knobs=self), []
        if alcohol and not stressful:
            setup.notes.append("Nothing here brings stress, so alcohol is not taken for it.")
        if antibiotics and not setup.has(words.Contagion):
            setup.notes.append("Nothing here brings an infection, so antibiotics are not taken for one.")

    def _own(self, setup: Setup) -> Iterator[tuple[Affliction, list[str]]]:
        for name, one in self.custom:
            doses = {dose: find(dose, tuple(setup.stores)) for dose in one.treated_by if dose not in recipe.REMEDIES}
            stores = list(dict.fromkeys(store for store in doses.values() if store))
            custom = Custom(
                knobs=self,
                name=name,
                recipe=one,
                onset=one.after,
                needs_cause=one.lasting,
                cured_outright=one.cures,
                respite_takes=one.takes,
                dosed=bool(stores),
            )
            yield custom, stores
            for dose in (dose for dose, store in doses.items() if not store):
                setup.notes.append(f'"{dose}" treats {name}, but [stores] has none.')
            if one.event and not any(map(custom.comes_of, setup.events)):
                setup.notes.append(f'A "{one.event}" event brings {name}, but the journey has none.')
            if one.during and not any(getattr(day, one.during) for day in setup.days):
                setup.notes.append(f"`{one.during} = true` brings {name}, but no leg or condition sets it.")
