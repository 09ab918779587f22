"""Gradescope's export: a folder for each submission, and submission_metadata.yml beside them."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from gradekit.classroom.downloads.listing import inside, readable
from gradekit.classroom.roster import Student, Submission, submission_of
from gradekit.grading.walking import Item
from gradekit.model.errors import UsageError

METADATA = "submission_metadata.yml"


def is_gradescope(entries: dict[str, list[Item]]) -> bool:
    return METADATA in entries and entries[METADATA][0].file is not None


def read_gradescope(entries: dict[str, list[Item]]) -> Iterator[Submission]:
    from gradekit.classroom.downloads.metadata import records  # yaml is slow to import

    unclaimed = dict(entries)
    metadata = unclaimed.pop(METADATA)[0].file
    assert metadata
    try:
        with metadata.open() as stream:
            for name, record in records(stream):
                if students := _submitters(name, record):
                    unclaimed.pop(name, None)
                    submitted, score = _time(record.get(":created_at")), _score(record.get(":score"))
                    for row in _rows(name, students, entries.get(name), submitted):
                        yield replace(row, platform_score=score)
    except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise UsageError(f"{metadata.path}: {METADATA} cannot be read ({error})") from None
    for name, items in unclaimed.items():
        remark = f"{METADATA} does not say whose this is, or its entry there is damaged."
        yield submission_of(Student(readable(name), known=False), name, inside(items) or items, remark)


def _rows(
    name: str, students: list[Student], items: list[Item] | None, submitted: datetime | None
) -> Iterator[Submission]:
    group = [f"Group of {len(students)} ({name})."] if students[1:] else []
    for student in students:
        if items is None:
            problem = f"{METADATA} lists {name}, but the export has no such folder."
            yield Submission(student, name, problem=problem, remarks=tuple(group))
        else:
            yield replace(submission_of(student, name, inside(items) or items, *group), submitted=submitted)


def _submitters(entry: str, record: Any) -> list[Student]:
    people = record.get(":submitters") if isinstance(record, dict) else None
    students = []
    for person in people if isinstance(people, list) else []:
        details = person if isinstance(person, dict) else {}
        name, email, sid = (
            readable(str(details.get(key, ""))).strip() for key in (":name", ":email", ":sid")
        )
        students.append(Student(sid or email or entry, name, email, sid, known=bool(sid or email or name)))
    return students


def _score(text: Any) -> float | None:
    return float(text) if re.fullmatch(r"-?\d{1,9}(\.\d*)?", str(text)) else None


def _time(text: Any) -> datetime | None:
    from dateutil.parser import parse

    try:
        time = parse(text)
    except TypeError, ValueError, OverflowError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
