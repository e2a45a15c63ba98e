"""Carries the events that a machine sends to those whom they befall."""

import numpy as np

from survsim.engine.core.state import Slot
from survsim.engine.play.rules import Rules
from survsim.engine.play.victims import pick_out
from survsim.engine.tables.senses import attribute
from survsim.engine.tables.table import Table
from survsim.rule.dice import Sent
from survsim.rule.values import sort_key

SENT, REACHED, CHOSEN = (Slot("locals", name) for name in ("sent", "reached", "chosen"))


def pass_on(rules: Rules, table: Table) -> None:
    """Deliver what the outcomes just applied have sent, one sender at a time."""
    crowd, state, sends = rules.crowd, rules.state, table.sends
    for member in range(len(state[SENT])):
        present = (
            [index for index in range(1, len(sends)) if (state[SENT][member] == index).any()]
            if len(sends) < 16
            else np.unique(state[SENT][member]).tolist()
        )
        kinds = {(place, one._replace(to=None)) for index in present for place, one in enumerate(sends[index])}
        for place, kind in sorted(kinds, key=sort_key):
            if not rules.is_heard(kind.event):
                continue
            numbers = np.zeros(len(sends), np.int32)
            numbers[present] = [_number(crowd.size, sends[index][place : place + 1], kind) for index in present]
            among, ranks = crowd.alive(), None
            if kind.spare_self and not table.of_party:
                among = among & (np.arange(crowd.size) != member)[:, None]
            if kind.prefer is not None:
                ranks = attribute(rules, kind.prefer.lstrip("-")) * np.int32(-1 if kind.prefer.startswith("-") else 1)
            number = numbers.take(state[SENT][member : member + 1])
            state[REACHED] = number > 0
            pick_out(crowd, CHOSEN, among, number, rules.stream(f"{table.label} sends"), ranks)
            rules.deliver([kind.event], REACHED, CHOSEN)
            del state.locals[REACHED.key], state.locals[CHOSEN.key]
    del state.locals[SENT.key]


def _number(size: int, sent: tuple[Sent, ...], kind: Sent) -> int:
    if not sent or sent[0]._replace(to=None) != kind:
        return 0
    return size if sent[0].to is None else min(sent[0].to, size)
