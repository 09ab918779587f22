"""The counts that chance allows. These are worked out while the plan is built, so grading needs no scipy."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from gradekit.model.frequencies import Bounds


def binomial_bounds(
    risk: float, trials: ArrayLike, least_p: ArrayLike, most_p: ArrayLike | None = None
) -> Bounds:
    """Bounds that correct code breaks with probability at most `risk`, over all the events together.

    Each event's probability lies between `least_p` and `most_p`.
    """
    from scipy.stats import binom  # slow to import

    n, least, most = np.broadcast_arrays(trials, least_p, least_p if most_p is None else most_p)
    tail = min(risk / max(int(((most > 0) & (least < 1)).sum()), 1) / 2, 0.5)
    low = np.where(least < 1, binom.ppf(tail, n, least.clip(0, 1)), n)
    high = np.where(most > 0, binom.isf(tail, n, most.clip(0, 1)), 0)
    return Bounds(n.copy(), (least + most) / 2, low.astype(np.int64), high.astype(np.int64), risk)


def fisher_bounds(risk: float, trials: Sequence[int], hits: Sequence[int], draws: Sequence[int]) -> Bounds:
    """The same, for events whose probability is unknown, but which the solution hit so often in its draws."""
    tail = risk / len(trials) / 2
    low, high = np.array([_fisher_range(*event, tail) for event in zip(trials, hits, draws, strict=True)]).T
    return Bounds(np.array(trials), (np.array(hits) + 0.5) / (np.array(draws) + 1), low, high, risk)


def _fisher_range(trials: int, hits: int, draws: int, tail: float) -> tuple[int, int]:
    """If both samples have one law, the student's share of all the hits is hypergeometric."""
    from scipy.stats import hypergeom

    def is_not_too_few(count: int) -> bool:
        return bool(hypergeom.cdf(count, trials + draws, count + hits, trials) > tail)

    def is_too_many(count: int) -> bool:
        return bool(hypergeom.sf(count - 1, trials + draws, count + hits, trials) <= tail)

    counts = range(trials + 1)
    return bisect_left(counts, True, key=is_not_too_few), bisect_left(counts, True, key=is_too_many) - 1
