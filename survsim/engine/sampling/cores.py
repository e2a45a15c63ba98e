"""Plays a job in this process, with the machine's other cores helping once it proves long."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from typing import Any

from survsim.engine.record.tally import Tally
from survsim.engine.sampling.blocks import Progress
from survsim.engine.sampling.tasks import Task, Worker, is_ready, work
from survsim.engine.tables.cache import Tables

ALONE = 0.15  # seconds before the pace is judged
WORTH_HELP = 1.0  # seconds still to go


class Cores:
    """This process takes tasks from one end, and the helpers from the other. What a helper fails at is played here."""

    def __init__(self, job: Task, workers: int | None, done: Progress | None) -> None:
        """With no number of `workers`, it uses every core."""
        self._workers, self._done, self._size = workers, done, job.size
        self._cores = workers or (os.cpu_count() if _can_be_helped(job) else 1) or 1
        self._waiting, self._sent = deque(job.split(self._cores)), dict[Future[list[Tally]], Task]()
        self._began, self._played, self._helpers = time.monotonic(), 0, self._cores - 1
        self._pool: Any = None
        self._ready: Future[bool] | None = None

    def tallies(self, tables: Tables) -> Generator[tuple[Task, list[Tally]], None, None]:
        worker = Worker(tables)
        try:
            self._send()
            while self._waiting or self._sent:
                if self._waiting:
                    task = self._waiting.popleft()
                    yield task, worker.tallies(task, self._reached)
                for future in [one for one in self._sent if one.done() or not self._waiting]:
                    yield from self._received(future)
        finally:
            if self._sent:
                self._pool.shutdown(kill_workers=True)
                for feeder in (one for one in threading.enumerate() if one.name == "QueueFeederThread"):
                    feeder.join(0.5)  # or it may be cut off at exit, and loky then warns of a leak

    def _received(self, future: Future[list[Tally]]) -> Iterator[tuple[Task, list[Tally]]]:
        has_failed, task = future.exception(), self._sent.pop(future)
        if has_failed:
            self._helpers = 0
            self._waiting.append(task)
        else:
            self._reached(task.size)
            yield task, future.result()

    def _reached(self, parties: int) -> None:
        self._played += parties
        self._send()
        if self._done:
            self._done(parties)

    def _send(self) -> None:
        """Each helper has one task in hand, and one more while plenty are left."""
        try:
            if self._helpers and self._waiting and not self._pool and (self._workers or self._is_long()):
                self._start()
            is_up = self._ready and (self._workers or self._ready.done())
            while is_up and self._waiting:
                most = self._helpers * (1 + (len(self._waiting) > 2 * self._cores))
                if sum(not future.done() for future in self._sent) >= most:
                    break
                self._sent[self._pool.submit(work, self._waiting[-1])] = self._waiting[-1]
                self._waiting.pop()
        except (RuntimeError, OSError):  # a helper was killed, or none can be started
            self._helpers = 0

    def _is_long(self) -> bool:
        spent = time.monotonic() - self._began
        return spent > ALONE and spent * (self._size - self._played) > WORTH_HELP * self._played

    def _start(self) -> None:
        from multiprocessing import current_process

        from joblib.externals import loky

        allowed = 1 if current_process().daemon else self._workers or loky.cpu_count()
        self._helpers = min(allowed - 1, len(self._waiting))
        if self._helpers:
            # Ctrl-C reaches every process in a terminal. The helpers ignore it, and are ended as this one unwinds.
            ignoring = (signal.SIGINT, signal.SIG_IGN)
            self._pool = loky.get_reusable_executor(self._helpers, initializer=signal.signal, initargs=ignoring)
            with _ignoring_ctrl_c():
                self._ready = self._pool.submit(is_ready)


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """A process that is started meanwhile ignores it from its first moment, and not only once it is up."""
    handler = signal.getsignal(signal.SIGINT) if threading.current_thread() is threading.main_thread() else None
    with ExitStack() as stack:
        if handler is not None:
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield


def _can_be_helped(job: Task) -> bool:
    """A helper imports a user's Python for itself, and so would miss what has been changed or reloaded here."""
    rules = (rule for one in job.journeys for rule in (*one.rulesets, *(part for part, _ in one.parts)))
    return sys.platform != "emscripten" and all(type(rule).__module__.startswith("survsim.") for rule in rules)
