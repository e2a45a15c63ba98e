"""Carries events to those whom they befall, whether the scenario or a rule sends them."""

from typing import TYPE_CHECKING

import numpy as np

from survsim.engine.arrays import Array, uniform
from survsim.engine.crowd import Crowd
from survsim.engine.facts import attribute
from survsim.engine.outcomes import NEVER
from survsim.engine.plan import Plan
from survsim.errors import RuleError
from survsim.rule.dice import Sent
from survsim.rule.events import Event
from survsim.rule.values import sort_key

if TYPE_CHECKING:
    from survsim.engine.machines import Machine, Machines

MAX_RELAYS = 20  # events that one event may set off in a chain


def deliver(machines: "Machines", event: Event, time: int, parties: str, members: str) -> None:
    """Have an event befall the parties and the members that two columns mark."""
    for machine in machines.all:
        chosen = machines.crowd.columns[parties if machine.of_party else members]
        if isinstance(event, machine.joined.wiring.events) and chosen.any():
            machines.cue(machine, event, time, chosen)


def pick_out(
    plan: Plan, crowd: Crowd, column: str, among: Array, number: Array, prefer: str | None, time: int, purpose: str
) -> None:
    """Mark in a column `number` of those `among`: the highest in `prefer` first, and otherwise at random."""
    crowd.columns[column] = uniform(0, bool)
    if prefer is not None:
        sign = np.int32(-1 if prefer.startswith("-") else 1)
        ranks = np.where(among, sign * attribute(plan, crowd, prefer.lstrip("-")), -NEVER)
        ranks = np.broadcast_to(ranks, (crowd.size, crowd.width))
        cutoff = ranks.max(axis=0, keepdims=True)
        if number.max() > 1:
            places = np.broadcast_to(crowd.size - number.clip(1, crowd.size), (1, crowd.width))
            cutoff = np.take_along_axis(np.sort(ranks, axis=0), places, axis=0)
        crowd.columns[column] = (ranks > cutoff) & (number > 0)
        among, number = among & (ranks == cutoff), number - crowd.headcount(crowd.columns[column])
    crowd.choose(column, among, number, (time, purpose))


def pass_on(machines: "Machines", sender: "Machine", time: int, sent: str) -> None:
    """Deliver what the outcomes just applied have sent, one sender at a time."""
    crowd, sends = machines.crowd, sender.table.sends
    if machines.depth == MAX_RELAYS:
        raise RuleError(f'rule "{sender.label}": its events set each other off without end')
    machines.depth += 1
    reached, chosen = f"reached:{machines.depth}", f"chosen:{machines.depth}"
    for member in range(len(crowd.columns[sent])):
        present = (
            [index for index in range(1, len(sends)) if (crowd.columns[sent][member] == index).any()]
            if len(sends) < 16
            else np.unique(crowd.columns[sent][member]).tolist()
        )
        kinds = {(place, one._replace(to=None)) for index in present for place, one in enumerate(sends[index])}
        for place, kind in sorted(kinds, key=sort_key):
            if not any(isinstance(kind.event, machine.joined.wiring.events) for machine in machines.all):
                continue
            numbers = np.zeros(len(sends), np.int32)
            numbers[present] = [_number(crowd.size, sends[index][place : place + 1], kind) for index in present]
            among = crowd.alive()
            if kind.spare_self and not sender.of_party:
                among = among & (np.arange(crowd.size) != member)[:, None]
            number = numbers.take(crowd.columns[sent][member : member + 1])
            crowd.columns[reached] = number > 0
            pick_out(machines.plan, crowd, chosen, among, number, kind.prefer, time, f"{sender.label} sends")
            deliver(machines, kind.event, time, reached, chosen)
            del crowd.columns[reached], crowd.columns[chosen]
    del crowd.columns[sent]
    machines.depth -= 1


def _number(size: int, sent: tuple[Sent, ...], kind: Sent) -> int:
    if not sent or sent[0]._replace(to=None) != kind:
        return 0
    return size if sent[0].to is None else min(sent[0].to, size)
