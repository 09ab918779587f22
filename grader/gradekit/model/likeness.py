"""Judging any random result against the solution's own draws. docs/statistics.md gives the argument."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gradekit.model.calls import Raised
from gradekit.model.expectations import Mismatch, is_number
from gradekit.model.frequencies import Counts, Frequencies
from gradekit.model.show import show
from gradekit.model.traits import Sample


@dataclass(frozen=True)
class Event:
    """It happens if any of the facts holds, or else if each measure lies in its range."""

    text: str
    facts: Sequence[str] = ()
    ranges: Sequence[tuple[str, float, float]] = ()
    paired: bool = False  # whether to count, in its place, the pairs of calls that agree about it

    def count(self, sample: Sample) -> int:
        held = np.full(sample.size, not self.facts)
        for fact in self.facts:
            held[sample.facts.get(fact, [])] = True
        for name, low, high in self.ranges:
            held &= (low < sample.measures[name]) & (sample.measures[name] <= high)
        if self.paired:
            return int((held[:-1:2] == held[1::2]).sum())
        return int(held.sum())


def counts_of(events: Sequence[Event], results: Sequence[Any]) -> Counts:
    sample = Sample(results, wanted={name for event in events for name, _, _ in event.ranges})
    return np.array([event.count(sample) for event in events])


@dataclass(frozen=True)
class Likeness(Frequencies):
    events: Sequence[Event]
    raises: Sequence[str]  # the kinds of exception among the solution's draws
    summary: str  # of those draws

    def tolerates(self, raised: Raised) -> bool:
        return any(kind in raised.bases for kind in self.raises)

    def count(self, results: Sequence[Any]) -> Counts:
        return counts_of(self.events, results)

    def event(self, index: int) -> tuple[str, str]:
        event = self.events[index]
        if event.paired:
            return f"two calls in a row agreed on whether {event.text}", "pairs, which should be independent"
        return event.text, "calls"

    def verify(self, results: Sequence[Any]) -> None:
        try:
            super().verify(results)
        except Mismatch as mismatch:
            mismatch.reason = f"expected {self.summary}\nreturned {summary_of(results)}\n{mismatch.reason}"
            raise


def summary_of(results: Sequence[Any]) -> str:
    if all(is_number(result) and abs(result) < 1e100 for result in results):
        spread = np.std(results) if min(results) < max(results) else 0
        return f"results with mean {np.mean(results):.4g} and standard deviation {spread:.2g}"
    examples = (f"a {each.kind}" if isinstance(each, Raised) else show(each)[:100] for each in results[:3])
    return f"results such as {', '.join(examples)}"
