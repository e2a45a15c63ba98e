"""A journey as forms, from the explorer's controls."""

from collections.abc import Iterable, Mapping
from typing import Any

from survsim.api.controls import as_text, defaults, explorable, menu, scale
from survsim.notation.names import find
from survsim.publish import words
from survsim.rules import catalog
from survsim.rules.catalog import Knob
from survsim.scenario.overrides import entries, parse_value, spelling
from survsim.scenario.scenario import Scenario

Json = dict[str, Any]
_STORES = ("water", "food", "supplies", "stores")
_OTHER_LISTS = ("legs", "weather", "events", "animals")


def form(scenario: Scenario) -> list[Json]:
    """Sections, each with groups of controls. A control that is not `given` stands at its default."""
    given, usual = _numbered(scenario, explorable(scenario)), defaults(scenario)

    def group(title: str, *prefixes: str, strip: str = "", **more: Any) -> Json:
        knobs = {spelling(knob.key.split(".")): knob for knob in usual if knob.key.startswith(prefixes)}
        own = {spelling(knob.key.split(".")): knob for knob in given if knob.key.startswith(prefixes)}
        about = {key: knob.description for key, knob in knobs.items()}
        controls = [
            _control(scenario, knob, strip, key in own, about.get(key, "")) for key, knob in (knobs | own).items()
        ]
        return {"title": title, "controls": controls, **more}

    def listed(name: str) -> list[Json]:
        groups = []
        for number, entry in enumerate(entries(scenario.data, name), 1):
            title = entry.get(find("name", entry) or find("kind", entry) or "") or str(number)
            groups.append(group(str(title), f"{name}.{number}.", strip=f"{name}.{number}.", entry=f"{name}.{number}"))
        return groups

    tops = ("name", "duration", "distance", "pace", "halt_when", "conditions.", "knobs.")
    stores = [group(name.capitalize(), f"{name}.", strip=f"{name}.") for name in _STORES]
    rulesets = [
        group(rule.shown_name, f"rules.{name}.", strip=f"rules.{name}.", folded=True)
        for name, rule in scenario.rules.items()
    ]
    own_rules = [name for name in scenario.rules if name not in catalog.names()]
    sections: list[Json] = [
        {"title": "Journey", "groups": [group("", *tops)]},
        {"title": "Stores", "groups": [one for one in stores if one["controls"]]},
        {"title": "Party", "groups": listed("party"), "adds": "party"},
        {
            "title": "Rulesets",
            "rulesets": {name: name in scenario.rules for name in (*own_rules, *catalog.names())},
            "groups": [one for one in rulesets if one["controls"]],
        },
        {"title": "Tactics", "groups": listed("tactics"), "adds": "tactics"},
    ]
    others = [{"title": name.capitalize(), "groups": listed(name), "folded": True} for name in _OTHER_LISTS]
    return [one for one in sections + others if one["groups"] or "folded" not in one]


def scales(scenario: Scenario, values: Mapping[str, str]) -> dict[str, list[str]]:
    """The stops of each key's slider, about the value that it has."""
    return {
        key: list(map(as_text, scale(scenario, Knob(key, parse_value(value), "")))) for key, value in values.items()
    }


def _control(scenario: Scenario, knob: Knob, strip: str, given: bool, about: str) -> Json:
    is_plain = not isinstance(knob.value, (bool, list, dict))
    words_taken = list(map(as_text, menu(scenario, knob))) if is_plain else []
    is_named = knob.key.rpartition(".")[2] in ("name", "who", "when")
    return {
        "key": knob.key,
        "label": words.knob(knob.key.removeprefix(strip)),
        "about": knob.description or about,
        "value": knob.value if isinstance(knob.value, bool) else as_text(knob.value),
        "menu": words_taken,
        "given": given,
        "slides": given and is_plain and not (words_taken or is_named) and any(map(str.isdigit, str(knob.value))),
    }


def _numbered(scenario: Scenario, knobs: Iterable[Knob]) -> list[Knob]:
    """Entries go by their number, which stays while a name is typed. Their names are controls too."""
    found = [Knob("name", scenario.name, ""), *knobs]
    for name in ("party", "tactics", *_OTHER_LISTS):
        is_lone = isinstance(scenario.data.get(name), Mapping)
        for number, entry in enumerate(entries(scenario.data, name), 1):
            old = f"{name}." if is_lone else f"{name}.{entry.get('name', number) if name == 'party' else number}."
            new = f"{name}.{number}."
            found = [one._replace(key=new + one.key[len(old) :]) if one.key.startswith(old) else one for one in found]
            found += [Knob(f"{new}{key}", entry[key], "") for key in ("name", "who") if key in entry]
    return found
