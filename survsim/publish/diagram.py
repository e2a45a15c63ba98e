"""The chart of a rule's stages and the changes between them."""

from collections.abc import Sequence

from survsim.publish import names, words
from survsim.publish.chart import Chart, Diagram, Nothing
from survsim.rule.stages import Stage
from survsim.scenario.journey import Journey


def diagram(journey: Journey, moves: Sequence[tuple[str, Stage, Stage]]) -> Chart:
    """`moves` are (machine, from, to)."""
    machines: dict[str, list[tuple[Stage, Stage]]] = {}
    for machine, before, after in moves:
        machines.setdefault(journey.shown_name(machine), []).append((before, after))
    told = {machine: ", ".join(f"{a.name} to {b.name}" for a, b in edges) for machine, edges in machines.items()}
    subtitle = "Each arrow is a change of stage that the rules were seen to make"
    alt = f"{subtitle}. {words.listing(told) or 'There are none'}."
    plot = Diagram(machines) if machines else Nothing("No stage can change on this journey.")
    return Chart(f"The stages of {names.of_rules(journey)}", subtitle, words.caption(journey.name), alt, plot)
