"""Who is enrolled, from a platform's gradebook, and which of them handed in what."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from anyascii import anyascii

from gradekit.classroom.directory import loosely
from gradekit.classroom.roster import CANVAS, FOLDER, MOODLE, Student, Submission
from gradekit.classroom.spreadsheet import column_among, read_sheet
from gradekit.model.errors import UsageError

_COLUMNS = {
    "name": ("student", "full name", "student name"),
    "first": ("first name", "given name"),
    "last": ("last name", "surname", "family name"),
    "id": (),
    "identifier": (),
    "sis_id": ("sid", "sis user id", "id number", "student id"),
    "login": ("sis login id", "username"),
    "email": ("email address",),
    "role": (),
}
_TEST_STUDENT = ["student", "test"]  # Canvas's own
_ABSENT = "Nothing was handed in."


def read_enrolment(path: Path) -> list[Student]:
    try:
        rows = read_sheet(path, _is_header)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None
    if not rows:
        raise UsageError(
            f"{path}: found no header row with a name and an id or email. "
            "Give the gradebook as Canvas, Gradescope or Moodle exports it."
        )
    columns = [column_among(title, _COLUMNS) for title in rows[0][1]]
    is_canvas = (
        {"id", "login"} <= set(columns) or {"id", "sis_id"} <= set(columns) or rows[0][1][0] == "Student"
    )
    # Of two columns with one name the first counts: the later ones are assignments.
    records = (dict(reversed(list(zip(columns, texts, strict=False)))) for _, texts in rows[1:])
    people = (
        _person(record, is_canvas) for record in records if record.get("role", "").lower() in ("", "student")
    )
    # A row with no id or email, such as Canvas's Points Possible, is nobody's.
    return list(dict.fromkeys(each for each in people if each.id and _words(each.name) != _TEST_STUDENT))


def _is_header(cells: Sequence[str]) -> bool:
    columns = {column_among(title, _COLUMNS) for title in cells}
    return bool(columns & {"name", "last"} and columns & {"id", "identifier", "sis_id", "login", "email"})


def _person(record: Mapping[str, str], is_canvas: bool) -> Student:
    cell = defaultdict(str, record)
    name = cell["name"] or f"{cell['first']} {cell['last']}".strip()
    canvas_id = loosely(cell["id"]) if is_canvas else ""
    sis_id = cell["sis_id"] or ("" if is_canvas else cell["id"])
    email = cell["email"] or (cell["login"] if "@" in cell["login"] else "")
    moodle_id = re.sub(r"\D", "", cell["identifier"])
    label = sis_id or email or cell["login"] or canvas_id or moodle_id
    return Student(label, name, email, sis_id, canvas_id, moodle_id=moodle_id, login=cell["login"])


def with_enrolment(
    submissions: Sequence[Submission], people: Sequence[Student], kind: str
) -> list[Submission]:
    """Each submission with what the roster knows of its student, and then a row for each absentee.

    Raises ValueError if the roster seems to be another class's.
    """
    index: dict[tuple[str, str], set[Student]] = defaultdict(set)
    for person in people:
        for key in (*_keys(person), _letters_key(person)):
            index[key].add(person)
    fits = [_fitting(each, index) for each in submissions]
    if (strangers := fits.count([])) > max(len(fits) / 2, 1):
        raise ValueError(
            f"{strangers} of the {len(fits)} who handed in are not on this roster. Is it this class's?"
        )

    claims = Counter(person for found in fits for person in found)
    rows, matched = [], set()
    for each, found in zip(submissions, fits, strict=True):
        if len(found) == 1 and claims[found[0]] == 1:
            matched.add(found[0])
            rows.append(replace(each, student=_joined(each.student, found[0])))
        else:
            remark = "The roster does not tell whose this is." if found else "Not on the roster."
            rows.append(replace(each, remarks=(*each.remarks, remark)))
    by_group = kind == CANVAS and _are_groups(submissions, fits)
    for person in (person for person in people if person not in matched):
        doubt = "The download is by group, and names one member of each." if by_group else ""
        doubt = "One of the other rows may be theirs." if claims[person] else doubt
        own_id = {CANVAS: person.canvas_id, MOODLE: person.moodle_id}.get(kind) or person.id
        student = replace(person, id=own_id, known=not doubt)
        rows.append(
            Submission(student, "", problem=_ABSENT, remarks=(doubt,) if doubt else (), is_absent=True)
        )
    return rows


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", anyascii(name).lower())


def _keys(student: Student) -> list[tuple[str, str]]:
    """The surest first. A number of one platform's means nothing on another."""
    keys = [("canvas", student.canvas_id), ("moodle", student.moodle_id)]
    keys += [("school", label) for label in (student.sis_id, student.email, student.login)]
    keys.append(("name", " ".join(sorted(_words(student.name)))))
    return [(kind, loosely(label)) for kind, label in keys if label]


def _letters_key(student: Student) -> tuple[str, str]:
    """A Canvas download runs the parts of a name together, in an order of its own."""
    return "letters", "".join(sorted("".join(_words(student.name)))) or student.id


def _fitting(submission: Submission, index: Mapping[tuple[str, str], set[Student]]) -> list[Student]:
    student = submission.student
    if submission.source == FOLDER:  # its name could be anything
        keys = _keys(replace(student, name=student.id, sis_id=student.id))
        keys += [("canvas", loosely(student.id)), ("moodle", loosely(student.id))]
    elif submission.source == CANVAS:
        keys = [*_keys(student), _letters_key(student)]
    else:
        keys = _keys(student)
    found = next((index[key] for key in keys if key in index), set())
    return [person for person in found if not _are_apart(student, person)]


def _are_apart(first: Student, second: Student) -> bool:
    """Namesakes, whom a platform's own numbers tell apart."""
    pairs = ((first.canvas_id, second.canvas_id), (first.moodle_id, second.moodle_id))
    return any(one and other and loosely(one) != loosely(other) for one, other in pairs)


def _are_groups(submissions: Sequence[Submission], fits: Sequence[Sequence[Student]]) -> bool:
    """Canvas then puts the group's name, in place of the student's, before a member's number."""
    named = [
        (each.student.name, found[0].name) for each, found in zip(submissions, fits, strict=True) if found
    ]
    own = sum(
        any(word in anyascii(ours).lower() for word in _words(theirs)) for ours, theirs in named if ours
    )
    return own < sum(bool(ours) for ours, _ in named) / 2


def _joined(student: Student, person: Student) -> Student:
    return replace(
        student,
        name=person.name or student.name,
        email=student.email or person.email,
        sis_id=person.sis_id or student.sis_id,
        canvas_id=student.canvas_id or person.canvas_id,
        moodle_id=student.moodle_id or person.moodle_id,
        login=person.login,
    )
