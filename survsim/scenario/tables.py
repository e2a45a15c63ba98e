"""The tables of a scenario file that every ruleset shares, and their limits."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema

from survsim.errors import InputError
from survsim.notation.names import find
from survsim.notation.time import YEAR
from survsim.rule.fields import Chance, Duration, Fahrenheit, Fields, Miles, MilesADay, Pints, Pounds

FORMAT = 1
MAX_CHARACTERS = 200
MAX_DURATION = 10 * YEAR
MAX_ENTRIES = 1000  # legs, events, variants, or changes made at once
MAX_TACTICS = 30
MAX_WEATHERS = 1000  # kinds of day on one leg
MAX_SCENES = 10_000  # kinds of day, summed over the legs
MAX_VARIED = 20_000  # entries and kinds of day, summed over the variants
MAX_AMOUNT = 1_000_000  # pints, pounds or pieces


def _listed(value: object) -> object:
    """A lone `[party]` stands for a list of one."""
    return value if isinstance(value, (list, tuple)) else [value]


def _source(value: object) -> object:
    """Any name is a source of all the water wanted, so a "no" or an amount must not pass for one."""
    if value is False or (isinstance(value, str) and find(value, ("no", "false", "off", "nothing", "dry", "0"))):
        return "none"
    if isinstance(value, str) and value.strip()[:1].isnumeric():
        raise InputError(f'is a name, such as "river", and "{value}" is an amount. To add so much, use `resupply`.')
    return value


def _who(value: object) -> object:
    if isinstance(value, bool) or value == []:
        raise InputError("expected a name, a list of names or a number. For everyone, leave it out.")
    return value


Table = dict[str, Any]
Tables = Annotated[list[Table], BeforeValidator(_listed), Field(max_length=MAX_ENTRIES)]
Score = Annotated[int, Field(ge=1, le=100)]
Count = Annotated[int, Field(ge=1, le=MAX_CHARACTERS)]
HitPoints = Annotated[int, Field(ge=1, le=1000)]
Name = Annotated[str, Field(min_length=1, max_length=200, coerce_numbers_to_str=True)]
Typed = Annotated[str, Field(coerce_numbers_to_str=True)]
Source = Annotated[str | None, BeforeValidator(_source)]
Rations = Annotated[list[Typed], BeforeValidator(_listed), Field(min_length=1, max_length=MAX_ENTRIES)]


class Top(Fields):
    """The top level of a scenario file."""

    format: int = Field(default=FORMAT, ge=1, description="The version of the file format.")
    name: Name | None = None
    duration: Duration | None = Field(
        default=None, description="Calendar time. With a distance, when the party gives up."
    )
    distance: Miles | None = None
    pace: MilesADay | None = None
    halt_when: Literal["all down", "any down", "never"] = "all down"
    rules: Any = None
    party: Tables = Field(default=[{"name": "Traveller"}], min_length=1)
    animals: Tables = Field(default=[])
    water: Table = Field(default={})
    food: Table = Field(default={})
    supplies: Table = Field(default={})
    stores: dict[str, Annotated[Any, WithJsonSchema({"type": ["integer", "string", "object"]})]] = Field(
        default={}, max_length=MAX_ENTRIES, description='Counted things, and usage dice such as "Ud8".'
    )
    units: dict[str, str] = Field(default={}, max_length=MAX_TACTICS, description='Such as watch = "4 hours".')
    knobs: Table = Field(default={}, max_length=MAX_TACTICS, description="Named values for tactics.")
    tactics: Annotated[list[Table], BeforeValidator(_listed), Field(max_length=MAX_TACTICS)] = Field(default=[])
    conditions: Table = Field(default={})
    weather: Tables = Field(default=[])
    legs: Tables = Field(default=[])
    events: Tables = Field(default=[])
    variants: dict[str, Table] = Field(default={}, max_length=MAX_ENTRIES)


class Character(Fields):
    """What every sheet has. Each ruleset adds fields of its own."""

    name: Name
    count: Count = 1
    carry: Pounds | None = Field(default=None, description="The weight of water and food that they can bear.")
    hp: HitPoints = 20
    str: Score = 10
    dex: Score = 10
    con: Score = 10
    int: Score = 10
    wis: Score = 10
    cha: Score = 10


class Conditions(Fields):
    """What every day has. Each ruleset adds conditions of its own."""

    temperature: Fahrenheit = Field("70 F")  # type: ignore[assignment]
    activity: Literal["inactive", "light", "moderate", "heavy"] = "moderate"
    rest: bool = False
    source: Source = Field(default=None, description="Water that needs no search, such as a river.")


class Drawing(Fields):
    """How a store is drawn on: the keys that a leg may override."""

    ration: Rations = Field(default=["full"], description="A head a day: a quantity, full, half, none or stretch.")
    forage: bool = False
    source: Source = None


class Store(Drawing):
    carried: Typed | None = Field(
        default=None, description='A quantity, in all or "each". Left out or "endless", it lasts.'
    )
    capacity: Typed | None = None


class LegStore(Drawing):
    resupply: Typed | None = Field(default=None, description='A quantity or "fill", added as the leg begins.')


class Counted(Fields):
    carried: int = Field(ge=0, le=MAX_AMOUNT)


class UsageTable(Fields):
    """A store that is usage dice."""

    carried: str
    steps_on: Any = None
    chain: Any = None


class TacticTable(Fields):
    """A tactic. Conditions may also stand directly in it."""

    name: Name | None = None
    who: str = Field("party", description='"party", or "each" or an entry\'s name to set their own ration.')
    when: str | bool = Field(True, description='Judged each dawn, as in "water_left < 3 days".')
    knobs: Table = Field(default={}, description="Named values for `when`.")
    water: Table = Field(default={})
    food: Table = Field(default={})
    supplies: Table = Field(default={})
    conditions: Table = Field(default={})
    rules: Table = Field(default={}, description="A ruleset's own choices, such as wsg.boil.")
    pace: Typed | None = Field(None, description='Such as "30 miles a day", "half" or "double".')
    turn_back: bool = Field(False, description="The party goes home, for good.")


class PackAnimal(Fields):
    kind: Name
    name: Name | None = None
    count: Count = 1
    drinks: Pints | None = None
    every: Duration | None = None
    carries: Pounds | None = None


class LegTable(Fields):
    """A leg. Conditions may also stand directly in it."""

    name: Name | None = None
    duration: Duration | None = None
    distance: Miles | None = None
    pace: MilesADay | None = None
    water: Table = Field(default={})
    food: Table = Field(default={})
    supplies: Table = Field(default={})
    conditions: Table = Field(default={})
    weather: Tables = Field(default=[])
    events: Tables = Field(default=[])


class Timing(Fields):
    """The keys that every event has. Its kind adds others."""

    kind: str
    at: Duration | None = None
    every: Duration | None = None
    chance: Chance | None = Field(default=None, description="Rolled each dawn.")
    each: bool = Field(False, description="Roll the chance for each character, not once for the party.")
    who: Annotated[Count | Annotated[list[Name], BeforeValidator(_listed)] | None, BeforeValidator(_who)] = Field(
        None, description="Names, or a number of characters picked at random."
    )


def only(model: type[Fields], table: Mapping[str, Any]) -> Table:
    """The entries of `table` that `model` has."""
    return {key: value for key, value in table.items() if key in model.model_fields}
