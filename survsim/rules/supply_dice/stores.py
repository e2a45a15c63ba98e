"""The weekly supply rolls, on one pooled store or on a stash for each character."""

from typing import Any, NamedTuple

from survsim.notation.names import find
from survsim.rule.base import PartyRule, Rule, Wiring
from survsim.rule.dice import Dice
from survsim.rule.events import Event, Resupply, Stepped
from survsim.rule.stages import Dead, Stage
from survsim.rule.views import Day, Party, Who
from survsim.rules.supply_dice.chain import Store, Supplies, joined, meals, parse_load
from survsim.rules.supply_dice.foraging import FORAGER_READS, Found, Search, gather, search
from survsim.rules.supply_dice.knobs import Knobs, Repack
from survsim.rules.supply_dice.march import speed
from survsim.rules.supply_dice.starving import FED, STAGES, Body, Butchered, Starving, Unfed, WeekOver


def is_refill(text: str) -> bool:
    return find(text, ("fill", "full")) is not None


class Week(NamedTuple):
    living: int
    plus: int  # on supply rolls
    fasting: bool


class Keeper(Rule):
    """What the pooled store and a stash do alike."""

    watchful = False

    knobs: Knobs
    chain: Supplies
    carried: Store | None  # None never runs out
    by_distance: bool
    signals: bool  # keeps the track `out_of_supplies`, on which the party stops to forage
    converted: tuple[str, ...]  # the stores that the dice stand for

    def interval(self) -> int:
        return self.knobs.every

    def wiring(self) -> Wiring:
        wiring = super().wiring()
        reads = ("_foraging", "halted", "rest", "supplies_carried", *(f"{store}_carried" for store in self.converted))
        return wiring._replace(
            reads=(*(wiring.reads or ()), *reads),
            changes=(*wiring.changes, *("_out_of_supplies",) * self.signals),
            keeps=None if self.carried is None else "supplies",
            hooks=wiring.hooks if self.signals else wiring.hooks - {"wake"},
        )

    def week(self, day: Day, living: int) -> Week:
        plus = self.knobs.haste_bonus * speed(day, self.by_distance, day.halted or day._foraging)
        return Week(living, plus, day.supplies_ration == "none")

    def feed(self, store: Store, mouths: int, week: Week, dice: Dice) -> tuple[Store, int]:
        """The store after so many have rolled on it, and how many of them went without."""
        if week.fasting or self.carried is None:
            return store, mouths * week.fasting
        odds = meals(self.chain, store, mouths, week.plus, self.knobs.last_roll_feeds)
        rolls = "Supply roll" if mouths == 1 else f"Supply rolls for {mouths}"
        left, unfed, _ = dice.pick(odds, rolls if any(store) else "", rolls=lambda meal: mouths - meal.unfed)
        return self.signal(left, dice), unfed

    def restock(self, store: Store, brim: Store, event: Event, living: int, dice: Dice) -> Store:
        chain, after = self.chain, store
        if self.carried is None:
            return store
        if isinstance(event, Found):
            after = joined(store, chain.store(event.dice))
        elif isinstance(event, Stepped) and event.way is None:
            after = max(store, brim, key=chain.uses)
        elif isinstance(event, Stepped) and event.way:
            after = chain.stepped(store, event.way)
        elif isinstance(event, Stepped) and any(store):
            chance, down = chain.roll(store)
            after = down if dice.chance(chance, "The supply die steps down") else store
        elif isinstance(event, Repack):
            old = chain.store(event.dice.dice) if event.dice else None
            after = chain.swap(store, old, chain.store(event.into.dice), self.knobs.round_thirds)
            lost = chain.uses(store) - chain.uses(after)
            dice.count("uses lost in repacking" if lost > 0 else "uses gained in repacking", abs(lost))
        elif isinstance(event, Resupply) and event.supplies is not None:
            if is_refill(event.supplies):
                after = max(store, brim, key=chain.uses)
            else:
                usage, each = parse_load(event.supplies)
                after = joined(store, portion(self.knobs, chain, chain.store(usage.dice), each, living))
        if after != store:
            dice.note(f"Supplies are now {chain.show(after)}")
        return self.signal(after, dice)

    def signal(self, store: Store, dice: Dice) -> Store:
        if self.signals:
            dice.set("_out_of_supplies", int(not any(store)))
        return store


def portion(knobs: Knobs, chain: Supplies, dice: Store, each: bool, heads: int) -> Store:
    """What the pooled store, or one stash, gets of dice that are given in all or for each."""
    if knobs.stashes == "pooled":
        return tuple(count * heads for count in dice) if each else dice
    return dice if each else chain.share(dice, heads)


class Larder(NamedTuple):
    store: Store
    eaten: int = 0  # people


class Pool(Keeper, PartyRule):
    """The living roll in turn, in random order, on the smallest die."""

    called = "supply-dice store"
    reads = ("living",)
    events = (Resupply, Repack, Found, Stepped)

    animals: int  # that may be eaten

    def wiring(self) -> Wiring:
        wiring, herd = super().wiring(), ("animals_lost",) * bool(self.animals)
        return wiring._replace(reads=(*(wiring.reads or ()), *herd), changes=(*wiring.changes, *herd))

    def start(self, party: Party) -> Larder:
        return Larder(self.carried or self.chain.store([]))

    def stock(self, larder: Larder) -> float:
        return float(self.chain.uses(larder.store))

    def sense(self, party: Party, day: Day) -> tuple[Week, int, int]:
        animals = max(0, self.animals - party.animals_lost) if self.animals else 0
        return self.week(day, party.living), animals, party.size - party.living

    def wake(self, larder: Larder, reading: Any, dice: Dice) -> Larder:
        return larder._replace(store=self.signal(larder.store, dice))

    def step(self, larder: Larder, reading: tuple[Week, int, int], dice: Dice) -> Larder:
        week, animals, dead = reading
        killed = 0
        if self.knobs.cannibalism != "never" and self.carried is not None and not (week.fasting or any(larder.store)):
            larder, killed = self._butcher(larder, week.living, animals, dead - larder.eaten, dice)
        store, unfed = self.feed(larder.store, week.living - killed, week, dice)
        dice.send(Unfed(), to=unfed)
        if self.knobs.recovery:
            dice.send(WeekOver())
        return larder._replace(store=store)

    def befall(self, larder: Larder, reading: tuple[Week, int, int], event: Event, dice: Dice) -> Larder:
        brim = self.carried or larder.store
        return larder._replace(store=self.restock(larder.store, brim, event, reading[0].living, dice))

    def _butcher(self, larder: Larder, living: int, animals: int, corpses: int, dice: Dice) -> tuple[Larder, int]:
        """Pack animals first, then the dead, then the weakest. Also returns how many were killed for it."""
        knobs, wanted = self.knobs, self.knobs.bodies_a_week
        animals = min(animals, wanted)
        corpses = min(corpses, wanted - animals) * (knobs.cannibalism != "animals")
        killed = min(living - 1, wanted - animals - corpses) * (knobs.cannibalism == "weakest")
        dice.add("animals_lost", animals)
        dice.send(Butchered(), to=killed, prefer="-con")
        dice.count("animals eaten", animals)
        dice.count("people eaten", corpses + killed)
        meat = knobs.animal_yield.dice * animals + knobs.human_yield.dice * (corpses + killed)
        return Larder(self.chain.store(meat), larder.eaten + corpses + killed), killed


class Pack(NamedTuple):
    store: Store
    hunger: int = FED


class Traveller(NamedTuple):
    week: Week
    body: Body
    search: Search
    brim: Store


class Stash(Keeper, Starving):
    """Each character rolls on dice of their own, forages for them, and starves when they are gone."""

    events = (Resupply, Repack, Stepped)

    gathers: bool
    shares: bool  # whether a resupply is shared among the living

    def wiring(self) -> Wiring:
        wiring = super().wiring()
        return wiring._replace(reads=(*(wiring.reads or ()), *FORAGER_READS * self.gathers, *("living",) * self.shares))

    def start(self, who: Who) -> Pack:
        own = self.chain.store(who.stash.dice if who.stash else ())
        return Pack(joined(own, self.carried) if self.carried else own)

    def stock(self, pack: Pack) -> float:
        return float(self.chain.uses(pack.store))

    def sense(self, who: Who, day: Day) -> Traveller:
        week = self.week(day, day.living if self.shares else 1)
        looking = search(who, day) if self.gathers else Search()
        return Traveller(week, super().sense(who, day), looking, self.start(who).store)

    def stage(self, pack: Pack, traveller: Traveller) -> Stage:
        return STAGES[pack.hunger]

    def wake(self, pack: Pack, traveller: Traveller, dice: Dice) -> Pack:
        return pack._replace(store=self.signal(pack.store, dice))

    def step(self, pack: Pack, traveller: Traveller, dice: Dice) -> Pack | Dead:
        store = joined(pack.store, self.chain.store(gather(self.knobs, traveller.search, dice)))
        store, unfed = self.feed(store, 1, traveller.week, dice)
        hunger = self.go_without(pack.hunger, traveller.body, dice) if unfed else self.eat(pack.hunger, dice)
        return hunger if isinstance(hunger, Dead) else Pack(store, hunger)

    def befall(self, pack: Pack, traveller: Traveller, event: Event, dice: Dice) -> Pack:
        return pack._replace(store=self.restock(pack.store, traveller.brim, event, traveller.week.living, dice))
