"""What a routine hands back beside its changes to the state: counts, and the lines of a story."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from survsim.engine.core.arrays import Array, uniform
from survsim.engine.core.polls import total
from survsim.engine.play.rules import Rules
from survsim.engine.record.diary import Act
from survsim.rule.dice import Change, Rolled


class Count(NamedTuple):
    """Comes with a column of amounts."""

    name: str


class Line(NamedTuple):
    """Comes with a mask and the columns that `words` takes. Only a logged plan has them."""

    field: str  # of an `Act`
    words: Callable[..., Any]
    is_roll: bool = False


def report(rules: Rules, label: str, members: range, results: Iterable[tuple[Any, list[Array]]]) -> None:
    lines = []
    for what, columns in results:
        if isinstance(what, Count):
            (amounts,), size = columns, len(members)
            if size > 1:
                amounts = total(amounts, uniform(1, np.int8), size, np.int16 if amounts.itemsize == 1 else np.int64)
            rules.recorder.count(what.name, amounts)
        elif isinstance(what, Line):
            shape = (max(1, len(members)), rules.crowd.width)
            lines.append((what, [np.broadcast_to(column, shape) for column in columns]))
    if not (logger := rules.logger):
        return
    for line, (mask, *columns) in lines:
        if line.is_roll and mask.any():
            first = np.unravel_index(mask.argmax(), mask.shape)
            logger.rolled(label, int(mask.sum()), line.words(*(int(column[first]) for column in columns)))
            if logger.wants_all:
                for values in sorted(set(zip(*(column[mask != 0].tolist() for column in columns), strict=True))):
                    logger.rolled(label, 0, line.words(*map(int, values)))
    if (party := logger.watched()) is None:
        return
    for row, member in enumerate(members or [None]):
        told: dict[str, tuple[Rolled | Change, ...]] = {}
        for line, (mask, *columns) in lines:
            if mask[row, party]:
                words = line.words(*(int(column[row, party]) for column in columns))
                told[line.field] = (*told.get(line.field, ()), words)
        if told:
            logger.write(Act(label, member, **told))  # type: ignore[arg-type]
