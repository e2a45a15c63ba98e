"""Things that befall a character or a party at one moment."""

from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field

from survsim.rule.fields import Fields


class Event(Fields):
    """Subclass with a `kind` and fields. One without a `kind` passes only between rules, never from a scenario."""

    kind: ClassVar[str | None] = None


class Delay(Event):
    """The party loses this much travel time, or gains it if negative. Only a journey over a distance hears it."""

    seconds: int


class Stepped(Event):
    """A rule file uses the store that another rule keeps (0), steps it down (1) or up (-1), or fills it (None)."""

    store: str
    way: int | None


class Resupply(Event):
    """Stores are added to: a quantity or "fill" for water and food, dice for supplies, a number for counted stores."""

    kind = "resupply"

    water: str | None = None
    food: str | None = None
    supplies: str | None = None
    stores: Annotated[
        tuple[tuple[str, Annotated[int, Field(ge=0)] | Literal["fill"]], ...],
        BeforeValidator(lambda table: tuple(table.items()) if isinstance(table, dict) else table),
    ] = ()


class Rain(Event):
    """Everyone drinks their fill at the next issue and the water store is filled, or else `amount` is caught."""

    kind = "rain"

    amount: str | None = None
