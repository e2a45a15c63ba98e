import os
import signal
import socket
import subprocess
import sys
import textwrap
import threading
import tracemalloc
from contextlib import contextmanager

import pytest
from bench_scenarios import DESERT, coin, desert

import survsim
from survsim.engine.sampling import cluster, cores
from survsim.engine.sampling.blocks import BLOCK

LOOPBACK = {
    "n_workers": 2,
    "threads_per_worker": 1,
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(**LOOPBACK) as local, distributed.Client(local, set_as_default=False) as client:
        yield client


def answers(**where):
    pair = desert(), desert(water_carried="41 pints")
    return (
        survsim.simulate(desert(), rng=1, precision="0.2%", **where).to_dict(),
        survsim.compare(*pair, parties=2 * BLOCK + 5, rng=1, method="simulate", **where).to_dict(),
        survsim.sensitivity(desert(duration="3 days"), method="simulate", parties=200, rng=1, **where).to_json(),
        survsim.sweep(desert(), {"party.vigor": "d4..d8"}, parties=500, rng=1, method="simulate", **where).to_dict(),
    )


@pytest.fixture(scope="module")
def alone():
    return answers(workers=1)


@contextmanager
def script(text):
    """A Python process in a process group of its own, as in a terminal."""
    command = [sys.executable, "-c", textwrap.dedent(text)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("count", [2, 3])
def test_any_number_of_workers_gives_one_result(count, alone, helped):
    assert answers(workers=count) == alone
    assert helped


@pytest.fixture
def helped(monkeypatch):
    """The tasks that other processes played."""
    tasks, received = [], cores.Cores._received

    def noted(self, future):
        for task, tallies in received(self, future):
            tasks.append(task)
            yield task, tallies

    monkeypatch.setattr(cores.Cores, "_received", noted)
    return tasks


def helped_by_default(scenario, monkeypatch, parties=4 * BLOCK):
    """Plays as a long run does on two cores, and slowly until the helper is up."""
    from joblib.externals import loky

    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)
    monkeypatch.setattr(cores.Cores, "_is_long", lambda _: True)
    start = cores.Cores._start
    monkeypatch.setattr(cores.Cores, "_start", lambda self: (start(self), self._ready.result()))
    return survsim.simulate(scenario, parties, 1).to_dict()


def test_a_long_run_takes_help_unasked(helped, monkeypatch):
    assert helped_by_default(desert(), monkeypatch) == survsim.simulate(desert(), 4 * BLOCK, 1, 1).to_dict()
    assert helped


class Changing(survsim.Rule):
    every: survsim.Duration = "1 day"

    def step(self, state, reading, dice):
        return state


def test_a_user_s_python_is_not_sent_unasked(helped, monkeypatch):
    helped_by_default(desert().with_rules("deadlands", Changing()), monkeypatch)
    assert not helped
    helped_by_default(survsim.example("hexcrawl").set({"duration": "1 day"}), monkeypatch, 8 * BLOCK)
    assert helped


def test_work_that_cannot_be_sent_is_played_here(helped, monkeypatch):
    lock = threading.Lock()
    monkeypatch.setattr(cores, "work", lambda task: lock)
    assert helped_by_default(desert(), monkeypatch) == survsim.simulate(desert(), 4 * BLOCK, 1, 1).to_dict()
    assert not helped


def test_dask_gives_the_same_result(client, alone):
    assert answers(cluster=client) == alone


def test_a_rule_defined_in_main_reaches_workers_and_a_cluster_by_address(client):
    with script(f"""
        from typing import NamedTuple
        import survsim

        class Chill(survsim.Rule):
            dc: int = 12

            class State(NamedTuple):
                level: int = 0

            def step(self, state, reading, dice):
                if dice.check("d20", target=self.dc):
                    return state
                return survsim.Dead("cold") if state.level == 2 else self.State(state.level + 1)

        scenario = survsim.Scenario(duration="5 days", rules=Chill(dc=9))
        for where in ({{}}, {{"workers": 2}}, {{"cluster": {client.scheduler.address!r}}}):
            print(survsim.simulate(scenario, 100_000, 1, **where).to_dict())
    """) as process:
        out, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    assert len(out.splitlines()) == 3
    assert len(set(out.splitlines())) == 1


def test_an_interrupted_run_leaves_nothing_on_the_cluster(client):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        survsim.simulate(coin(), 1_000_000_000, 1, cluster=client, progress=interrupt)
    assert not [key for key, state in client.futures.items() if state.status == "pending"]
    assert survsim.simulate(coin(), 10, 1, cluster=client).parties == 10


def test_a_dask_worker_lost_mid_run_changes_nothing(client):
    victim = min(client.run(os.getpid).values())
    told = []

    def lose_a_worker(parties):
        if not told:
            os.kill(victim, signal.SIGKILL)
        told.append(parties)

    result = survsim.simulate(desert(), 24 * BLOCK, 1, cluster=client, progress=lose_a_worker)
    assert victim not in client.run(os.getpid).values()
    assert sum(told) == 24 * BLOCK
    assert result.to_dict() == survsim.simulate(desert(), 24 * BLOCK, 1).to_dict()


@pytest.mark.skipif(os.name != "posix", reason="signals a process group")
def test_ctrl_c_stops_and_leaves_no_process_behind():
    psutil = pytest.importorskip("psutil")
    with script(f"""
        import signal, survsim
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            survsim.simulate({str(DESERT)!r}, 1_000_000_000, workers=2, progress=lambda n: print(n, flush=True))
        except KeyboardInterrupt:
            print("stopped")
    """) as process:
        process.stdout.readline()
        children = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        out, errors = process.communicate(timeout=60)
    assert len(children) >= 2
    assert (out.splitlines()[-1], errors) == ("stopped", "")
    assert sum(map(int, out.splitlines()[:-1])) < 20_000_000

    def running(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert not any(map(running, psutil.wait_procs(filter(running, children), timeout=5)[1]))


def test_a_killed_worker_changes_nothing():
    psutil, killed = pytest.importorskip("psutil"), []

    def kill_the_workers(_):
        for child in psutil.Process().children():
            if child.status() != psutil.STATUS_ZOMBIE and "LokyProcess" in " ".join(child.cmdline()) and not killed:
                killed.append(child.kill())

    result = survsim.simulate(desert(), 6 * BLOCK, 1, workers=2, progress=kill_the_workers)
    assert killed
    assert result.to_dict() == survsim.simulate(desert(), 6 * BLOCK, 1, workers=1).to_dict()


def test_work_that_kills_every_dask_worker_gives_one_message(client, monkeypatch):
    from distributed import Future, KilledWorker

    def killed(_):
        raise KilledWorker("task", None, 3)

    monkeypatch.setattr(Future, "result", killed)
    with pytest.raises(survsim.SurvsimError, match="a worker was stopped"):
        survsim.simulate(coin(), 10, 1, cluster=client)


def test_work_cancelled_on_the_cluster_gives_one_message(client):
    from distributed import Future

    def cancel_all(_):
        client.cancel([Future(key, client) for key in list(client.futures)], force=True)

    with pytest.raises(survsim.SurvsimError, match="dropped the work"):
        survsim.simulate(coin(), 1_000_000_000, 1, cluster=client, progress=cancel_all)


def test_memory_does_not_grow_with_parties():
    def peak(blocks):
        tracemalloc.start()
        survsim.compare(coin(), coin(dc=4), method="simulate", parties=blocks * BLOCK, rng=1, workers=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)  # loads what a first run loads
    assert peak(3) * 1.5 > peak(24)


def test_joblib_dask_and_pandas_load_only_when_needed():
    with script(f"""
        import sys, survsim
        survsim.compare({str(DESERT)!r}, {str(DESERT)!r}, parties=10, method="simulate").verdicts
        print(*sorted({{"joblib", "distributed", "pandas"}} & set(sys.modules)), end="none")
    """) as process:
        assert process.communicate(timeout=120)[0] == "none"


def test_a_scheduler_that_does_not_answer(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(survsim.InputError, match="cannot reach a Dask scheduler"):
            survsim.simulate(coin(), cluster=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.parametrize("where", [{"workers": 0}, {"workers": 1.5}, {"workers": 257}, {"workers": 2, "cluster": ""}])
def test_bad_workers(where):
    with pytest.raises(survsim.InputError, match="workers"):
        survsim.simulate(coin(), **where)
