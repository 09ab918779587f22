"""The assignment under another seed or budget, and ways to grade many variants of one file quickly."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import TypeVar

from tqdm import tqdm

from gradekit.model.plan import Plan

A = TypeVar("A")
B = TypeVar("B")

CORES = os.cpu_count() or 1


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
