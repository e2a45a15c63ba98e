"""The dice that a party sets out with, and the checks on all the others that a scenario names."""

from collections.abc import Iterator
from fractions import Fraction

from survsim.errors import InputError
from survsim.notation.quantities import show_faces, show_volume, show_weight
from survsim.notation.time import DAY, WEEK
from survsim.notation.usage import UsageDice
from survsim.rule.events import Resupply
from survsim.rule.setup import Setup
from survsim.rules.supply_dice.chain import Store, Supplies, joined, parse_load, show_uses
from survsim.rules.supply_dice.knobs import Knobs, Repack
from survsim.rules.supply_dice.stores import is_refill, portion

MAX_CONVERTED = 20_000  # uses


def read_chain(knobs: Knobs, setup: Setup, found: list[str]) -> Supplies:
    """The chain in play. `found` names the knobs whose dice may join the store."""
    named = [*_named_dice(setup), *((f"`{knob}`", getattr(knobs, knob)) for knob in found)]
    kinds = {usage.steps_on for where, usage in named if usage.steps_on and not where.startswith("`")}
    if knobs.steps_on is None and len(kinds) > 1:
        raise InputError("the scenario mixes Ud dice with *d dice. Write them all one way, or set `steps_on`")
    chain = knobs.chain_for(next(iter(kinds), None))
    if kinds - {chain.steps_on}:
        setup.notes.append(f"Supply dice step down on {show_faces(chain.steps_on)}, as `steps_on` asks.")
    chain.mean_uses(range(len(chain.links)))  # refuses a die that never steps down
    for where, usage in named:
        try:
            chain.store(usage.dice)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
    for event in setup.events:
        if isinstance(event, Repack) and event.dice:
            chain.check_fair(chain.store(event.dice.dice), chain.store(event.into.dice), knobs.round_thirds)
    return chain


def _named_dice(setup: Setup) -> Iterator[tuple[str, UsageDice]]:
    typed = [("supplies.carried", setup.supplies)]
    for event in setup.events:
        if isinstance(event, Resupply) and event.supplies is not None and not is_refill(event.supplies):
            typed.append(("a resupply", event.supplies))
        if isinstance(event, Repack):
            yield from (('a "repack" event', usage) for usage in (event.dice, event.into) if usage)
    for where, text in typed:
        try:
            yield from [] if text is None else [(where, parse_load(text).usage)]
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
    yield from (("a stash", who.stash) for who in setup.members if who.stash)


def convertible(setup: Setup) -> tuple[str, ...]:
    """The stores that stand in for dice, where a scenario gives none."""
    if setup.supplies is not None or any(who.stash for who in setup.members):
        return ()
    return tuple(store for store in ("water", "food") if setup.can_run_out(store))


def first_store(knobs: Knobs, chain: Supplies, setup: Setup) -> Store | None:
    """The pooled store, or what each stash gets of `supplies.carried`. None never runs out."""
    own = chain.store(die for who in setup.members if who.stash for die in who.stash.dice)
    size, each = len(setup.members), False
    if convertible(setup):
        dice = _converted(knobs, chain, setup)
    elif setup.supplies is None and not any(own):
        setup.note_no_supplies()
        return None
    else:
        usage, each = parse_load(setup.supplies or "none")
        dice = chain.store(usage.dice)
    store = portion(knobs, chain, dice, each, size)
    if knobs.stashes == "pooled":
        return joined(store, own)
    if any(dice) and not each:
        lost = show_uses(chain.uses(dice) - size * chain.uses(store))
        setup.notes.append(f"Shared out, {chain.show(dice)} gives {chain.show(store)} each, and loses {lost} uses.")
    return store


def _converted(knobs: Knobs, chain: Supplies, setup: Setup) -> Store:
    def a_day(store: str) -> Fraction:
        given: Fraction | None = getattr(knobs, f"{store}_a_day")
        needs = (max(setup.daily_need(store, who, day) for day in setup.days) for who in setup.members)
        return given or sum(needs, Fraction(0)) / len(setup.members)

    carried = {store: setup.stores[store].carried or Fraction(0) for store in convertible(setup)}
    needs = {store: a_day(store) for store in carried}
    lasts = {
        store: carried[store] * DAY / (need * knobs.every) if need else MAX_CONVERTED for store, need in needs.items()
    }
    scarcer = min(lasts, key=lasts.__getitem__)
    uses = Fraction(min(lasts[scarcer], MAX_CONVERTED))
    dice, show = chain.fit(uses), show_volume if scarcer == "water" else show_weight
    setup.notes.append(
        f"Supply dice stand in for the {scarcer}: {show(carried[scarcer])} at {show(needs[scarcer])} a day is "
        f"{'over ' * (lasts[scarcer] > uses)}{show_uses(uses)} {'person-weeks' if knobs.every == WEEK else 'uses'}, "
        f"taken as {chain.show(dice)} ({show_uses(chain.uses(dice))} uses on average). "
        "Rations and refills of water and food do not change the dice."
    )
    return dice
