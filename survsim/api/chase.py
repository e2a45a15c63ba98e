"""The odds that one caravan catches another, under Luka Rejec's supply dice."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal

from pydantic import Field

from survsim.analysis.percents import percent
from survsim.api.shown import as_html
from survsim.errors import InputError
from survsim.notation.time import DAY, Seconds
from survsim.rule.fields import Duration, Fields, KeyedError, at_key, known_keys
from survsim.rules.supply_dice.chain import Supplies, parse_load
from survsim.rules.supply_dice.knobs import SPEEDS, Knobs
from survsim.rules.supply_dice.pursuit import Caravan, pursue
from survsim.scenario.tables import MAX_CHARACTERS, MAX_DURATION

KNOBS = ["every", "steps_on", "chain", "haste_bonus", "haste_days", "bank_days"]
MANNERS = {"haste": "in haste", "normal": "at the usual pace", "careful": "travelling carefully"}


class _Question(Fields):
    lead: Duration
    within: Duration
    pursuer: Literal["haste", "normal", "careful"]
    quarry: Literal["haste", "normal", "careful"]
    pursuer_supplies: str | None
    quarry_supplies: str | None
    pursuer_size: int = Field(ge=1, le=MAX_CHARACTERS)
    quarry_size: int = Field(ge=1, le=MAX_CHARACTERS)


@dataclass(frozen=True)
class Chase:
    """`weeks` has a row for each week's end: its `day`, and the chances of `caught` and `gave_up` by then."""

    question: Mapping[str, Any]
    weeks: tuple[dict[str, float], ...]

    @property
    def caught(self) -> float:
        return self.weeks[-1]["caught"]

    @property
    def gave_up(self) -> float:
        """The chance that the pursuer runs out of supplies first."""
        return self.weeks[-1]["gave_up"]

    @property
    def median_day(self) -> float | None:
        """The day by which the quarry is caught half the time, if there is one."""
        return next((week["day"] for week in self.weeks if week["caught"] >= 0.5 - 1e-12), None)

    @property
    def sentence(self) -> str:
        asked, played = self.question, Seconds(round(self.weeks[-1]["day"] * DAY))  # only whole weeks are played
        text = (
            f"A caravan {MANNERS[asked['pursuer']]}, {asked['lead']} behind one {MANNERS[asked['quarry']]}, "
            f"catches it within {played} in {percent(self.caught)} of chases."
        )
        if self.median_day is not None:
            text += f" The odds reach even on day {self.median_day:g}."
        return text + (f" It runs out of supplies first in {percent(self.gave_up)}." if self.gave_up else "")

    def _repr_html_(self) -> str:
        from survsim.publish import summaries

        return as_html("answer", [self.sentence], None, summaries.chase(self.weeks), [])

    def to_dict(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("caught", "gave_up", "median_day", "sentence")}
        return {**self.question, "method": "exact", **figures, "weeks": [dict(week) for week in self.weeks]}

    def __repr__(self) -> str:
        return self.sentence


def chase(
    lead: str = "1 week",
    *,
    within: str = "12 weeks",
    pursuer: str = "haste",
    quarry: str = "normal",
    pursuer_supplies: str | None = None,
    quarry_supplies: str | None = None,
    pursuer_size: int = 4,
    quarry_size: int = 4,
    **knobs: Any,
) -> Chase:
    """The exact odds of closing a `lead`, given as travel time. Each side goes in "haste", "normal" or "careful".

    Supplies that are left out never run out. A pursuer who runs out gives up; a quarry that does stands still.
    `knobs` are those of the supply dice rules that bear on a chase, such as `bank_days` or `steps_on`.
    """
    asked = _Question.read(
        {"lead": lead, "within": within, "pursuer": pursuer, "quarry": quarry}
        | {"pursuer_supplies": pursuer_supplies, "quarry_supplies": quarry_supplies}
        | {"pursuer_size": pursuer_size, "quarry_size": quarry_size}
    )
    rules = Knobs.read(known_keys(knobs, KNOBS))
    if not asked.lead:
        raise KeyedError("lead", "must be more than 0")
    if not rules.every <= asked.within <= MAX_DURATION:
        raise KeyedError("within", f"must be from {rules.every} to {Seconds(MAX_DURATION)}")
    sides = (_caravan(asked, side, rules) for side in ("pursuer", "quarry"))
    caught, gave_up = zip(
        *pursue(rules, asked.lead, next(sides), next(sides), asked.within // rules.every), strict=True
    )
    weeks = tuple(
        {"day": week * rules.every / DAY, "caught": min(so_far, 1.0), "gave_up": min(ended, 1.0)}
        for week, (so_far, ended) in enumerate(zip(accumulate(caught), accumulate(gave_up), strict=True), 1)
    )
    return Chase(asked.model_dump() | {"knobs": rules.model_dump(include=set(KNOBS))}, weeks)


def _caravan(asked: _Question, side: str, knobs: Knobs) -> Caravan:
    speed, size, supplies = SPEEDS[getattr(asked, side)], getattr(asked, f"{side}_size"), f"{side}_supplies"
    if getattr(asked, supplies) is None:
        return Caravan(speed, size, Supplies(), None)
    with at_key(supplies):
        usage, each = parse_load(getattr(asked, supplies))
        if not usage.dice:
            raise InputError("a caravan with nothing cannot set out; give it at least one die")
        chain = knobs.chain_for(usage.steps_on)
        return Caravan(speed, size, chain, chain.store(usage.dice * (size if each else 1)))
