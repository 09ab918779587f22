"""Finding a student by whatever staff call them."""

import re
from collections.abc import Iterable

from gradekit.classroom.roster import Student


def loosely(label: str) -> str:
    """Spreadsheets drop a number's leading zeros or add .0, and grades.csv may add an apostrophe."""
    return re.sub(r"^0*(\d+?)(\.0+)?$", r"\1", label.casefold().removeprefix("'"))


def _labels(student: Student) -> list[str]:
    return [label for label in (student.id, student.email, student.sis_id, student.login) if label]


class Directory:
    def __init__(self, students: Iterable[Student]) -> None:
        self._students: dict[str, list[Student]] = {}
        for student in students:
            for label in set(map(loosely, _labels(student))):
                self._students.setdefault(label, []).append(student)

    def near(self, label: str) -> list[Student]:
        """Everyone with this id, email, SIS id or login, however it is spelt."""
        return self._students.get(loosely(label), [])

    def find(self, label: str) -> Student | None:
        """Raises ValueError if it could be several."""
        near = self.near(label)
        found = (
            [each for each in near if each.id == label]
            or [each for each in near if label in _labels(each)]
            or near
        )
        if found[1:]:
            raise ValueError(
                f"{label!r} could be {' or '.join(repr(each.id) for each in found)}; give that id"
            )
        return found[0] if found else None
