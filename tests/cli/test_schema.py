import tomllib
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from survsim.cli.commands.starting import TEMPLATE
from survsim.rules.catalog import BOOK
from survsim.scenario.scenario import EXAMPLES
from survsim.scenario.schema import SCHEMAS

TESTS = Path(__file__).parents[1]
SCENARIOS = [TEMPLATE, *sorted([*EXAMPLES.glob("*.toml"), *TESTS.glob("cases/*.toml"), *TESTS.glob("games/*.toml")])]
RULES = sorted([*BOOK.glob("*.toml"), *EXAMPLES.glob("rules/*.toml")])


@cache
def validator(kind):
    return Draft202012Validator(SCHEMAS[kind]())


def faults(kind, text):
    return [f"{error.json_path}: {error.message}" for error in validator(kind).iter_errors(tomllib.loads(text))]


def test_the_command_prints_valid_schemas(survsim):
    for line, kind in ("schema", "scenario"), ("schema rule", "rule"):
        Draft202012Validator.check_schema(printed := survsim(line).json)
        assert printed == validator(kind).schema


@pytest.mark.parametrize("path", SCENARIOS + RULES, ids=lambda path: path.stem)
def test_every_shipped_file_is_accepted(path):
    assert faults("rule" if path in RULES else "scenario", path.read_text(encoding="utf-8")) == []


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ('{} = "2 days"', "duration", "duraton"),
        ('water.{} = "1 pint"', "carried", "caried"),
        ('party = {{ name = "A", {} = "d8" }}', "vigor", "viger"),
        ('party = [{{ name = "A", {} = 3 }}]', "count", "cuont"),
        ('conditions.{} = "90 F"', "temperature", "temprature"),
        ('conditions.activity = "{}"', "heavy", "hevy"),
        ('legs = [{{ {} = "desert" }}]', "terrain", "terain"),
        ('legs = [{{ water.{} = "fill" }}]', "resupply", "resuply"),
        ('legs = [{{ events = [{{ kind = "rain", {} = "1 day" }}] }}]', "at", "att"),
        ("weather = [{{ {} = 0.5 }}]", "chance", "chanse"),
        ('animals = [{{ {} = "mule" }}]', "kind", "knd"),
        ("rules.deadlands.{} = false", "dire_thirst", "dire_thurst"),
        ("rules.srd-2014.{} = 12", "dc", "dcc"),
        ('rules.mine = {{ roll = "d6 >= 3", {} = "die" }}', "failure", "failur"),
        ('variants.Wet.{}.carried = "1 pint"', "water", "watr"),
    ],
)
def test_a_misspelt_key_is_rejected(text, right, wrong):
    base = "rules.wsg = {}\n"
    assert not faults("scenario", base + text.format(right)) and faults("scenario", base + text.format(wrong))


def completed(schema, *path):
    """The keys that Taplo offers at a path. It follows `$ref` and `anyOf`, and never `if`. 0 enters a list."""
    if "$ref" in schema:
        return completed(validator("scenario").schema["$defs"][schema["$ref"].rpartition("/")[2]], *path)
    found = {key for branch in schema.get("anyOf", []) for key in completed(branch, *path)}
    keys = schema.get("properties", {})
    if not path:
        return found | set(keys)
    inner = schema.get("items") if path[0] == 0 else keys.get(path[0], schema.get("additionalProperties"))
    return found | (completed(inner, *path[1:]) if inner else set())


@pytest.mark.parametrize(
    "path",
    [
        ("party", 0, "vigor"),
        ("party", "vigor"),
        ("legs", 0, "distance"),
        ("legs", 0, "events", 0, "kind"),
        ("events", 0, "kind"),
        ("tactics", 0, "turn_back"),
        ("weather", 0, "next"),
        ("animals", 0, "drinks"),
        ("rules", "deadlands", "dire_thirst"),
    ],
)
def test_an_editor_finds_the_keys_to_complete(path):
    assert path[-1] in completed(validator("scenario").schema, *path[:-1])


@pytest.mark.parametrize(
    "text",
    [
        'rules.hazards = { who = "party", on = "hazards.csv" }',
        'rules.mine = { parts = { a.do = "die", b = false } }',
        'conditions.salt_diet = true\nrules.afflictions.custom.scurvy = { tier = 1, during = "salt diet" }',
    ],
)
def test_what_the_docs_allow_is_accepted(text):
    assert faults("scenario", text) == []


def test_a_house_rule_may_add_to_the_sheet():
    assert not faults("scenario", 'party.nerve = 3\n[rules.fear]\nsheet.nerve = 5\ndo = "nerve -= 1"')


def test_a_misspelt_key_in_a_rule_is_rejected():
    assert faults("rule", 'rol = "d20"') and faults("rule", 'parts.thirst.evry = "1 day"')
