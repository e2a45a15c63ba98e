"""The keys of a rule file. `RuleFile.model_json_schema()` is its JSON Schema."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainValidator

from survsim.errors import InputError
from survsim.rule.fields import Fields

FORMAT = 1
MAX_ENTRIES = 50
MAX_PARTS = 12
MAX_ROWS = 1000


def _plain(value: object) -> object:
    if not isinstance(value, (str, int, float)):
        raise InputError(f"expected text in quotes, a number, true or false, not {value!r}")
    return value


def _listed(value: object) -> object:
    return [value] if isinstance(value, (str, Mapping)) else value


def _deed(value: object) -> object:
    """Actions, or a table that is played as a row is."""
    if not isinstance(value, (str, Mapping, RowTable)):
        raise InputError(f'expected actions in quotes, such as "hp -= 1d6", not {value!r}')
    return RowTable.read(value) if isinstance(value, Mapping) else value


def _keyed_by_text(table: object) -> object:
    return {str(key): value for key, value in table.items()} if isinstance(table, Mapping) else table


def _short_for(key: str) -> Any:
    """A bare value stands for a table that has only this key."""
    return lambda value: value if isinstance(value, (Mapping, Fields)) else {key: value}


Plain = str | bool | int | float
Expression = Annotated[Any, PlainValidator(_plain, json_schema_input_type=Plain)]
Several = Annotated[
    Any, PlainValidator(lambda it: it if isinstance(it, list) else _plain(it), json_schema_input_type=Plain | list[str])
]
Texts = Annotated[
    list[str], BeforeValidator(_listed, json_schema_input_type=str | list[str]), Field(max_length=MAX_ENTRIES)
]


class Value(Fields):
    """A knob, a sheet field or a condition. A list is a choice of words, of which the first is the default."""

    value: Several
    about: str = ""
    choice: bool = Field(False, description="For a condition: whether the players pick it each day.")
    steps_on: Any = Field(None, description="For a usage die: the faces that step it down.")
    chain: Any = Field(None, description="For a usage die: the sizes that it goes through.")


class StageTable(Fields):
    """A named stage. The last one whose `when` holds is the character's."""

    when: Expression
    rung: Literal["fine", "impaired", "down", "dead"] = "impaired"
    penalty: Expression = Field(0, description="Taken from every check, under any rule.")
    d20_penalty: Expression = Field(0, description="Taken from every d20 check, under any rule.")
    bonus: Expression = Field(0, description="Added to every check, under any rule.")
    slowed: Expression = Field(False, description="Whether the party goes at half pace.")
    save_disadvantage: Expression = Field(False, description="Whether saves are at disadvantage, where a rule asks.")


def _ladder(stages: object) -> object:
    """A list such as ["Numb (-1)", "Frozen (down)", "dead"] is a ladder that the counter `stage` climbs."""
    if not isinstance(stages, list):
        return stages
    tables: dict[str, dict[str, Any]] = {}
    for number, entry in enumerate(stages, 1):
        if not isinstance(entry, str) or not (parts := re.fullmatch(r"([^()]+)(?:\(([^()]*)\) *)?", entry)):
            raise InputError(f'expected names such as "Numb", "Numb (-1)" or "Frozen (down)", not {entry!r}')
        if parts[1].strip() in tables:
            raise InputError(f'"{parts[1].strip()}" is given twice')
        table = tables[parts[1].strip()] = {"when": f"stage >= {number}"}
        for mark in filter(None, map(str.strip, (parts[2] or "").split(","))):
            number_is = "bonus" if mark.startswith("+") else "penalty"
            table[number_is if mark[-1].isdigit() else "rung"] = mark
    return tables


Values = dict[
    str, Annotated[Value, BeforeValidator(_short_for("value"), json_schema_input_type=Value | Plain | list[str])]
]
_Stages = dict[str, Annotated[StageTable, BeforeValidator(_short_for("when"), json_schema_input_type=StageTable | str)]]


class Rolling(Fields):
    """A roll, and what comes of it."""

    roll: Expression | None = Field(None, description="Dice, or a check such as d20 + con_bonus >= 12.")
    advantage: Expression = Field(False, description="When to roll twice and keep the better.")
    disadvantage: Expression = Field(False, description="When to roll twice and keep the worse.")
    penalties: bool = Field(True, description="Whether the check heeds the character's penalties.")
    success: "Deeds" = Field([], description="What a passed check does.")
    failure: "Deeds" = Field([], description="What a failed check does.")
    on: "Rows" = Field({}, max_length=MAX_ROWS, description="What each total, or a check's natural roll, does.")
    margin: "Rows" = Field({}, max_length=MAX_ENTRIES, description="What each margin of a check does.")
    do: "Deeds" = Field([], description="What happens at each interval, after any roll.")
    cause: str | None = Field(None, description="The cause of the deaths that this brings about.")


class RowTable(Rolling):
    """A row of `on` or `margin`."""

    name: str = Field("", description="What stories and counts call it.", coerce_numbers_to_str=True)
    who: str | None = Field(None, description="Who plays it: everyone, someone, weakest, party, or an entry's name.")


Deeds = Annotated[
    list[Annotated[Any, PlainValidator(_deed, json_schema_input_type=str | RowTable)]],
    BeforeValidator(_listed, json_schema_input_type=str | RowTable | list[str | RowTable]),
    Field(max_length=MAX_ENTRIES),
]
Rows = Annotated[
    dict[
        str, Annotated[RowTable, BeforeValidator(_short_for("do"), json_schema_input_type=RowTable | str | list[str])]
    ],
    BeforeValidator(_keyed_by_text),
]


class Timed(Rolling):
    """When something happens, and what."""

    when: Expression | None = Field(None, description="The trigger. The clock runs while it holds.")
    after: Expression | None = Field(None, description="The grace period, before the first interval begins.")
    every: Expression | None = Field(None, description="The interval.")
    onset: Deeds = Field([], description="What happens as soon as the trigger holds.")


class Part(Timed):
    """A rule, or one of its parts."""

    who: str | None = Field(None, description='Who rolls: "each" character, the "party" once, or an entry by name.')
    enabled: bool = Field(True, description="False leaves this part out.")
    event: str | None = Field(None, description="A kind of event that sets it off.")
    start: dict[str, Several] = Field({}, max_length=MAX_ENTRIES, description="Counters, with their first values.")
    limits: dict[str, Expression] = Field({}, max_length=MAX_ENTRIES, description="The most that each may rise to.")
    stages: Annotated[_Stages, BeforeValidator(_ladder, json_schema_input_type=_Stages | list[str])] = Field({})
    ends: dict[str, Expression] = Field({}, max_length=MAX_ENTRIES, description='Endings. "dead" kills.')
    recovery: Annotated[Timed, BeforeValidator(_short_for("do"), json_schema_input_type=Timed | str)] | None = Field(
        None, description="What happens while the trigger does not hold."
    )


class Needs(Fields):
    """A character's daily needs."""

    water: Expression | None = None
    food: Expression | None = None


class RuleFile(Part):
    """A survsim rule."""

    format: int = Field(FORMAT, ge=1, le=FORMAT, description="The version of the file format.")
    name: str = Field("", description="A title.")
    about: str = Field("", description="One line on what the rule is.")
    credit: str = Field("", description="Whose it is.")
    notice: str = Field("", description="A licence or trademark notice. Reports print it.")
    readings: Texts = Field([], description="Interpretations that results rest on. Reports print them.")
    unit: str | None = Field(None, description='What `lasts` calls one interval, such as "rounds".')
    knobs: Values = Field({}, max_length=MAX_ENTRIES, description="Named values that can be set from outside.")
    sheet: Values = Field({}, max_length=MAX_ENTRIES, description="Fields of the character sheet, with defaults.")
    conditions: Values = Field({}, max_length=MAX_ENTRIES, description="Conditions of the day, with defaults.")
    terms: dict[str, Expression] = Field({}, max_length=MAX_ENTRIES, description="Names for longer expressions.")
    tracks: Texts = Field([], description="Tracks that other rules may share. They start at 0.")
    stores: Texts = Field([], description="Counted stores and usage dice, from the scenario's [stores].")
    units: dict[str, str] = Field({}, max_length=MAX_ENTRIES, description='Your own, such as watch = "4 hours".')
    decks: dict[str, Any] = Field({}, max_length=MAX_ENTRIES, description="Decks to draw from, each with its cards.")
    moves: Rows = Field({}, max_length=MAX_ENTRIES, description='Rolls that any action can ask for: "roll NAME".')
    needs: Needs = Field({})  # type: ignore[assignment]
    parts: dict[str, Part] = Field({}, max_length=MAX_PARTS, description="Further rules, each with its own clock.")


# No knob may have one of these names. Those that came after format 1 was out are not among them.
KEYS = tuple(key for key in RuleFile.model_fields if key not in ("enabled", "units", "decks", "moves"))
