"""Reads a tactic's `when`, in the names of all the rules in play."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from survsim.errors import InputError
from survsim.notation.names import find, fold
from survsim.notation.time import Seconds
from survsim.rule.base import PartyRule
from survsim.rule.fields import KeyedError, at_key, choices_of
from survsim.rule.written.actions import receivers
from survsim.rule.written.names import BUILT_IN, YIELDING, Name, Scope, new_name
from survsim.rule.written.nodes import ALWAYS, NUMBER, TIME, TRUTH, WORD, Home, joined, names_in
from survsim.rule.written.reader import Reader, of_each_character
from survsim.rule.written.ruleset import WrittenRule
from survsim.rule.written.scopes import knob
from survsim.rule.written.script import is_death
from survsim.scenario.journey import RATIONED, Journey, Tactic
from survsim.scenario.tactics import Draft


def read_tactics(
    drafts: Sequence[Draft], knobs: Mapping[str, Any], journey: Journey, checks_knobs: bool
) -> tuple[Tactic, ...]:
    if not drafts and not knobs:
        return ()
    scope, of_party, elsewhere = _in_play(journey)
    shared = _knobs(knobs, scope)
    tactics, used = [], set[str]()
    for draft in drafts:
        with at_key(draft.where):
            own = _knobs(draft.table.knobs, scope)
            party = _reader(scope | shared | own, of_party, elsewhere)
            characters = party.characters
            verb, only = receivers(draft.table.who)
            if verb != "everyone":
                raise KeyedError("who", 'a tactic is for the "party", for "each" character or for one entry')
            with at_key("when"):
                when = (party if draft.of_party else characters).read(draft.table.when, TRUTH, fixed=True)
                if any(var.home == "roll" for var in names_in(when)):
                    raise InputError("it names part of a roll, and a tactic makes none.")
            _check_used(own, party.knobs_used | characters.knobs_used)
            used |= party.knobs_used | characters.knobs_used
        when = when if only == ALWAYS else joined("and", [only, when])
        turns_back = draft.table.turn_back if "turn_back" in draft.table.model_fields_set else None
        tactics.append(Tactic(draft.name, draft.of_party, when, draft.conditions, draft.rations, turns_back))
    _check_used(shared, used if drafts and checks_knobs else set(shared))
    return tuple(tactics)


def party_reader(journey: Journey) -> Reader:
    """Reads what a party's tactic can ask."""
    return _reader(*_in_play(journey))


def _reader(scope: Scope, of_party: set[str], elsewhere: dict[str, str]) -> Reader:
    characters = Reader(scope)
    theirs = {name: it for name, it in scope.items() if it.home in ("stage", "track") and name not in of_party}
    party = Reader({name: it for name, it in scope.items() if name not in theirs}, True, characters)
    characters.elsewhere = elsewhere
    party.elsewhere = elsewhere | {name: of_each_character(name, it) for name, it in theirs.items()}
    characters.declaring = party.declaring = "A value of your own goes under `knobs`."
    return party


def _knobs(table: Mapping[str, Any], scope: Scope) -> Scope:
    found: Scope = {}
    for typed, value in table.items():
        with at_key(f"knobs.{typed}"):
            taken = [*found, *(name for name, it in scope.items() if it.home != "knob")]
            found[new_name(typed, taken)] = knob(value.get("value") if isinstance(value, Mapping) else value)
    return found


def _check_used(knobs: Scope, used: set[str]) -> None:
    for name in (name for name in knobs if name not in used):
        raise KeyedError(f"knobs.{name}", "no tactic's `when` uses this knob.")


def _in_play(journey: Journey) -> tuple[Scope, set[str], dict[str, str]]:
    """The names, those of them that are the party's, and why others cannot be used."""
    links = journey.links()
    elsewhere = {"dead": 'is no stage. To ask whether anyone has died, write "living < party_size".'}
    scope: Scope = {name: Name("track") for name in links.changers if not name.startswith("_")}
    scope |= {name: Name("store") for name in journey.stores if name not in RATIONED}
    for rule in journey.rulesets:
        words = rule.vocabulary()
        knobs = () if isinstance(rule, WrittenRule) else type(rule).model_fields
        elsewhere |= dict.fromkeys(knobs, f'is a knob of "{rule.label}", and fixed for the whole journey.')
        fields = (*words.sheet.model_fields, *words.conditions.model_fields)
        elsewhere |= dict.fromkeys(fields, f'is a field of "{rule.label}" that a tactic cannot read.')
        scope |= dict(_fields(choices_of(words.sheet), links.sheets[0], "character"))
        scope |= dict(_fields(choices_of(words.conditions), dict(journey.days[0]), "day"))
    for rule in (rule for rule in journey.rulesets if isinstance(rule, WrittenRule)):
        scope |= {name: it for name, it in rule.book.scope.items() if not it.deck}
        for counter, _ in (*rule.book.script.each.start, *rule.book.script.party.start):
            elsewhere[counter.name] = f'is a counter that only the rule "{rule.label}" sees. List it under `tracks`.'
    scope |= BUILT_IN
    of_party = set(links.of_party)
    for stage, is_of_party in _stages(journey):
        if not find(stage, [*scope, *YIELDING]):
            scope[fold(stage)] = Name("stage", TRUTH)
            of_party |= {fold(stage)} if is_of_party else set()
    return scope, of_party, {name: why for name, why in elsewhere.items() if name not in YIELDING}


def _fields(
    choices: Mapping[str, tuple[str, ...]], values: Mapping[str, Any], home: Home
) -> Iterator[tuple[str, Name]]:
    """Those of a ruleset in Python whose kind shows."""
    for name, words in choices.items():
        if words:
            yield name, Name(home, WORD, words)
        elif isinstance(value := values[name], int):
            yield name, Name(home, TRUTH if isinstance(value, bool) else TIME if isinstance(value, Seconds) else NUMBER)


def _stages(journey: Journey) -> Iterator[tuple[str, bool]]:
    """Each, and whether it is the party's."""
    for part, _ in journey.parts:
        yield from ((name, isinstance(part, PartyRule)) for name in part.named_stages())
    for script in journey.scripts:
        for of_party in (False, True):
            names = [*(level.stage.name for level in script.side(of_party).levels), *script.endings(of_party)]
            yield from ((name, of_party) for name in names if not is_death(name))
