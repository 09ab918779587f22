"""Running the handout's experiments on your own functions."""

import math
import sys
import timeit
import traceback
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from bayeslab.table import Table
from gradekit.runtime.program.surroundings import being_graded

if TYPE_CHECKING:
    from bayeslab.plots import Picture

__all__ = ["estimates", "possible", "run", "seconds"]


def run(experiment: Callable[..., "Picture"], *args: Any) -> "Picture | None":
    """Run an experiment, or say which task it is waiting for. Outside a notebook, save its picture."""
    if being_graded():
        return None
    try:
        picture = experiment(*args)
    except NotImplementedError as error:
        stub = traceback.extract_tb(error.__traceback__)[-1].name
        print(f"This experiment is waiting for {stub}. Write that, run its cell, then run this one again.")
        return None
    if "ipykernel" not in sys.modules:
        names = [function.__name__ for function in (experiment, *args) if hasattr(function, "__name__")]
        path = f"{'_'.join(names)}.png"
        picture.savefig(path, dpi=150)
        print(f"Saved {path}")
    return picture


def estimates(runs: int, values: Mapping[str, int], sampler: Callable[..., Any], *args: Any) -> list[float]:
    """The probability of `values` in each of several calls of `sampler(*args)`. A ValueError gives NaN."""

    def estimate() -> float:
        try:
            table = sampler(*args)
        except ValueError:
            return math.nan
        return float(table.select(dict(values)).p)

    return [estimate() for _ in range(runs)]


def possible(table: Table) -> list[dict[str, int]]:
    """The assignments whose entries are above 0, the likeliest first."""
    rows = np.argwhere(table.p > 0).tolist()
    rows.sort(key=lambda row: -table.p[tuple(row)])
    return [dict(zip(table.variables, row, strict=True)) for row in rows]


def seconds(function: Callable[..., object], *args: Any) -> float:
    """How long `function(*args)` takes, at best."""
    calls = 5
    return min(timeit.repeat(lambda: function(*args), number=calls, repeat=5)) / calls
