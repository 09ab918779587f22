"""The counts that chance allows. These are worked out while the plan is built, so grading needs no scipy."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from gradekit.model.expectations import Expectation
from gradekit.model.frequencies import Bounds, Outcomes


def binomial_bounds(
    risk: float, trials: ArrayLike, least_p: ArrayLike, most_p: ArrayLike | None = None
) -> Bounds:
    """Bounds that correct code breaks with probability at most `risk`, over all the events together.

    Each event's probability lies between `least_p` and `most_p`.
    """
    n, least, most = np.broadcast_arrays(trials, least_p, least_p if most_p is None else most_p)
    tail = min(risk / max(int(((most > 0) & (least < 1)).sum()), 1) / 2, 0.5)
    low = np.where(least < 1, scipy.stats.binom.ppf(tail, n, least.clip(0, 1)), n)
    high = np.where(most > 0, scipy.stats.binom.isf(tail, n, most.clip(0, 1)), 0)
    return Bounds(n.copy(), (least + most) / 2, low.astype(np.int64), high.astype(np.int64), risk)


def outcomes(law: Mapping[Any, float], trials: int) -> Callable[[float], Expectation]:
    """Repeated calls give independent draws of these small plain values, with these probabilities."""
    return lambda risk: Outcomes(binomial_bounds(risk, trials, list(law.values())), list(law))
