"""Comparing a check's answers with its expectations."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from gradekit.model.calls import Answer, Raised
from gradekit.model.expectations import Expectation, Mismatch
from gradekit.model.plan import Case, Check

PASSED = 0  # the signature of a case that passed
STOPPED = "stopped"  # and that of one which the grader ended


@dataclass(frozen=True)
class Failure:
    position: int  # of the case within its check
    signature: Any
    reason: str = ""
    hint: str = ""
    raised: Raised | None = None
    changed: int | None = None
    printed: str = ""
    results: Sequence[Any] = ()  # if they are what is wrong


@dataclass(frozen=True)
class Verdict:
    failures: Sequence[Failure]
    signatures: Sequence[Any]  # for each case that was reached

    @property
    def failure(self) -> Failure | None:
        """The first, which is the simplest."""
        return self.failures[0] if self.failures else None


def verdict_on(check: Check, answers: Sequence[Answer]) -> Verdict:
    reached = list(enumerate(zip(check.cases, answers, strict=False)))
    failures = {n: failure for n, (case, answer) in reached if (failure := _failure(n, case, answer))}
    if not failures:
        unanswered = [Failure(len(answers), "unanswered", "gave no answer")]
        return Verdict(unanswered if len(answers) < len(check.cases) else [], [PASSED] * len(reached))
    signatures = [
        failures[n].signature if n in failures else _passed(case, answer) for n, (case, answer) in reached
    ]
    return Verdict(list(failures.values()), signatures)


def _passed(case: Case, answer: Answer) -> Any:
    seen = case.expectation.observe(answer.results)
    return {PASSED: seen} if seen else PASSED


def has_failed(signature: Any) -> bool:
    """A random case that passed, beside others that failed, has {PASSED: what was observed}."""
    return signature != PASSED and not isinstance(signature, dict)


def observed(signature: Any) -> Any:
    return signature[PASSED] if isinstance(signature, dict) else signature


def shortfall(check: Check, verdict: Verdict) -> int:
    """0 for a pass. Of two failures, the smaller got further, and so says more about the code."""
    if verdict.failure is None:
        return 0
    raised = verdict.failure.raised
    lacks_a_name = bool(raised and {"NameError", "NotImplementedError"}.intersection(raised.bases))
    passed = len(verdict.signatures) - sum(f.position < len(verdict.signatures) for f in verdict.failures)
    return 1 + 2 * (len(check.cases) - passed) + lacks_a_name


def crash_in(results: Sequence[Any], expectation: Expectation) -> Raised | None:
    """The first exception that is not a result to verify."""
    return next(
        (each for each in results if isinstance(each, Raised) and not expectation.tolerates(each)), None
    )


def _failure(position: int, case: Case, answer: Answer) -> Failure | None:
    failure = partial(Failure, position, printed=answer.printed)
    if crash := crash_in(answer.results, case.expectation):
        return failure(crash.kind[:40] or STOPPED, raised=crash)
    if answer.changed is not None:
        return failure(f"changed {answer.changed}", changed=answer.changed)
    if len(answer.results) != case.call.repeat:
        return failure("miscounted", "gave the wrong number of answers")
    try:
        case.expectation.verify(answer.results)
    except Mismatch as mismatch:
        signature = mismatch.signature
        if isinstance(signature, str):  # only that of a crash is left as text
            signature = zlib.crc32(signature.encode(errors="replace")) + 1
        return failure(signature, mismatch.reason, mismatch.hint, results=answer.results)
    return None
