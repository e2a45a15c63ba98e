"""`lasts`: how long a supply or a rule goes on. Asking about dice loads no heavy library."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from survsim.answers import lasting
from survsim.cli.flags import Drawing, Format, Set, text
from survsim.cli.inputs import changes
from survsim.cli.page import Answer
from survsim.cli.sketch import Curve, Sketch
from survsim.errors import InputError
from survsim.notation.usage import ONE_TO_THREE

if TYPE_CHECKING:
    from survsim.analysis.lasting.distribution import Lasting

LASTING_CHARTS = ("at least", "exactly")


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
    of: Annotated[str | None, text("--of", shape="NAME", help="Chart a counter or an ending of the rule.")] = None,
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
    if of and drawing.chart is None:
        raise InputError("--of picks what the chart shows. Add one, as in --chart out.svg")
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
        name = ""
    else:
        raise InputError('name dice or a rule, as in "lasts d20". For the reverse, write "lasts --need 30".')
    found: Sequence[Lasting] = asked if isinstance(asked, Lastings) else [asked]
    chances = [{length: one.chance_of_lasting(length) for length in lengths} for one in found]
    sure = [{"lasts_with_chance": one.lasts_with(chance)} if chance and not is_reverse else {} for one in found]
    drawing.save(asked, of=of)

    def data() -> object:
        figures = zip(found, chances, sure, strict=True)
        each = [one.to_dict() | {"method": "exact", "at_least": odds} | length for one, odds, length in figures]
        return {"things": each} if isinstance(asked, Lastings) else each[0]

    # Of the dice that the reverse question finds, one reading says how all step down.
    Answer(
        lasting.title(found[:1] if is_reverse else found, name),
        page=lambda: lasting.lasted(
            found, chances, None if is_reverse else chance, None if is_reverse else _sketch(found)
        ),
        data=data,
        rows=lambda: (row | length for row, length in zip(map(lasting.figures, found, chances), sure, strict=True)),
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


def _sketch(found: Sequence["Lasting"]) -> Sketch:
    def curve(thing: "Lasting") -> Curve:
        return lambda lengths: [thing.chance_of_lasting(round(length)) for length in lengths]

    longest = max([2, *((one.percentile(0.95 * (1 - one.never)) or 0) + 1 for one in found if one.never < 1)])
    stride = next(size * 10**power for power in range(12) for size in (1, 2, 5) if longest <= 8 * size * 10**power)
    ticks = range(0, longest + stride, stride)
    units = " or ".join(dict.fromkeys(one.unit for one in found))
    curves = {one.name: curve(one) for one in found}
    return Sketch(f"Chance of lasting so many {units}", curves, ticks[-1], {float(n): str(n) for n in ticks})
