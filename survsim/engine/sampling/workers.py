"""Shares blocks of parties out: to this process, to joblib's workers or to a Dask cluster."""

import math
import signal
import threading
import uuid
import warnings
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from survsim.engine.journey.plan import Plan
from survsim.engine.record.tally import Tally
from survsim.engine.sampling.blocks import BLOCK, Progress, block_width, paired_tallies, sample_tally
from survsim.engine.tables.cache import Tables
from survsim.errors import InputError, SurvsimError
from survsim.scenario.journey import Journey

MOST_BLOCKS = 48  # in one task: enough to dwarf the cost of sending it, and little to lose with a worker
TASKS_EACH = 4  # at least, so that workers finish together
CONNECT_SECONDS = 10

_WORKER_KILLED = "a worker was stopped from outside, perhaps for lack of memory. Try again with fewer workers."
_CLUSTER_LOST = "the cluster dropped the work before it was done. Check that its scheduler is running, and try again."

_worker = threading.local()  # a Dask worker may run several tasks at once, and tables are not thread-safe

Done = tuple[int, int, list[Tally]]  # a task's `first`, the parties that it walked, and its tallies


@dataclass(frozen=True)
class Task:
    """Parties `start` to `stop` of some journeys. With `paired`, each journey is set against the first."""

    journeys: Sequence[Journey]
    seed: int
    start: int
    stop: int
    paired: bool = False
    first: int = 0  # where these journeys begin among those of the whole job
    job: str = ""
    brief: bool = False  # keep only what the journey's end needs

    def tallies(self, tables: Tables, done: Progress | None = None) -> list[Tally]:
        plans, parties = (Plan(journey, tables) for journey in self.journeys), range(self.start, self.stop)
        if self.paired:
            return paired_tallies(list(plans), self.seed, parties, done)
        return [sample_tally(plan, self.seed, parties, done, self.brief) for plan in plans]

    def split(self, workers: int) -> Iterator["Task"]:
        count, job = len(self.journeys), uuid.uuid4().hex
        width = max(BLOCK, *map(block_width, self.journeys))
        each = math.ceil((self.stop - self.start) / width)
        size = min(MOST_BLOCKS, math.ceil(each * count / (TASKS_EACH * workers)))
        together = count if self.paired else max(1, size // each)
        stride = max(1, size // together) * width
        for first in range(0, count, together):
            journeys = self.journeys[first : first + together]
            for start in range(self.start, self.stop, stride):
                yield replace(
                    self, journeys=journeys, start=start, stop=min(start + stride, self.stop), first=first, job=job
                )


def share_out(
    task: Task, tables: Tables, workers: int = 1, cluster: Any = None, done: Progress | None = None
) -> list[Tally]:
    """A tally for each journey. They hold whole numbers, so the order in which parts return changes nothing."""
    if cluster is None and workers == 1:
        return task.tallies(tables, done)
    totals: list[Tally] = [Counter() for _ in task.journeys]
    with closing(_on_joblib(task, workers) if cluster is None else _on_dask(task, cluster)) as parts:
        for first, parties, tallies in parts:
            for index, tally in enumerate(tallies, first):
                totals[index].update(tally)
            if done:
                done(parties)
    return totals


def _work(task: Task) -> Done:
    """Runs in a worker, which keeps its tables for as long as tasks come from one job."""
    if getattr(_worker, "job", None) != task.job:
        _worker.job, _worker.tables = task.job, Tables()
    return task.first, (task.stop - task.start) * len(task.journeys), task.tallies(_worker.tables)


@contextmanager
def _reported(failure: type[BaseException], message: str) -> Iterator[None]:
    try:
        yield
    except failure:
        raise SurvsimError(message) from None


def _on_joblib(task: Task, workers: int) -> Generator[Done, None, None]:
    from joblib import Parallel, delayed
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    # Ctrl-C reaches every process in a terminal. The workers ignore it, and joblib ends them as the parent unwinds.
    parallel = Parallel(
        workers,
        backend="loky",
        return_as="generator_unordered",
        batch_size=1,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    with _reported(TerminatedWorkerError, _WORKER_KILLED):
        parts = parallel(delayed(_work)(part) for part in task.split(workers))
        try:
            for part in parts:  # noqa: UP028 (`yield from` would close it outside the filter below)
                yield part
        finally:
            with warnings.catch_warnings(action="ignore"):  # that unfinished tasks were cancelled
                parts.close()


def _on_dask(task: Task, cluster: Any) -> Generator[Done, None, None]:
    """The scheduler reruns the tasks of a lost worker. Only a few are out at once, which bounds memory."""
    try:
        import distributed
    except ImportError:
        raise InputError('a cluster needs Dask. Install it with: pip install "survsim[dask]"') from None

    with (
        _reported(distributed.KilledWorker, _WORKER_KILLED),
        _reported(CancelledError, _CLUSTER_LOST),
        ExitStack() as stack,
    ):
        client = cluster if isinstance(cluster, distributed.Client) else stack.enter_context(_connect(cluster))
        threads = max(2, sum(client.nthreads().values()))
        futures = (client.submit(_work, part, pure=False) for part in task.split(threads))
        out = set(islice(futures, 3 * threads))
        stack.callback(lambda: client.cancel(list(out)))
        finished = distributed.as_completed(out, loop=client.loop)
        for future in finished:
            yield future.result()
            out.remove(future)
            for following in islice(futures, 1):
                out.add(following)
                finished.add(following)


def _connect(address: object) -> Any:
    from distributed import Client

    if not isinstance(address, str) or not address.strip():
        raise InputError(f"cluster must be the address of a Dask scheduler, or a Client, not {address!r}")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f'cannot reach a Dask scheduler at "{address}": {error}') from None
