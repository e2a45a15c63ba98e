"""Charts of how journeys end."""

from collections.abc import Mapping

from survsim.notation.time import DAY
from survsim.publish import names, words
from survsim.publish.chart import Bar, Chart
from survsim.publish.style import DEADLY, USUAL, Colour
from survsim.publish.summaries import named_counts
from survsim.publish.survival import Runs, barred, stacked
from survsim.publish.tables import percent
from survsim.publish.words import Run
from survsim.rule.written.script import is_death

_COLOURS = {
    "arrived": Colour("fine", 1, 2),
    "turned back": Colour("impaired"),
    "still out": Colour("blank"),
    "wiped out": Colour("dead"),
}


def outcomes(runs: Runs) -> Chart:
    """Parties stacked by their outcome so far. For several results, bars of how they end."""
    if len(runs) > 1:
        return _bars(runs, "How the parties end", {name: run.curves.final_outcomes() for name, run in runs.items()})
    (run,) = runs.values()
    times = run.curves.times
    shares = {name: share for name, share in run.curves.outcomes(times).items() if share.any()}
    layers = [(_called(name, run), share, _COLOURS[name]) for name, share in shares.items()]
    return stacked(runs, "How the parties end", times / DAY, layers)


def endings(runs: Runs) -> Chart:
    """The share at each named ending."""
    shares = {name: run.curves.endings() for name, run in runs.items()}
    return _bars(runs, "The share that comes to each ending", shares)


def counts(runs: Runs) -> Chart:
    """Each count's mean, and the range that holds eight parties in ten."""
    bars = {
        name: {
            count: Bar(one["mean"], f"{words.amount(one['mean'], False)} ({words.between(one['p10'], one['p90'])})")
            for count, one in named_counts(run, run.count_spreads).items()
        }
        for name, run in runs.items()
    }
    subtitle = "Totals over the whole journey, for the average party (and for 8 parties in 10)"
    return barred(runs, subtitle, bars, Bar(0, "0"), "These rules count nothing.")


def _called(ending: str, run: Run) -> str:
    """With nowhere to arrive, a party that is still out has come through."""
    journey = run.curves.journey
    return "someone lives" if ending == "still out" and not journey.can_arrive else names.of_ending(ending, journey)


def _bars(runs: Runs, subtitle: str, shares: Mapping[str, Mapping[str, float]]) -> Chart:
    bars = {
        name: {
            _called(ending, runs[name]): Bar(share, percent(share), _colour(ending))
            for ending, share in own.items()
            if share or (len(runs) == 1 and not is_death(ending))
        }
        for name, own in shares.items()
    }
    return barred(runs, subtitle, bars, Bar(0, "0%"), "Nobody comes to any.")


def _colour(ending: str) -> Colour:
    return DEADLY if ending == "wiped out" or is_death(ending) else USUAL
