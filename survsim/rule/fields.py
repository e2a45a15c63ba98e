"""Typed fields that read values as people type them: the base of knobs, sheets, conditions and events."""

import operator
import reprlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import cache, lru_cache
from types import UnionType
from typing import Annotated, Any, Literal, Self, Union, cast, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    WithJsonSchema,
)

from survsim.errors import InputError, hint
from survsim.notation import quantities
from survsim.notation.dice import Roll, TraitDie, parse_dice, parse_die
from survsim.notation.names import find, match
from survsim.notation.own_units import OwnUnits, in_force
from survsim.notation.time import Seconds, parse_duration

_BOUNDS = {"gt": "more than", "ge": "at least", "lt": "less than", "le": "at most"}
_PLAINER = {
    **dict.fromkeys(("bool_parsing", "bool_type"), "true or false"),
    **dict.fromkeys(("int_from_float", "int_type"), "a whole number"),
    **dict.fromkeys(("string_type", "string_too_short"), "text in quotes"),
    "dict_type": "a table of keys and values",
}

_SCALARS = (str, bool, int, float, Fraction)


class KeyedError(InputError):
    """A bad value, with the dotted key that leads to it."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key, self.problem = key, problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}" if self.key else self.problem


def under(key: str, error: InputError) -> KeyedError:
    """The same error, one table further in."""
    if isinstance(error, KeyedError):
        return KeyedError(".".join(filter(None, [key, error.key])), error.problem)
    return KeyedError(key, str(error))


@contextmanager
def at_key(key: str) -> Iterator[None]:
    """Errors raised inside name this key."""
    try:
        yield
    except InputError as error:
        raise under(key, error) from None


def known_keys(table: object, keys: Mapping[str, Any] | list[str], what: str = "key") -> dict[str, Any]:
    """The table with each key spelled as in `keys`."""
    if not isinstance(table, Mapping):
        raise InputError(f"expected a table of keys and values, not {reprlib.repr(table)}")
    spelled: dict[str, Any] = {}
    for typed, value in table.items():
        key = typed if typed in keys else find(str(typed), tuple(keys))
        if key is None:
            raise KeyedError(str(typed), f"unknown {what}. {hint(str(typed), keys)}")
        if key in spelled:
            raise KeyedError(key, "is given twice, in two spellings")
        spelled[key] = value
    return spelled


class Fields(BaseModel):
    """A frozen set of named values. Case, spaces, `-` and `_` do not matter in keys or in choices."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True, defer_build=True, allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        choices = choices_of(type(self))
        values = known_keys(values, choices)
        for key, value in values.items():
            try:
                if key in _numbers_of(type(self)):
                    values[key] = number(value)
                if choices[key] and isinstance(value, str):
                    values[key] = match(value, choices[key], "choice")
            except InputError as error:
                raise under(key, error) from None
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise _plain(error) from None
        except UnicodeEncodeError:  # pydantic cannot carry a message that quotes such a value
            raise InputError("a value holds bytes that are not text") from None
        for key, side, bound in _bounds_of(type(self)):
            if (value := getattr(self, key)) is not None and not getattr(operator, side)(value, bound):
                shown = self.model_copy(update={key: type(value)(bound)}).model_dump(mode="json", include={key})[key]
                raise KeyedError(key, f"must be {_BOUNDS[side]} {shown}")

    @classmethod
    def read(cls, table: object, key: str = "") -> Self:
        """Build from a table in a file; errors name `key`."""
        try:
            if isinstance(table, dict) and all(type(value) in _SCALARS for value in table.values()):
                return cast(Self, _read_once(cls, in_force(), tuple(table), *table.values()))
            return cls(**known_keys(table, choices_of(cls)))
        except InputError as error:
            raise under(key, error) from None


@lru_cache(maxsize=1024, typed=True)
def _read_once(model: type[Fields], units: OwnUnits, keys: tuple[str, ...], *values: object) -> Fields:
    """Most of a scenario's tables are the same at every point of a sweep."""
    return model(**known_keys(dict(zip(keys, values, strict=True)), choices_of(model)))


@cache
def choices_of(model: type[Fields]) -> dict[str, tuple[str, ...]]:
    """Each field's allowed words; none where it takes anything else."""

    def words(annotation: object) -> tuple[str, ...]:
        if get_origin(annotation) is Literal:
            return tuple(word for word in get_args(annotation) if isinstance(word, str))
        options = [option for option in get_args(annotation) if option is not type(None)]
        return words(options[0]) if len(options) == 1 and get_origin(options[0]) is Literal else ()

    return {key: words(field.annotation) for key, field in model.model_fields.items()}


def number(value: object) -> object:
    """A number in quotes is read as any other. Whatever is not text is left to the field's own checks."""
    if isinstance(value, bool):
        raise InputError("expected a number, not true or false")
    if not isinstance(value, str):
        return value
    read = quantities.parse_number(value)
    return int(read) if read.denominator == 1 else float(read)


def _layers(annotation: object) -> list[object]:
    """The types and annotations that make up a field, with `| None` left out."""
    if get_origin(annotation) not in (Annotated, Union, UnionType):
        return [annotation]
    return [layer for part in get_args(annotation) if part is not type(None) for layer in _layers(part)]


@cache
def _numbers_of(model: type[Fields]) -> frozenset[str]:
    """The fields that take a number and nothing else, and have no reader of their own."""

    def is_plain(layers: list[object]) -> bool:
        kinds = {layer for layer in layers if isinstance(layer, type) or get_origin(layer)}
        readers = any(isinstance(layer, (BeforeValidator, PlainValidator)) for layer in layers)
        return bool(kinds) and kinds <= {int, float} and not readers

    return frozenset(key for key, it in model.model_fields.items() if is_plain(_layers(it.annotation) + it.metadata))


@cache
def _bounds_of(model: type[Fields]) -> list[tuple[str, str, Any]]:
    """The bounds on fields that are read from text, which pydantic passes over."""
    return [
        (key, side, getattr(mark, side))
        for key, field in model.model_fields.items()
        if any(isinstance(mark, (_Bundle, PlainValidator)) for mark in field.metadata)
        for mark in field.metadata
        for side in _BOUNDS
        if hasattr(mark, side)
    ]


def _plain(error: ValidationError) -> KeyedError:
    first = error.errors()[0]
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
    cause = first.get("ctx", {}).get("error")
    if isinstance(cause, ValueError):
        return under(key, cause if isinstance(cause, InputError) else InputError(str(cause)))
    if first["type"] == "missing":
        return KeyedError(key, "is missing")
    if first["type"] == "too_long":
        return KeyedError(key, f"is past the limit of {first['ctx']['max_length']:,} entries")
    if first["type"] in _PLAINER:
        return KeyedError(key, f"expected {_PLAINER[first['type']]}, not {reprlib.repr(first['input'])}")
    return KeyedError(key, f"{first['msg'].removeprefix('Input ')}, not {reprlib.repr(first['input'])}")


def spelled(kind: type, parse: Callable[[Any], Any], show: Callable[[Any], str] = str, *bare: type) -> Any:
    """Annotation for a value typed as text. A `kind` passes as it is, and `bare` types go to `parse` unchanged."""

    def read(value: object) -> object:
        if isinstance(value, kind) and kind not in bare:
            return value
        if isinstance(value, bool) or not isinstance(value, (str, int, float, *bare)):
            raise InputError(f"expected text in quotes, not {reprlib.repr(value)}")
        return parse(value if isinstance(value, bare) else str(value))

    schema = {"type": ["string", "number"] if bare else "string"}
    return _Bundle(PlainValidator(read), PlainSerializer(show, return_type=str), WithJsonSchema(schema))


class _Bundle:
    """Several annotations as one, by the grouping protocol of annotated-types."""

    __is_annotated_types_grouped_metadata__ = True

    def __init__(self, *annotations: object) -> None:
        self.annotations = annotations

    def __iter__(self) -> Any:
        return iter(self.annotations)


def _number(value: Fraction) -> str:
    return f"{float(value):.10g}"


Duration = Annotated[Seconds, spelled(Seconds, parse_duration)]
Die = Annotated[TraitDie, spelled(TraitDie, parse_die, str, int)]
DiceRoll = Annotated[Roll, spelled(Roll, parse_dice)]
Chance = Annotated[Fraction, spelled(Fraction, quantities.parse_chance, str, int, float, Fraction)]
Faces = Annotated[frozenset[int], spelled(frozenset, quantities.parse_faces, quantities.show_faces, int, list)]
Target = Annotated[int, PlainValidator(quantities.parse_target), WithJsonSchema({"type": ["integer", "string"]})]
Pints = Annotated[
    Fraction, spelled(Fraction, lambda text: quantities.parse_volume(text).amount, quantities.show_volume)
]
Pounds = Annotated[
    Fraction, spelled(Fraction, lambda text: quantities.parse_weight(text).amount, quantities.show_weight)
]
Fahrenheit = Annotated[Fraction, spelled(Fraction, quantities.parse_temperature, lambda value: f"{_number(value)} F")]
Feet = Annotated[Fraction, spelled(Fraction, quantities.parse_height, lambda value: f"{_number(value)} feet")]
Miles = Annotated[Fraction, spelled(Fraction, quantities.parse_distance, lambda value: f"{_number(value)} miles")]
MilesADay = Annotated[Fraction, spelled(Fraction, quantities.parse_pace, lambda value: f"{_number(value)} miles a day")]
