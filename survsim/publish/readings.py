"""Which of a ruleset's readings can matter to one journey."""

import re

from survsim.rule.base import Rule
from survsim.rule.readings import Reading
from survsim.rules import catalog
from survsim.scenario.journey import RATIONED, Journey

_LACKS = {"water": r"(?i)thirst|water|dehydrat", "food": r"(?i)hunger|food|starv|unfed"}


def that_matter(rule: Rule, journey: Journey) -> list[str]:
    """A designer's own are all kept, since only they know what those are about."""
    in_play = _in_play(journey)
    is_shipped = rule.label in catalog.names()

    def matters(reading: str) -> bool:
        if isinstance(reading, Reading):
            return not in_play.isdisjoint(reading.topics)
        lacks = {f"short of {store}" for store, said in _LACKS.items() if re.search(said, reading)}
        return not (is_shipped and lacks and in_play.isdisjoint(lacks))

    return list(filter(matters, getattr(rule, "readings", ())))


def _in_play(journey: Journey) -> set[str]:
    """The topics that `Reading` lists."""
    found = {part.label for part, _ in journey.parts} | {occasion.kind for occasion in journey.occasions}
    for fields in (*journey.days, *(group.sheet for group in journey.groups)):
        found |= {name for name, value in fields if value}
        found |= {f"{name} = {value}" for name, value in fields if isinstance(value, str)}
    return found | {f"short of {store}" for store in RATIONED if journey.may_lack(store)}
