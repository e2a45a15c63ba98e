"""How a question about a scenario was read, in the words that head its answer."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from survsim.answers.blocks import Title

if TYPE_CHECKING:
    from survsim.analysis.subjects import Subject


def title(scenario: "Subject", settings: Iterable[str] | None, *details: str, rules: bool = True) -> Title:
    from survsim.analysis.subjects import LoneRule
    from survsim.publish import words

    if isinstance(scenario, LoneRule):
        played = "The rule alone, for the default character, as `lasts` plays it."
        return Title(Path(str(scenario.source)).stem, [played, *changed(settings), *details])
    return Title(scenario.name, [words.trip(scenario, rules), *changed(settings), *details])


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
