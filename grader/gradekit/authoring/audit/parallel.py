"""Running an audit's work on every core."""

import multiprocessing
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

from tqdm import tqdm

from gradekit.isolation.cores import usable_cores

_work: list[Callable[[], Any]] = []  # reaches the other processes by forking, as lambdas cannot be sent


def in_parallel[A, B](function: Callable[[A], B], items: Iterable[A], label: str) -> list[B]:
    _work[:] = [partial(function, item) for item in items]
    with ProcessPoolExecutor(usable_cores(), multiprocessing.get_context("fork")) as pool:
        return list(tqdm(pool.map(_do, range(len(_work))), label, len(_work), leave=False, disable=None))


def _do(position: int) -> Any:
    return _work[position]()


def shared_out[A](items: Sequence[A]) -> list[Sequence[A]]:
    """In enough batches to keep every core busy."""
    count = min(len(items), 4 * usable_cores())
    return [items[start::count] for start in range(count)]
