"""Hands a machine's rolls to the recorder of a story."""

import numpy as np

from survsim.engine.record.diary import Act, Logger
from survsim.engine.tables.draws import Draw
from survsim.engine.tables.positions import GONE
from survsim.rule.dice import Rolled
from survsim.rule.events import Delay


def write_down(logger: Logger, draw: Draw) -> None:
    table, crowd = draw.table, draw.crowd
    for outcome, number in draw.drawn.items():
        rolls = (one.rolls for one in table.traces[outcome].log if isinstance(one, Rolled) and one.result is not None)
        logger.rolled(table.label, number * sum(rolls))
        if logger.wants_all:
            for line in (one for one in table.traces[outcome].log if isinstance(one, Rolled)):
                logger.rolled(table.label, 0, line)
    if (party := logger.watched()) is None:
        return
    for index in np.flatnonzero(crowd.parties(draw.flat) == party).tolist():
        outcome = int(draw.outcomes[index])
        trace, end = table.traces[outcome], table.next[outcome]
        tracks = () if end == GONE else tuple(zip(table.layout.tracks, table.steps.positions[end].tracks, strict=True))
        delays = tuple(sent.event.seconds for sent in trace.sent if isinstance(sent.event, Delay))
        member = None if table.of_party else int(draw.flat[index]) // crowd.width
        logger.write(Act(table.label, member, trace.log, tracks, trace.counts, delays))
