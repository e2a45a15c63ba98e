"""Charts of how journeys end."""

from collections.abc import Mapping

from survsim.publish import words
from survsim.publish.bars import Bar, draw_bars, draw_nothing
from survsim.publish.frame import Chart, Frame
from survsim.publish.lines import draw_stack
from survsim.publish.scales import share_axis, time_axis
from survsim.publish.survival import Runs, chart_of, own_time
from survsim.publish.tables import percent
from survsim.rule.written.script import is_death


def outcomes(runs: Runs) -> Chart:
    """Parties stacked by their outcome so far. For several results, bars of how they end."""
    if len(runs) > 1:
        return _bars(runs, "How the parties end", {name: run.curves.final_outcomes() for name, run in runs.items()})
    (run,) = runs.values()
    times = run.curves.times
    shares = {name: share for name, share in run.curves.outcomes(times).items() if share.any()}

    def paint(frame: Frame) -> None:
        days = run.curves.survival(times)["day"]
        time_axis(frame, days[-1], own_time(runs))
        share_axis(frame)
        style = frame.style
        colours = {"arrived": style.colours[0], "turned back": style.ladder[1], "still out": style.grid}
        colours["wiped out"] = style.ladder[2]
        draw_stack(frame, days, [(name, share, colours[name]) for name, share in shares.items()])

    ends = words.listing({name: percent(share[-1]) for name, share in shares.items()})
    return chart_of(runs, "How the parties end", f"At the end, {ends}", paint)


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


def _colour(ending: str) -> int:
    return int(ending == "wiped out" or is_death(ending))


def _chart(runs: Runs, subtitle: str, bars: Mapping[str, Bar]) -> Chart:
    def paint(frame: Frame) -> None:
        if bars:
            draw_bars(frame, [(name, [bar]) for name, bar in bars.items()])
        else:
            draw_nothing(frame, "These rules have none.")

    return chart_of(runs, subtitle, words.listing({name: bar.text for name, bar in bars.items()}) or "None", paint)
