"""Keys, rules and causes in the designer's own words."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from survsim.notation.names import find, spaced

if TYPE_CHECKING:
    from survsim.scenario.journey import Journey
    from survsim.scenario.scenario import Scenario

_LONGEST_ABOUT = 50  # letters, past which it is an explanation and no name
_ARTICLE = re.compile(r"(?i)(the|an?) ")
_INITIALS = ("dc", "tn", "hp", "str", "dex", "con", "int", "wis", "cha")
_ONE_OF = {"legs": "leg", "animals": "animal", "events": "event", "tactics": "tactic", "party": "character"}
_TIMES = {"every": "interval", "after": "grace period"}


def of_rules(journey: "Journey") -> str:
    return " + ".join(rule.shown_name for rule in journey.rulesets)


def of_ending(name: str, journey: "Journey") -> str:
    dead, of, cause = name.partition(" of ")
    return f"dead of {journey.shown_name(cause)}" if dead == "dead" and of else spaced(name)


def of_keys(keys: Iterable[str], scenario: "Scenario | None" = None) -> dict[str, str]:
    """No two are alike."""
    named = {key: of_key(key, scenario) for key in keys}
    every = list(named.values())
    return {key: name if every.count(name) == 1 else _words(key.split(".")) for key, name in named.items()}


def of_key(key: str, scenario: "Scenario | None" = None) -> str:
    """A knob's `about` where that is short, and otherwise the key as words: "party.Scout.con" is "Scout's CON"."""
    if about := _about(key, scenario):
        about = _ARTICLE.sub("", about, 1) if _ARTICLE.match(about) else about
        return about[:1].lower() + about[1:] if about[1:2].islower() else about
    return _spelled(key, scenario)


def in_a_sentence(key: str, scenario: "Scenario | None" = None) -> str:
    """As it can follow "the least". An `about` such as "Where it ends" cannot, and is quoted."""
    about = _about(key, scenario)
    return f"value of “{about}”" if about and not _ARTICLE.match(about) else of_key(key, scenario)


def _about(key: str, scenario: "Scenario | None") -> str:
    from survsim.rule.written.ruleset import WrittenRule

    where, *path = key.split(".")
    if scenario is None or where != "rules" or len(path) < 2 or path[1:-1] not in ([], ["knobs"]):
        return ""
    rule = scenario.rules.get(find(path[0], scenario.rules) or "")
    knobs = rule.book.file.knobs if isinstance(rule, WrittenRule) else {}
    about = knobs[name].about.partition(". ")[0].strip(" .") if (name := find(path[-1], knobs)) else ""
    return about if len(about) <= _LONGEST_ABOUT else ""


def _spelled(key: str, scenario: "Scenario | None") -> str:
    path = key.split(".")
    if len(path) > 2 and path[1].isdigit():
        path[1] = _entry(path[0], int(path[1]), scenario)
    match path:
        case ["rules", rule, *rest] if rest:
            is_only = scenario is not None and len(scenario.rules) == 1
            owner = "" if is_only else scenario.journey.shown_name(rule) if scenario else spaced(rule)
            return f"{owner} {_in_a_rule(rest)}".strip()
        case ["stores", store]:
            return f"{spaced(store)} carried"
        case ["party", "count"]:
            return "party size"
        case ["party", who, "count"]:
            return f"{who} headcount"
        case ["party", who, field]:
            return f"{who}'s {_words([field])}"
        case ["party" | "conditions", *rest] if rest:
            return _words(rest)
        case ["tactics", tactic, *rest] if rest:
            return f"{_words(rest)} for “{tactic}”"
        case ["legs" | "events" | "weather" | "animals", entry, *rest] if rest:
            return f"{entry} {_words(rest)}"
    return _in_a_rule(path)


def _in_a_rule(path: list[str]) -> str:
    if path[-2:-1] == ["start"]:
        return f"{_words(path[-1:])} at the start"
    *within, last = path
    return _words([*(part for part in within if part not in ("parts", "moves", "knobs")), _TIMES.get(last, last)])


def _entry(kind: str, number: int, scenario: "Scenario | None") -> str:
    """An entry of a list goes by its name, if it has one."""
    entries = scenario.data.get(kind) if scenario else None
    entry = entries[number - 1] if isinstance(entries, (list, tuple)) and 0 < number <= len(entries) else {}
    return str(entry.get("name") or f"{_ONE_OF.get(kind, kind)} {number}")


def _words(path: Iterable[str]) -> str:
    return " ".join(word.upper() if word in _INITIALS else word for part in path for word in spaced(part).split())
