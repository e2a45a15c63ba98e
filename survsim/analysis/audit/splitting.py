"""Supplies made from nothing by an event that only repacks a store."""

from collections.abc import Iterator
from itertools import islice, product
from typing import Any

from survsim.analysis.audit.findings import POINTLESS, AuditLog, Changes, Evidence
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
                        gains.append((after / before, before, after, event, load))
        if gains:
            _, before, after, event, load = max(gains, key=lambda gain: gain[0])
            how = "".join(f" {key} {value}" for key, value in event.items() if key not in ("kind", "at"))
            held = load.get("supplies.carried", f"the {store}")
            text = (
                f'A "{event["kind"]}"{how} at the start turns {held}, which gives {before:.1f} uses on average, '
                f"into {after:.1f} uses at no cost."
            )
            shown = [
                Evidence(
                    "run",
                    _moment(scenario, {**load, "events": events}),
                    ["--exact"],
                    {f"summary.stores.{store}.left": left},
                )
                for events, left in (([], before), ([event], after))
            ]
            log.found("free supplies", text, "exact", POINTLESS, shown, [{**load, "events": [event]}])
        log.tried.append(f"Each way to repack the {store} that the rules offer, from each size of die, exactly.")


def _forms(kind: type[Event]) -> Iterator[dict[str, Any]]:
    needed = [name for name, field in kind.model_fields.items() if field.is_required()]
    for values in islice(product(FILLINGS, repeat=len(needed)), MOST_FORMS):
        yield {"kind": kind.kind, "at": "0 hours", **dict(zip(needed, values, strict=True))}


def _moment(scenario: Scenario, changes: Changes) -> Changes:
    """The journey is cut off before anything is used."""
    return {**changes, **({"legs": []} if scenario.data.get("legs") else {}), "duration": "1 minute"}


def _stock(scenario: Scenario, changes: Changes, store: str, tables: Tables) -> float:
    """What the store holds after hour 0. Nothing, where the rules refuse the changes."""
    try:
        journey = scenario.set(_moment(scenario, changes)).journey
        tally = solve_tally(journey, tables, BUDGET).tally
    except (InputError, TooLargeError):
        return 0.0
    return float(Curves(journey, tally, None).milestones()["stores"].get(store, {}).get("left", 0))
