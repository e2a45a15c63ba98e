"""Reads `[[tactics]]`: what a party does each dawn, by how things stand."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from survsim.errors import InputError
from survsim.notation.names import find, fold, letters, match
from survsim.rule.fields import KeyedError, at_key
from survsim.rules import catalog
from survsim.scenario.journey import PACE, RATIONED, Items, Schedule
from survsim.scenario.provisions import read_pace, read_ration
from survsim.scenario.route import STORES
from survsim.scenario.tables import Conditions, Drawing, Table, TacticTable, only
from survsim.scenario.words import Words


class Draft(NamedTuple):
    """A tactic but for its `when`, which can be read only once the rules in play are known."""

    where: str
    name: str
    table: TacticTable
    conditions: Items
    rations: tuple[tuple[str, Schedule], ...]

    @property
    def of_party(self) -> bool:
        return find(self.table.who, ["party"]) is not None


def read_drafts(tables: Sequence[Table], words: Words) -> list[Draft]:
    drafts: list[Draft] = []
    for number, table in enumerate(tables, 1):
        with at_key(f"tactics.{number}"):
            drafts.append(draft := _draft(table, number, words))
            if [letters(one.name) for one in drafts].count(letters(draft.name)) > 1:
                raise KeyedError("name", "two tactics have this name; give each its own")
    return drafts


def _draft(typed: Table, number: int, words: Words) -> Draft:
    knobs = dict(own) if isinstance(own := typed.get(find("knobs", typed) or ""), Mapping) else {}
    turned = {key: knob for key in typed if (knob := find(key, knobs)) and not find(key, TacticTable.model_fields)}
    keys = {key: value for key, value in typed.items() if key not in turned}
    spelled = _spelled(keys, words)
    if turned:
        spelled["knobs"] = knobs | {knob: typed[key] for key, knob in turned.items()}
    table = TacticTable(**only(TacticTable, spelled))
    with at_key("conditions"):
        settings = words.spell("conditions", Conditions, table.conditions)
    settings |= {key: value for key, value in spelled.items() if key not in TacticTable.model_fields}
    settings |= _choices(table.rules, words)
    values = words.read("conditions", Conditions, settings, where := f"tactics.{number}")
    conditions = {key: values[key] for key in settings if key in values}
    conditions |= {} if table.pace is None else {PACE: read_pace(table.pace)}
    rations = []
    for store in STORES:
        with at_key(store):
            drawing = Drawing.read(getattr(table, store))
            conditions |= _of_store(store, drawing)
            if store in RATIONED and "ration" in drawing.model_fields_set:
                with at_key("ration"):
                    rations.append((store, Schedule(tuple(read_ration(store, text) for text in drawing.ration))))
    if "source" in conditions:
        conditions["source"] = None if fold(conditions["source"] or "none") == "none" else fold(conditions["source"])
    draft = Draft(where, table.name or f"tactic {number}", table, tuple(conditions.items()), tuple(rations))
    if not (settings or conditions or rations or table.turn_back or table.rules or "turn_back" in spelled):
        raise InputError('does nothing. Say what the party does, as in water.ration = "half" or rest = true')
    if not draft.of_party and (conditions or table.turn_back):
        raise KeyedError("who", 'a tactic for characters sets only their own water or food ration. Use who = "party"')
    return draft


def _spelled(keys: Table, words: Words) -> Table:
    try:
        return words.spell("conditions", Conditions, keys, also=TacticTable.model_fields)
    except KeyedError:
        for key in (key for key in keys if not find(key, TacticTable.model_fields)):
            if own := find(key, ("ration", "forage")):
                example = '"half"' if own == "ration" else "true"
                raise KeyedError(key, f"belongs to a store, as in water.{own} = {example}") from None
            owners = [name for name in catalog.names() if find(key, type(catalog.ruleset(name)).model_fields)]
            if owners and not words.knows("conditions", Conditions, key):
                owner = min(owners, key=words.labels().index)
                raise KeyedError(key, f"is fixed for the whole journey. Set it under [rules.{owner}].") from None
        raise


def _of_store(store: str, drawing: Drawing) -> Table:
    given, conditions = drawing.model_fields_set, dict[str, Any]()
    if "source" in given and store != "water":
        raise KeyedError("source", "only water has a source")
    if store not in RATIONED and "ration" in given:
        conditions["supplies_ration"] = fold(drawing.ration[0])
    conditions |= {f"forage_{store}": drawing.forage} if "forage" in given else {}
    return conditions | ({"source": drawing.source} if "source" in given else {})


def _choices(rules: Table, words: Words) -> Table:
    """A ruleset's knob can be turned by the day only where it is also one of its conditions."""
    choices = {}
    for label, knobs in rules.items():
        with at_key(f"rules.{label}"):
            known = words.conditions_of(match(label, words.labels(), "ruleset"))
            for knob, value in knobs.items() if isinstance(knobs, Mapping) else [("", None)]:
                if not (key := find(knob, known)):
                    offer = f"A tactic can set: {', '.join(known)}." if known else "It has no choices of its own."
                    raise KeyedError(knob, f"is fixed for the whole journey. {offer}")
                choices[key] = value
    return choices
