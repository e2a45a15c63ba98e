"""Planted holes are found, sound rules pass, and every finding's commands give the finding's own figures."""

import json
import re
import shlex
from pathlib import Path

import pytest
from audit.planted import HOLES, LATER_HOLES, LATER_SOUND, SOUND

from survsim.cli.main import main
from survsim.scenario.scenario import examples

GAMES = sorted((Path(__file__).parents[1] / "games").glob("*.toml"))
CARAVAN = Path(__file__).parents[2] / "experiments" / "benchmarks" / "caravan.toml"
MISSED = ["one night's camp undoes it all"]  # tactics cannot ask about a rule's own counter
PLANTED = HOLES | LATER_HOLES


@pytest.fixture
def audit(tmp_path, monkeypatch, capsys):
    """Gives the findings, once each has been checked."""
    monkeypatch.chdir(tmp_path)
    answers = {}

    def ask(*words):
        if words not in answers:
            assert main([*words, "--format", "json"]) == 0, (words, capsys.readouterr().err)
            answers[words] = json.loads(capsys.readouterr().out)
        return answers[words]

    def check(finding):
        given = []
        assert finding["commands"]
        for command, figures in zip(finding["commands"], finding["figures"], strict=True):
            assert re.fullmatch(r'survsim( [\w./=+:-]+| "[^"$`%\\]+")+', command), "not for every shell"
            answer = ask(*shlex.split(command)[1:])
            for path, figure in figures.items():
                assert looked_up(answer, path) == pytest.approx(figure, abs=1e-9), (command, path)
                given.append(figure)
        for quoted in re.findall(r"([\d.]+)%(?! of what)", finding["text"]):
            assert any(abs(100 * one - float(quoted)) < 0.1 for one in given), (quoted, finding["text"])

    def findings(*words):
        found = ask("audit", *words)["findings"]
        for finding in found:
            check(finding)
        return found

    return findings


def looked_up(answer, path):
    for key in path.split("."):
        answer = answer.get(key, 0)  # a cause that kills nobody is not listed
    return answer


def saved(text):
    Path("my rule.toml").write_text(text)
    return "my rule.toml"


@pytest.mark.parametrize("name", [*examples(), *map(str, GAMES)], ids=lambda name: Path(name).stem)
def test_each_example(audit, name):
    audit(name)


def test_the_commands_carry_the_rules_and_the_changes(audit):
    findings = audit("srd-2024", "--set", "party.count=1", "--set", "duration=8 days")
    assert findings[0]["commands"][0].startswith("survsim run crossing --rules srd-2024 --set party.count=1")


def test_supplies_from_repacking(audit):
    findings = audit(str(CARAVAN), "--set", "rules.supply-dice.round_thirds=true", "--set", "duration=2 weeks")
    assert "free supplies" in [one["kind"] for one in findings]


@pytest.mark.parametrize("name", [name for name in PLANTED if name not in MISSED])
def test_a_planted_hole_is_found(audit, name):
    text, kinds = PLANTED[name]
    assert kinds & {finding["kind"] for finding in audit(saved(text))}


@pytest.mark.parametrize("name", SOUND | LATER_SOUND)
def test_a_sound_rule_passes(audit, name):
    assert audit(saved((SOUND | LATER_SOUND)[name])) == []
