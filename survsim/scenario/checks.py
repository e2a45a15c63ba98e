"""What rules and tactics ask of a journey that it does not have."""

import math
from collections.abc import Iterator, Sequence

from survsim.errors import InputError, hint
from survsim.notation.names import letters
from survsim.notation.time import DAY
from survsim.rule.fields import at_key
from survsim.rule.written.bounds import span
from survsim.rule.written.names import WEATHER
from survsim.rule.written.nodes import ALWAYS, DISTANCE, Node, Var, named, walk
from survsim.rule.written.script import Action, found_in, names_used
from survsim.scenario.journey import Journey
from survsim.scenario.notes import Unused


def check_asked(journey: Journey, weathers: Sequence[str]) -> None:
    """`weathers` are the names of all its kinds."""
    askers = {f"rules.{script.label}": script for script in journey.scripts}
    for where, asker in (askers | {f"tactics.{number}": one for number, one in enumerate(journey.tactics, 1)}).items():
        with at_key(where):
            parts = [part for node in found_in(asker, Node) for part in walk(node)]
            actions = list(found_in(asker, Action))
            measures = any(part.op == "name" and part.value.home == "gauge" and part.kind == DISTANCE for part in parts)
            turns = getattr(asker, "turns_back", False) or any(action.verb == "turn back" for action in actions)
            if (measures or turns) and not journey.by_distance:
                what = "to turn back" if turns else "to know how far it has come"
                raise InputError(f"{what}, the party needs a journey with a `distance` and a `pace`")
            asked = [part.args[1].value for part in parts if part.args[:1] == (named(WEATHER, "a word"),)]
            for word in (*asked, *(word for action in actions if action.target == WEATHER for word in action.words)):
                if letters(word) not in map(letters, weathers):
                    offer = hint(word, weathers) if weathers else "Give a [[weather]] entry that `name`."
                    raise InputError(f'no weather is called "{word}". {offer}')
            for _, (store, dice) in (var for var in names_used(asker) if var.home == "worth"):
                if not journey.stores[store].usage:
                    raise InputError(f'"{store}" is no usage die, so it cannot be compared with {dice}')
                journey.stores[store].usage.worth(dice)  # type: ignore[union-attr]


def usage_faults(journey: Journey) -> Iterator[str]:
    """These stop a run, and the file still opens."""
    for script in journey.scripts:
        for action in found_in(script, Action):
            own = action.passed_on or action
            name, stock = own.target.name, journey.stores.get(own.target.name) if own.target.home == "store" else None
            is_dice = stock and (stock.usage or name == "supplies")
            if action.text and is_dice and own.verb == "stock":
                rewrite = f'Write "use {name}" to roll it, or "step {name} down" or "up" to skip the roll.'
                yield f'rule "{script.label}": "{action.text}" is unclear, since {name} is a usage die. {rewrite}'
            if action.text and stock and not is_dice and own.verb == "step":
                rewrite = f'Write "{name} -= 1", or give it a die under [stores], as in {name} = "Ud8".'
                yield f'rule "{script.label}": "{action.text}" needs a usage die, and {name} is a number. {rewrite}'
    for machine in journey.links().machines:
        for name in (
            name for name in machine.wiring().changes if name in journey.stores and journey.stores[name].usage
        ):
            yield f'rule "{machine.label}" counts {name}, so give a number under [stores], and no usage die'


def idle_tactics(journey: Journey) -> Iterator[str]:
    """A note for each whose `when` is out of reach."""
    usual, miles = journey.links().spans(""), sum(leg.miles for leg in journey.legs)
    highest = {"hour": 0, "days_left": math.inf, "turned_back": int(journey.can_turn_back)}
    highest |= dict.fromkeys(("distance_left", "distance_gone"), float(miles))

    def spans(var: Var) -> tuple[float, float]:
        if var.home == "gauge":
            return 0, highest.get(var.name, 10**9)
        if var.home == "store" and not (
            (stock := journey.stores.get(var.name)) and (stock.usage or stock.carried is not None)
        ):
            return math.inf, math.inf
        if var == Var("day", "today"):
            return 1, math.ceil(journey.end / DAY)
        return (0, journey.size) if var.home == "headcount" else usual(var)

    for tactic in (tactic for tactic in journey.tactics if not span(tactic.when, spans)[1]):
        endless = [var.name for var in names_used(tactic) if var.home == "store" and spans(var)[0] == math.inf]
        why = f", since the {endless[0]} never runs out" if endless else " on this journey"
        yield Unused(f'The tactic "{tactic.name}" can never hold{why}.')
    if journey.end <= DAY and any(tactic.when != ALWAYS for tactic in journey.tactics):
        yield (
            "Tactics are judged at dawn, and this journey has only its first. To react within a day, give a rule a "
            'part with a `when`, and an `onset` such as "turn back".'
        )
