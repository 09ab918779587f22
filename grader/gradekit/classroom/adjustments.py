"""What staff have decided: extensions, points, marks, comments, and words for groups of students."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from gradekit.classroom.roster import Student, Submission
from gradekit.classroom.scheme import Scheme
from gradekit.model.grade import STAFF_MARK, CheckResult, Grade
from gradekit.model.late import LatePolicy, Penalty, shown_time


@dataclass(frozen=True)
class Adjustment:
    points: float = 0
    comment: str = ""
    extension: timedelta | datetime | None = None  # more time, or a new deadline
    submitted: datetime | None = None
    accept_lower: bool = False  # whether a total below Gradescope's may be uploaded
    scores: tuple[tuple[str, float], ...] = ()  # each task whose score is set, with that score
    total: float | None = None  # if that is set
    rows: tuple[int, ...] = field(default=(), compare=False)  # those that give points or a total

    @property
    def is_by_hand(self) -> bool:
        return bool(self.points or self.scores) or self.total is not None

    @property
    def extension_in_words(self) -> str:
        if isinstance(self.extension, datetime):
            return f"until {shown_time(self.extension)}"
        if not self.extension:
            return ""
        days = self.extension / timedelta(days=1)
        amount, unit = (days, "day") if days.is_integer() else (days * 24, "hour")
        return f"of {amount:g} {unit}" + ("" if amount == 1 else "s")

    def marked(self, scheme: Scheme, grade: Grade) -> Grade:
        """With a hidden row for each written task, and for the difference that each set score makes."""
        scores, automatic, rows = dict(self.scores), grade.by_task(), []
        for task, worth in scheme.worth.items():
            row = CheckResult(task, "staff", STAFF_MARK, True, 0, 0, "passed")
            if task in scheme.manual and task in scores:
                rows.append(replace(row, score=scores[task], max_score=worth))
            elif task in scheme.manual:
                rows.append(replace(row, max_score=worth, status="pending", output="Not marked yet."))
            elif task in scores:
                given = automatic.get(task, (0, 0))[0]
                output = f"The checks gave {given:g}, and staff set this task's score to {scores[task]:g}."
                rows.append(replace(row, score=round(scores[task] - given, 4), output=output))
        return replace(grade, checks=(*grade.checks, *rows))

    def penalty(self, policy: LatePolicy, submission: Submission) -> Penalty:
        submitted = self.submitted or submission.submitted
        if policy.due is None or submitted is None:
            return Penalty()
        if isinstance(self.extension, datetime):
            return policy.penalty(submitted, self.extension)
        return policy.penalty(submitted, policy.due + (self.extension or timedelta()))


@dataclass(frozen=True)
class GroupNote:
    name: str = ""
    hint: str = ""


@dataclass(frozen=True)
class Adjustments:
    by_id: Mapping[str, Adjustment] = field(default_factory=dict)
    unused_columns: tuple[str, ...] = ()
    awaited: Mapping[str, Adjustment] = field(
        default_factory=dict
    )  # extensions for those not in the class yet
    groups: Mapping[str, GroupNote] = field(default_factory=dict)

    def of(self, student: Student) -> Adjustment:
        return self.by_id.get(student.id, Adjustment())


def lateness_notices(
    policy: LatePolicy, submissions: Sequence[Submission], adjustments: Adjustments
) -> list[str]:
    """What keeps the late policy, or an extension, from having its effect."""
    if not policy.percent_per_day:
        if any(each.extension for each in adjustments.by_id.values()):
            return ["The extensions change nothing, because the late policy in course.toml is off."]
        return []
    if policy.due is None:
        return ["No late penalty is applied: the late policy is on, but course.toml gives no late.due."]
    untimed = [s for s in submissions if s.files and not (s.submitted or adjustments.of(s.student).submitted)]
    if not untimed:
        return []
    return [
        f"No late penalty is applied to {len(untimed)} of {len(submissions)} students: the export does "
        "not say when they submitted. A 'submitted' column in the adjustments can."
    ]


def extension_notices(submissions: Sequence[Submission], adjustments: Adjustments) -> list[str]:
    absent = {each.student.id: adjustments.of(each.student) for each in submissions if each.is_absent}
    waiting = [
        f"{label} ({each.extension_in_words})"
        for label, each in {**absent, **adjustments.awaited}.items()
        if each.extension and not each.is_by_hand
    ]
    return (
        [f"These have an extension, and have handed in nothing yet: {', '.join(waiting)}."] if waiting else []
    )
