import csv
import io
import json
import os
import re
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

from survsim.analysis.evaluate import Bench
from survsim.cli import flags, streams

NAMES = ["[bold]x[/bold]", "[/oops]", ":smile:", "=SUM(A1)", "a|b", "<script>", "Żółć", "\x1b[2J\x9b\r\a\u202e"]


def process(*args, code=None, env=None, **keys):
    command = [sys.executable, *(["-c", code] if code else ["-m", "survsim"]), *args]
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    return subprocess.run(
        command, env=buffered | (env or {}), stderr=subprocess.PIPE, **{"stdout": subprocess.PIPE} | keys
    )


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("rn", '"run"'),
        ("run", "Missing argument"),
        ("run coin.toml --partes 3", "--parties"),
        ("run coin.toml --seed x", "--seed"),
        ("run coin.toml --seed -1", "0 or more"),
        ("run coin.toml --parties 1,5", '"1,5"'),
        ("run coin.toml --parties 100.000", '"100.000"'),
        ("run coin.toml --parties 1e99", "from 1 to"),
        ("run coin.toml --format jsno", '"json"'),
        ("run coin.toml --at 9days", "--at: 9 days is after"),
        ("run coin.toml --set duration", "KEY=VALUE"),
        ("run coin.toml --set water.caried=1", 'coin.toml: water.caried: unknown key. Did you mean "carried"?'),
        ("run coin.toml --rules deadland", '"deadlands"'),
        ("run coin.toml --rules wsg,deadlands", '"+"'),
        ("run con.toml", 'con.toml: no such file. Did you mean "coin.toml"?'),
        ("run coin", '"coin.toml"'),
        ("run crosing", '"crossing"'),
        ("run coin.toml --chart coin.toml", ".svg"),
        ("run coin.toml --chart nowhere/a.svg", "no folder"),
        ("run coin.toml --chart a.svg --style drak", '"dark"'),
        ("run coin.toml --style dark", "--chart"),
        ("compare coin.toml", "coin.toml: has no [variants]"),
        ("lasts", "lasts d20"),
        ("lasts d7x", '"d7x"'),
        ("lasts d20 --set a=1", "--steps-on"),
        ("lasts --need 5 --users 2", "--need"),
        ("rules wgs", '"wsg"'),
        ("sweep coin.toml", "--vary"),
        ("sweep coin.toml --vary a=1 --vary a=2", "twice"),
        ("tune coin.toml --vary duration --between 1day", "2 arguments"),
        ("audit dedlands", '"deadlands"'),
        ("story coin.toml --luck lcky", '"lucky"'),
        ("chase --set lead=3", "unknown knob"),
        ("table coin.toml", "--vary"),
        ("report coin.toml -o coin.toml", "being read"),
        ("report coin.toml -o out.pdf", ".html"),
        ("new coin.toml", "already exists"),
        ("new a.toml --from jurney", '"journey"'),
        ("schema rules", '"rule"'),
    ],
)
def test_bad_input_gets_one_message_before_any_run_and_harms_nothing(survsim, monkeypatch, line, said):
    monkeypatch.setattr(Bench, "evaluate", lambda *_, **__: pytest.fail("it ran"))
    before = Path("coin.toml").read_bytes()
    code, out, err = survsim(line)
    assert (code, out, err.count("\n")) == (2, "", 1) and said in err
    assert os.listdir() == ["coin.toml"] and Path("coin.toml").read_bytes() == before


def test_a_chart_cannot_reach_the_scenario_through_a_link(survsim):
    Path("chart.svg").symlink_to("coin.toml")
    assert "being read" in survsim("run coin.toml --chart chart.svg").err


def test_names_stay_text(survsim):
    with open("coin.toml", "a") as file:
        file.writelines(f"[variants.{json.dumps(name)}]\nrules.coin.dc = {dc}\n" for dc, name in enumerate(NAMES, 2))
    said = {format: survsim("compare coin.toml -f", format) for format in flags.FORMATS}
    assert not any(re.search("[\x1b\x9b\r\a\u202e]", ran.out + ran.err) for ran in said.values())
    assert all(f"\n{name} " in said["table"].out for name in NAMES[:-1]) and r"\x1b[2J" in said["table"].out
    assert [row["name"] for row in said["json"].json["table"][1:]] == NAMES
    assert "'=SUM(A1)" in [row["name"] for row in csv.DictReader(io.StringIO(said["csv"].out))]
    assert r"| a\|b " in said["markdown"].out and "<script>" not in said["markdown"].out
    for line in "story coin.toml --set", "run coin.toml --exact --set":
        assert r"\x1b[2J" in survsim(line, f"party.name={NAMES[-1]}").out
    assert r"\x1b[2J" in survsim("run", NAMES[-1]).err


def test_what_is_unused_is_a_note_and_no_raw_warning(survsim):
    with warnings.catch_warnings(action="default"):
        err = survsim("sweep coin.toml --vary party.vigor=d4,d6").err
    assert err == "Not used by coin: party.vigor.\n"


def test_ctrl_c(survsim, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Bench, "evaluate", interrupt)
    assert survsim("run coin.toml --chart a.svg") == (130, "", "") and os.listdir() == ["coin.toml"]


def test_a_bar_shows_only_on_a_terminal(survsim, monkeypatch):
    monkeypatch.setattr(flags, "BAR_AFTER", -1)
    quiet = survsim("run coin.toml")
    monkeypatch.setattr(streams, "is_watched", lambda: True)
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    assert quiet.err == "" and "Simulating" in survsim("run coin.toml").err


@pytest.mark.parametrize("classic", [False, True])
def test_the_classic_windows_console_gets_no_escape_codes(survsim, monkeypatch, classic):
    line = "compare coin.toml --rules deadlands,wsg --parties 100"
    plain = survsim(line).out
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: classic)
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    out = survsim(line).out
    assert out == plain if classic else "\x1b[1m" in out


@pytest.mark.parametrize("env", [{"PYTHONIOENCODING": "ascii"}, {"PYTHONIOENCODING": "cp437"}])
def test_a_terminal_without_unicode(env):
    ran = process("lasts", "d20", env=env)
    assert (ran.returncode, ran.stderr) == (0, b"")
    assert "steps down on 1-3" in ran.stdout.decode("ascii") and b"\\" not in ran.stdout


def test_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        ran = process("lasts", "d20", stdout=pipe)
    assert (ran.returncode, ran.stderr) == (0, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize("args", [("lasts", "d20"), ("--help",)])
def test_a_full_disk(args):
    with open("/dev/full", "wb") as full:
        ran = process(*args, stdout=full)
    assert (ran.returncode, ran.stderr) == (2, b"survsim: cannot write the output: no space left on device\n")
