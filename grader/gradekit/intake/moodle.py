"""The exports of Canvas and Moodle, which say in each entry's name whose it is."""

import re
from collections.abc import Iterator
from dataclasses import replace

from gradekit.intake.listing import Item, inside, readable
from gradekit.intake.roster import Student, Submission, submission_of

_CANVAS = re.compile(
    r"(?:(?P<anon_late>LATE_)?(?P<anon>anon_[A-Za-z0-9]+)|(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<id>\d+))"
    r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<typed>text|link)\.html)",
    re.DOTALL,
)
# The name and number may be a group's. With "Download submissions in folders" off, a file's name follows.
_MOODLE = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?", re.DOTALL
)


def is_canvas(entries: dict[str, list[Item]]) -> bool:
    """Names such as hw_1_2026_a.py fit the pattern too, but Canvas gives no two files the same numbers."""
    matches = filter(None, map(_CANVAS.fullmatch, entries))
    return _enough(len({match.group("id", "anon", "attachment") for match in matches}), len(entries))


def is_moodle(entries: dict[str, list[Item]]) -> bool:
    return _enough(sum(bool(_MOODLE.fullmatch(name)) for name in entries), len(entries))


def _enough(matching: int, entries: int) -> bool:
    return matching > entries / 2 or matching == entries / 2 > 1


def read_canvas(entries: dict[str, list[Item]]) -> Iterator[Submission]:
    people: dict[Student, list[re.Match[str]]] = {}
    for name, items in entries.items():
        if match := _CANVAS.fullmatch(name):
            number, person = match["id"] or "", readable(match["name"] or "")
            student = Student(number or match["anon"], person, canvas_id=number, known=bool(number))
            people.setdefault(student, []).append(match)
        else:
            yield _stray(name, items, "Canvas")
    for student, matches in people.items():
        items = [item for m in matches if m["file"] for item in _renamed(entries[m.string], m["file"])]
        row = submission_of(student, matches[0].string, items)
        if not items:
            row = replace(row, problem="Canvas holds typed text or a link, and no file.")
        yield replace(row, marked_late=any(match["late"] or match["anon_late"] for match in matches))


def read_moodle(entries: dict[str, list[Item]]) -> Iterator[Submission]:
    people: dict[Student, list[re.Match[str]]] = {}
    for name, items in entries.items():
        if match := _MOODLE.fullmatch(name):
            person = readable(match["name"])
            people.setdefault(Student(match["id"] or person, person), []).append(match)
        else:
            yield _stray(name, items, "Moodle")
    for student, matches in people.items():
        uploads = [match for match in matches if match["plugin"] == "file"]
        items = [item for match in uploads for item in _moodle_files(match, entries[match.string])]
        typed = any(match["plugin"] == "onlinetext" for match in matches)
        remarks = ["Moodle also holds online text, which is not graded."] if typed and uploads else []
        row = submission_of(student, matches[0].string, items, *remarks)
        yield row if uploads else replace(row, problem="Moodle holds online text or the like, and no file.")


def _moodle_files(match: re.Match[str], items: list[Item]) -> list[Item]:
    return _renamed(items, match["file"]) if match["file"] else inside(items) or items


def _renamed(items: list[Item], name: str) -> list[Item]:
    return [replace(item, parts=(name, *item.parts[1:])) for item in items]


def _stray(name: str, items: list[Item], platform: str) -> Submission:
    remark = f"This is not a name that {platform} gives, so whose it is is unknown."
    return submission_of(Student(readable(name), known=False), name, inside(items) or items, remark)
