import numpy as np
import pytest
from bench_scenarios import coin, desert
from scipy.stats import binom

import survsim
from survsim.analysis.evaluate import Meter
from survsim.analysis.intervals import gap_interval, share_interval
from survsim.engine.sampling.blocks import BLOCK


def margin(frame):
    return (frame.high - frame.low).max() / 2


@pytest.mark.parametrize("precision", ["0.1%", "±0.1 %", 0.001])
def test_it_runs_until_the_interval_is_that_tight_and_little_longer(precision):
    result = survsim.simulate(coin(), rng=1, precision=precision)
    assert margin(result.survival()) <= 0.001 < margin(survsim.simulate(coin(), result.parties - BLOCK, 1).survival())
    assert result.to_dict() == survsim.simulate(coin(), result.parties, 1).to_dict()


def test_differences_are_held_to_it_too():
    comparison = survsim.compare(coin(dc=11, days=1), desert(duration="7 days"), rng=1, precision="0.3%")
    assert 0.002 < margin(comparison.difference()) <= 0.003


def test_parties_is_then_the_least_to_run():
    assert survsim.simulate(coin(), 50_000, 1, precision="5%").parties >= 50_000


def test_progress_counts_every_party_and_a_meter_learns_the_total_first():
    told, shown = [], []
    survsim.compare(coin(), coin(3), method="simulate", parties=20_000, progress=told.append)
    assert sum(told) == 40_000
    survsim.sweep(coin(), {"party.count": "1..3"}, method="simulate", progress=Meter(lambda *now: shown.append(now)))
    assert (shown[0], shown[-1]) == ((0, 30_000), (30_000, 30_000))


@pytest.mark.parametrize("parties", [100, 1_000, 100_000])
@pytest.mark.parametrize("interval", [share_interval, gap_interval])
def test_coverage_of_rare_events_is_at_least_93_percent(parties, interval):
    counts = np.arange(101)
    low, high = interval(counts / parties, counts / parties, parties)
    for share in np.geomspace(0.01, 10, 300) / parties:
        assert binom.pmf(counts, parties, share)[(low <= share) & (share <= high)].sum() >= 0.93


@pytest.mark.parametrize("precision", [0, "0.001%", 1, "tight", -0.01, True])
def test_bad_precision(precision):
    with pytest.raises(survsim.InputError, match="precision"):
        survsim.simulate(coin(), precision=precision)
