"""Prints survsim's speed beside its peers. Each ratio is of two timings taken side by side.

python experiments/benchmarks/run.py [loops house_rules exact earlier startup notebook scaling memory features]
"""

import json
import math
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import survsim

HERE = Path(__file__).parent
PARTIES = 1_000_000
REPEATS = 5
EARLIER = "4ad1dfb"  # release 0.3.0
TACTICS = {
    "on the store": {"when": "water_left < 2 days", "water": {"ration": "1 pint"}},
    "on a stage": {"when": "anyone is exhausted", "rest": True},
    "for each": {"who": "each", "when": "fatigue >= 2", "water": {"ration": "full"}},
}


def timed(call):
    start = time.perf_counter()
    value = call()
    return time.perf_counter() - start, value


def side_by_side(*calls, repeats=REPEATS):
    """The best time of each call and its value, taking turns so that a busy spell slows them all."""
    rounds = [[timed(call) for call in calls] for _ in range(repeats)]
    return [min(timings, key=lambda timing: timing[0]) for timings in zip(*rounds, strict=True)]


def scenario(name):
    return survsim.example("hexcrawl") if name == "mire" else survsim.load(HERE / f"{name}.toml")


def python(*arguments, folder=None):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, cwd=folder).stdout


def heading(title, *columns):
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def loops():
    import loops as peers
    import more_loops

    compiled = peers.build(True) | {name: getattr(more_loops, name) for name in ("fever", "ford", "trek", "mire")}
    plain = peers.build(False)
    heading("1,000,000 parties, tables included", "Scenario", "survsim", "numba loop", "Ratio", "Plain loop", "Alive")
    for name, loop in compiled.items():
        loaded = scenario(name)
        loop(1)
        (ours, result), (theirs, alive) = side_by_side(
            lambda loaded=loaded: survsim.simulate(loaded, PARTIES, rng=1, workers=1).survival(),
            lambda loop=loop: loop(PARTIES),
        )
        our_alive = result.alive.iloc[-1]
        # Five standard errors of a difference: a false alarm in under one run in 100,000.
        assert abs(our_alive - alive) < 5 * math.sqrt(2 * alive * (1 - alive) / PARTIES), f"{name} disagrees"
        slow = timed(lambda name=name: plain[name](PARTIES // 50))[0] * 50 if name in plain else None
        against_plain = f"{slow / ours:.0f}x" if slow else ""
        row(
            name,
            f"{ours:.3f} s",
            f"{theirs:.3f} s",
            f"{theirs / ours:.1f}x",
            against_plain,
            f"{our_alive:.4f}, {alive:.4f}",
        )


def exact():
    questions = {
        "supply": "`*d20` to 150 uses",
        "thirst": "Ten days of Deadlands thirst, as written",
        "plain": "The same without dire thirst",
    }
    heading("Exact answers, each in a new process", "Question", "survsim", "icepool", "Ratio")
    for name, question in questions.items():
        runs = [
            [json.loads(python(HERE / "exact.py", name, who)) for who in ("ours", "icepool")] for _ in range(REPEATS)
        ]
        (ours, answer), (theirs, expected) = (min(side) for side in zip(*runs, strict=True))
        assert all(abs(one - other) < 1e-12 for one, other in zip(answer, expected, strict=True)), f"{name} disagrees"
        row(question, f"{ours * 1000:.1f} ms", f"{theirs * 1000:.0f} ms", f"{theirs / ours:.1f}x")


def startup():
    heading("Whole processes", "Command", "Time", "Against", "Its time", "Share of it")
    heavy = "import pandas, matplotlib.pyplot"
    with tempfile.TemporaryDirectory() as folder:
        chart = ["compare", "--chart", Path(folder) / "curves.svg"]
        for arguments, baseline in ((["lasts", "d20"], "import numpy"), (["compare"], heavy), (chart, heavy)):
            (ours, _), (theirs, _) = side_by_side(
                lambda arguments=arguments: python("-m", "survsim", *arguments),
                lambda baseline=baseline: python("-c", baseline),
            )
            command = " ".join(argument for argument in arguments if isinstance(argument, str))
            row(f"`survsim {command}`", f"{ours:.2f} s", f"`{baseline}`", f"{theirs:.2f} s", f"{ours / theirs:.1f}x")


def earlier():
    """Needs the project's git history."""
    commands = (
        "sensitivity journey",
        "report journey -o report.html",
        "run year.toml --parties 1000",
        "compare journey --simulate --parties 2000000",
    )
    heading("Whole processes, on all cores", "Command", "Now", "0.3.0", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old"), Path(folder, "new")
        archive = ["git", "archive", "-o", f"{folder}/old.zip", EARLIER, "survsim"]
        subprocess.run(archive, check=True, cwd=HERE.parents[1])
        shutil.unpack_archive(f"{folder}/old.zip", old)
        new.mkdir()
        for place in (old, new):
            shutil.copy(HERE / "year.toml", place)
        for command in commands:
            runs = (partial(python, "-m", "survsim", *command.split(), folder=place) for place in (new, old))
            (ours, _), (theirs, _) = side_by_side(*runs, repeats=3)
            row(f"`{command.split(' -o')[0]}`", f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}x")


def notebook():
    heading("The explorer redraws `desert`", "Change", "Time")
    explorer = survsim.explore(scenario("desert"), rng=1)
    for key, value in (
        ("water.carried", "48 pints"),
        ("party.Drover.vigor", "d8"),
        ("rules.deadlands.dire_thirst", True),
    ):
        seconds, _ = timed(lambda key=key, value=value: explorer.set({key: value}))
        row(f"`{key}`", f"{seconds * 1000:.0f} ms")


# Each feature as a call and as a command, on the `journey` example. N stands for the number of parties.
FEATURES = {
    "run": ("simulate(trip, N, rng=1)", "run journey --parties N"),
    "compare, 4 variants": (
        "compare(trip, method='simulate', parties=N, rng=1)",
        "compare journey --simulate --parties N",
    ),
    "sweep, 5 points": (
        "sweep(trip, {'party.vigor': 'd4..d12'}, method='simulate', parties=N, rng=1)",
        "sweep journey --vary party.vigor=d4..d12 --simulate --parties N",
    ),
    "tune, 5 values": (
        "tune(trip, 'party.vigor', ('d4', 'd12'), 0.5, method='simulate', parties=N, rng=1)",
        "tune journey --vary party.vigor --between d4 d12 --target 0.5 --simulate --parties N",
    ),
    "exact": ("solve(trip)", "run journey --exact"),
    "best play": ("best(trip, 'water.ration=half,full', rng=1)", "best journey --choose water.ration=half,full"),
    "sensitivity": ("sensitivity(trip, rng=1)", "sensitivity journey"),
    "audit": ("audit(trip)", "audit journey"),
    "story": ("story(trip, rng=1)", "story journey"),
    "report": ("report(trip, 'REPORT')", "report journey -o REPORT"),
}


def features():
    from jupyter_client.manager import start_new_kernel

    prelude = "import pandas, matplotlib.pyplot, survsim; trip = survsim.example('journey')"
    namespace = {}
    exec(prelude, namespace)
    manager, kernel = start_new_kernel()

    def cell(code):
        assert kernel.execute_interactive(code, output_hook=lambda message: None)["content"]["status"] == "ok", code

    heading("Each feature, on the `journey` example", "Feature", "Parties", "Python", "Command line", "Notebook cell")
    try:
        cell(prelude)
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.html").as_posix()
            for name, forms in FEATURES.items():
                for parties in (1_000, 1_000_000) if "N" in forms[0] else (None,):
                    call, command = (form.replace("N", str(parties)).replace("REPORT", report) for form in forms)
                    ways = (
                        partial(exec, f"survsim.{call}", namespace),
                        partial(python, "-m", "survsim", *shlex.split(command)),
                        partial(cell, f"survsim.{call}"),
                    )
                    times = [f"{seconds:.2f} s" for seconds, _ in side_by_side(*ways, repeats=1)]
                    row(name, f"{parties:,}" if parties else "", *times)
    finally:
        kernel.stop_channels()
        manager.shutdown_kernel()


def against(name, call, other_name, other, repeats=3):
    (ours, _), (theirs, _) = side_by_side(call, other, repeats=repeats)
    row(name, f"{ours:.2f} s", other_name, f"{theirs:.2f} s", f"{ours / theirs:.2f}")


def playing(loaded, parties, workers=1):
    return lambda: survsim.simulate(loaded, parties, rng=1, workers=workers)


def scaling():
    desert, year = scenario("desert"), scenario("year")
    heading("Scale", "This", "Time", "Against", "Its time", "Ratio")

    grid = {"water.carried": "1..80 pints", "party.vigor": "d4..d12"}
    against(
        "400 points of 10,000",
        lambda: survsim.sweep(desert, grid, parties=10_000, rng=1, workers=1),
        "4,000,000",
        playing(desert, 4_000_000),
    )
    against(
        "40,000,000, one worker", playing(desert, 40_000_000), "two workers", playing(desert, 40_000_000, workers=2), 2
    )
    half = {f"party.{group.name}.count": max(1, group.size // 2) for group in year.journey.groups}
    half |= {"supplies.carried": "7*d20", "stores.antibiotics": 20}
    for name, smaller in (("half the days", {"duration": "182 days"}), ("half the party", half)):
        against("`year`, 10,000", playing(year, 10_000), name, playing(year.set(smaller), 10_000), 2)


def house_rules():
    import loops as peers

    hexcrawl, road, plain = scenario("hexcrawl"), scenario("long-road"), peers.build(False)["hexcrawl"]
    heading("Rule files, compiling included", "This", "Time", "Against", "Its time", "Ratio")
    against("The plain loop of `hexcrawl`, 10,000", lambda: plain(10_000), "survsim", playing(hexcrawl, 10_000))
    far = road.set({"distance": "2000 miles"})
    against("`long-road` at 2,000 miles", playing(far, 100_000), "200 miles", playing(road, 100_000))
    forty = hexcrawl.set({"party.Fighter.count": 39, "stores.rations": 400})
    against("`hexcrawl` with forty characters", playing(forty, 100_000), "four", playing(hexcrawl, 100_000))
    desert = scenario("desert")
    for name, tactic in TACTICS.items():
        careful = desert.set({"tactics": [tactic]})
        against(f"`desert`, a tactic {name}", playing(careful, PARTIES), "without", playing(desert, PARTIES), REPEATS)


def memory():
    heading("Peak memory of the whole process", "Run", "Memory")
    for name, parties, changes in (("desert", 10_000_000, {}), ("long-road", 100_000, {"distance": "2000 miles"})):
        code = (
            f"import resource, sys, survsim; survsim.simulate(survsim.load(sys.argv[1]).set({changes}), {parties});"
            "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == 'darwin' else 1024))"
        )
        peak = int(python("-c", code, HERE / f"{name}.toml"))
        row(" at ".join([f"{parties:,} parties of `{name}`", *changes.values()]), f"{peak / 1e6:.0f} MB")


if __name__ == "__main__":
    # Memory goes first, since a child process starts from its parent's peak.
    in_order = (memory, loops, house_rules, exact, earlier, startup, notebook, scaling, features)
    sections = {section.__name__: section for section in in_order}
    for chosen in sys.argv[1:] or sections:
        sections[chosen]()
