"""One party's journey, told roll by roll."""

import re
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from survsim.analysis.knob_steps import knobs
from survsim.analysis.story.phrases import clock
from survsim.analysis.story.telling import Line, Telling
from survsim.api.run import Rng, Source, as_scenario, as_seed
from survsim.api.shown import as_html
from survsim.engine.journey.plan import Plan
from survsim.engine.record.diary import Diary, Scores
from survsim.engine.sampling.logged import affordable, walk_logged
from survsim.engine.tables.cache import Tables
from survsim.notation.names import listed, match
from survsim.notation.own_units import OwnUnits, using
from survsim.notation.time import DAY
from survsim.scenario.scenario import Scenario

# Where each kind of party stands among those played, from worst off to best, and how that is said.
LUCKS = {
    "typical": (0.5, "A typical journey: the middle one"),
    "lucky": (1.0, "A lucky journey: the best"),
    "disaster": (0.0, "A disaster: the worst"),
}
MOST_PARTIES, LEAST_PARTIES = 501, 41


@dataclass(frozen=True, repr=False)
class Story:
    """Each of `lines` has a `time` in seconds, a `day`, `who`, `text` and a `kind`. Print it to read it."""

    name: str
    luck: str
    seed: int
    parties: int  # that it was chosen from
    survivors: int
    lines: tuple[Line, ...]
    notes: tuple[str, ...]
    _units: OwnUnits = ()

    @property
    def caption(self) -> str:
        return f"{LUCKS[self.luck][1]} of {self.parties} parties, seed {self.seed}."

    def by_day(self) -> dict[str, list[tuple[str, Line]]]:
        """Under each day's heading, its lines with their hour. What befalls several alike is told once."""
        days: dict[str, list[tuple[str, Line]]] = {}
        day, time = 0, None
        for _, alike in groupby(self.lines[1:-1], lambda line: (line._replace(who=""), bool(line.who))):
            line, *others = alike
            if line.who and len({one.who for one in (line, *others)}) > len(others):
                line, others = line._replace(who=listed(one.who for one in (line, *others))), []
            if line.day != day:
                day, time = line.day, None
                told = days.setdefault(f"Day {day}" if line.days == 1 else f"Days {day} to {day + line.days - 1}", [])
            with using(self._units):
                hour = "" if line.time == time or line.kind == "quiet" else clock(line.time - (day - 1) * DAY)
            time = line.time
            told += [(hour, line), *(("", one) for one in others)]
        return days

    def __str__(self) -> str:
        rows = [self.name, self.caption, "", self.lines[0].text]
        for heading, told in self.by_day().items():
            rows += ["", heading, *(f"  {hour:<10} {line.who and f'{line.who}: '}{line.text}" for hour, line in told)]
        return "\n".join([*rows, "", self.lines[-1].text])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return as_html("titled_story", self)

    def to_dict(self) -> dict[str, Any]:
        public = {name: value for name, value in vars(self).items() if name != "_units"}
        return public | {"lines": [line._asdict() for line in self.lines], "notes": list(self.notes)}


def story(scenario: Source, luck: str = "typical", rng: Rng = None) -> Story:
    """Play up to a few hundred parties and tell of one: "typical", "lucky" or "disaster". One seed gives one story."""
    luck = match(str(luck), tuple(LUCKS), "luck")
    scenario, seed = as_scenario(scenario), as_seed(rng)
    plan = Plan(scenario.journey, Tables(), logged=True)
    scores, parties = Scores(plan), affordable(plan, MOST_PARTIES, LEAST_PARTIES)
    died = walk_logged(plan, scores, seed, parties).died()
    party = int(scores.ranking(died)[round(LUCKS[luck][0] * (parties - 1))])
    diary = Diary(plan, seed, party)
    walk_logged(plan, diary, seed, parties)
    telling = Telling(diary, _is_in_celsius(scenario))
    lines = tuple(telling.lines())
    survivors = int(scores.survivors()[party])
    notes = (*scenario.notes, *["Rolls that come to nothing are left out."] * bool(telling.idle_days))
    return Story(scenario.name, luck, seed, parties, survivors, lines, notes, scenario.journey.units)


def _is_in_celsius(scenario: Scenario) -> bool:
    typed = (str(knob.value) for knob in knobs(scenario) if knob.key.endswith("temperature"))
    return any(re.search(r"(?i)[\d °]c(elsius)?$", text) for text in typed)
