"""How the ids in the columns that a machine senses read back as its `who` and its `day`."""

from collections.abc import Mapping
from typing import Any

from survsim.engine.core.codes import Codes, unsigned
from survsim.engine.tables.wiring import Layout, Source
from survsim.rule.stages import Rung
from survsim.scenario.journey import as_at_start


def is_signed(source: Source, layout: Layout) -> bool:
    return source.kind == "staged" or source.name in layout.signed


def track_value(source: Source, code: int, layout: Layout) -> int:
    return unsigned(code) if is_signed(source, layout) else code


def of_character(codes: Codes, ids: Mapping[Source, int], layout: Layout) -> tuple[dict[str, Any], dict[str, Any]]:
    """What they add to `who` and to `day`."""
    who: dict[str, Any] = {}
    day: dict[str, Any] = {}
    for source, code in ids.items():
        kind, name = source
        if kind == "sheet":
            who |= as_at_start(codes.sheets[code])._values
        elif kind == "track":
            who[name] = track_value(source, code, layout)
        elif kind == "rung":
            who |= {"rung": Rung(code), "down": code >= Rung.DOWN}
        elif kind == "portion":
            amount, need, _ = codes.portions[code]
            day |= {name: amount, f"{name}_need": need.under(layout.ruleset)}
    return who, day


def of_party(codes: Codes, ids: Mapping[Source, int], layout: Layout) -> dict[str, Any]:
    """What they add to `day` and to `party`."""
    day: dict[str, Any] = {}
    for source, code in ids.items():
        kind, name = source
        if kind == "scene":
            day |= codes.scenes[code]
        elif kind == "left":
            day[f"{name}_left"] = codes.amounts[code]
        elif kind == "poll":
            day[name] = unsigned(code - 1) if code else None
        elif kind == "track":
            day[name] = track_value(source, code, layout)
        else:
            day[kind] = bool(code) if kind == "alone" else code
    return day
