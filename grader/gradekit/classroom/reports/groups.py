"""The students who fail a task in the same way."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from gradekit.classroom.adjustments import GroupNote
from gradekit.classroom.reports.failings import Failing, failings_of
from gradekit.classroom.reports.rows import Row
from gradekit.classroom.scheme import Scheme
from gradekit.model.grade import CheckResult, Grade


@dataclass(frozen=True)
class Group:
    example: Failing  # that of its first member
    note: GroupNote
    members: list[Row] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.note.name or self.example.title


class Groups:
    """Each failing task of a student is in one. Wrong answers that nobody shares go by their pattern."""

    def __init__(self, scheme: Scheme, rows: Sequence[Row], notes: Mapping[str, GroupNote]) -> None:
        self._scheme, self._notes = scheme, notes
        self._sizes = Counter(failing.group for row in rows for failing in row.failings)
        self._by_id: dict[str, Group] = {}
        for row in rows:
            for failing in map(self._placed, row.failings):
                note = notes.get(failing.group, GroupNote())
                self._by_id.setdefault(failing.group, Group(failing, note)).members.append(row)

    def commonest_first(self) -> list[Group]:
        return sorted(self._by_id.values(), key=lambda group: -len(group.members))

    def of(self, row: Row) -> list[Group]:
        return [self._by_id[self._placed(failing).group] for failing in row.failings]

    def notices(self) -> list[str]:
        empty = [group for group in self._notes if group not in self._by_id]
        return [f"The adjustments name groups that nobody is in: {', '.join(empty)}."] if empty else []

    def with_hints(self, grade: Grade) -> Grade:
        """With the staff's hint for each group, on the first check of that task that failed."""
        if not self._notes:
            return grade
        failings = map(self._placed, failings_of(grade, self._scheme.extra_credit))
        hints = {each.check: self._notes.get(each.group, GroupNote()).hint for each in failings}

        def hinted(check: CheckResult) -> CheckResult:
            hint = hints.get(check.number)
            return (
                replace(check, output=f"{check.output}\nHint: From course staff: {hint}") if hint else check
            )

        return replace(grade, checks=tuple(map(hinted, grade.checks)))

    def _placed(self, failing: Failing) -> Failing:
        if failing.kind != "wrong answers" or self._sizes[failing.group] > 1 or failing.group in self._notes:
            return failing
        title = "gave wrong answers with this pattern" if failing.advice else "gave other wrong answers"
        return replace(failing, kind="alike", title=title)
