"""`chase`: whether one caravan catches another."""

from typing import Annotated

from survsim.answers import reading
from survsim.answers.blocks import Table, Title, Words
from survsim.cli.flags import Format, Set, text
from survsim.cli.inputs import changes
from survsim.cli.page import Answer
from survsim.notation.names import fold, match

Manner = Annotated[str, text(shape="PACE", help="haste, normal or careful.")]
Supplies = Annotated[str | None, text(shape="DICE", help="Supply dice. Left out, they never run out.")]
Size = Annotated[int, text(shape="N", help="How many eat from them.")]


def chase(
    lead: Annotated[str, text(shape="TIME", help="How far ahead the quarry is, in travel time.")] = "1 week",
    within: Annotated[str, text(shape="TIME", help="How long the pursuer keeps it up.")] = "12 weeks",
    pursuer: Manner = "haste",
    pursuer_supplies: Supplies = None,
    pursuer_size: Size = 4,
    quarry: Manner = "normal",
    quarry_supplies: Supplies = None,
    quarry_size: Size = 4,
    settings: Set = None,
    format: Format = "table",
) -> None:
    """Give the odds that one caravan catches another.

    It plays by the supply-dice rules, whose knobs --set takes by their bare names.

    \b
    Examples:
      survsim chase --lead "2 weeks"
      survsim chase --pursuer-supplies "2*d12" --quarry careful --set steps_on=1-2
    """
    from survsim.api.chase import KNOBS, chase
    from survsim.publish import summaries

    found = chase(
        lead,
        within=within,
        pursuer=pursuer,
        quarry=quarry,
        pursuer_supplies=pursuer_supplies,
        quarry_supplies=quarry_supplies,
        pursuer_size=pursuer_size,
        quarry_size=quarry_size,
        **{
            match(fold(key).removeprefix("rules.supply_dice."), KNOBS, "knob"): value
            for key, value in changes(settings).items()
        },
    )
    rows = summaries.chase(found.weeks)
    title = Title("A chase under supply-dice", [*reading.changed(settings), reading.method(None, None)])
    Answer(title, lambda: [Words([found.sentence]), Table(rows)], found.to_dict, lambda: found.weeks).print(format)
