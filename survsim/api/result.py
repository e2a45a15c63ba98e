"""What `simulate` and `solve` return."""

from collections.abc import Iterable
from functools import cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import numpy as np

from survsim.analysis.curves import Columns, Curves
from survsim.analysis.percents import percent
from survsim.analysis.spreads import spreads
from survsim.api.shown import Drawn
from survsim.engine.core.arrays import Array
from survsim.engine.journey.plan import Plan
from survsim.engine.record.tally import Tally
from survsim.engine.sampling.per_character import per_character
from survsim.engine.tables.cache import Tables
from survsim.errors import InputError
from survsim.notation.own_units import using
from survsim.notation.time import DAY, Seconds, parse_duration
from survsim.publish import words
from survsim.scenario.scenario import Scenario

if TYPE_CHECKING:
    import pandas as pd

    from survsim.publish.kinds import Kinds

Times = str | Seconds | Iterable[str | Seconds] | None
MAX_CHARACTER_ROWS = 20_000_000


class Result(Drawn):
    """How a party fares. Tables take `at`, times such as "36 hours"; without it they give every time that matters."""

    def __init__(
        self,
        scenario: Scenario,
        tally: Tally,
        parties: int | None = None,
        seed: int | None = None,
        pruned: float = 0.0,
        is_optimal: bool = False,
    ) -> None:
        self.scenario, self.parties, self.seed = scenario, parties, seed
        self.pruned = pruned  # the probability that the solver dropped as negligible
        self._is_optimal = is_optimal  # played by the best choices, which its scenario does not hold
        self.curves = Curves(scenario.journey, tally, parties)

    @property
    def method(self) -> str:
        return "exact" if self.parties is None else "simulated"

    @property
    def notes(self) -> tuple[str, ...]:
        """How the scenario was read, and anything in it that its rulesets do not use."""
        journey, notes = self.scenario.journey, self.scenario.notes
        if self.curves.is_cut_short():
            end = words.duration(journey.end / DAY, journey)
            notes += (f"The count stops at {end}, with some still on the way. A longer `duration` follows them.",)
        never = "can never hold on this journey" if self.parties is None else "was never used by any party"
        for name, days in self.curves.tactics().items():
            if not days and not any(f'tactic "{name}"' in note for note in notes):
                notes += (f'The tactic "{name}" {never}.',)
        return notes

    @property
    def sentence(self) -> str:
        from survsim.publish.words import answer

        return answer(self)

    @property
    def soonest(self) -> str:
        """When anyone is first unable to act, and first dead, in a sentence."""
        from survsim.publish.conclusions import soonest

        return soonest(self)

    def survival(self, at: Times = None) -> "pd.DataFrame":
        """`alive` (`low` to `high`) and `standing` are shares of characters; `all_alive`, `any_alive` of parties."""
        return _frame(self.curves.survival(self._times(at)))

    def survival_rows(self, at: Times = None) -> list[dict[str, Any]]:
        """`survival` with no need of pandas."""
        return _rows([self.curves.survival(self._times(at))])

    def summary(self) -> "pd.Series[Any]":
        """The journey's end in a few figures. Percentile days are those by which that share has died."""
        import pandas as pd

        figures = {name: "not reached" if value is None else value for name, value in self.curves.summary().items()}
        return pd.Series(figures, name=self.scenario.name, dtype=object)

    def ladder(self, at: Times = None) -> "pd.DataFrame":
        """The share of characters who are `fine`, `impaired`, `down` and `dead`."""
        return _frame(self.curves.rungs(self._times(at)))

    def stages(self, at: Times = None) -> "pd.DataFrame":
        """The `share` at each `stage` of each `rule`, with the stage's `rung` on the ladder."""
        return _stacked(self.curves.stages(self._times(at)), ["day", "rule", "stage", "rung", "share"])

    def characters(self, at: Times = None) -> "pd.DataFrame":
        """Each named character's own chance to be `alive` and `standing`."""
        return _stacked(self._characters(at), ["day", "name", "alive", "standing"])

    def character_rows(self, at: Times = None) -> list[dict[str, Any]]:
        """`characters` with no need of pandas."""
        return _rows(self._characters(at))

    def _characters(self, at: Times) -> list[Columns]:
        times, blocks = self._times(at), []
        for index, group in enumerate(self.scenario.journey.groups):
            rungs = self.curves.rungs(times, index)
            standing = rungs["fine"] + rungs["impaired"]
            blocks.append({"day": rungs["day"], "name": group.name, "alive": 1 - rungs["dead"], "standing": standing})
        return blocks

    def stores(self, at: Times = None) -> "pd.DataFrame":
        """The mean `left` in each store and `used` as rations; the shares of parties where `empty`, or `ran_dry`."""
        return _stacked(
            self.curves.stores(self._times(at)), ["day", "store", "unit", "left", "used", "empty", "ran_dry"]
        )

    def arrival(self, at: Times = None) -> "pd.DataFrame":
        """The share of parties that have `arrived` with anyone alive."""
        return _frame(self.curves.arrival(self._times(at)))

    def causes(self) -> "pd.Series[float]":
        """The share of all characters that each cause kills."""
        return _series(self.curves.causes(), "share", "cause")

    def outcomes(self) -> "pd.Series[float]":
        """The shares of parties that end as `arrived`, `turned back` (and got home), `still out` and `wiped out`."""
        return _series(self.curves.final_outcomes(), "share", "outcome")

    def endings(self) -> "pd.Series[float]":
        """The share of characters at each rule's named endings, or of parties where the ending is a party's."""
        return _series(self.curves.endings(), "share", "ending")

    def tactics(self) -> "pd.Series[float]":
        """On how many days the average party uses each. One for characters counts each of them."""
        return _series(self.curves.tactics(), "days", "tactic")

    def counts(self) -> "pd.Series[float]":
        """The mean of each of the rules' own counts, for one party over the whole journey."""
        return _series(self.curves.counts(), "per_party", "count")

    def spreads(self) -> "pd.DataFrame":
        """Each count's `mean`, `sd`, `p10`, `median` and `p90`, and the `parties` behind those if it is not exact."""
        import pandas as pd

        return pd.DataFrame.from_dict(self.count_spreads, orient="index").rename_axis("count")

    @cached_property
    def count_spreads(self) -> dict[str, dict[str, Any]]:
        """`spreads` with no need of pandas."""
        return {} if self._is_optimal else spreads(self.curves, self.seed)

    def rows(self) -> "pd.DataFrame":
        """A row for each simulated character, as lifelines takes them: `duration` in days, and `event` for a death."""
        import pandas as pd

        journey = self.scenario.journey
        if self.parties is None or self.seed is None:
            raise InputError("an exact answer has no characters to list; use simulate")
        if self.parties * journey.size > MAX_CHARACTER_ROWS:
            raise InputError(f"that is past the limit of {MAX_CHARACTER_ROWS:,} rows; simulate fewer parties")
        plan = Plan(journey, Tables())
        seconds, dead, causes = per_character(plan, self.seed, self.parties)
        return pd.DataFrame(
            {
                "party": np.arange(self.parties).repeat(journey.size),
                "name": pd.Categorical.from_codes(
                    np.tile(plan.groups, self.parties), pd.Index([g.name for g in journey.groups])
                ),
                "duration": seconds.ravel() / DAY,
                "event": dead.ravel(),
                "cause": pd.Categorical(causes.ravel()),
            }
        )

    def to_dict(self, at: Times = None) -> dict[str, Any]:
        """The result as JSON takes it. A day that is not reached is None."""
        return {
            "name": self.scenario.name,
            "rules": list(self.scenario.rules),
            "method": self.method,
            "parties": self.parties,
            "seed": self.seed,
            "pruned": self.pruned,
            "version": version("survsim"),
            "survival": self.survival_rows(at),
            "summary": self.curves.summary() | self.curves.milestones(),
            "characters": self.character_rows(Seconds(self.curves.end)),
            "outcomes": self.curves.final_outcomes(),
            "endings": self.curves.endings(),
            "counts": self.curves.counts(),
            "spreads": self.count_spreads,
            "tactics": self.curves.tactics(),
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        final = self.curves.final()
        how = "exact" if self.parties is None else f"{self.parties:,} parties, seed {self.seed}"
        return f"<Result {self.scenario.name!r}: {percent(final['alive'])} alive at day {final['day']:g} ({how})>"

    def _repr_html_(self) -> str:
        from survsim.publish import summaries

        return self._answer([words.answer(self)], summaries.over_time(self), self.notes)

    def _charts(self) -> "Kinds":
        from survsim.publish import outcomes, survival
        from survsim.publish.kinds import kinds_of

        charts = survival.survival, survival.stages, survival.causes, survival.characters, survival.stores
        return kinds_of({words.rules_of(self): self}, *charts, outcomes.outcomes, outcomes.endings, outcomes.counts)

    def _times(self, at: Times) -> Array:
        if at is None:
            return self.curves.times
        times, end = times_within(self.scenario, at), Seconds(self.scenario.journey.end)
        if self.curves.is_cut_short() and (late := [time for time in times if time > end]):
            raise InputError(f"{late[0]} is after the count stops, at {end}. Give the scenario a longer `duration`.")
        return np.array(times, np.int64)


def times_within(scenario: Scenario, at: str | Seconds | Iterable[str | Seconds]) -> list[Seconds]:
    typed = [at] if isinstance(at, (str, int, float)) else list(at)
    journey = scenario.journey
    with using(journey.units):
        times = [time if isinstance(time, Seconds) else parse_duration(str(time)) for time in typed]
    if late := [time for time in times if time > journey.end and not journey.can_arrive]:
        raise InputError(f"{late[0]} is after the journey's end, at {Seconds(journey.end)}")
    return times


def _rows(blocks: list[Columns]) -> list[dict[str, Any]]:
    rows = []
    for block in blocks:
        columns = (column.tolist() for column in np.broadcast_arrays(*block.values()))
        rows += [dict(zip(block, row, strict=True)) for row in zip(*columns, strict=True)]
    return rows


def _frame(columns: Columns) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(columns)


def _series(values: dict[str, float], name: str, index: str) -> "pd.Series[float]":
    import pandas as pd

    return pd.Series(values, name=name, dtype=float).rename_axis(index)


def _stacked(blocks: list[Columns], columns: list[str]) -> "pd.DataFrame":
    import pandas as pd

    return pd.concat(map(pd.DataFrame, blocks), ignore_index=True) if blocks else pd.DataFrame(columns=columns)
