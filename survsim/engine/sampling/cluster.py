"""Plays a job on a Dask cluster."""

from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any

from survsim.engine.record.tally import Tally
from survsim.engine.sampling.blocks import Progress
from survsim.engine.sampling.tasks import Task, work
from survsim.errors import InputError, SurvsimError

CONNECT_SECONDS = 10
_WORKER_KILLED = "a worker was stopped from outside, perhaps for lack of memory. Try again with fewer workers."
_CLUSTER_LOST = "the cluster dropped the work before it was done. Check that its scheduler is running, and try again."


def on_cluster(job: Task, cluster: Any, done: Progress | None) -> Generator[tuple[Task, list[Tally]], None, None]:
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
        sent = ((client.submit(work, task, pure=False), task) for task in job.split(threads))
        out = dict(islice(sent, 3 * threads))
        stack.callback(lambda: client.cancel(list(out)))
        finished = distributed.as_completed(out, loop=client.loop)
        for future in finished:
            yield out[future], future.result()
            if done:
                done(out[future].size)
            del out[future]
            for following, task in islice(sent, 1):
                out[following] = task
                finished.add(following)


def _connect(address: object) -> Any:
    from distributed import Client

    if not isinstance(address, str) or not address.strip():
        raise InputError(f"cluster must be the address of a Dask scheduler, or a Client, not {address!r}")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f'cannot reach a Dask scheduler at "{address}": {error}') from None


@contextmanager
def _reported(failure: type[BaseException], message: str) -> Iterator[None]:
    try:
        yield
    except failure:
        raise SurvsimError(message) from None
