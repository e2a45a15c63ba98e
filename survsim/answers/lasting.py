"""How long things last. Asking about dice loads no heavy library."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from survsim.answers.blocks import Block, Table, Title, Words
from survsim.publish import words
from survsim.publish.tables import percent

if TYPE_CHECKING:
    from survsim.analysis.lasting.distribution import Lasting

_COLUMNS = ("name", "unit", "mean", "sd", "p10", "median", "p90", "never")
_LISTED = 12  # values of a counter, past which only its mean is given
_RARE = 0.001


def title(found: Sequence["Lasting"], name: str = "") -> Title:
    name = name or ("How long it lasts" if len(found) == 1 else "How long they last")
    return Title(name, [*(f"{text}." for text in words.readings(found)), "The odds are exact."])


def figures(thing: "Lasting", chances: dict[int, float]) -> dict[str, Any]:
    """The row for CSV."""
    known = thing.to_dict()
    endings = {f"ends_{name}": share for name, share in thing.endings.items() if len(thing.endings) > 1}
    return {name: known[name] for name in _COLUMNS} | {f"at_least_{n}": p for n, p in chances.items()} | endings


def lasted(
    found: Sequence["Lasting"], chances: list[dict[int, float]], chance: str | None = None, picture: Block | None = None
) -> Iterator[Block]:
    from survsim.publish import summaries

    rows = [
        {name: cell for name, cell in row.items() if not name.startswith("Ends ")} for row in summaries.lifetimes(found)
    ]
    yield Table(
        [row | {f"Lasts {n}": percent(p) for n, p in odds.items()} for row, odds in zip(rows, chances, strict=True)]
    )
    yield Words([words.lasts_with(one, chance) for one in found] if chance else [])
    yield Words([f"{f'{one.name}: ' * (len(found) > 1)}{line}" for one in found for line in _outcomes(one)])
    if picture:
        yield picture


def _outcomes(thing: "Lasting") -> Iterator[str]:
    if len(thing.endings) > 1:
        endings = sorted(thing.endings.items(), key=lambda ending: -ending[1])
        yield f"It ends {', '.join(f'{name} {percent(share)}' for name, share in endings)}."
    for name, spread in thing.counters.items():
        usual = [f"{value} ({percent(share)})" for value, share in spread.items() if share >= _RARE]
        if len(usual) > _LISTED:
            mean = sum(value * share for value, share in spread.items()) / sum(spread.values())
            yield f"At the end, {name} is {mean:.3g} on average."
        elif usual:
            rest = ", or rarely something else" * (len(usual) < len(spread))
            yield f"At the end, {name} is {', '.join(usual)}{rest}."
