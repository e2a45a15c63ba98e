"""Shares a job out among this machine's cores or a Dask cluster, and adds up what comes back."""

from collections import Counter
from contextlib import closing
from typing import Any

from survsim.engine.record.tally import Tally
from survsim.engine.sampling.blocks import Progress
from survsim.engine.sampling.cluster import on_cluster
from survsim.engine.sampling.cores import Cores
from survsim.engine.sampling.tasks import Task
from survsim.engine.tables.cache import Tables


def share_out(job: Task, tables: Tables, workers: int | None, cluster: Any, done: Progress | None) -> list[Tally]:
    """A tally for each journey. They hold whole numbers, so the order in which tasks return changes nothing."""
    totals: list[Tally] = [Counter() for _ in job.journeys]
    played = Cores(job, workers, done).tallies(tables) if cluster is None else on_cluster(job, cluster, done)
    with closing(played):
        for task, tallies in played:
            for index, tally in enumerate(tallies, task.first):
                totals[index].update(tally)
    return totals
