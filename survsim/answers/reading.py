"""How a question about a scenario was read, in the words that head its answer."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from survsim.answers.blocks import Title
from survsim.notation.own_units import using
from survsim.notation.quantities import show_volume, show_weight
from survsim.notation.time import DAY

if TYPE_CHECKING:
    from survsim.analysis.subjects import Subject


def title(scenario: "Subject", settings: Iterable[str] | None, *details: str, rules: bool = True) -> Title:
    from survsim.analysis.subjects import LoneRule
    from survsim.publish import words
    from survsim.scenario.provisions import stated

    if isinstance(scenario, LoneRule):
        played = "The rule alone, for the default character, as `lasts` plays it."
        return Title(Path(str(scenario.source)).stem, [played, *changed(settings), *details])
    journey = scenario.journey
    length = f"{'up to ' * journey.can_arrive}{words.duration(journey.end / DAY, journey)}"
    with using(journey.units):
        carried = [
            f"{stated(store, scenario.data.get(store, {}), journey.size) or show(stock.carried)} of {store}"
            for store, show in (("water", show_volume), ("food", show_weight))
            if (stock := journey.stores.get(store)) and stock.carried
        ]
    facts = [f"A party of {journey.size}", length, *carried, *[f"under {' + '.join(scenario.rules)}"] * rules]
    return Title(scenario.name, [f"{', '.join(facts)}.", *changed(settings), *details])


def opening(path: Path) -> str:
    """The comment with which a shipped example begins, if any."""
    first = path.read_text(encoding="utf-8").partition("\n")[0]
    return first.removeprefix("# ") if first.startswith("# ") else ""


def changed(settings: Iterable[str] | None) -> list[str]:
    return [f"With {', '.join(settings)}."] if settings else []


def method(parties: int | None, seed: int | None, each: str = "") -> str:
    if parties is None:
        return "The odds are exact."
    return f"Simulated: {parties:,} {'party' if parties == 1 else 'parties'}{each}, seed {seed}."
