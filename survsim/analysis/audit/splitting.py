"""Supplies made from nothing by an event that only repacks a store."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from typing import Any

import numpy as np

from survsim.analysis.audit.findings import AuditLog, Changes
from survsim.analysis.curves import Curves
from survsim.engine.exact.forward import solve_tally
from survsim.engine.tables.cache import Tables
from survsim.errors import InputError, TooLargeError
from survsim.notation.usage import STANDARD_CHAIN
from survsim.rule.events import Event, Rain, Resupply
from survsim.scenario.scenario import Scenario

DICE = tuple(f"d{sides}" for sides in reversed(STANDARD_CHAIN))
FILLINGS = (*DICE, 2, 3, 4)  # tried in each field that an event needs
MOST_FORMS = 100  # of one event
BUDGET = 1_000_000
ROUNDING = 1e-4


def audit_splitting(scenario: Scenario, tables: Tables, log: AuditLog) -> None:
    """Each event that a store's keeper hears is tried at hour 0. One that gains as much again is a gift, not a hole."""
    for part, _ in scenario.journey.parts:
        wiring = part.wiring()
        kinds = [kind for kind in wiring.events if kind.kind and not issubclass(kind, (Resupply, Rain))]
        if not (store := wiring.keeps) or not kinds:
            continue
        loads: list[Changes] = [{}, *({"supplies.carried": die} for die in DICE if store == "supplies")]
        gains = []
        for load in loads:
            before = _stock(scenario, {**load, "events": []}, store, tables)
            for event in (form for kind in kinds for form in _forms(kind)) if before else ():
                changes = {**load, "events": [event]}
                after = _stock(scenario, changes, store, tables)
                if after > before + ROUNDING:
                    again = _stock(scenario, {**load, "events": [event, event]}, store, tables)
                    if abs(again - after - (after - before)) > ROUNDING:
                        gains.append((after / before, before, after, event, changes))
        if gains:
            _, before, after, event, changes = max(gains, key=lambda gain: gain[0])
            how = "".join(f" {key} {value}" for key, value in event.items() if key not in ("kind", "at"))
            held = changes.get("supplies.carried", f"the {store}")
            sentence = f'a "{event["kind"]}"{how} turns {held}, worth {before:.3g} uses, into {after:.3g} at no cost'
            log.found("free supplies", sentence, "exact", changes)
        log.tried.append(f"Each way to repack the {store} that the rules offer, from each size of die, exactly.")


def _forms(kind: type[Event]) -> Iterator[dict[str, Any]]:
    needed = [name for name, field in kind.model_fields.items() if field.is_required()]
    for values in islice(product(FILLINGS, repeat=len(needed)), MOST_FORMS):
        yield {"kind": kind.kind, "at": "0 hours", **dict(zip(needed, values, strict=True))}


def _stock(scenario: Scenario, changes: Changes, store: str, tables: Tables) -> float:
    """What the store holds after hour 0. Nothing, where the rules refuse the changes."""
    try:
        journey = replace(scenario.set(changes).journey, end=1)
        tally = solve_tally(journey, tables, BUDGET).tally
    except (InputError, TooLargeError):
        return 0.0
    held = Curves(journey, tally, None).stores(np.array([0]))
    return sum(float(one["left"][0]) for one in held if one["store"] == store)
