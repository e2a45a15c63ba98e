"""What tactics and rules make of a day's conditions, as lookups between ids."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from survsim.engine.core.codes import Codes, unsigned
from survsim.engine.core.lookup import Lookup, Numbered
from survsim.engine.journey.weather import Weather
from survsim.errors import InputError
from survsim.notation.names import letters
from survsim.rule.views import ENDLESS
from survsim.rule.written.names import WEATHER
from survsim.rule.written.nodes import TRUTH
from survsim.rule.written.script import Action
from survsim.scenario.journey import PACE, Items, Tactic, overlaid

Changes = tuple[tuple[str, tuple[Any, Fraction]], ...]  # by condition: what it is set to or None, and what is added


class Scenes:
    def __init__(self, codes: Codes, weather: Weather, tactics: Sequence[Tactic]) -> None:
        self._codes, self._weather, self._tactics = codes, weather, tactics
        self._orders: Numbered[Items] = Numbered(())
        self._changes: Numbered[Changes] = Numbered(())
        self.orders, self.scene = Lookup(self._ordered), Lookup(self._overlaid)
        self.brought, self.settled = Lookup(self._spell), Lookup(self._lasting)
        self._changed: dict[Action, Lookup] = {}

    def changed_by(self, action: Action) -> Lookup:
        return self._changed.setdefault(action, Lookup(partial(self._after, action)))

    def _ordered(self, chosen: int) -> int:
        """`chosen` has a bit for each tactic. One that rests stays where it is, whatever pace another sets."""
        orders: dict[str, Any] = {}
        for own in (dict(tactic.conditions) for number, tactic in enumerate(self._tactics) if chosen >> number & 1):
            implied = ("activity", PACE) if own.get("rest") else ()
            ignored = PACE if orders.get("rest") and "rest" not in own else None
            orders = {key: value for key, value in orders.items() if key not in implied}
            orders |= {key: value for key, value in own.items() if key != ignored}
        return self._orders(tuple(sorted(orders.items())))

    def _after(self, action: Action, number: int, is_on: int, top: int, bottom: int) -> int:
        if not is_on:
            return number
        if not bottom:
            raise InputError(ENDLESS)
        changes, name, amount = dict(self._changes[number]), action.target.name, Fraction(unsigned(top), bottom)
        if action.verb == "add day":
            value, added = changes.get(name, (None, 0))
            changes[name] = value, added + amount
        else:
            value = (
                action.words[int(amount)] if action.words else bool(amount) if action.amount.kind == TRUTH else amount
            )
            changes[name] = value, Fraction(0)
        return self._changes(tuple(sorted(changes.items())))

    def _spell(self, changes: int) -> int:
        """The memory of a spell that begins today, or else 0."""
        name, _ = dict(self._changes[changes]).get(WEATHER.name, ("", 0))
        return self._weather.memories.ids.get((letters(name), 0), 0)

    def _lasting(self, changes: int) -> int:
        """A change of weather is kept as the weather."""
        return self._changes(tuple(change for change in self._changes[changes] if change[0] != WEATHER.name))

    def _overlaid(self, scene: int, orders: int, changes: int) -> int:
        day = overlaid(self._codes.scenes[scene], self._orders[orders])
        new = {}
        for name, (value, added) in self._changes[changes]:
            usual = dict(day)[name]
            new[name] = (usual if value is None else value) + added if added else usual if value is None else value
            new[name] = int(new[name]) if type(usual) is int else new[name]
        return self._codes.scenes(overlaid(day, tuple(new.items())))
