"""Comparing a check's answers with its expectations."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gradekit.model.calls import Answer, Raised
from gradekit.model.expectations import Mismatch
from gradekit.model.plan import Case, Check

PASSED = 0  # the signature of a case that passed


@dataclass(frozen=True)
class Failure:
    position: int  # of the case within its check
    reason: str = ""
    hint: str = ""
    raised: Raised | None = None
    changed: int | None = None
    printed: str = ""


@dataclass(frozen=True)
class Verdict:
    failure: Failure | None  # the first, which is the smallest
    signatures: Sequence[Any]  # for each case that was reached

    @property
    def wrong(self) -> int:
        return sum(signature != PASSED for signature in self.signatures)


def verdict_on(check: Check, answers: Sequence[Answer]) -> Verdict:
    first, signatures = None, []
    for position, (case, answer) in enumerate(zip(check.cases, answers, strict=False)):
        failure, signature = _judge(position, case, answer)
        first = first or failure
        signatures.append(signature)
    if first is None and len(answers) < len(check.cases):
        first = Failure(len(answers), "gave no answer")
    return Verdict(first, signatures)


def shortfall(check: Check, verdict: Verdict) -> int:
    """0 for a pass. Of two failures, the smaller got further, and so says more about the code."""
    if verdict.failure is None:
        return 0
    raised = verdict.failure.raised
    lacks_a_name = bool(raised and {"NameError", "NotImplementedError"}.intersection(raised.bases))
    return 1 + 2 * (len(check.cases) - verdict.signatures.count(PASSED)) + lacks_a_name


def _judge(position: int, case: Case, answer: Answer) -> tuple[Failure | None, Any]:
    for result in answer.results:
        if isinstance(result, Raised) and not case.expectation.tolerates(result):
            return Failure(position, raised=result, printed=answer.printed), result.kind[:40] or "stopped"
    if answer.changed is not None:
        return Failure(position, changed=answer.changed, printed=answer.printed), f"changed {answer.changed}"
    if len(answer.results) != case.call.repeat:
        return Failure(position, "gave the wrong number of answers"), "miscounted"
    try:
        case.expectation.verify(answer.results)
    except Mismatch as mismatch:
        signature = mismatch.signature
        if isinstance(signature, str):
            signature = zlib.crc32(signature.encode(errors="replace")) + 1
        return Failure(position, mismatch.reason, mismatch.hint, printed=answer.printed), signature
    return None, PASSED
