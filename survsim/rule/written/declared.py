"""The sheet fields, conditions and kinds of event that a rule file declares, as the classes that scenarios read."""

import re
from functools import lru_cache, partial
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, create_model

from survsim.errors import InputError
from survsim.notation.names import fold
from survsim.notation.own_units import OwnUnits
from survsim.notation.usage import parse_usage
from survsim.notation.usage_store import UsageStore
from survsim.rule import fields
from survsim.rule.events import Event, Rain, Resupply
from survsim.rule.written import nodes
from survsim.rule.written.model import Value
from survsim.rule.written.names import Name
from survsim.rule.written.nodes import Home
from survsim.rule.written.reader import Reader

MAX_VALUE = 1_000_000

Declared = tuple[tuple[str, Name, Any, str], ...]  # each field's name, what it is, its default and its description

_BUILT_IN: dict[str, type[Event]] = {"rain": Rain, "resupply": Resupply}
_TYPES: dict[str, Any] = {
    nodes.NUMBER: Annotated[int, Field(ge=-MAX_VALUE, le=MAX_VALUE)],
    nodes.TRUTH: bool,
    nodes.DIE: fields.Die,
    nodes.TIME: fields.Duration,
    nodes.VOLUME: fields.Pints,
    nodes.WEIGHT: fields.Pounds,
    nodes.TEMPERATURE: fields.Fahrenheit,
    nodes.HEIGHT: fields.Feet,
    nodes.DISTANCE: fields.Miles,
}


def kind_of(entry: Value, home: Home) -> Name:
    """A field is of the kind that its default is."""
    default = entry.value
    if home == "character" and (entry.steps_on or entry.chain or re.match(r"(?i)(\* ?d|ud|dr|δ)", str(default))):
        usage = UsageStore.read(default, entry.steps_on, entry.chain)
        return Name(home, usage=UsageStore(usage.chain, usage.chain.sizes[:1]))
    if isinstance(default, list):
        if not default or not all(isinstance(word, str) for word in default):
            raise InputError('a list is a choice of words, such as ["calm", "rough"].')
        return Name(home, nodes.WORD, tuple(default))
    node = Reader({}).read(default)
    return Name(home, nodes.DIE if nodes.is_rolled(node) else node.kind)


@lru_cache(maxsize=256)
def fields_class(declared: Declared, changed: frozenset[str], units: OwnUnits) -> type[fields.Fields]:
    """Those that are `changed` in play are tracks, which do not go below 0."""
    types: dict[str, Any] = {}
    for name, it, default, about in declared:
        kind = Literal[it.choices] if it.choices else _TYPES[it.kind]
        kind = Annotated[int, BeforeValidator(partial(_one_die, it.usage))] if it.usage else kind
        kind = Annotated[kind, Field(ge=0)] if name in changed else kind
        types[_free(name)] = (kind, Field(it.choices[0] if it.choices else default, description=about))
    model: type[fields.Fields] = create_model("Declared", __base__=fields.Fields, **types)
    model()
    return model


def _one_die(usage: UsageStore, typed: object) -> int:
    if fold(str(typed)) in ("0", "none", "false"):
        return 0
    dice = parse_usage(str(typed))
    if len(dice.dice) > 1 or dice.steps_on not in (None, usage.chain.steps_on):
        raise InputError(f'expected one die, written as the rule writes it, such as "{usage}", or "none".')
    return usage.worth(str(typed))


def _free(name: str) -> str:
    if hasattr(Event, name) or name.startswith("model_"):
        raise fields.KeyedError(name, "is a name that survsim keeps for itself, so choose another.")
    return name


class Happening(Event):
    """An event of a kind that a file declares. Its class is made on demand, so it is pickled by description."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _happening, (self.kind, dict(self.__dict__))


def _happening(kind: str, values: dict[str, Any]) -> Event:
    return event_class(kind, tuple(values))(**values)


@lru_cache(maxsize=None)  # noqa: UP033 (an event is known by its class, so none is ever dropped)
def event_class(kind: str, counters: tuple[str, ...]) -> type[Event]:
    """An event that may set these counters."""
    if fold(kind) in _BUILT_IN:
        return _BUILT_IN[fold(kind)]
    types: dict[str, Any] = {_free(name): (int | None, Field(None, ge=0, le=MAX_VALUE)) for name in counters}
    model: type[Event] = create_model(kind, __base__=Happening, **types)
    model.kind = kind
    return model
