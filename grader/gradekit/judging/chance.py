"""Judging random results by counting events. docs/statistics.md gives the argument."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gradekit.judging.expect import Expectation, Mismatch, differs
from gradekit.judging.show import show

Counts = NDArray[np.int64]

NOT_CHANCE = "Chance does not explain this: correct code fails this case with probability below {risk:.1g}."


@lru_cache(maxsize=32)
def _log_choose(trials: int) -> NDArray[np.float64]:
    log_factorial = np.array([math.lgamma(count + 1) for count in range(trials + 1)])
    return np.asarray(log_factorial[-1] - log_factorial - log_factorial[::-1])


def binomial(trials: int, p: float) -> NDArray[np.float64]:
    """The probability of each count from 0 to `trials`."""
    counts = np.arange(trials + 1)
    if p <= 0 or p >= 1:
        return np.asarray(counts == (trials if p >= 1 else 0), dtype=float)
    return np.asarray(np.exp(_log_choose(trials) + counts * math.log(p) + (trials - counts) * math.log1p(-p)))


def allowed_counts(trials: int, least_p: float, most_p: float, risk: float) -> tuple[int, int]:
    """The range that a count leaves with probability at most `risk`, if its event has one in this range."""
    below = np.cumsum(binomial(trials, least_p)) <= risk / 2
    above = np.cumsum(binomial(trials, most_p)[::-1]) <= risk / 2
    return int(below.sum()), trials - int(above.sum())


@dataclass(frozen=True)
class Bounds:
    """For each event: its independent trials, its probability, and the counts that are accepted."""

    trials: Counts
    p: NDArray[np.float64]
    low: Counts
    high: Counts
    risk: float

    @classmethod
    def at(
        cls, risk: float, trials: ArrayLike, least_p: ArrayLike, most_p: ArrayLike | None = None
    ) -> "Bounds":
        """Bounds that correct code breaks with probability at most `risk`, over all the events together."""
        n, least, most = np.broadcast_arrays(trials, least_p, least_p if most_p is None else most_p)
        share = risk / max(int(((most > 0) & (least < 1)).sum()), 1)
        low, high = np.array([allowed_counts(*event, share) for event in zip(n, least, most, strict=True)]).T
        return cls(n.copy(), (least + most) / 2, low, high, risk)


@dataclass(frozen=True)
class Frequencies(Expectation):
    """Each event happens about as often as it should. Subclasses say what the events are."""

    bounds: Bounds

    def count(self, results: Sequence[Any]) -> Counts:
        """How often each event happened. Raises Mismatch if a result is malformed."""
        raise NotImplementedError

    def event(self, index: int) -> tuple[str, str]:
        """What happened and what its trials are, such as ("the die showed 6", "calls")."""
        raise NotImplementedError

    def verify(self, results: Sequence[Any]) -> None:
        counts, bounds = self.count(results), self.bounds
        excess = np.maximum(bounds.low - counts, counts - bounds.high)
        if (excess > 0).any():
            worst = int(np.argmax(excess / (bounds.high - bounds.low + 1)))
            happened, trials = self.event(worst)
            seen = f"{happened} in {counts[worst]:,} of {bounds.trials[worst]:,} {trials}"
            if bounds.p[worst] in (0, 1):
                reason = f"{seen}, but that has probability {bounds.p[worst]:g}."
            else:
                reason = (
                    f"{seen}.\nAbout {bounds.p[worst] * bounds.trials[worst]:,.0f} are expected, and "
                    f"anything from {bounds.low[worst]:,} to {bounds.high[worst]:,} is accepted.\n"
                    + NOT_CHANCE.format(risk=bounds.risk * 1.5)
                )
            raise Mismatch(reason, signature=counts.tolist())

    def alike(self, first: Any, second: Any) -> bool:
        if not (isinstance(first, list) and isinstance(second, list)):
            return super().alike(first, second)
        # After this transform a count has variance 1, whatever its probability.
        one, other = (np.arcsin(np.sqrt(np.array(c) / self.bounds.trials)) for c in (first, second))
        return bool((np.abs(one - other) * np.sqrt(2 * self.bounds.trials)).max() < 5)


@dataclass(frozen=True)
class _Outcomes(Frequencies):
    values: Sequence[Any]

    def count(self, results: Sequence[Any]) -> Counts:
        shown = [show(value) for value in self.values]
        counts = np.zeros(len(shown), dtype=np.int64)
        for result in results:
            if show(result) not in shown:
                raise differs(f"one of {show(self.values)}", result)
            counts[shown.index(show(result))] += 1
        return counts

    def event(self, index: int) -> tuple[str, str]:
        return f"it returned {show(self.values[index])}", "calls"


def outcomes(law: Mapping[Any, float], trials: int) -> "partial[Expectation]":
    """Repeated calls give independent draws of these small plain values, with these probabilities."""
    return partial(_outcomes, law, trials)


def _outcomes(law: Mapping[Any, float], trials: int, risk: float) -> Expectation:
    return _Outcomes(Bounds.at(risk, trials, list(law.values())), list(law))
