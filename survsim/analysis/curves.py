"""From the engine's tally of changes to values over time."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from survsim.analysis.intervals import share_interval
from survsim.engine.core.arrays import Array
from survsim.engine.core.codes import unit
from survsim.engine.journey.tactics import days_of
from survsim.engine.record.tally import Tally
from survsim.notation.time import DAY
from survsim.rule.stages import Rung
from survsim.rule.written.script import DEAD, is_death
from survsim.scenario.journey import Journey

Columns = dict[str, Any]
PERCENTILES = {"p10": 0.1, "p25": 0.25, "median": 0.5, "p75": 0.75, "p90": 0.9}
_ROUNDING = 1e-12


class Curves:
    """Each value at a time is after everything that happens at or before it. `parties` is None for an exact answer."""

    def __init__(self, journey: Journey, tally: Tally, parties: int | None) -> None:
        self.journey, self.parties, self.size = journey, parties, journey.size
        self._series: dict[str, dict[tuple[Any, ...], list[tuple[int, float]]]] = defaultdict(lambda: defaultdict(list))
        for key, amount in tally.items():
            if amount:
                self._series[key[0]][key[1:-1]].append((key[-1], amount))

    def keys(self, series: str) -> list[tuple[Any, ...]]:
        return sorted(self._series[series])

    def totals(self, series: str) -> dict[tuple[Any, ...], float]:
        """Each key of a series over the whole journey, for the average party."""
        changes = self._series[series]
        return {key: sum(amount for _, amount in changes[key]) / (self.parties or 1) for key in self.keys(series)}

    def level(self, series: str, keys: Sequence[Hashable], times: Array) -> Array:
        """The running total of these keys of a series, for the average party."""
        changes = sorted(change for key in keys for change in self._series[series].get(key, ()))  # type: ignore[call-overload]
        if not changes:
            return np.zeros(len(times))
        when, amounts = zip(*changes, strict=True)
        running = np.array(list(accumulate(amounts, initial=0)), np.float64)
        level: Array = running[np.searchsorted(when, times, side="right")] / (self.parties or 1)
        return level

    def share(self, series: str, keys: Sequence[Hashable], times: Array, of: int = 1) -> Array:
        return _share(self.level(series, keys, times) / of)

    @cached_property
    def end(self) -> int:
        """The journey's end; with somewhere to arrive, when the last party is there, home or dead, if all are."""
        if not self.journey.can_arrive:
            return self.journey.end
        limit = np.array([self.journey.end])
        is_over = self.outcomes(limit)["still out"][0] < 1e-9
        return max(self._changes("arrival", "home", "order")) if is_over else self.journey.end

    @cached_property
    def times(self) -> Array:
        """Each dawn, the end, and every time at which anyone's standing changes."""
        changes = self._changes("rung", "stage", "arrival", "home", "party stage")
        return np.array(sorted({*range(0, self.end, DAY), self.end, *(time for time in changes if time < self.end)}))

    def _changes(self, *series: str) -> set[int]:
        return {time for name in series for changes in self._series[name].values() for time, _ in changes}

    def survival(self, times: Array) -> Columns:
        at_least = np.array([self.level("order", [(order,)], times) for order in range(1, self.size + 1)])
        dead = at_least.sum(axis=0) / self.size
        alive = low = high = _share(1 - dead)
        if self.parties:
            dead_squared = ((2 * np.arange(self.size)[:, None] + 1) * at_least).sum(axis=0) / self.size**2
            low, high = share_interval(alive, 1 - 2 * dead + dead_squared, self.parties)
        down = self.level("rung", [(group, Rung.DOWN) for group in range(len(self.journey.groups))], times)
        shares = {
            "alive": alive,
            "low": low,
            "high": high,
            "standing": _share(alive - down / self.size),
            "all_alive": _share(1 - at_least[0]),
            "any_alive": _share(1 - at_least[-1]),
        }
        if self.parties:  # so that 519 in 1,000 is 0.519
            shares = {name: share.round(12) for name, share in shares.items()}
        return {"day": times / DAY, **shares}

    def final(self) -> dict[str, float]:
        """The survival columns at the journey's end."""
        return {name: float(column[0]) for name, column in self.survival(np.array([self.end])).items()}

    def summary(self) -> dict[str, Any]:
        times, final = self.times, self.final()
        alive = self.survival(times)["alive"]
        under_way = alive - self.level("arrived", [()], times) / self.size
        return {
            "days": final["day"],
            **{name: final[name] for name in ("alive", "low", "high", "standing")},
            "any_death": 1 - final["all_alive"],
            "wipe_out": 1 - final["any_alive"],
            "expected_days_alive": float((under_way[:-1] * np.diff(times)).sum() / DAY),
            **{f"{name}_day": _first_day(times, 1 - alive, share) for name, share in PERCENTILES.items()},
            "causes": self.causes(),
        }

    def causes(self) -> dict[str, float]:
        """The share of all characters that each cause kills, largest first."""
        end = np.array([self.end])
        shares = {key[0]: float(self.share("death", [key], end, self.size)[0]) for key in self.keys("death")}
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    def outcomes(self, times: Array) -> dict[str, Array]:
        """The share of parties that have come to each."""
        arrived, home = (self.share(series, [()], times) for series in ("arrival", "home"))
        lost = self.share("order", [(self.size,)], times)
        still_out = _share(1 - arrived - home - lost).round(12 if self.parties else 15)
        return {"arrived": arrived, "turned back": home, "still out": still_out, "wiped out": lost}

    def is_cut_short(self) -> bool:
        """Whether the count stopped with some parties still on the way."""
        return self.journey.can_arrive and self.final_outcomes()["still out"] >= 0.0005

    def final_outcomes(self) -> dict[str, float]:
        return {name: float(share[0]) for name, share in self.outcomes(np.array([self.end])).items()}

    def endings(self) -> dict[str, float]:
        """The share of characters at each named ending, or of parties where it is a party's."""
        shares = dict.fromkeys((name for name, _ in self.journey.endings), 0.0)
        for (name, of_party), number in self.totals("ending").items():
            shares[name] = min(1.0, number if of_party else number / self.size)
        for cause, share in self.causes().items():
            name = f"{DEAD} of {cause}"
            name = DEAD if DEAD in shares and name not in shares else name
            shares[name] = shares.get(name, 0) + share
        return dict(sorted(shares.items(), key=lambda ending: is_death(ending[0])))

    def counted(self) -> dict[str, float]:
        """The mean of all that is counted, for one party over the whole journey."""
        names = [*self.journey.counts, *map(days_of, self.journey.tactics)]
        totals: dict[str, list[float]] = {name: [] for name in names}
        for (name, amount), times_counted in self.totals("count").items():
            totals.setdefault(name, []).append(float(amount) * times_counted)
        return {name: round(math.fsum(parts), 12) + 0.0 for name, parts in totals.items()}

    def counts(self) -> dict[str, float]:
        """The rules' own."""
        of_tactics = set(map(days_of, self.journey.tactics))
        return {name: mean for name, mean in self.counted().items() if name not in of_tactics}

    def tactics(self) -> dict[str, float]:
        """The days on which the average party uses each."""
        counted = self.counted()
        return {tactic.name: counted[days_of(tactic)] for tactic in self.journey.tactics}

    def rungs(self, times: Array, group: int | None = None) -> Columns:
        """The share on each rung of the ladder, of one group or of everyone."""
        groups = range(len(self.journey.groups)) if group is None else [group]
        size = sum(self.journey.groups[index].size for index in groups)
        worse = {
            rung.name.lower(): self.share("rung", [(g, rung) for g in groups], times, size) for rung in list(Rung)[1:]
        }
        return {"day": times / DAY, "fine": _share(1 - sum(worse.values())), **worse}

    def stages(self, times: Array) -> list[Columns]:
        """For each machine that has stages, the share at each, from "fine" to "dead". A party rule's are of parties."""
        dead = 1 - self.survival(times)["alive"]
        blocks = []
        for series, of in (("stage", self.size), ("party stage", 1)):
            for machine in dict.fromkeys(key[0] for key in self.keys(series)):
                keys = [key for key in self.keys(series) if key[0] == machine]
                keys.sort(key=lambda key: (key[2], min(self._series[series][key])[0]))
                shares = {key[1:]: self.share(series, [key], times, of) for key in keys}
                shares |= {("dead", Rung.DEAD): dead} if series == "stage" else {}
                shares = {("fine", Rung.FINE): _share(1 - sum(shares.values()))} | shares
                blocks += [
                    {"day": times / DAY, "rule": machine, "stage": name, "rung": rung.name.lower(), "share": share}
                    for (name, rung), share in shares.items()
                ]
        return blocks

    def stores(self, times: Array) -> list[Columns]:
        return [
            {
                "day": times / DAY,
                "store": key[0],
                "unit": {"water": "pints", "food": "pounds"}.get(key[0], "uses"),
                "left": (np.maximum(self.level("left", [key], times), 0) / unit(key[0])).round(10),
                "used": (self.level("used", [key], times) / unit(key[0])).round(10),
                "empty": self.share("empty", [key], times),
                "ran_dry": self.share("dry", [key], times),
            }
            for key in sorted({*self.keys("left"), *self.keys("empty")})
        ]

    def arrival(self, times: Array) -> Columns:
        """The share of parties that have reached the end with anyone alive."""
        if self.journey.can_arrive:
            return {"day": times / DAY, "arrived": self.share("arrival", [()], times)}
        return {"day": times / DAY, "arrived": self.survival(times)["any_alive"] * (times >= self.end)}

    def milestones(self) -> dict[str, Any]:
        """When the median party arrives, and when each store first runs dry for it."""
        times = np.array(sorted({*self.times.tolist(), *self._changes("dry")}))
        arrived = self.arrival(times)["arrived"]
        return {
            "arrived": float(arrived[-1]),
            "median_arrival_day": _first_day(times, arrived, 0.5),
            "stores": {
                store["store"]: {
                    "unit": store["unit"],
                    "left": float(store["left"][-1]),
                    "ran_dry": float(store["ran_dry"][-1]),
                    "median_dry_day": _first_day(times, store["ran_dry"], 0.5),
                }
                for store in self.stores(times)
            },
        }


def _share(values: Any) -> Array:
    """Held to 0 to 1, with the dust that sums of floats leave at either end swept up."""
    shares: Array = np.where(values < 1e-14, 0.0, np.where(values > 1 - 1e-14, 1.0, values))
    return shares


def _first_day(times: Array, reached: Array, share: float) -> float | None:
    hits = np.flatnonzero(reached >= share - _ROUNDING)
    return float(times[hits[0]] / DAY) if hits.size else None
