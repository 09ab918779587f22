"""What runs inside autograder.zip, from its unpacked folder."""

import json
import math
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from gradekit.grading.judge import Judge
from gradekit.grading.results import results_json
from gradekit.grading.runner import CheckRunner
from gradekit.grading.settings import read_course
from gradekit.grading.upload import files_at
from gradekit.isolation.files import write_atomically
from gradekit.isolation.starting import Spawner
from gradekit.model.course import Course
from gradekit.model.grade import Grade
from gradekit.model.late import LatePolicy, Penalty
from gradekit.model.plan import priced
from gradekit.model.wire import thaw

_SECONDS_BETWEEN_RESULTS = 0.5  # those so far, in case the run is killed


def late_penalty(policy: LatePolicy, metadata_path: Path) -> Penalty:
    """From the time of submission, never the clock, so that a regrade gives the same score."""
    if not policy.percent_per_day:
        return Penalty()
    from dateutil.parser import isoparse

    metadata = json.loads(metadata_path.read_bytes())
    # A student's own deadline holds their extension. A group gets the latest among its members.
    usual = metadata["assignment"]["due_date"]
    deadlines = [
        (user.get("assignment") or {}).get("due_date") or usual for user in metadata.get("users") or [{}]
    ]
    return policy.penalty(isoparse(metadata["created_at"]), max(map(isoparse, deadlines)))


@contextmanager
def _judge(source: Path) -> Iterator[tuple[Judge, Course]]:
    plan, profiles = thaw((source / "plan.json").read_text("utf-8"))
    course = read_course(source / "course.toml", [task.id for task in plan.tasks])
    with Spawner(plan.imports) as spawner:
        runner = CheckRunner(priced(plan, course), course.limits, spawner)
        yield Judge(runner, lambda task_id, with_hidden: profiles[task_id][with_hidden]), course


def grade(source: Path) -> str:
    """Returns what went wrong in the grader, if anything did."""
    root, penalty, fault = source.parent, Penalty(), ""
    written_at = -math.inf

    def write(grade: Grade) -> None:
        text = results_json(replace(grade, fault=grade.fault or fault), penalty=penalty)
        write_atomically(root / "results" / "results.json", text)

    def write_now_and_then(grade: Grade) -> None:
        nonlocal written_at
        if time.monotonic() - written_at > _SECONDS_BETWEEN_RESULTS:
            write(grade)
            written_at = time.monotonic()

    with _judge(source) as (judge, course):
        try:
            penalty = late_penalty(course.late, root / "submission_metadata.json")
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            fault = f"The late policy could not be applied.\n{traceback.format_exc()}"
        write(final := judge.grade(files_at(root / "submission"), write_now_and_then))
    return final.fault or fault


def rehearse(source: Path) -> str:
    with _judge(source) as (judge, _):
        print("Student code is confined by:", ", ".join(judge.runner.jobs.guards()))
        result = judge.grade_text(judge.plan.solution)
    failed = [f"{check.number}: {check.output}" for check in result.checks if check.status != "passed"]
    return result.fault or (f"The solution fails check {failed[0]}" if failed else "")


if __name__ == "__main__":
    commands: dict[str, Callable[[Path], str]] = {"grade": grade, "rehearse": rehearse}
    sys.exit(commands[sys.argv[1]](Path.cwd()) or None)
