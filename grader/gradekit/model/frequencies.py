"""Judging random results by counting events. docs/statistics.md gives the argument."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gradekit.model.expectations import Expectation, Mismatch, Relation, differs
from gradekit.model.show import show
from gradekit.model.wire import freeze

Counts = NDArray[np.int64]

_SAME_LAW = 4.5  # standard deviations, within which two programs' counts are alike

NOT_CHANCE = "Chance does not explain this: correct code fails this case with probability below {risk:.1g}."


@dataclass(frozen=True)
class Bounds:
    """For each event: its independent trials, its probability, and the counts that are accepted."""

    trials: Counts
    p: NDArray[np.float64]
    low: Counts
    high: Counts
    risk: float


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
            raise Mismatch(reason, signature=self.signature(counts))

    def alike(self, first: Any, second: Any) -> bool:
        if not (isinstance(first, list) and isinstance(second, list)):
            return super().alike(first, second)
        # After this transform a count has variance 1, whatever its probability.
        one, other = (np.arcsin(np.sqrt(np.array(c) / self.bounds.trials)) for c in (first, second))
        return bool((np.abs(one - other) * np.sqrt(2 * self.bounds.trials)).max() < _SAME_LAW)

    def observe(self, results: Sequence[Any]) -> Any:
        return self.signature(self.count(results))

    def signature(self, counts: Counts) -> Any:
        return counts.tolist()

    def relate(self, results: Sequence[Any]) -> Iterator[Relation]:
        counts, bounds = self.count(results), self.bounds
        if len(results) > 1 and len({freeze(result) for result in results}) == 1:
            yield Relation(
                "every call gives the very same result",
                "Nothing varies from one call to the next. Each has to draw afresh: do not seed a generator, "
                "keep a result, or pick a value by a fixed rule.",
            )
        if counts[bounds.p == 0].any():
            yield Relation("something happens that has probability 0")
        if ((counts == 0) & (bounds.low > 0)).any():
            yield Relation("something that should happen often never does")


class Rarities(Frequencies):
    """Events that correct code all but never shows. A few calls tell whether one happens, not how often."""

    def signature(self, counts: Counts) -> Any:
        return sum(2**event for event in np.flatnonzero(counts > self.bounds.high).tolist())

    def relate(self, results: Sequence[Any]) -> Iterator[Relation]:
        return iter(())


@dataclass(frozen=True)
class Outcomes(Frequencies):
    values: Sequence[Any]

    def count(self, results: Sequence[Any]) -> Counts:
        position = {_label(value): index for index, value in enumerate(self.values)}
        counts = np.zeros(len(self.values), dtype=np.int64)
        for result in results:
            if (label := _label(result)) not in position:
                raise differs(f"one of {show(self.values)}, of type {type(self.values[0]).__name__}", result)
            counts[position[label]] += 1
        return counts

    def event(self, index: int) -> tuple[str, str]:
        return f"it returned {show(self.values[index])}", "calls"


def _label(value: Any) -> str:
    return show(int(value) if isinstance(value, float) and value.is_integer() else value)
