"""Cuts a scenario down to the least that still shows a fault."""

import copy
import re

DECLARATIONS = ("sheet", "conditions", "knobs", "terms", "tracks", "stores", "start", "limits", "decks", "moves")


def shrink(scenario, is_faulty):
    """A draft on which `is_faulty` raises, as it does when the draft is not valid, is passed over."""
    while True:
        for draft in map(_without_unused_names, _smaller(scenario)):
            try:
                if is_faulty(draft):
                    scenario = draft
                    break
            except Exception:
                continue
        else:
            return scenario


def _smaller(value):
    """Each copy that lacks one key, entry, action or `if`."""
    if isinstance(value, dict):
        for key in value:
            yield {other: inner for other, inner in value.items() if other != key}
        for key, inner in value.items():
            yield from (value | {key: smaller} for smaller in _smaller(inner))
    elif isinstance(value, list):
        for place, inner in enumerate(value):
            yield value[:place] + value[place + 1 :]
            yield from ([*value[:place], smaller, *value[place + 1 :]] for smaller in _smaller(inner))
    elif isinstance(value, str) and "; " in value:
        yield from map("; ".join, _smaller(value.split("; ")))
    elif isinstance(value, str) and " if " in value:
        yield value.rpartition(" if ")[0]


def _without_unused_names(scenario):
    scenario = copy.deepcopy(scenario)
    for rule in scenario.get("rules", {}).values():
        for table in [rule, *rule.get("parts", {}).values()]:
            for key in DECLARATIONS:
                for name in [name for name in table.get(key, ()) if _mentions(rule, name) == 1]:
                    if isinstance(table[key], list):
                        table[key].remove(name)
                    else:
                        del table[key][name]
                if not table.get(key, True):
                    del table[key]
    if not _mentions(scenario.get("rules"), "torches"):
        scenario.pop("stores", None)
    return scenario


def _mentions(thing, name):
    return len(re.findall(rf"\b{name}\b", str(thing)))
