"""A lower bound on the chance that a random mistake is caught.

Cases are independent, so the chances of slipping through each multiply. For a case of repeated calls, that
chance is binomial, given the probability of its most telling event. For any other, it is the probability
that one run passes. Each probability is bounded from fresh runs by Clopper and Pearson's exact interval, and
the chance that an interval is wrong is counted as a miss.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import optimize
from scipy.stats import beta, binom

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.catalogue import Mistake
from gradekit.authoring.judges import judge_for
from gradekit.grading.runner import CheckRunner
from gradekit.model.calls import Answer, Call, load_adapter, read_answer
from gradekit.model.expectations import Mismatch
from gradekit.model.frequencies import Bounds, Counts, Frequencies, Outcomes
from gradekit.model.likeness import Likeness
from gradekit.model.plan import Case, Check, Plan
from gradekit.runtime.caller import Caller, Printed, seed_everything
from gradekit.runtime.program.loader import load
from gradekit.runtime.verdicts import STOPPED, crash_in, verdict_on

ENOUGH_POWER = 0.999
_DOUBT = 1e-5  # for each interval
_SMALL_MISS = 5e-4
_RUNS = {1: 25_000, 2: 550, 3: 150}  # what it takes to get there, by how many cases catch the mistake
_RUNS_IF_ARGUED = 100
_SINGLE_CALLS = 200


def _upper_limit(hits: Any, trials: Any) -> Any:
    return np.where(hits < trials, beta.isf(_DOUBT, hits + 1, np.maximum(trials - hits, 1)), 1)


def _misses(bounds: Bounds, runs: Counts) -> Any:
    """For each event, a bound on the chance that its count is accepted, from its counts in these runs."""
    hits, trials = runs.sum(axis=0), len(runs) * bounds.trials
    least, most = 1 - _upper_limit(trials - hits, trials), _upper_limit(hits, trials)
    not_too_many = binom.cdf(bounds.high, bounds.trials, least)
    not_too_few = binom.sf(bounds.low - 1, bounds.trials, most)
    return np.minimum(not_too_many, not_too_few)


def smallest_shift(bounds: Bounds) -> tuple[float, float]:
    """Of the event nearest to one half: its probability, and the least change in it that is caught."""
    event = int(np.where(bounds.trials == bounds.trials.max(), np.abs(bounds.p - 0.5), 1).argmin())
    p = float(bounds.p[event])

    def excess(other: float) -> float:
        below, up_to = binom.cdf([bounds.low[event] - 1, bounds.high[event]], bounds.trials[event], other)
        return float(up_to - below) - (1 - ENOUGH_POWER)

    shifts = [abs(optimize.brentq(excess, p, end) - p) for end in (0, 1) if excess(end) < 0 < excess(p)]
    return p, max(shifts, default=math.inf)


class _Trials:
    """Runs one of the author's own mistakes in this process."""

    def __init__(self, plan: Plan, program: str) -> None:
        adapter = load_adapter(plan.imports.adapter)
        self._caller = Caller(load(program, plan.owners), adapter, seed_everything(1), Printed(math.inf))

    def answers(self, call: Call, runs: int) -> Iterator[Answer]:
        for _ in range(runs):
            yield read_answer(next(self._caller.answers([call])))

    def passes(self, check: Check, case: Case, runs: int) -> int:
        alone = replace(check, cases=[case])
        return sum(verdict_on(alone, [answer]).failure is None for answer in self.answers(case.call, runs))

    def miss_of_repeats(self, case: Case) -> float:
        """For a case whose calls are its trials. 1 for any other."""
        expected = case.expectation
        if not isinstance(expected, Frequencies) or not 1 < expected.bounds.trials.max() <= case.call.repeat:
            return 1
        singles = self.answers(replace(case.call, repeat=1), _SINGLE_CALLS)
        sound = sum(_counts(expected, answer) is not None for answer in singles)
        if sound < _SINGLE_CALLS:  # one crash or malformed result fails the case
            return float(_upper_limit(sound, _SINGLE_CALLS) ** case.call.repeat)

        counts = [_counts(expected, answer) for answer in self.answers(case.call, 12)]
        if any(each is None for each in counts):
            return 1
        # Two runs pick the event, and the other ten measure it.
        runs = np.array(counts)
        event = _misses(expected.bounds, runs[:2]).argmin()
        return float(_misses(expected.bounds, runs[2:])[event])


def _counts(expected: Frequencies, answer: Answer) -> Counts | None:
    crashed = crash_in(answer.results, expected)
    with suppress(Mismatch):
        return None if crashed or answer.changed is not None else expected.count(answer.results)
    return None


def powers(assignment: Assignment, batch: Sequence[Mistake]) -> dict[str, float]:
    """By id, for those of the mistakes about which something is random."""
    found, usual_draws = {}, assignment.answers()[0].count("random.")
    with judge_for(assignment) as judge, np.errstate(all="ignore"):
        checks = {task.id: task.checks for task in judge.plan.tasks}
        for mistake in batch:
            draws_its_own = mistake.source.count("random.") > usual_draws
            if draws_its_own or any(check.is_random for check in checks[mistake.task]):
                found[mistake.id] = _power(judge.runner, mistake, checks[mistake.task])
    return found


def _power(runner: CheckRunner, mistake: Mistake, checks: Sequence[Check]) -> float:
    submission = runner.read_text(mistake.source)
    # A first run, in a worker, finds the cases that catch it without hanging.
    verdicts = [runner.try_check(submission, check).verdict for check in checks]
    catching = [
        (check, check.cases[failure.position])
        for check, verdict in zip(checks, verdicts, strict=True)
        for failure in verdict.failures
        if failure.signature != STOPPED
    ]
    if not catching:
        return math.nan if any(verdict.failure for verdict in verdicts) else 0
    trials = _Trials(runner.plan, submission.survey.program)
    if mistake.argued:
        return float(any(trials.passes(check, case, _RUNS_IF_ARGUED) == 0 for check, case in catching))

    miss, doubt, others = 1.0, 0.0, []
    for check, case in catching:
        part = trials.miss_of_repeats(case) if miss > _SMALL_MISS else 1
        if part < 0.5 or isinstance(case.expectation, (Likeness, Outcomes)):
            miss, doubt = miss * part, doubt + (2 * _DOUBT if part < 1 else 0)
        else:
            others.append((check, case))
    if miss > _SMALL_MISS:
        others.sort(key=lambda pair: trials.passes(pair[0], pair[1], 6))
    for check, case in others:
        if miss > _SMALL_MISS:
            runs = _RUNS[min(len(others), 3)]
            miss, doubt = miss * _upper_limit(trials.passes(check, case, runs), runs), doubt + _DOUBT
    return max(float(1 - miss - doubt), 0)
