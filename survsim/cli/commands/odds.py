"""`odds`: the chances of one roll."""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument

from survsim.answers.blocks import Block, Table, Title, Words
from survsim.cli.flags import Format, Set
from survsim.cli.inputs import changes
from survsim.cli.page import Answer
from survsim.publish.tables import percent

_RARE = 0.00005  # a tail past this is left out of the table


def odds(
    roll: Annotated[list[str], Argument(metavar="ROLL", help="Dice, or a check. Put it in quotes.")],
    settings: Set = None,
    format: Format = "table",
) -> None:
    """Give the exact odds of one roll.

    \b
    Examples:
      survsim odds 4d6kh3
      survsim odds "2d20kh1 + con_bonus >= 15" --set con=14
      survsim odds "count 6 in 7d6"
    """
    from survsim.api.odds import odds

    found = odds(" ".join(roll), changes(settings))

    def page() -> Iterator[Block]:
        yield Words([repr(found)])
        rows = (row for row in found.rows() if row["at_least"] >= _RARE and not found.is_check)
        yield Table(
            [
                {"Total": r["total"], "Chance": percent(r["chance"], 2), "At least": percent(r["at_least"], 2)}
                for r in rows
            ]
        )

    Answer(Title(found.roll, ["The odds are exact."]), page, found.to_dict, found.rows).print(format)
