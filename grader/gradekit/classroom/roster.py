"""Who handed in what."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from gradekit.classroom.downloads.listing import inside, readable
from gradekit.grading.walking import Item, UploadedFile

FOLDER, CANVAS, MOODLE, GRADESCOPE = "folder", "Canvas export", "Moodle export", "Gradescope export"

_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f/\\:*?"<>|\u202a-\u202e\u2066-\u2069]|^[. ]|[. ]$')


@dataclass(frozen=True, slots=True)
class Student:
    id: str  # no two rows of a class share it
    name: str = ""
    email: str = ""
    sis_id: str = ""  # the school's own number or login
    canvas_id: str = ""
    known: bool = True  # whether the export says who this is, beyond doubt
    moodle_id: str = ""  # the participant's number in this assignment
    login: str = ""  # Canvas's SIS Login ID


@dataclass(frozen=True, slots=True)
class Submission:
    """One row of the gradebook. The members of a group have one each, with the same files."""

    student: Student
    entry: str  # its name in the export
    files: tuple[UploadedFile, ...] = ()
    problem: str = ""  # why there are no files
    remarks: tuple[str, ...] = ()  # for staff
    submitted: datetime | None = None
    marked_late: bool = False
    platform_score: float | None = None  # what Gradescope gave it
    folder: str = ""  # its folder in OUT/students
    attachment: str = ""  # Canvas's number for its latest file
    source: str = ""  # the kind of download that it came in
    is_added: bool = False  # whether that download was added to the class
    upload: str = ""  # a digest of its files
    arrival: int = 0  # of two uploads by one student, the one that was first seen later has the higher
    is_absent: bool = False  # whether it stands for someone on the roster who handed in nothing


@dataclass(frozen=True)
class Roster:
    kind: str  # such as "Canvas export"
    submissions: tuple[Submission, ...]


def submission_of(student: Student, entry: str, items: Sequence[Item], *remarks: str) -> Submission:
    """The paths of `items` start inside the student's upload."""
    files = tuple(replace(item.file, name=_path(item)) for item in items if item.file)
    skipped = list(dict.fromkeys(f"{_path(item)} {item.problem}." for item in items if item.problem))[:3]
    if files:
        return Submission(student, readable(entry), files, remarks=(*remarks, *skipped))
    return Submission(student, readable(entry), (), " ".join(skipped) or "The folder is empty.", remarks)


def stray(name: str, items: Sequence[Item], platform: str) -> Submission:
    remark = f"This is not a name that {platform} gives, so whose it is is unknown."
    return submission_of(Student(readable(name), known=False), name, inside(items) or items, remark)


def _path(item: Item) -> str:
    return readable("/".join(item.parts))


def roster_of(kind: str, submissions: Iterable[Submission]) -> Roster:
    """Give each row an id and a folder of its own, and put the rows in order."""
    rows = sorted(submissions, key=lambda row: (_natural(row.student.id), row.student.id, row.entry))
    claims = Counter(row.student.id for row in rows)
    ids, folders = set(claims), set[str]()
    distinct = []
    for row in rows:
        if claims[shared := row.student.id] > 1:
            own = next(f"{shared}~{n}" for n in range(1, 2 * len(rows)) if f"{shared}~{n}" not in ids)
            ids.add(own)
            remark = f"{claims[shared]} submissions have the id {shared}; this one is {row.entry}."
            student = replace(row.student, id=own, known=False)
            row = replace(row, student=student, remarks=(*row.remarks, remark))
        folder = _folder(row.student.id, folders)
        folders.add(folder.casefold())
        distinct.append(replace(row, folder=folder))
    return Roster(kind, tuple(distinct))


def _natural(text: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold())


def _folder(student_id: str, taken: set[str]) -> str:
    """The id itself, unless a disk would refuse it or, ignoring case as macOS does, take it for another."""
    safe = _UNSAFE.sub("_", student_id).encode()[:200].decode(errors="ignore")
    if safe == student_id and safe and safe.casefold() not in taken:
        return safe
    mark = student_id.encode()
    while (folder := f"{safe}-{hashlib.sha256(mark).hexdigest()[:8]}").casefold() in taken:
        mark += b"+"
    return folder
