"""Some parties of some journeys, as a piece of work that can be split and sent to another process."""

import math
import threading
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from survsim.engine.journey.plan import Plan
from survsim.engine.record.tally import Tally
from survsim.engine.sampling.blocks import BLOCK, Progress, block_width, paired_tallies, sample_tally
from survsim.engine.tables.cache import Tables
from survsim.scenario.journey import Journey

MOST_BLOCKS = 48  # in one task: enough to dwarf the cost of sending it, and little to lose with a worker
TASKS_EACH = 12  # at least, so that workers finish together
LEAST_PAIRED = 8  # journeys in one task, since each task plays the base again

_local = threading.local()  # a Dask worker may run several tasks at once, and tables are not thread-safe


@dataclass(frozen=True)
class Task:
    """Parties `start` to `stop` of some journeys. With a `base`, which is the job's first, each is set against it."""

    journeys: Sequence[Journey]
    seed: int
    start: int
    stop: int
    base: Journey | None = None
    brief: bool = False  # keep only what the journey's end needs
    first: int = 0  # where these journeys begin among those of the whole job
    members: int = 0  # in the job's largest party
    job: str = ""

    @property
    def size(self) -> int:
        """The parties that it walks."""
        return (self.stop - self.start) * len(self.journeys)

    def split(self, workers: int) -> Iterator["Task"]:
        count, members = len(self.journeys), max(journey.size for journey in self.journeys)
        whole = replace(self, members=members, job=uuid.uuid4().hex)
        width = max(BLOCK, *map(block_width, self.journeys))
        each = math.ceil((self.stop - self.start) / width)
        size = min(MOST_BLOCKS, math.ceil(each * count / (TASKS_EACH * workers)))
        together = min(count, max(LEAST_PAIRED if self.base else 1, size // each))
        stride = max(1, size // together) * width
        for first in range(0, count, together):
            journeys = self.journeys[first : first + together]
            for start in range(self.start, self.stop, stride):
                yield replace(whole, journeys=journeys, start=start, stop=min(start + stride, self.stop), first=first)


class Worker:
    """Plays the tasks of one job, and keeps what the next may need."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self._plans = tables, dict[int, Plan]()

    def tallies(self, task: Task, done: Progress | None = None) -> list[Tally]:
        journeys = ({0: task.base} if task.base else {}) | dict(enumerate(task.journeys, task.first))
        kept, parties = self._plans, range(task.start, task.stop)
        self._plans = {index: kept.get(index) or Plan(journey, self._tables) for index, journey in journeys.items()}
        plans = list(self._plans.values())[-len(task.journeys) :]
        if task.base:
            return paired_tallies(self._plans[0], plans, task.members, task.seed, parties, done)
        return [sample_tally(plan, task.seed, parties, done, task.brief) for plan in plans]


def work(task: Task) -> list[Tally]:
    """Runs in another process."""
    if getattr(_local, "job", None) != task.job:
        _local.job, _local.worker = task.job, Worker(Tables())
    tallies: list[Tally] = _local.worker.tallies(task)
    return tallies


def is_ready() -> bool:
    """Runs in another process, which must import the engine to do so."""
    return True
