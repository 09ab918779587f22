"""A lower bound on the chance that a random mistake is caught.

Cases are independent, so the chances of slipping through each multiply. For a case of repeated calls, that
chance is binomial, given the probability of its most telling event. For any other, it is the probability
that one run passes. Each probability is bounded from fresh runs by Clopper and Pearson's exact interval, and
the chance that an interval is wrong is counted as a miss.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import scipy

from bayeslab.adapter import ADAPTER
from bayeslab_staff.assignment import ASSIGNMENT
from bayeslab_staff.catalogue import mistakes, plain_loops
from gradekit.authoring.assignment import Mistake
from gradekit.authoring.judges import judge_for
from gradekit.grading.judge import Judge
from gradekit.model.calls import RNG, Answer, read_answer
from gradekit.model.expectations import Mismatch
from gradekit.model.frequencies import Frequencies
from gradekit.model.plan import Case, Check
from gradekit.model.wire import Record
from gradekit.runtime.caller import Caller, Printed, seed_everything
from gradekit.runtime.program.loader import load
from gradekit.runtime.verdicts import PASSED, verdict_on

_DOUBT = 1e-5  # for each interval
_ENOUGH = 5e-4
_RUNS = {1: 25_000, 2: 550, 3: 150}  # what it takes to get there, by how many cases catch the mistake
# Only one long run catches each of these, and 25,000 of those take an hour. The audit tries 100.
ARGUED = {
    "gibbs_inference.capped": "no share of 1,000 counted states is below 1/1,000",
    "rejection_inference.capped": "all six counts would have to be next to multiples of 2000/7",
}


def is_statistical(mistake: Mistake) -> bool:
    task = next(task for task in _grader().plan.tasks if task.id == mistake.task)
    args = (arg for check in task.checks for case in check.cases for arg in case.call.args)
    draws_its_own = mistake.source.count("random.") > plain_loops().count("random.")
    return draws_its_own or any(isinstance(arg, Record) and arg.kind == RNG.kind for arg in args)


_OPEN = ExitStack()


@cache
def _grader() -> Judge:
    return _OPEN.enter_context(judge_for(ASSIGNMENT))  # one for each process, which ends with it


def _upper_limit(hits: int, trials: int) -> float:
    return float(scipy.stats.beta.isf(_DOUBT, hits + 1, trials - hits)) if hits < trials else 1


def binomial(trials: int, p: float) -> Any:
    return scipy.stats.binom.pmf(np.arange(trials + 1), trials, p)


class _Trials:
    """Runs one of our own mistakes in this process."""

    def __init__(self, program: str) -> None:
        loaded = load(program, _grader().plan.owners)
        self._caller = Caller(loaded, ADAPTER, seed_everything(1), Printed(1))

    def answers(self, case: Case, runs: int) -> Iterator[Answer]:
        return map(read_answer, self._caller.answers([case.call] * runs))

    def passes(self, check: Check, case: Case, runs: int) -> int:
        alone = replace(check, cases=[case])
        return sum(verdict_on(alone, [answer]).failure is None for answer in self.answers(case, runs))

    def binomial_miss(self, case: Case, expectation: Frequencies) -> float:
        def counts(runs: int) -> Any:
            return sum(expectation.count(answer.results) for answer in self.answers(case, runs))

        bounds = expectation.bounds

        def passing(event: int, p: float) -> float:
            return float(binomial(bounds.trials[event], p)[bounds.low[event] : bounds.high[event] + 1].sum())

        event = int(np.argmin([passing(e, p) for e, p in enumerate(counts(2) / (2 * bounds.trials))]))
        hits, trials = int(counts(10)[event]), 10 * int(bounds.trials[event])
        least, most = 1 - _upper_limit(trials - hits, trials), _upper_limit(hits, trials)
        too_many = binomial(bounds.trials[event], least)[: bounds.high[event] + 1].sum()
        too_few = binomial(bounds.trials[event], most)[bounds.low[event] :].sum()
        return float(min(too_many, too_few))


def power_of(mistake_id: str) -> float | None:
    """None if nothing about the mistake is random."""
    mistake, grader = next(m for m in mistakes() if m.id == mistake_id), _grader()
    if not is_statistical(mistake):
        return None
    submission = grader.runner.read_text(mistake.source)
    checks = next(task.checks for task in grader.plan.tasks if task.id == mistake.task)
    # A first run, in a worker, finds the cases that catch it without hanging.
    catching = [
        (check, case, signature)
        for check in checks
        for case, signature in zip(
            check.cases, grader.runner.try_check(submission, check).verdict.signatures, strict=False
        )
        if signature not in (PASSED, "stopped")
    ]
    trials = _Trials(submission.survey.program)
    if mistake_id in ARGUED:
        return float(any(trials.passes(check, case, 100) == 0 for check, case, _ in catching))
    miss, doubt, others = 1.0, 0.0, []
    with np.errstate(all="ignore"):
        for check, case, _ in catching:
            expectation = case.expectation
            one_trial_a_call = case.call.repeat > 1 and getattr(expectation, "length", 1) == 1
            if isinstance(expectation, Frequencies) and one_trial_a_call and miss > _ENOUGH:
                try:
                    if (part := trials.binomial_miss(case, expectation)) < 0.5:
                        miss, doubt = miss * part, doubt + 2 * _DOUBT
                        continue
                except Mismatch:
                    pass
            others.append((check, case))
        if miss > _ENOUGH:
            others.sort(key=lambda pair: trials.passes(pair[0], pair[1], 6))
        for check, case in others:
            if miss > _ENOUGH:
                runs = _RUNS[min(len(others), 3)]
                miss, doubt = miss * _upper_limit(trials.passes(check, case, runs), runs), doubt + _DOUBT
    return 1 - miss - doubt
