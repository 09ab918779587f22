"""Moodle's download, which says in each entry's name whose it is."""

import re
from collections.abc import Iterator
from dataclasses import replace

from gradekit.classroom.downloads.listing import inside, readable, renamed
from gradekit.classroom.roster import Student, Submission, stray, submission_of
from gradekit.grading.walking import Item

# The name and number may be a group's. With "Download submissions in folders" off, a file's name follows.
_MOODLE = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?", re.DOTALL
)


def moodle_entries(entries: dict[str, list[Item]]) -> int:
    return sum(bool(_MOODLE.fullmatch(name)) for name in entries)


def read_moodle(entries: dict[str, list[Item]]) -> Iterator[Submission]:
    people: dict[Student, list[re.Match[str]]] = {}
    for name, items in entries.items():
        if match := _MOODLE.fullmatch(name):
            person = readable(match["name"])
            people.setdefault(Student(match["id"] or person, person, moodle_id=match["id"] or ""), []).append(
                match
            )
        else:
            yield stray(name, items, "Moodle")
    for student, matches in people.items():
        uploads = [match for match in matches if match["plugin"] == "file"]
        items = [item for match in uploads for item in _moodle_files(match, entries[match.string])]
        typed = any(match["plugin"] == "onlinetext" for match in matches)
        remarks = ["Moodle also holds online text, which is not graded."] if typed and uploads else []
        row = submission_of(student, matches[0].string, items, *remarks)
        yield row if uploads else replace(row, problem="Moodle holds online text or the like, and no file.")


def feedback_folder(submission: Submission) -> str:
    """As in the download. Moodle takes the number after the first underscore, so the name may hold none."""
    student, match = submission.student, _MOODLE.fullmatch(submission.entry)
    name = (
        re.sub(r"[_/\\\x00-\x1f]", " ", match["name"] if match else student.name).lstrip(".") or "Participant"
    )
    is_older_form = not match or match["file"] is not None
    return f"{name}_{student.moodle_id}_assignsubmission_file" + ("_" if is_older_form else "")


def _moodle_files(match: re.Match[str], items: list[Item]) -> list[Item]:
    return renamed(items, match["file"]) if match["file"] else inside(items) or items
