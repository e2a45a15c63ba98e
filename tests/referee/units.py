"""Writes a scenario's own units out in the usual ones."""

import re


def without_units(scenario):
    """With `watch = "4 hours"`, "2 watches" becomes "8 hours", and "1d2 watches" becomes "(4 * 1d2) hours"."""
    units = dict(scenario.get("units", {}))
    for rule in scenario["rules"].values():
        units |= rule.get("units", {})
    return _written_out(scenario, units) if units else scenario


def _written_out(value, units):
    if isinstance(value, dict):
        return {key: _written_out(inner, units) for key, inner in value.items() if key != "units"}
    if isinstance(value, list):
        return [_written_out(inner, units) for inner in value]
    if isinstance(value, str):
        for name, meaning in units.items():
            value = meaning if value == name else _replaced(value, name, *meaning.split())
    return value


def _replaced(text, name, size, usual):
    text = re.sub(rf"\b(\d*d\d+) {name}(?:e?s)?\b", rf"({size} * \1) {usual}", text)
    return re.sub(rf"\b(\d+) {name}(?:e?s)?\b", lambda found: f"{int(found[1]) * int(size)} {usual}", text)
