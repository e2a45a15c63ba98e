"""What the bench's menus offer for a journey or a rule."""

from typing import Any

from survsim.analysis.knob_steps import is_bookkeeping, steps
from survsim.analysis.measures import declared
from survsim.analysis.spans import DIE, figure
from survsim.api.controls import explorable, menu, scale
from survsim.errors import InputError
from survsim.publish import names
from survsim.rules.catalog import Knob
from survsim.scenario.scenario import Scenario


def offered(scenario: Scenario) -> dict[str, Any]:
    measures = {one.name: one.heading for one in declared(scenario.journey)}
    return {
        "keys": list(names.of_keys((knob.key for knob in _tunable(scenario)), scenario).items()),
        "measures": list(measures.items()),
        "variants": list(scenario.data.get("variants", ())),
    }


def tuned(scenario: Scenario, key: str | None) -> dict[str, str]:
    """The key to vary, and the ends and the step of its slider."""
    knobs = [knob for knob in _tunable(scenario) if key in (None, knob.key)]
    if not knobs:
        raise InputError(f"there is no {key or 'number'} here to tune. Choose what to vary.")
    values = scale(scenario, knobs[0])
    first, second = (None if DIE.fullmatch(str(value)) else figure(value) for value in (values * 2)[:2])
    step = first.at(second.number - first.number) if first and second and first != second else ""
    return {"vary": knobs[0].key, "low": str(values[0]), "high": str(values[-1]), "step": str(step)}


def _tunable(scenario: Scenario) -> list[Knob]:
    """Numbers, amounts and dice. What is carried comes first."""
    knobs = [knob for knob in explorable(scenario) if not isinstance(knob.value, bool) and not menu(scenario, knob)]
    knobs = [knob for knob in knobs if _has_steps(knob) and not is_bookkeeping(knob)]
    return sorted(knobs, key=lambda knob: not knob.key.endswith(".carried"))


def _has_steps(knob: Knob) -> bool:
    try:
        return bool(steps(knob.value, 1) or steps(knob.value, -1))
    except InputError:  # it only looked like a number
        return False
