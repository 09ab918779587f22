"""One class, from its download, those that were added to it, and the roster."""

from collections.abc import Sequence
from dataclasses import replace

from gradekit.classroom.directory import Directory
from gradekit.classroom.enrolment import with_enrolment
from gradekit.classroom.roster import FOLDER, Student, Submission, roster_of


def all_handed_in(
    earlier: Sequence[Submission], download: Sequence[Submission], add: bool
) -> list[Submission]:
    """A download is added to the earlier ones, or else takes the place of the one that was not added."""
    arrivals = {(each.student.id, each.upload): each.arrival for each in earlier}
    now = max(arrivals.values(), default=0) + 1
    new = [
        replace(each, is_added=add, arrival=arrivals.get((each.student.id, each.upload), now))
        for each in download
    ]
    repeated = {(each.student.id, each.upload) for each in new}
    added = [
        each for each in earlier if each.is_added and not (add and (each.student.id, each.upload) in repeated)
    ]
    if add:
        return [*(each for each in earlier if not each.is_added), *added, *new]
    return [*new, *added]


def merged(handed_in: Sequence[Submission], people: Sequence[Student] | None) -> tuple[Submission, ...]:
    """A row for each student, with their latest upload. Raises ValueError if they cannot be matched up."""
    kind = handed_in[0].source
    # What staff add in a folder may be named by anything that tells whose it is, such as an email.
    by_label = [each for each in handed_in if each.is_added and each.source == FOLDER]
    by_id: dict[str, Submission] = {}
    for each in handed_in:
        if not (each.is_added and each.source == FOLDER):
            by_id[each.student.id] = _later(by_id.get(each.student.id), each)
    rows = list(by_id.values()) if people is None else with_enrolment(list(by_id.values()), people, kind)

    directory = Directory(row.student for row in rows)
    positions = {row.student: position for position, row in enumerate(rows)}
    for each in by_label:
        student = directory.find(each.student.id) or each.student
        if student in positions:
            before = rows[positions[student]]
            rows[positions[student]] = _later(
                before, replace(each, student=student, attachment=before.attachment)
            )
        else:
            positions[student] = len(rows)
            rows.append(each)
    return roster_of(kind, rows).submissions


def _later(first: Submission | None, second: Submission) -> Submission:
    if first is None or not first.files:
        return second
    if not second.files:
        return first
    if first.submitted and second.submitted and first.submitted != second.submitted:
        keeps_first = first.submitted > second.submitted
    elif first.attachment and second.attachment and first.attachment != second.attachment:
        keeps_first = float(first.attachment) > float(second.attachment)
    else:
        keeps_first = first.arrival >= second.arrival
    kept, other = (first, second) if keeps_first else (second, first)
    if kept.upload == other.upload:
        return first if first.submitted or first.source != second.source else kept
    return replace(kept, remarks=(*kept.remarks, f"This replaces an earlier upload, {other.entry}."))
