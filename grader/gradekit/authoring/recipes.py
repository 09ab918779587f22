"""Expectations that can be made only while the plan is built, from the solution or from the budget."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gradekit.authoring.events import telling_events
from gradekit.authoring.oracle import Oracle
from gradekit.authoring.ranges import binomial_bounds, fisher_bounds
from gradekit.model.calls import Call, Raised
from gradekit.model.comparisons import Raises, SameAnswer
from gradekit.model.errors import UsageError
from gradekit.model.expectations import Expectation, Mismatch, is_number
from gradekit.model.frequencies import Outcomes
from gradekit.model.likeness import Likeness, counts_of, summary_of
from gradekit.model.show import show
from gradekit.model.traits import Sample
from gradekit.model.wire import records_in
from gradekit.runtime.verdicts import crash_in

_FEWEST_REPEATS = 100
_PILOT_DRAWS = 1_000
_DRAWS_PER_REPEAT, _ENOUGH_DRAWS = 10, 20_000
_MORE_WITH_RNG = 20


@dataclass(frozen=True)
class Ingredients:
    call: Call
    risk: float  # this case's share of the false-failure budget
    oracle: Oracle
    seed: int

    def solutions_results(self, repeat: int, draw: int = 0) -> Sequence[Any]:
        """Each `draw` has random numbers of its own."""
        return self.oracle.results(replace(self.call, repeat=repeat), self.seed + draw)


@dataclass(frozen=True)
class Recipe:
    make: Callable[[Ingredients], Expectation]
    is_statistical: bool = False  # if so, it takes a share of the budget
    stated: Any = None  # what the author gave for it


def from_solution(expecting: Callable[[Any], Expectation], tries: int = 3) -> Recipe:
    """`expecting` is given the solution's answer, which is a Raised if that is an exception.

    The solution is asked `tries` times, in case its answer is random.
    """

    def make(given: Ingredients) -> Expectation:
        (answer,) = given.solutions_results(1)
        expectation = expecting(answer)
        for draw in range(1, tries + (_MORE_WITH_RNG if given.call.takes_rng else 0)):
            if not accepts(expectation, given.solutions_results(1, draw)):
                raise UsageError("the solution's answer varies. Expect like_solution() or outcomes(...)")
        return expectation

    return Recipe(make)


def accepts(expectation: Expectation, results: Sequence[Any]) -> bool:
    if crash_in(results, expectation):
        return False
    try:
        expectation.verify(results)
    except Mismatch, AssertionError:
        return False
    return True


def same_answer(answer: Any) -> Expectation:
    """What a bare call expects."""
    if isinstance(answer, Raised):
        return Raises(answer.kind, answer.message)
    if records := records_in(answer):
        raise UsageError(
            f"the solution returns {show(records[0])}, which is not plain data. Give an expectation"
        )
    return SameAnswer(answer)


def outcomes(law: Mapping[Any, float], trials: int | None = None) -> Recipe:
    """Repeated calls give independent draws of these small plain values, with these probabilities."""

    def make(given: Ingredients) -> Expectation:
        if trials not in (None, given.call.repeat):
            raise UsageError(f"outcomes has {trials} trials, but the call has repeat={given.call.repeat}")
        if not math.isclose(total := sum(law.values()), 1, abs_tol=1e-6) or min(law.values()) < 0:
            raise UsageError(f"outcomes needs probabilities that sum to 1, and these sum to {total:g}")
        bounds = binomial_bounds(given.risk, given.call.repeat, [float(p) for p in law.values()])
        if trials is None and len(law) > 1 and (bounds.high - bounds.low == given.call.repeat).all():
            raise UsageError(
                f"with repeat={given.call.repeat}, a constant would pass outcomes. Try repeat=1000"
            )
        return Outcomes(bounds, list(law))

    return Recipe(make, is_statistical=True, stated=[dict(law), trials])


def like_solution() -> Recipe:
    """Repeated calls give independent draws from the same law as the solution's, whatever that is."""

    def make(given: Ingredients) -> Expectation:
        repeat = given.call.repeat
        if repeat < _FEWEST_REPEATS:
            raise UsageError(
                f"like_solution() needs a call with repeat={_FEWEST_REPEATS} or more, such as 1000"
            )
        # The events are chosen on other draws than those that they are counted on. So the level is exact.
        pilot = given.solutions_results(_PILOT_DRAWS)
        results = given.solutions_results(max(min(repeat * _DRAWS_PER_REPEAT, _ENOUGH_DRAWS), repeat), draw=1)
        if opaque := [record for record in records_in(list(pilot)) if record.kind == "opaque"]:
            raise UsageError(f"the solution returns {show(opaque[0])}, which cannot be compared")
        sample = Sample(pilot)
        events = telling_events(sample)
        is_steady = all(event.count(sample) in (0, sample.size) for event in events)
        if is_steady and all(map(is_number, pilot)) and len(set(pilot)) > len(pilot) / 2:
            raise UsageError("the solution's results vary so little that it could be rounding. Rescale them")
        bounds = fisher_bounds(
            given.risk,
            trials=[repeat // 2 if event.paired else repeat for event in events],
            hits=counts_of(events, results).tolist(),
            draws=[len(results) // 2 if event.paired else len(results) for event in events],
        )
        raises = sorted({result.kind for result in (*pilot, *results) if isinstance(result, Raised)})
        return Likeness(bounds, events, raises, summary_of(results))

    return Recipe(make, is_statistical=True)
