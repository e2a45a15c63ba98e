"""The best play."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from survsim.answers.blocks import Block, Table, Verbatim, Words

if TYPE_CHECKING:
    from survsim.api.best import BestPlay


_COLUMNS = ("of", "method", "value", "low", "high", "as_written", "best_fixed", "tactics_value")


def figures(play: "BestPlay") -> dict[str, object]:
    """The row for CSV."""
    return {name: getattr(play, name) for name in _COLUMNS}


def chosen(play: "BestPlay") -> str:
    choices = (f"{key} from {', '.join(map(str, values)).lower()}" for key, values in play.choose.items())
    return f"Each dawn they choose {'; '.join(choices)}."


def played(play: "BestPlay") -> Iterator[Block]:
    yield from (Words([play.sentence]), Words(play.conclusions), Table(play.rows()))
    yield Words(["Each dawn, with a later tactic overruling an earlier:", *play.words])
    yield from (Words(["To play by them, add this to the end of the file:"]), Verbatim(play.tactics.rstrip()))
