"""Reads the tables whose keys depend on the rulesets in play: sheets, conditions and events."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, Literal

from survsim.errors import InputError
from survsim.notation.names import find, match
from survsim.rule.base import Rule, Vocabulary
from survsim.rule.events import Event, Rain, Resupply
from survsim.rule.fields import Fields, KeyedError, known_keys
from survsim.rules import catalog
from survsim.scenario.tables import Table, only

Part = Literal["sheet", "conditions"]


@cache
def _shipped() -> dict[str, Vocabulary]:
    return {name: catalog.ruleset(name).vocabulary() for name in catalog.names()}


def event_kinds(vocabularies: Iterable[Vocabulary]) -> dict[str, list[type[Event]]]:
    """The kinds that a scenario may name, with each class that reads one."""
    kinds: dict[str, list[type[Event]]] = {"resupply": [Resupply], "rain": [Rain]}
    for vocabulary in vocabularies:
        for event in vocabulary.events:
            if event.kind and event not in kinds.setdefault(event.kind, []):
                kinds[event.kind].append(event)
    return kinds


class Words:
    """The vocabulary of the rulesets in play. Keys that only others know are checked, set aside and remembered."""

    def __init__(self, rulesets: Iterable[Rule], others: Iterable[Rule]) -> None:
        self._in_play = {rule.label: rule.vocabulary() for rule in rulesets}
        self.active = list(self._in_play.values())
        self.others = {rule.label: rule.vocabulary() for rule in others}
        self.kinds = event_kinds(self.active)
        self.given: dict[str, str] = {}  # each shared field that was typed, and where
        self.set_aside: list[str] = []

    def spell(self, part: Part, base: type[Fields], table: object, also: Iterable[str] = ()) -> Table:
        """The table, with its keys spelled as the rulesets have them."""

        def keys(vocabularies: Iterable[Vocabulary]) -> list[str]:
            models = [base, *(getattr(vocabulary, part) for vocabulary in vocabularies)]
            return [*also, *(key for model in models for key in model.model_fields)]

        for loaded in self.active, [*self.active, *self.others.values()]:  # loading every shipped ruleset is slow
            with suppress(KeyedError):
                return known_keys(table, keys(loaded))
        return known_keys(table, keys([*self.active, *self._idle().values()]))

    def read(self, part: Part, base: type[Fields], table: Table, where: str | None) -> Table:
        """Every field's value, defaults included. `where` is the key that the table was typed under, if it was."""
        values = dict(base.read(only(base, table)).__dict__)
        self.given |= {key: f"{where}.{key}" for key in only(base, table) if where}
        for vocabulary in reversed(self.active):
            model = getattr(vocabulary, part)
            values |= model.read(only(model, table)).__dict__
            self.given = {key: typed for key, typed in self.given.items() if key not in model.model_fields}
        for key in [key for key in table if where and key not in values]:
            near = any(key in getattr(v, part).model_fields for v in self.others.values())
            idle = self.others if near else self._idle()
            model = next(m for v in idle.values() if key in (m := getattr(v, part)).model_fields)
            model(**only(model, table))
            self.set_aside.append(f"{where}.{key}")
        return values

    def events(self, table: Mapping[str, Any]) -> tuple[Event, ...]:
        """A table with a `kind` and that kind's own keys, as each ruleset reads it."""
        details = dict(table)
        typed = str(details.pop(find("kind", tuple(details)) or "kind", ""))
        if (kind := find(typed, tuple(self.kinds))) is None:
            raise KeyedError("kind", self._who_knows(typed))
        classes = self.kinds[kind]
        details = known_keys(details, [key for event in classes for key in event.model_fields])
        return tuple(event(**only(event, details)) for event in classes)

    def knows(self, part: Part, base: type[Fields], key: str) -> bool:
        """Whether a ruleset in play or one that ships has this key."""
        models = [base, *(getattr(vocabulary, part) for vocabulary in (*self.active, *_shipped().values()))]
        return any(find(key, tuple(model.model_fields)) for model in models)

    def labels(self) -> list[str]:
        return [*self._in_play, *self._idle()]

    def conditions_of(self, label: str) -> list[str]:
        return list((self._idle() | self._in_play)[label].conditions.model_fields)

    def belongs_to_others(self, kind: str) -> bool:
        """Whether only the rulesets that were swapped out can use this kind of event."""
        return not find(kind, tuple(self.kinds)) and bool(find(kind, tuple(event_kinds(self.others.values()))))

    def _idle(self) -> dict[str, Vocabulary]:
        return _shipped() | self.others

    def _who_knows(self, typed: str) -> str:
        try:
            kind = match(typed, (*self.kinds, *event_kinds(self._idle().values())), "kind of event")
        except InputError as error:
            return str(error)
        name = next(name for name, vocabulary in self._idle().items() if kind in event_kinds([vocabulary]))
        return f'none of this scenario\'s rulesets can use a "{kind}" event. Add [rules.{name}], or remove the event.'
