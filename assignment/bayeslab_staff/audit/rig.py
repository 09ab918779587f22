"""The assignment under another seed or budget, and ways to grade many variants of one file quickly."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from tqdm import tqdm

from bayeslab_staff.assignment import ASSIGNMENT
from gradekit.authoring.building import build_plan, priced
from gradekit.authoring.course import Course
from gradekit.authoring.plan import Plan
from gradekit.judging.judge import Judge
from gradekit.worker.starting import Spawner

A = TypeVar("A")
B = TypeVar("B")

CORES = os.cpu_count() or 1


@contextmanager
def judge_for(course: Course) -> Iterator[Judge]:
    """Apart from the cache, which is for the course's real plan. It gives no hints until told how."""
    spawner = Spawner(ASSIGNMENT.modules, ASSIGNMENT.adapter)
    try:
        yield Judge(priced(build_plan(ASSIGNMENT, course), course), course.limits, spawner, lambda _: ())
    finally:
        spawner.close()


def redrawn(plan: Plan, round_number: int) -> Plan:
    """The same cases, with other random numbers for the submission."""
    return replace(
        plan,
        tasks=[
            replace(
                task, checks=[replace(c, seed=(c.seed + 7919 * round_number) % 2**62) for c in task.checks]
            )
            for task in plan.tasks
        ],
    )


def in_parallel(function: Callable[[A], B], items: Iterable[A], label: str) -> list[B]:
    work = list(items)
    with ProcessPoolExecutor(CORES) as pool:
        return list(tqdm(pool.map(function, work), label, len(work), leave=False, disable=None))
