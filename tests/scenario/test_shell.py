import shlex
import subprocess

import pytest

from survsim.scenario.overrides import parse_setting
from survsim.scenario.shell import flags

CHANGES = [
    {"water.carried": "8 gallons", "party.con": 8, "water.forage": False, "name": "12"},
    {"water.ration": ["full", "none"], "events": []},
    {"tactics": [{"name": "Hunter's camp", "when": "hp != 3 and water < need", "water": {"ration": "half"}}]},
    {"rules.house.roll": "d6! >= 4"},
]


@pytest.mark.parametrize("changes", CHANGES)
def test_flags_use_double_quotes_alone_and_read_back(changes):
    words = shlex.split(line := flags(changes))
    assert dict(map(parse_setting, words[1::2])) == changes
    assert line.replace('"', "") == subprocess.list2cmdline(words).replace('"', "")


def test_what_a_shell_would_expand_is_still_safe_in_bash():
    changes = {"name": 'the "$HOME" run'}
    assert dict(map(parse_setting, shlex.split(flags(changes))[1::2])) == changes
