"""JSON Schemas of scenario files and rule files, made from the models that read them."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from survsim.notation.names import in_british
from survsim.rule.fields import Fields
from survsim.rule.written.model import RuleFile
from survsim.rule.written.ruleset import WrittenRule
from survsim.rules import catalog
from survsim.scenario.route import STORES
from survsim.scenario.tables import (
    Character,
    Conditions,
    Drawing,
    LegStore,
    LegTable,
    PackAnimal,
    Store,
    TacticTable,
    Timing,
    Top,
)
from survsim.scenario.words import event_kinds

Schema = dict[str, Any]
_DIALECT = {"$schema": GenerateJsonSchema.schema_dialect}
_TEXT = {"type": "string"}
_WEATHER_ODDS = {"chance": {"type": ["string", "number"]}, "next": {"type": ["string", "object"]}}
# Each key, and the table that it holds. Those of a day stand both at the top and in a leg.
_DAY = {"conditions": "conditions", "weather": "weather", "events": "event"}
_JOURNEY = {"party": "character", "legs": "leg"}


class _AsTyped(GenerateJsonSchema):
    """TOML has no null, a lone value may stand for a list of one, and a table may stand for pairs."""

    def nullable_schema(self, schema: Any) -> Schema:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> Schema:
        plain = (
            isinstance(default := schema.get("default"), (str, bool, int, float))
            and type(default).__module__ == "builtins"
        )
        return self.generate_inner(schema["schema"]) | ({"default": default} if plain else {})

    def str_schema(self, schema: Any) -> Schema:
        return super().str_schema(schema) | (
            {"type": ["string", "number"]} if schema.get("coerce_numbers_to_str") else {}
        )

    def function_before_schema(self, schema: Any) -> Schema:
        inner = super().function_before_schema(schema)
        if inner.get("type") != "array" or "items" not in inner:
            return inner
        pairs = inner["items"].get("prefixItems")
        return {"anyOf": [inner, {"type": "object", "additionalProperties": pairs[1]} if pairs else inner["items"]]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _of(model: type[Fields]) -> Schema:
    return model.model_json_schema(schema_generator=_AsTyped)


def _keys(*models: type[Fields]) -> Schema:
    """Every key of these models. One that several have takes what any of them does."""
    found: dict[str, list[Schema]] = {}
    for model in models:
        schema = _of(model)
        for key, value in _inlined(schema.get("properties", {}), schema.get("$defs", {})).items():
            for spelling in key, in_british(key):
                if value not in found.setdefault(spelling, []):
                    found[spelling].append(value)
    return {key: values[0] if len(values) == 1 else {"anyOf": values} for key, values in found.items()}


def _inlined(part: Any, definitions: Schema) -> Any:
    """With each reference replaced by what it names, so that it can be moved into another schema."""
    if isinstance(part, list):
        return [_inlined(item, definitions) for item in part]
    if not isinstance(part, dict):
        return part
    named = definitions[part["$ref"].rpartition("/")[2]] if "$ref" in part else {}
    return {key: _inlined(item, definitions) for key, item in (named | part).items() if key != "$ref"}


def _table(keys: Mapping[str, Any], closed: bool = True) -> Schema:
    return {"type": "object", "properties": dict(keys)} | ({"additionalProperties": False} if closed else {})


def _one_or_more(table: Schema) -> Schema:
    """Taplo completes the keys that it finds under `anyOf`, and none under `if`."""
    return {"anyOf": [{"type": "array", "items": table}, table]}


def _each(check: Schema) -> Schema:
    """Of one table or of each in a list. Outside an `anyOf`, an editor can point at the very key that fails."""
    return check | {"items": check}


def _has_any(keys: Iterable[str]) -> Schema:
    return {"anyOf": [{"required": [key]} for key in keys]}


def _rule() -> Schema:
    """Before the model reads a rule, a file's name becomes its rows, and a part that is `false` is left out."""
    rule = _of(RuleFile)
    for table in rule, *rule["$defs"].values():
        if "on" in table["properties"]:
            table["properties"]["on"]["type"] = ["object", "string"]
    parts = rule["properties"]["parts"]
    parts["additionalProperties"] = {"anyOf": [parts["additionalProperties"], {"type": "boolean"}]}
    return rule


def rule_schema() -> Schema:
    return _DIALECT | _rule() | {"title": "survsim rule"}


def scenario_schema() -> Schema:
    """Sheets, conditions and events take any key once a scenario has a house rule, since that may declare its own."""
    rulesets = {name: catalog.ruleset(name) for name in catalog.names()}
    words = [rule.vocabulary() for rule in rulesets.values()]
    kinds = event_kinds(words)
    conditions = _keys(Conditions, *(one.conditions for one in words))
    tables = {
        "character": _keys(Character, *(one.sheet for one in words)),
        "conditions": conditions,
        "weather": conditions | dict.fromkeys(("name", "duration", "pace", "file"), _TEXT) | _WEATHER_ODDS,
        "tactic": conditions | _keys(TacticTable) | dict.fromkeys(STORES, _table(_keys(Drawing))),
        "event": _keys(Timing, *(event for events in kinds.values() for event in events)),
        "leg": conditions | _keys(LegTable) | dict.fromkeys(STORES, _table(_keys(LegStore))),
    }
    tables["event"]["kind"] = {"anyOf": [{"enum": list(kinds)}, _TEXT]}  # a ruleset's knobs may add kinds
    rule = _rule()
    definitions = rule.pop("$defs") | {"rule": rule}
    definitions["leg"] = _table(tables["leg"] | _day(), closed=False)
    definitions |= {name: _table(keys, closed=False) for name, keys in tables.items() if name != "leg"}

    def only_known(name: str) -> Schema:
        inner = {"properties": {key: only_known(table) for key, table in _DAY.items()}} if name == "leg" else {}
        return _each({"propertyNames": {"enum": list(tables[name])}} | inner)

    top = _keys(Top) | dict.fromkeys(STORES, _table(_keys(Store))) | _day()
    top |= {key: _one_or_more(_ref(table)) for key, table in (_JOURNEY | {"tactics": "tactic"}).items()}
    top["animals"] = _one_or_more(_table(_keys(PackAnimal)))
    top["variants"] = {
        "type": "object",
        "additionalProperties": {"type": "object", "propertyNames": {"pattern": f"^({'|'.join(top)})($|\\.)"}},
    }
    top["rules"] = {
        "description": "The rulesets to play by, each a table of knobs; or a house rule of your own.",
        "type": ["object", "array", "string"],
        "properties": {name: _knobs(one) for name, one in rulesets.items()},
        # Under `anyOf`, Taplo would offer a house rule's thousands of nested keys among every ruleset's knobs.
        "additionalProperties": {
            "if": _has_any(catalog.DEFINING) | {"type": "object", "not": _has_any(["file", "knobs"])},
            "then": _ref("rule"),
        },
    }
    declares = {"type": "object"} | _has_any(["file", "sheet", "conditions", "event", "parts", "custom"])
    shipped = {"propertyNames": {"enum": list(rulesets)}, "additionalProperties": {"not": declares}}
    return {
        **_DIALECT,
        "title": "survsim scenario",
        **_table(top),
        "required": ["rules"],
        "if": {"properties": {"rules": shipped | {"anyOf": [{"type": "object"}, {"enum": list(rulesets)}]}}},
        "then": {"properties": {key: only_known(table) for key, table in (_DAY | _JOURNEY).items()}},
        "$defs": definitions,
    }


def _ref(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _day() -> Schema:
    return {
        "conditions": _ref("conditions"),
        "weather": {"anyOf": [_TEXT, *_one_or_more(_ref("weather"))["anyOf"]]},
        "events": _one_or_more(_ref("event")),
    }


def _knobs(rule: Fields) -> Schema:
    if isinstance(rule, WrittenRule):
        keys: Schema = {key: {} for key in ("file", *RuleFile.model_fields)}
        keys |= {
            name: {"description": knob.about, "default": knob.value} for name, knob in rule.book.file.knobs.items()
        }
    else:
        keys = _keys(type(rule))
    return _table(keys) | {"type": ["object", "boolean"]}


SCHEMAS = {"scenario": scenario_schema, "rule": rule_schema}
