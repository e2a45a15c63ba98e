"""`best`: how deadly a rule is for players who play it well."""

from typing import Annotated

from typer import Option

from survsim.answers import reading
from survsim.answers.best import chosen, figures, played
from survsim.cli.flags import Choose, Drawing, File, Format, Of, Rules, Running, Set
from survsim.cli.inputs import scenario_from
from survsim.cli.page import Answer


def best(
    *,
    file: File,
    choose: Choose = None,
    of: Of = None,
    least: Annotated[
        bool | None, Option("--least/--most", help="Whether less of the measure is better.", show_default=False)
    ] = None,
    rules: Rules = None,
    settings: Set = None,
    running: Running,
    drawing: Drawing,
    format: Format = "table",
) -> None:
    """Find the best play, and a few tactics that come near it.

    It is the true optimum where the states fit. Otherwise, or with --simulate, it searches. Its chart is a map.

    \b
    Examples:
      survsim best crossing --set party.count=1 --choose water.ration
      survsim best hexcrawl --choose food.ration=half,full --choose rest --of arrived
    """
    from survsim.api.best import best

    drawing.check(["map"], file)
    scenario = scenario_from(file, rules, settings)
    with running.arguments() as arguments:
        play = best(scenario, choose, of or "alive", least=least, **arguments)
    drawing.save(play)
    how = reading.method(play.parties, play.seed, " to score the tactics")
    Answer(
        reading.title(scenario, settings, chosen(play), how),
        lambda: played(play),
        play.to_dict,
        lambda: [figures(play)],
        play.notes,
    ).print(format)
