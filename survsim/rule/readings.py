"""An interpretation that matters only to some journeys."""

from typing import Self


class Reading(str):
    """A report leaves it out unless one of its `topics` is in play.

    A topic is a part's label, a kind of event, "short of water" or "short of food", or a condition or sheet field that
    is set, such as "rest" or "travel = hasty".
    """

    topics: tuple[str, ...]

    def __new__(cls, text: str, *topics: str) -> Self:
        reading = super().__new__(cls, text)
        reading.topics = topics
        return reading
