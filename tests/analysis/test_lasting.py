import json
import math
import pickle
from fractions import Fraction as F
from itertools import pairwise

import icepool
import numpy as np
import pytest

from survsim.analysis.lasting import chain as lasting_chain
from survsim.analysis.lasting.distribution import Lasting, dice_that_last, supply_lasts
from survsim.errors import InputError, RuleError, TooLargeError

SIZES = (4, 6, 8, 10, 12, 20)


def exactly(value):
    return pytest.approx(value, rel=1e-12, abs=0)


def chain(moves, endings, start=0, **options):
    return Lasting.of_chain({start: 1.0}, moves, endings, name="test", **options)


@pytest.mark.parametrize(
    ("spelling", "steps_on", "means"),
    [
        ("*d{}", None, [4 / 3, 10 / 3, 6, 28 / 3, 40 / 3, 20]),
        ("d{}", None, [4 / 3, 10 / 3, 6, 28 / 3, 40 / 3, 20]),
        ("Ud{}", None, [2, 5, 9, 14, 20, 30]),
        ("d{}", 1, [4, 10, 18, 28, 40, 60]),
    ],
)
def test_published_usage_dice(spelling, steps_on, means):
    assert [supply_lasts(spelling.format(die), steps_on).mean for die in SIZES] == exactly(means)


def test_published_pools():
    assert [supply_lasts(f"{n}d6", remove_on=6).mean for n in (1, 2, 3)] == exactly([6, 96 / 11, 10566 / 1001])


def test_published_spreads():
    star, black_hack = supply_lasts("*d20"), supply_lasts("Ud20")
    assert (star.sd**2, star.p10, star.median, star.p90) == (exactly(580 / 9), 11, 19, 31)
    assert (black_hack.sd**2, black_hack.p10, black_hack.median, black_hack.p90) == (exactly(160), 16, 28, 47)
    assert 1 - black_hack.chance_of_lasting(30) == pytest.approx(0.5575, abs=5e-5)


def test_percentiles_at_ties():
    assert [supply_lasts("Ud4").percentile(q) for q in (0.5, 0.5001, 0.75, 1)] == [1, 2, 2, None]
    tenths = chain({0: [(0.1, "end", cost) for cost in range(1, 11)]}, {"end": "end"})
    assert [tenths.percentile(n / 10) for n in range(1, 11)] == list(range(1, 11))


def test_the_d20_distribution_equals_icepool():
    def use(die):
        smaller = (0, *SIZES)[SIZES.index(die)] if die else 0
        return (icepool.d(die) <= 3).if_else(smaller, die) if die else 0

    supply, spent = icepool.Die([20]), [0]
    for _ in range(150):
        supply = supply.map(use)
        spent.append(supply.probability(0))
    ours = supply_lasts("*d20")
    assert ours.pmf(150) == exactly([0, *(float(after - before) for before, after in pairwise(spent))])
    assert ours.chance_of_lasting(151) == exactly(float(1 - spent[-1]))


def test_several_dice_add_up():
    both = np.convolve(supply_lasts("*d12").pmf(60), supply_lasts("*d8").pmf(60))[:61]
    assert supply_lasts("*d12 + *d8").pmf(60) == exactly(list(both))
    hundred = supply_lasts("100*d20")
    assert (hundred.mean, hundred.sd**2) == exactly((2000, 58000 / 9))


@pytest.mark.parametrize(("text", "dice"), [("200d6", [6] * 200), ("2d6 + 3d8", [6, 6, 8, 8, 8])])
def test_a_pool_lasts_as_long_as_its_last_die(text, dice):
    pool = supply_lasts(text, remove_on=6)
    for n in (5, 20, 40):
        assert pool.chance_of_lasting(n + 1) == pytest.approx(1 - math.prod(1 - (1 - 1 / die) ** n for die in dice))


@pytest.mark.parametrize("options", [{}, {"remove_on": 6}])
def test_only_turns_that_serve_every_user_count(options):
    uses, turns = supply_lasts("2d8", **options).pmf(799), supply_lasts("2d8", users=4, **options)
    expected = [sum(uses[4 * turn : 4 * turn + 4]) for turn in range(200)]
    assert turns.pmf(199) == pytest.approx(expected, abs=1e-14)
    assert turns.mean == pytest.approx(np.arange(200) @ expected)
    assert (turns.unit, turns.endings) == ("turns", {"empty": 1.0})


def test_other_chains():
    assert supply_lasts("d12", "1-2", "d12,d8,d4").mean == exactly(12)
    certain = supply_lasts("3d2", chain="d4, d2")
    assert (certain.mean, certain.sd, certain.pmf(), certain.percentile(1)) == (3, 0, [0, 0, 0, 1], 3)


def test_readings():
    assert supply_lasts("d20").reading == "d20, steps down on 1–3; for The Black Hack's 1–2, ask for Ud20"
    overruled = supply_lasts("Ud20", steps_on="1-3")
    assert overruled.mean == exactly(20)
    assert overruled.reading == "Ud20, steps down on 1–3 as asked, in place of its usual 1–2"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("d7", {}, "not on the chain"),
        ("d8", {"steps_on": 6}, "d4 has none of the faces"),
        ("5d6", {"remove_on": 7}, "never shows 7"),
        ("5d6", {"remove_on": 6, "steps_on": 1}, "not both"),
        ("Ud6", {"remove_on": 6}, "not both"),
        ("d6", {"users": 0}, "users"),
        ("d6", {"users": 1.5}, "users"),
        ("1000*d20", {}, "limit"),
        ("300d6 + 300d8", {"remove_on": 6}, "limit"),
    ],
)
def test_refusals(text, options, message):
    with pytest.raises(InputError, match=message):
        supply_lasts(text, **options)


def test_outputs():
    die = pickle.loads(pickle.dumps(supply_lasts("Ud4")))
    assert die.distribution(2).to_dict("list") == {"n": [0, 1, 2], "chance": [0, 0.5, 0.25], "at_least": [1, 1, 0.5]}
    assert sum(die.pmf()) == pytest.approx(1, abs=1e-12)
    assert die.chance_of_lasting(10**12) == 0
    assert json.loads(json.dumps(die.to_dict())) == die.to_dict()


def test_death_saves():
    states = [(saves, fails) for saves in range(3) for fails in range(3)]
    moves = {
        (s, f): [(F(1, 20), (s, f + 2), 1), (F(8, 20), (s, f + 1), 1), (F(1, 2), (s + 1, f), 1), (F(1, 20), (9, f), 1)]
        for s, f in states
    }
    ends = {to for row in moves.values() for _, to, _ in row} - set(states)
    names = {end: "dead" if end[1] >= 3 else "alive" for end in ends}
    saves = chain(moves, names, (0, 0), counters={end: {"failures": min(end[1], 3)} for end in ends})
    assert saves.endings == exactly({"alive": 4761 / 8000, "dead": 3239 / 8000})
    assert list(saves.counters["failures"]) == [0, 1, 2, 3]
    assert saves.counters["failures"][0] == exactly(1 / 8 + 1.75 / 20)
    assert saves.percentile(1) == 5


def test_two_saves_in_a_row():
    moves = {run: [(0.3, run + 1, 1), (0.7, 0, 1)] for run in (0, 1)}
    assert chain(moves, {2: "cured"}).mean == exactly(130 / 9)


def test_a_rare_way_out_keeps_its_digits():
    assert chain({0: [(1 - 1e-15, 0, 1), (1e-15, 1, 1)]}, {1: "end"}).mean == exactly(1e15)


@pytest.mark.parametrize("loop_cost", [0, 1])
def test_what_may_never_end(loop_cost):
    moves = {0: [(0.25, "end", 1), (0.25, "a", 1), (0.5, 0, 1)], "a": [(1, "b", loop_cost)], "b": [(1, "a", loop_cost)]}
    odd = chain(moves, {"end": "end"})
    assert (odd.mean, odd.sd, odd.never, odd.endings) == (math.inf, math.inf, 0.5, {"end": 0.5})
    assert (odd.p10, odd.median, odd.p90) == (1, None, None)
    assert [odd.chance_of_lasting(n) for n in (1, 2, 10**9)] == exactly([1, 0.75, 0.5])
    assert json.loads(json.dumps(odd.to_dict(), allow_nan=False))["mean"] is None


def test_what_ends_at_once_or_not_at_all():
    assert chain({}, {0: "over"}).to_dict()["p90"] == 0
    endless = chain({0: [(1, 0, 1)]}, {})
    assert (endless.never, endless.p10, endless.pmf(), endless.chance_of_lasting(99)) == (1, None, [0], 1)


@pytest.mark.parametrize("seed", range(20))
def test_random_chains_equal_dense_matrices(seed):
    rng, size, horizon = np.random.default_rng(seed), 8, 1500
    moves, by_cost = {}, np.zeros((3, size + 1, size + 1))
    for state in range(size):
        targets = [state + 1, *rng.integers(max(0, state - 1), size + 1, 2).tolist()]
        moves[state] = list(zip((0.5, 0.3, 0.2), targets, rng.integers(0, 3, 3).tolist(), strict=True))
        for chance, target, cost in moves[state]:
            by_cost[cost, state, target] += chance
    settle = np.linalg.inv(np.eye(size + 1) - by_cost[0])
    visits = [np.zeros(size + 1), (0.75 * settle[0] + 0.25 * settle[3])]
    for _ in range(horizon):
        visits.append((visits[-1] @ by_cost[1] + visits[-2] @ by_cost[2]) @ settle)
    pmf, times = np.array(visits)[1:, size], np.arange(horizon + 1)

    ours = Lasting.of_chain({0: 0.75, 3: 0.25}, moves, {size: "end"}, name="random")
    assert ours.pmf(100) == pytest.approx(pmf[:101], abs=1e-14)
    assert ours.chance_of_lasting(7) == pytest.approx(pmf[7:].sum())
    assert (ours.mean, ours.sd**2) == pytest.approx((times @ pmf, times**2 @ pmf - (times @ pmf) ** 2))


@pytest.mark.parametrize("row", [[(0.5, 1, 1)], [(1.5, 1, 1), (-0.5, 0, 1)], [(1, 1, -1)], [(1, 2, 1)]])
def test_a_faulty_chain_is_refused(row):
    with pytest.raises(RuleError):
        chain({0: row}, {1: "end"})


def test_limits_on_work(monkeypatch):
    with pytest.raises(TooLargeError, match="loop among"):
        chain({n: [(0.5, (n + 1) % 4000, 1), (0.5, -1, 1)] for n in range(4000)}, {-1: "end"})
    monkeypatch.setattr(lasting_chain, "MAX_STEPS", 10_000)
    with pytest.raises(TooLargeError, match="limit"):
        chain({0: [(1 - 1e-9, 0, 1), (1e-9, 1, 1)]}, {1: "end"}).percentile(0.5)


@pytest.mark.parametrize(("n", "chance", "steps_on"), [(1, 0.9, None), (2, 0.5, "1-2"), (10, 0.9, None), (45, 0.75, 1)])
def test_dice_that_last_do_and_none_is_spare(n, chance, steps_on):
    found = dice_that_last(n, chance, steps_on)
    assert found
    for supply in found:
        assert supply.chance_of_lasting(n) >= chance
        count, _, die = supply.name.partition("d")
        if count and "+" not in die:
            assert supply_lasts(f"{int(count) - 1}d{die}", steps_on).chance_of_lasting(n) < chance


def test_dice_that_last_come_fewest_first():
    assert [supply.name for supply in dice_that_last(10)] == ["d20", "2d10", "3d8", "4d6", "9d4"]
    assert dice_that_last(2, "50%", "1-2")[0].name == "d4"
    assert dice_that_last(30)[0].name == "2d20 + d6"
    assert supply_lasts("2d20 + d4").chance_of_lasting(30) < 0.9
    with pytest.raises(InputError, match="under 100%"):
        dice_that_last(10, 1)
