"""Canvas's download: flat files, each named `<name>[_LATE]_<user>_<attachment>_<file>`."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gradekit.classroom.downloads.listing import readable, renamed
from gradekit.classroom.roster import Student, Submission, stray, submission_of
from gradekit.grading.walking import Item

_NAME = (
    r"(?:(?P<anon_late>LATE_)?(?P<anon>anon_[A-Za-z0-9]+)|(?P<name>{})_(?P<late>LATE_|late_)?(?P<id>\d+))"
    r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<typed>text|link)\.html)"
)
_PLAIN = re.compile(_NAME.format(".*?"), re.DOTALL)
# Canvas takes `_1_` out of a group's name, but leaves a number at its end, as in team_1.
_NUMBERED_GROUP = re.compile(_NAME.format(r"(?:(?!_\d+_).)*_\d+"), re.DOTALL)
_LARGEST_GROUP_NUMBER = 99


def canvas_entries(entries: dict[str, list[Item]]) -> int:
    """Names such as hw_1_2026_a.py fit too, so files with the same numbers count as one."""
    return len({match.group("id", "anon", "attachment") for match, _ in _parsed(entries).values()})


def read_canvas(entries: dict[str, list[Item]]) -> Iterator[Submission]:
    parsed = _parsed(entries)
    people: dict[Student, list[re.Match[str]]] = {}
    for name, items in entries.items():
        if name in parsed:
            match = parsed[name][0]
            number, person = match["id"] or "", readable(match["name"] or "")
            student = Student(number or match["anon"], person, canvas_id=number, known=bool(number))
            people.setdefault(student, []).append(match)
        else:
            yield stray(name, items, "Canvas")
    for student, matches in people.items():
        items = [item for m in matches if m["file"] for item in renamed(entries[m.string], m["file"])]
        doubts = dict.fromkeys(doubt for m in matches if (doubt := parsed[m.string][1]))
        row = submission_of(student, matches[0].string, items, *doubts)
        if not items:
            row = replace(row, problem="Canvas holds typed text or a link, and no file.")
        is_late = any(match["late"] or match["anon_late"] for match in matches)
        yield replace(row, marked_late=is_late, attachment=max(matches, key=_size)["attachment"] or "")


def _parsed(names: Iterable[str]) -> dict[str, tuple[re.Match[str], str]]:
    """Each name's parts, and a remark if it could be read in another way.

    Three numbers in a row are a group's, its user's and an attachment's, or else the last one starts the
    file's name. The attachments of one download have numbers near each other, which usually tells.
    """
    plain = {name: match for name in names if (match := _PLAIN.fullmatch(name))}
    grouped = {
        name: other
        for name, match in plain.items()
        if match["id"]
        and (other := _NUMBERED_GROUP.fullmatch(name))
        and other.start("id") > match.start("id")
    }
    sure = [_size(match) for name, match in plain.items() if name not in grouped and match["attachment"]]
    usual = statistics.median(sure) if sure else None
    repeats = Counter(match["attachment"] for match in grouped.values())

    def choose(single: re.Match[str], group: re.Match[str]) -> tuple[re.Match[str], str]:
        if single["late"] or (group["attachment"] and repeats[group["attachment"]] > 1):
            return single, ""
        near = [m for m in (single, group) if usual is not None and abs(_size(m) - usual) < math.log(2)]
        if len(near) == 1:
            return near[0], ""
        is_small = float(single["id"]) <= _LARGEST_GROUP_NUMBER
        if not (is_small and (group["typed"] or _size(group) > _size(single) - math.log(2))):
            single, group = group, single
        return group, f"The file's name could also mean the Canvas user {single['id']}; check whose it is."

    return {
        name: choose(match, grouped[name]) if name in grouped else (match, "")
        for name, match in plain.items()
    }


def _size(match: re.Match[str]) -> float:
    return math.log1p(float(match["attachment"] or 0))
