"""Charts of how journeys end."""

from collections.abc import Mapping

from survsim.notation.time import DAY
from survsim.publish import words
from survsim.publish.chart import Bar, BarRow, Bars, Chart, Nothing
from survsim.publish.style import DEADLY, USUAL, Colour
from survsim.publish.survival import Runs, chart_of, stacked
from survsim.publish.tables import percent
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
    shares = [(name, share, _COLOURS[name]) for name, share in run.curves.outcomes(times).items() if share.any()]
    return stacked(runs, "How the parties end", times / DAY, shares)


def endings(runs: Runs) -> Chart:
    """The share at each named ending."""
    return _bars(
        runs, "The share that comes to each ending", {name: run.curves.endings() for name, run in runs.items()}
    )


def counts(runs: Runs) -> Chart:
    """Each count's mean, and the range that holds eight parties in ten."""
    bars = {
        count if len(runs) == 1 else f"{name}: {count}": Bar(
            one["mean"], f"{words.amount(one['mean'], False)} ({words.between(one['p10'], one['p90'])})"
        )
        for name, run in runs.items()
        for count, one in run.count_spreads.items()
    }
    return _chart(runs, "Counts for the average party (and for 8 parties in 10)", bars)


def _bars(runs: Runs, subtitle: str, shares: Mapping[str, Mapping[str, float]]) -> Chart:
    met = {ending for own in shares.values() for ending, share in own.items() if share}
    bars = {
        ending if len(runs) == 1 else f"{name}: {ending}": Bar(share, percent(share), _colour(ending))
        for name, own in shares.items()
        for ending, share in own.items()
        if ending in met or len(runs) == 1
    }
    return _chart(runs, subtitle, bars)


def _colour(ending: str) -> Colour:
    return DEADLY if ending == "wiped out" or is_death(ending) else USUAL


def _chart(runs: Runs, subtitle: str, bars: Mapping[str, Bar]) -> Chart:
    plot = Bars([BarRow(name, [bar]) for name, bar in bars.items()]) if bars else Nothing("These rules have none.")
    return chart_of(runs, subtitle, words.listing({name: bar.text for name, bar in bars.items()}) or "None", plot)
