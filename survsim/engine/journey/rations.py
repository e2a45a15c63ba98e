"""The day's issue of food and water, and refills."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial, reduce

import numpy as np

from survsim.engine.core.arrays import Array, both, fitting, higher, lower, narrowed, uniform
from survsim.engine.core.codes import ARRIVED, Codes, Need, Portion, in_units
from survsim.engine.core.crowd import Crowd
from survsim.engine.core.lookup import Lookup
from survsim.engine.core.state import Slot
from survsim.engine.journey.plan import Plan
from survsim.engine.journey.travel import Travel
from survsim.engine.play.blame import blaming
from survsim.engine.play.rules import Rules
from survsim.notation.time import DAY
from survsim.rule.base import Rule
from survsim.rule.views import Day
from survsim.scenario.journey import RATIONED, Schedule, Tactic, as_at_start, needs
from survsim.scenario.tables import MAX_AMOUNT

GRAIN = {"water": Fraction(1), "food": Fraction(1, 4)}  # `stretch` rounds down to a whole pint, or a quarter pound
OF_RATION = 2  # beside whether it is provided: that a short store is shared by the ration, and not by the need
ZERO, UNPROVIDED = uniform(0), uniform(0, bool)
UNPROVIDED.flags.writeable = False


def restock(rules: Rules, name: str, amount: Fraction | None, where: Array) -> None:
    """None fills the store."""
    if store := rules.setting.stores.get(name):
        held, added = (
            rules.state.stores[name],
            store.column(store.brim if amount is None else store.units(amount)) * where,
        )
        rules.set_store(name, higher(held, added) if amount is None else lower(held + added, store.column(store.most)))
        rules.changed([Slot("stores", name)])


class Rations:
    def __init__(self, plan: Plan, rules: Rules, travel: Travel | None) -> None:
        self.plan, self.rules, self.travel, self.crowd, self.state = plan, rules, travel, rules.crowd, rules.state
        journey, codes = plan.journey, plan.codes
        self.issued = [name for name in RATIONED if name in journey.stores]
        self._need: dict[str, Lookup] = {
            name: plan.shared.kept(
                ("need", name), journey.rulesets, partial(Lookup, partial(_need, codes, journey.rulesets, name))
            )
            for name in self.issued
        }
        sheets = set(self.state.sheet[:, 0].tolist())
        self._need_of_all = {name: Lookup(partial(_common_need, need, sheets)) for name, need in self._need.items()}
        self._portion: Lookup = plan.shared.kept("portion", None, lambda: Lookup(partial(_portion, codes)))
        self._endless: Lookup = plan.shared.kept("endless", None, lambda: Lookup(partial(_endless, codes)))
        self._share: Lookup = plan.shared.kept("share", None, lambda: Lookup(partial(_share, codes)))

    def issue_as_before_the_journey(self) -> None:
        """So that whatever acts before the first ration sees a party that has been eating and drinking in full."""
        for name in self.issued:
            self.state.portions[name] = self._portion(self._needs(name), ZERO, ZERO, uniform(1), ZERO)

    def foresee(self) -> None:
        """Show the rations that would be issued now, and take nothing from the stores."""
        for name in self.issued:
            self.state.portions[name], _ = self._worked_out(name)

    def issue(self) -> list[Slot]:
        """Set and hand out the day's rations, and return the portions that changed."""
        state, rules, changed = self.state, self.rules, []
        if "water" in self.issued and self.plan.at_source is not None:
            restock(rules, "water", None, both(self.plan.at_source(state.scene) > 0, rules.under_way()))
        for name in self.issued:
            before, (portions, left) = state.portions[name], self._worked_out(name)
            state.portions[name], state.provided[name] = portions, UNPROVIDED
            if before.shape != portions.shape or not (before == portions).all() or not rules.has_set_out:
                changed.append(Slot("portions", name))
            if left is not None:
                rules.set_store(name, left, issued=True)
                rules.changed([Slot("stores", name)])
        state.locals.clear()
        return changed

    def days_left(self) -> Array:
        return self.travel.days_left() if self.travel else uniform(-((self.rules.time - self.plan.journey.end) // DAY))

    def daily_need(self, name: str) -> Array:
        """Of all the living."""
        return _over_the_living(self.plan.codes.need_units.at(self._needs(name)), self.crowd)

    def _needs(self, name: str) -> Array:
        state = self.state
        eaten = [state.portions["food"]] if name == "water" and "food" in self.issued else []
        sheets = state.sheet
        # Unlike characters often need alike, and then one row serves them all.
        if len(sheets) > 1 and not (eaten and len(eaten[0]) > 1):
            alike = self._need_of_all[name](state.scene, *eaten)
            if alike.min() >= 0:
                return narrowed(alike)
        return narrowed(self._need[name](sheets, state.scene, *eaten))

    def _worked_out(self, name: str) -> tuple[Array, Array | None]:
        """Each character's portion, and what that would leave in the store."""
        plan, crowd, codes, time = self.plan, self.crowd, self.plan.codes, self.rules.time
        need = self._needs(name)
        ration, stretched = self._rations(name, time)
        provided = self.state.provided[name]
        if name == "water" and plan.at_source is not None:
            provided = provided | (plan.at_source(self.state.scene) > 0)
        if name not in plan.stores:
            return self._endless(need, ration, provided), None

        store, living = self.state.stores[name], crowd.headcount(crowd.alive())
        summed = partial(_over_the_living, crowd=crowd, living=living)
        animals = self._animals(time, living, provided) if name == "water" and plan.journey.animals else None
        drunk = None if animals is None else animals[0]
        level = ZERO
        if stretched.any():
            days_left = self.days_left()
            theirs, needed = store, codes.need_units.at(need)
            if animals is not None:  # they go short in the same proportion as people
                wanted = summed(needed)
                together = np.maximum(wanted + animals[1], 1.0)
                share = np.minimum(store / (together * days_left), 1)
                theirs = np.where(share < 1, np.rint(store * (wanted / together)), store)
                drunk = np.where(
                    stretched.min(axis=0, keepdims=True), np.rint(animals[0] * share).astype(np.int64), animals[0]
                )
            grain = in_units(name, GRAIN[name])
            mouths = (living + (living == 0)).astype(np.float64) * (float(grain) * days_left)
            level = (theirs / mouths).astype(np.int32)
            if level.max() > (enough := -(-int(needed.max()) // grain)):
                level = np.minimum(level, np.full(level.shape, enough, np.int32))
        portions = self._portion(need, ration, level, provided, ZERO)
        demand = summed(codes.drawn_units.at(portions))
        left = store - (demand if drunk is None else demand + drunk)
        if left.min() < 0:
            short = left < 0
            needed = summed(codes.need_units.at(need)).clip(1, None)
            # Where it is the animals that empty the store, people still get no more than their ration.
            covered = store / needed if drunk is None else np.minimum(store / (needed + drunk), demand / needed)
            if (own := self._has_own_ration(name)).any():  # then each gets the same share of what was theirs
                of_ration = store / np.maximum(demand + (0 if drunk is None else drunk), 1)
                covered, provided = np.where(own, of_ration, covered), provided + np.int8(OF_RATION) * both(own, short)
            portions = self._portion(need, ration, level, provided, self._shares(covered, short))
            left *= ~short
        return narrowed(portions), narrowed(left)

    def _rations(self, name: str, time: int) -> tuple[Array, Array]:
        """Each party's ration today, and whether it is `stretch`."""
        legs, leg = self.plan.journey.legs, self.state.leg

        def coded(schedule: Schedule) -> int:
            ration = schedule.on(time // DAY)
            return 2 * (self.plan.codes.rations(ration) + 1) + (ration.how == "stretch")

        def of_leg(index: int) -> int:
            return coded(legs[index].rations[name])

        code = uniform(of_leg(leg.item())) if leg.size == 1 else Lookup(of_leg)(leg)
        for tactic, holds in self._tactics(name):
            own = coded(dict(tactic.rations)[name])
            code = code.astype(fitting(0, 2 * len(self.plan.codes.rations) + 1), copy=False)
            code = code + (own - code) * holds
        return code >> 1, code & 1

    def _tactics(self, name: str) -> Iterator[tuple[Tactic, Array]]:
        """Those that set this ration, each with whom it holds for."""
        for number, tactic in enumerate(self.plan.journey.tactics):
            if name in dict(tactic.rations) and (holds := self.state.locals.get(("tactic", number))) is not None:
                yield tactic, holds

    def _has_own_ration(self, name: str) -> Array:
        own = (holds.any(axis=0, keepdims=True) for tactic, holds in self._tactics(name) if not tactic.of_party)
        return reduce(np.logical_or, own, UNPROVIDED)

    def _shares(self, covered: Array, short: Array) -> Array:
        """Where the store is short, the id of the share of the need that it covers; elsewhere 0."""
        shares = short * np.int32(self.plan.codes.amounts(Fraction(0)))
        if (some := np.flatnonzero(both(short, covered > 0))).size:
            covered = np.broadcast_to(covered, short.shape).take(some)
            shares[0, some] = self._share(covered.view(np.int64)[None])[0]
        return narrowed(shares)

    def _animals(self, time: int, living: Array, provided: Array) -> tuple[Array, Array]:
        """What the animals that are left draw today, and on an average day."""
        animals, state = self.plan.journey.animals, self.state
        today = [in_units("water", animal.drinks) * ((time // DAY + 1) % animal.every == 0) for animal in animals]
        usual = [in_units("water", animal.drinks / animal.every) for animal in animals]
        after_losses = np.array([[*today, 0], [*usual, 0]], np.int64)[:, ::-1].cumsum(axis=1)[:, ::-1]
        drunk, average = after_losses.take(state.tracks.get("animals_lost", ZERO), axis=1, mode="clip")
        return drunk * ((living > 0) & (provided == 0) & (state.scene != ARRIVED)), average


def _over_the_living(units: Array, crowd: Crowd, living: Array | None = None) -> Array:
    if len(units) > 1:
        summed: Array = (units * crowd.alive()).sum(axis=0, keepdims=True)
        return summed
    return units * (crowd.headcount(crowd.alive()) if living is None else living)


def _need(codes: Codes, rulesets: tuple[Rule, ...], store: str, sheet: int, scene: int, *eaten: int) -> int:
    if scene == ARRIVED:
        return codes.need(Need("", Fraction(0), ()))
    who, day = as_at_start(codes.sheets[sheet]), dict(codes.scenes[scene])
    with blaming(next((rule for rule in rulesets if rule.defines(f"{store}_need")), rulesets[0]).label):
        if eaten:
            day |= {"food": codes.portions[eaten[0]].amount, "food_need": codes.portions[eaten[0]].need.largest}
        elif store == "water":
            day |= dict.fromkeys(("food", "food_need"), needs(rulesets, "food", who, Day(day))[0])
        largest, own = needs(rulesets, store, who, Day(day))
    return codes.need(Need(store, largest, tuple(own.items())))


def _common_need(need: Lookup, sheets: set[int], *day: int) -> int:
    """-1 if the characters differ."""
    ids = {need.one(sheet, *day) for sheet in sheets}
    return ids.pop() if len(ids) == 1 else -1


def _share(codes: Codes, bits: int) -> int:
    """The share of the need that a short store covers, from the bits of its float."""
    return codes.amounts(Fraction(np.int64(bits).view(np.float64).item()).limit_denominator(10**7))


def _portion(codes: Codes, need_id: int, ration_id: int, level: int, provided: int, share: int) -> int:
    """Ration and share are 0 where there is none. The level is the number of grains that `stretch` allows."""
    need = codes.needs[need_id]
    if not need.store or not ration_id:
        return codes.portion(Portion(need.largest, need, drawn=False))
    ration = codes.rations[ration_id - 1]
    amount = ration.of(need.largest)
    if ration.how == "stretch":
        amount = min(amount, level * GRAIN[need.store])
    if provided & 1:
        return codes.portion(Portion(max(amount, need.largest), need, drawn=False))
    whole = amount if provided == OF_RATION else need.largest
    return codes.portion(Portion(Fraction(codes.amounts[share]) * whole if share else amount, need, drawn=True))


def _endless(codes: Codes, need_id: int, ration_id: int, provided: int) -> int:
    return _portion(codes, need_id, ration_id, MAX_AMOUNT, provided, 0)
