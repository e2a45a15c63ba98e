"""Sentences for a notebook to show."""

from dataclasses import dataclass

from survsim.api.shown import as_html


@dataclass(frozen=True)
class Said:
    headline: str
    points: tuple[str, ...]

    def __repr__(self) -> str:
        return "\n".join([self.headline, *(f"- {point}" for point in self.points)])

    def _repr_html_(self) -> str:
        return as_html("answer", [self.headline], None, [], []) + as_html("bullets", self.points)


def say(headline: str, *points: str) -> Said:
    """A sentence in bold, over a list of others. They are shown as typed, so "3*d4" keeps its star."""
    return Said(headline, points)
