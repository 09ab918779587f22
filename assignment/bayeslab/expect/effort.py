"""Signs that a sampler did less work than it was asked to, or other work. A wide range would hide these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from bayeslab.expect.samples import Samples
from bayeslab.expect.tables import aligned_distribution
from bayeslab.table import Array
from gradekit import Expectation, Mismatch
from gradekit.model.expectations import Relation, close
from gradekit.model.frequencies import Counts, Rarities
from gradekit.model.show import show

_TOO_FAR = Relation(
    "the chain gets further, or is counted later, than its number of sweeps allows",
    "There are too many sweeps that are not counted. Do not thin the chain, and keep any burn-in to a fifth "
    "of num_iterations, however short the run.",
)


@dataclass(frozen=True)
class Sign(Rarities):
    """Something that a correct sampler's table all but never shows."""

    variables: Sequence[str]
    shape: tuple[int, ...]
    text: str
    limit: float
    meaning: ClassVar[Relation]

    def shows(self, p: Array) -> bool:
        raise NotImplementedError

    def count(self, results: Sequence[Any]) -> Counts:
        tables = (aligned_distribution(result, self.variables, self.shape) for result in results)
        return np.array([sum(map(self.shows, tables))])

    def event(self, index: int) -> tuple[str, str]:
        return self.text, "calls"

    def relate(self, results: Sequence[Any]) -> Iterator[Relation]:
        self.count(results)  # which raises for a malformed result
        yield self.meaning


class Lingers(Sign):
    """A variable has the value 0 for more than this share of the time."""

    meaning = Relation(
        "a sweep leaves some variable as it was",
        "Each iteration has to update every unobserved variable, and to keep the results.",
    )

    def shows(self, p: Array) -> bool:
        return any(p.take(0, axis).sum() > self.limit for axis in range(p.ndim))


class Overshoots(Sign):
    """The variable has a value above this."""

    meaning = _TOO_FAR

    def shows(self, p: Array) -> bool:
        return bool(p[int(self.limit) + 1 :].any())


class StartsLate(Sign):
    """The variable has no value as low as this."""

    meaning = _TOO_FAR

    def shows(self, p: Array) -> bool:
        return not p[: int(self.limit) + 1].any()


class Scatters(Sign):
    """The variable has more than this many values besides 0."""

    meaning = Relation(
        "the counts come from more than one chain", "Run a single chain, from init to the end."
    )

    def shows(self, p: Array) -> bool:
        return bool(np.count_nonzero(p[1:]) > self.limit)


class Coarse(Sign):
    """Every value that came up has more than this share."""

    meaning = Relation(
        "the shares are too coarse for the number of sweeps",
        "A long run counts too few states. Apart from a short burn-in, the state after every sweep counts.",
    )

    def shows(self, p: Array) -> bool:
        return bool(p[p > 0].min() > self.limit)


@dataclass(frozen=True)
class WholeDraws(Expectation):
    """Shares of exactly this many draws. The number is prime, so no smaller one gives the same shares."""

    variable: str
    size: int
    draws: int

    def compare(self, value: Any) -> None:
        p = aligned_distribution(value, [self.variable], (self.size,))
        if not close(p, np.round(p * self.draws) / self.draws).all():
            raise Mismatch(
                f"every draw agrees with the evidence, so each share is a count divided by {self.draws:,}\n"
                f"returned {show(p.tolist())}, which no such counts give",
                "Make exactly num_samples draws, and divide by the number of those that are kept.",
                signature="no count",
            )


@dataclass(frozen=True)
class ManyDifferent(Rarities, Samples):
    """So many draws that, unless some are copies of others, more than `few` joint values come up."""

    few: int

    def count(self, results: Sequence[Any]) -> Counts:
        different = np.unique(np.array(list(self.columns(results).values())), axis=1).shape[1]
        return np.array([int(different <= self.few)])

    def relate(self, results: Sequence[Any]) -> Iterator[Relation]:
        yield Relation("many of the draws are copies of others")

    def event(self, index: int) -> tuple[str, str]:
        return f"no more than {self.few:,} of the draws were different from each other", "calls"
