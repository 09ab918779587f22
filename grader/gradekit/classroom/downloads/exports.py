"""A class, from a plain folder or a platform's download, zipped or unpacked."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path

from gradekit.classroom.downloads.canvas import canvas_entries, read_canvas
from gradekit.classroom.downloads.gradescope import is_gradescope, read_gradescope
from gradekit.classroom.downloads.listing import by_entry, inside, list_items, readable
from gradekit.classroom.downloads.moodle import moodle_entries, read_moodle
from gradekit.classroom.roster import (
    CANVAS,
    FOLDER,
    GRADESCOPE,
    MOODLE,
    Roster,
    Student,
    Submission,
    roster_of,
    submission_of,
)
from gradekit.grading.walking import Item
from gradekit.model.errors import UsageError

Entries = dict[str, list[Item]]

_PLATFORMS: dict[str, tuple[Callable[[Entries], bool], Callable[[Entries], Iterator[Submission]]]] = {
    GRADESCOPE: (is_gradescope, read_gradescope),
    MOODLE: (lambda entries: _enough(moodle_entries(entries), len(entries)), read_moodle),
    CANVAS: (lambda entries: _enough(canvas_entries(entries), len(entries)), read_canvas),
}
_EXTENSION = re.compile(r"(?<=.)\.((py|ipynb)\.(txt|json)|[a-z][a-z0-9]{0,5})$", re.IGNORECASE)
_WORK = re.compile(r"\.(py|ipynb|zip)(\.txt|\.json)?$", re.IGNORECASE)
# What lies at the top of one student's folder, and not at the top of a class's.
_ONE_STUDENTS = re.compile(
    r"submission( ?\(\d+\)| copy.*)?\.(py|ipynb).*|conftest\.py|pytest\.ini|pyproject\.toml|src|tests",
    re.IGNORECASE,
)


def read_class(path: Path, leave_out: Collection[Path] = ()) -> Roster:
    """Every entry gets a row, whether or not it can be graded. `leave_out` holds staff's own paths."""
    entries = _unwrapped(path, by_entry(list_items(path, leave_out)))
    kind = _platform(entries)
    rows = list(_PLATFORMS[kind][1](entries) if kind else _read_plain(entries))
    if not rows:
        raise UsageError(f"{path}: holds no submissions")
    return roster_of(kind or FOLDER, (replace(row, source=kind or FOLDER) for row in rows))


def looks_like_class(path: Path) -> bool:
    """Whether this is several students' work rather than one's. A path that cannot be read is not."""
    if not path.is_dir() and path.suffix.lower() != ".zip":
        return False
    try:
        return _is_class(_unwrapped(path, by_entry(list_items(path))))
    except UsageError:
        return False


def _enough(matching: int, entries: int) -> bool:
    return matching > entries / 2 or matching == entries / 2 > 1


def _platform(entries: Entries) -> str:
    return next((kind for kind, (fits, _) in _PLATFORMS.items() if fits(entries)), "")


def _is_class(entries: Entries) -> bool:
    if _platform(entries):
        return True
    if any(map(_ONE_STUDENTS.fullmatch, entries)):
        return False
    work = _holding_work(entries)
    loose = [name for name in work if _WORK.search(name)]
    if loose == work and sum("submission" in name.lower() for name in work) == 1:
        return False  # a renamed submission, with its helpers
    return len({_EXTENSION.sub("", name) for name in work}) > 1


def _holding_work(entries: Entries) -> list[str]:
    return [
        name
        for name, items in entries.items()
        if any(item.file and _WORK.search(item.parts[-1]) for item in items)
    ]


def _unwrapped(path: Path, entries: Entries) -> Entries:
    """Go down through folders that hold the whole class, but not into the folder of its only student."""
    inner = entries
    while len(inner) == 1 and not _platform(inner):
        (items,) = inner.values()
        file = items[0].file
        if file and not file.member and file.path.suffix.lower() == ".zip":
            try:
                download = _unwrapped(file.path, by_entry(list_items(file.path)))
            except UsageError:
                break
            return download if _platform(download) else entries
        inner = by_entry(inside(items))
        if _is_class(inner):
            return inner
    if len(work := _holding_work(inner)) == 1 and not _platform(inner):
        # An export's folder with oddments beside it, which get rows of their own.
        beside = [item for name, items in inner.items() if name not in work for item in items]
        together = by_entry([*inside(inner[work[0]]), *beside])
        if _nested_export(together):
            return together
    if path.is_file() and list(entries) == [path.stem]:
        return by_entry(inside(entries[path.stem]))
    return entries


def _read_plain(entries: Entries) -> Iterator[Submission]:
    stems = {name: _stem(name, items) for name, items in entries.items()}
    claims = Counter(stems.values())
    for name, items in entries.items():
        stem, within = stems[name], by_entry(inside(items))
        if claims[stem] > 1:
            remark = f"{claims[stem]} entries are named {stem}; each has a row of its own."
            yield submission_of(Student(readable(name), known=False), name, inside(items) or items, remark)
        elif kind := _nested_export(within):
            problem = f"This is a whole {kind}, not one student's work. Grade it by itself."
            yield Submission(Student(stem, known=False), readable(name), problem=problem)
        else:
            yield submission_of(Student(stem, sis_id=stem), name, inside(items) or items)


def _stem(name: str, items: list[Item]) -> str:
    is_folder = len(items) > 1 or len(items[0].parts) > 1 or not (items[0].file or items[0].problem)
    return readable(name if is_folder else _EXTENSION.sub("", name))


def _nested_export(entries: Entries) -> str:
    kind = _platform(entries)
    return kind if kind and len(list(_PLATFORMS[kind][1](entries))) > 1 else ""
