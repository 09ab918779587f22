"""A grade in Gradescope's results.json format."""

import io
import unittest
from typing import Any

from gradescope_utils.autograder_utils import decorators
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

from gradekit.model.grade import CheckResult, Grade
from gradekit.model.late import Penalty

NO_PENALTY = Penalty()
GRADER_FAULT = (
    "The grader itself failed. This is not your mistake, and the score is not your grade. Tell the staff."
)


def final_score(grade: Grade, penalty: Penalty = NO_PENALTY, adjustment: float = 0) -> float:
    return round(max(penalty.applied_to(grade.score) + adjustment, 0), 4)


class _Replay(unittest.TestCase):
    """A finished check, in the form that gradescope-utils reads."""

    def __init__(self, result: CheckResult) -> None:
        def replay() -> None:
            print(result.output, end="")

        for decorator in (
            decorators.weight(result.max_score),
            decorators.number(result.number),
            decorators.tags(result.task),
            decorators.visibility("after_published" if result.hidden else "visible"),
        ):
            replay = decorator(replay)
        replay.__score__ = result.score  # type: ignore[attr-defined]
        replay.__doc__ = f"{result.task}: {result.title}"
        self.replay = replay
        super().__init__("replay")


def results_json(
    grade: Grade,
    *,
    penalty: Penalty = NO_PENALTY,
    adjustment: float = 0,
    comment: str = "",
    total: float | None = None,
) -> str:
    """`total` is one that staff have set."""

    def finish(results: dict[str, Any]) -> None:
        # The running time depends on hidden checks, and would make equal grades differ.
        del results["execution_time"], results["leaderboard"]
        for test, check in zip(results["tests"], grade.checks, strict=True):
            test.update(status="passed" if check.status == "passed" else "failed", output_format="text")
            if check.status == "failed" and not check.max_score:
                # Gradescope has no status for extra credit that was not earned, and shows "failed" in red.
                del test["status"]
                test["name"] += ", not earned"
        results["score"] = final_score(grade, penalty, adjustment) if total is None else total
        results["output"] = "\n\n".join(filter(None, _summary(grade, penalty, adjustment, comment)))
        results["output_format"] = "text"  # otherwise Gradescope reads it as HTML
        if grade.fault:
            results["extra_data"] = {"grader_fault": True}

    stream = io.StringIO()
    runner = JSONTestRunner(stream=stream, stdout_visibility="hidden", post_processor=finish)
    runner.run(unittest.TestSuite(map(_Replay, grade.checks)))
    return stream.getvalue()


def _summary(grade: Grade, penalty: Penalty, adjustment: float, comment: str) -> list[str]:
    """Students see this at once, so it draws on public checks alone."""
    public = [check for check in grade.checks if not check.hidden]
    earned, possible = sum(c.score for c in public if c.max_score), sum(c.max_score for c in public)
    tally = (
        f"Graded {grade.file}. Public checks: {earned:g} of {possible:g} points. Hidden checks, worth "
        f"{grade.max_score - possible:g} more, are shown when grades are published."
    )
    return [
        GRADER_FAULT if grade.fault else "",
        grade.refusal or (tally if grade.file else ""),
        *grade.notes,
        penalty.explanation,
        f"The staff adjusted your total by {adjustment:+g}." if adjustment else "",
        comment,
    ]
