"""Splitting and merging usage dice, and what each loses. `steps_on` and `chain` are as in a scenario."""

from fractions import Fraction
from typing import Any, NamedTuple

from survsim.errors import InputError
from survsim.notation.usage import parse_usage
from survsim.rules.supply_dice.chain import Store, Supplies, show_uses
from survsim.rules.supply_dice.knobs import Knobs


class Repacking(NamedTuple):
    before: str
    after: str
    uses_before: Fraction
    uses_after: Fraction

    @property
    def lost(self) -> Fraction:
        """Mean uses. Below 0, the repacking makes supplies out of nothing."""
        return self.uses_before - self.uses_after

    def __str__(self) -> str:
        change = f"{'loses' if self.lost >= 0 else 'gains'} {show_uses(abs(self.lost))}"
        return f"{self.before} as {self.after} {change} of {show_uses(self.uses_before)} uses."


def repack(dice: str, into: str, *, steps_on: Any = None, chain: Any = None) -> Repacking:
    """What it costs to trade these dice for those, fair or not."""
    links, old = _read(dice, steps_on, chain)
    return _repacking(links, old, links.store(parse_usage(into).dice))


def split(dice: str, into: str, *, steps_on: Any = None, chain: Any = None, round_thirds: bool = False) -> Repacking:
    """As many of `into` as the dice are worth. With `round_thirds`, each die's worth is rounded first."""
    links, old = _read(dice, steps_on, chain)
    new = links.store(parse_usage(into).dice)
    links.check_fair(old, new, round_thirds)
    return _repacking(links, old, links.swap(old, None, new, round_thirds))


def merge(dice: str, *, steps_on: Any = None, chain: Any = None) -> Repacking:
    """The largest single die that is worth no more than these together."""
    links, old = _read(dice, steps_on, chain)
    if sum(old) < 2:
        raise InputError(f'a merge needs at least two dice, like "2*d6", and "{dice}" is one')
    largest = next(die for die, worth in zip(links.sizes, links.worth, strict=True) if worth <= links.uses(old))
    return _repacking(links, old, links.store([largest]))


def _read(dice: str, steps_on: Any, chain: Any) -> tuple[Supplies, Store]:
    usage, knobs = parse_usage(dice), Knobs.read({"steps_on": steps_on} | ({} if chain is None else {"chain": chain}))
    links = knobs.chain_for(usage.steps_on)
    return links, links.store(usage.dice)


def _repacking(chain: Supplies, old: Store, new: Store) -> Repacking:
    return Repacking(chain.show(old), chain.show(new), chain.uses(old), chain.uses(new))
