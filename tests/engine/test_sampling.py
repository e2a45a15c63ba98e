"""One seed gives one result, the kernel draws what its rows say, and the solver knows its limit."""

import gc
import json
import os
import subprocess
import sys
import weakref

import numpy as np
import pytest
from scipy.stats import binomtest

import survsim
from survsim.engine.core.kernel import Rows
from survsim.engine.core.streams import Bits
from survsim.engine.journey.plan import Plan
from survsim.engine.record.tally import Recorder
from survsim.engine.sampling.blocks import sample_tally, walk_block
from survsim.engine.tables.cache import Tables

FALSE_ALARM = 1e-4
DRAWS = 8_000_000
RARE = 1e-5
ROWS = [
    (RARE, 0.5 - RARE, RARE, RARE, 0.3, 0.2 - 3 * RARE, RARE),  # rare at each end, and two in one guide cell
    (1 / 3, 1 / 3, 1 / 3),
    (1 / 256, 255 / 256),
    (1 / 600,) * 600,  # more outcomes than guide cells
]
BUSY = survsim.example("crossing").set(
    {
        "party": [{"name": "Ann", "fate_chips": 1, "succor": "d8"}, {"name": "Hand", "count": 2, "vigor": "d4"}],
        "rules.deadlands.murder": 0.5,
        "water.carried": "4 gallons",
        "duration": "9 days",
        "weather": [{"chance": 0.3, "temperature": "80 F"}],
        "events": [{"kind": "other fluid", "chance": 0.2, "who": 1}],
    }
)


def drawn(chances, draws=DRAWS):
    """How often the kernel draws each entry. Every other cell is negative, as eventful outcomes are."""
    rows, cells = Rows(), [~index if index % 2 else index for index in range(len(chances))]
    rows.add((0, 1), (0.25, 0.75))
    row = rows.add(tuple(cells), chances)
    picked = rows.draw(np.full((1, 1), row, np.int32), (4, draws // 4), Bits("fit"))
    return np.bincount(np.where(picked < 0, ~picked, picked).ravel(), minlength=len(chances))


def fits(counts, chances):
    """An exact binomial test of each outcome, which a rare one cannot hide from as it can from chi-squared."""
    tests = (binomtest(int(count), int(counts.sum()), chance) for count, chance in zip(counts, chances, strict=True))
    return all(test.pvalue > FALSE_ALARM / len(chances) for test in tests)


@pytest.mark.parametrize("chances", ROWS, ids=["rare", "thirds", "one cell", "wide"])
def test_draws_fit_their_row(chances):
    assert fits(drawn(chances, DRAWS if RARE in chances else 400_000), chances)


@pytest.mark.parametrize("wrong", [0.0, 2 * RARE, 1 / 256], ids=["lost", "doubled", "rounded to a cell"])
def test_the_fit_rejects_a_planted_wrong_table(wrong):
    planted = (wrong, 0.5 - wrong, *ROWS[0][2:])
    assert not fits(drawn(planted), ROWS[0])


def test_one_seed_gives_one_result_in_a_fresh_process(tmp_path):
    (tmp_path / "busy.toml").write_text(BUSY.to_toml())
    code = "import json, survsim; print(json.dumps(survsim.simulate('busy.toml', 3000, rng=7).to_dict()))"
    here = json.loads(json.dumps(survsim.simulate(BUSY, 3000, rng=7).to_dict()))
    for salt in ("1", "2"):
        env = os.environ | {"PYTHONHASHSEED": salt}
        assert json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env)) == here


def test_warm_tables_change_nothing():
    def tally(scenario, tables, seed=7):
        return {key: n for key, n in sample_tally(Plan(scenario.journey, tables), seed, range(3000)).items() if n}

    warm = Tables()
    tally(BUSY.set({"water.carried": "1 gallon"}), warm, seed=1)
    tally(BUSY.set({"party.vigor": "d10"}), warm, seed=2)
    assert tally(BUSY, warm) == tally(BUSY, Tables()) != tally(BUSY, warm, seed=8)


def test_a_result_without_a_seed_records_the_one_it_used():
    first = survsim.simulate(survsim.example(), 200)
    assert survsim.simulate(survsim.example(), 200, rng=first.seed).to_dict() == first.to_dict()


@pytest.mark.parametrize("keys", [{"parties": 0}, {"parties": 1.5}, {"parties": 10**10}, {"rng": -1}, {"rng": "one"}])
def test_bad_parties_and_seeds_are_refused(keys):
    with pytest.raises(survsim.InputError, match="whole number"):
        survsim.simulate(survsim.example(), **keys)


def test_too_large_a_solve_refuses_and_points_to_simulate():
    party = [{"name": f"d{sides}", "vigor": f"d{sides}", "count": 4} for sides in (4, 6, 8, 10, 12)]
    with pytest.raises(survsim.TooLargeError, match="simulate"):
        survsim.solve(survsim.example().set({"party": party}))


@pytest.mark.filterwarnings("ignore:Not used")
@pytest.mark.parametrize("rules", ["deadlands", "pathfinder-1e", "afflictions"])
def test_a_block_is_freed_without_the_garbage_collector(rules):
    plan = Plan(survsim.example("journey").with_rules(rules).journey, Tables())
    gc.disable()
    try:
        block = weakref.ref(walk_block(plan, Recorder(plan), 0, range(100)))
        assert block() is None
    finally:
        gc.enable()
