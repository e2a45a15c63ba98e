"""`lasts`: how long a supply or a rule goes on. Asking about dice loads no heavy library."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from survsim.cli.flags import Drawing, Format, Set, text
from survsim.cli.inputs import changes
from survsim.cli.page import Answer, Block, Table, Title, Words
from survsim.cli.sketch import Curve, Sketch
from survsim.errors import InputError
from survsim.notation.usage import ONE_TO_THREE
from survsim.publish import words
from survsim.publish.tables import percent

if TYPE_CHECKING:
    from survsim.analysis.lasting.distribution import Lasting

LASTING_CHARTS = ("at least", "exactly")
_COLUMNS = ("name", "unit", "mean", "sd", "p10", "median", "p90", "never")
_LISTED = 12  # values of a counter, past which only its mean is given
_RARE = 0.001


def lasts(
    *,
    things: Annotated[
        list[str] | None, Argument(metavar="[SUPPLY|RULE]...", help="Dice, rule files or rules by name.")
    ] = None,
    steps_on: Annotated[str | None, text(shape="FACES", help="The faces that step a die down, as in 1-2.")] = None,
    chain: Annotated[str | None, text(shape="DICE", help="The sizes to step through, as in d12,d8,d4.")] = None,
    remove_on: Annotated[str | None, text(shape="FACES", help="Roll a pool, and remove dice that show these.")] = None,
    users: Annotated[int, Option(metavar="N", help="How many roll the supply each turn.")] = 1,
    settings: Set = None,
    at: Annotated[
        list[int] | None, text("--at", shape="N", help="Give the chance of lasting N. May be repeated.")
    ] = None,
    need: Annotated[int | None, text(shape="N", help="Ask the reverse: which dice last N uses?")] = None,
    chance: Annotated[
        str | None,
        text("--chance", shape="SHARE", help="Give the length that it lasts this often. With --need, 90% if left out."),
    ] = None,
    drawing: Drawing,
    format: Format = "table",
) -> None:
    """Say exactly how long a supply or a rule lasts.

    Put dice with a * in quotes. Kinds of chart: "at least", exactly.

    \b
    Examples:
      survsim lasts d20
      survsim lasts d12 Ud8 "3*d4" --at 10
      survsim lasts 5d6 --remove-on 6
      survsim lasts death-saves --set start.failures=2
      survsim lasts underclock --chance 95%
      survsim lasts --need 30 --chance 90%
      survsim lasts d6 --remove-on 6 --need 10
    """
    from survsim.api.lasts import Lastings, dice_that_last, lasts

    drawing.check(LASTING_CHARTS, *things or ())
    lengths = list(dict.fromkeys([*([] if need is None else [need]), *(at or [])]))
    is_reverse = need is not None and (not things or remove_on is not None)
    if need is not None and is_reverse:
        if settings or users != 1 or len(things or ()) > 1:
            raise InputError("--need finds dice, so give only --chance, and how they are used up.")
        pool = {"remove_on": remove_on, "die": things[0] if things else None}
        asked = dice_that_last(need, chance or "90%", steps_on or (None if remove_on else ONE_TO_THREE), chain, **pool)
        name = f"Dice that last {need} {'rolls' if remove_on else 'uses'} at least {chance or '90%'} of the time"
    elif things:
        with _in_flags():
            asked = lasts(
                *things, steps_on=steps_on, chain=chain, remove_on=remove_on, users=users, set=changes(settings)
            )
        name = "How long it lasts" if len(things) == 1 else "How long they last"
    else:
        raise InputError('name dice or a rule, as in "lasts d20". For the reverse, write "lasts --need 30".')
    found: Sequence[Lasting] = asked if isinstance(asked, Lastings) else [asked]
    chances = [{length: one.chance_of_lasting(length) for length in lengths} for one in found]
    sure = [{"lasts_with_chance": one.lasts_with(chance)} if chance and not is_reverse else {} for one in found]
    drawing.save(asked)

    def data() -> object:
        figures = zip(found, chances, sure, strict=True)
        each = [one.to_dict() | {"method": "exact", "at_least": odds} | length for one, odds, length in figures]
        return {"things": each} if isinstance(asked, Lastings) else each[0]

    # Of the dice that the reverse question finds, one reading says how all step down.
    readings = words.readings(found[:1] if is_reverse else found)
    Answer(
        Title(name, [*(f"{text}." for text in readings), "The odds are exact."]),
        page=lambda: _page(found, chances, None if is_reverse else chance, drawn=not is_reverse),
        data=data,
        rows=lambda: (row | length for row, length in zip(map(_row, found, chances), sure, strict=True)),
    ).print(format)


@contextmanager
def _in_flags() -> Iterator[None]:
    """A message about which of the Python call's arguments to use names their flags instead."""
    try:
        yield
    except InputError as error:
        if "`set`" not in str(error):
            raise
        flags = re.sub(r"`?\b(set|steps_on|remove_on|chain|users)\b`?", r"--\1", str(error))
        raise InputError(flags.replace("_on", "-on")) from None


def _row(thing: "Lasting", chances: dict[int, float]) -> dict[str, Any]:
    figures = thing.to_dict()
    endings = {f"ends_{name}": share for name, share in thing.endings.items() if len(thing.endings) > 1}
    return {name: figures[name] for name in _COLUMNS} | {f"at_least_{n}": p for n, p in chances.items()} | endings


def _page(
    found: Sequence["Lasting"], chances: list[dict[int, float]], chance: str | None, drawn: bool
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
    if drawn:
        yield _sketch(found)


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


def _sketch(found: Sequence["Lasting"]) -> Sketch:
    def curve(thing: "Lasting") -> Curve:
        return lambda lengths: [thing.chance_of_lasting(round(length)) for length in lengths]

    longest = max([2, *((one.percentile(0.95 * (1 - one.never)) or 0) + 1 for one in found if one.never < 1)])
    stride = next(size * 10**power for power in range(12) for size in (1, 2, 5) if longest <= 8 * size * 10**power)
    ticks = range(0, longest + stride, stride)
    units = " or ".join(dict.fromkeys(one.unit for one in found))
    curves = {one.name: curve(one) for one in found}
    return Sketch(f"Chance of lasting so many {units}", curves, ticks[-1], {float(n): str(n) for n in ticks})
