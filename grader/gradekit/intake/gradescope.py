"""Gradescope's export: a folder for each submission, and submission_metadata.yml beside them."""

import base64
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timezone
from itertools import takewhile
from typing import IO, Any

from gradekit.errors import UsageError
from gradekit.intake.listing import Item, inside, readable
from gradekit.intake.roster import Student, Submission, submission_of

METADATA = "submission_metadata.yml"


def is_gradescope(entries: dict[str, list[Item]]) -> bool:
    return METADATA in entries and entries[METADATA][0].file is not None


def read_gradescope(entries: dict[str, list[Item]]) -> Iterator[Submission]:
    unclaimed = dict(entries)
    metadata = unclaimed.pop(METADATA)[0].file
    assert metadata
    try:
        with metadata.open() as stream:
            for name, record in _records(stream):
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
    except (TypeError, ValueError, OverflowError):
        return None
    return time if time.tzinfo else time.replace(tzinfo=timezone.utc)


def _records(stream: IO[bytes]) -> Iterator[tuple[str, Any]]:
    """One entry at a time: the file holds every student's past results, and an entry may be damaged."""
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    anchors: dict[str, Any] = {}

    def value(event: Any, events: Iterator[Any]) -> Any:
        """Scalars stay text, so that an id such as 0042 is not read as a number."""
        if isinstance(event, yaml.AliasEvent):
            return anchors.get(event.anchor or "", "")
        built: Any
        if isinstance(event, yaml.ScalarEvent):
            built = "" if not event.style and event.value in ("~", "null") else event.value
            if (event.tag or "").endswith("binary"):
                built = base64.b64decode(built).decode(errors="replace")
        else:
            members = takewhile(lambda each: not isinstance(each, yaml.CollectionEndEvent), events)
            built = [value(member, events) for member in members]
            if isinstance(event, yaml.MappingStartEvent):
                built = dict(zip(map(str, built[::2]), built[1::2], strict=True))
        if event.anchor:
            anchors[event.anchor] = built
        return built

    for text in _entry_texts(stream):
        try:
            events = yaml.parse(text, loader)
            documents = [value(each, events) for each in events if isinstance(each, yaml.MappingStartEvent)]
        except (yaml.YAMLError, ValueError, RecursionError):
            continue
        for document in documents:
            yield from document.items()


def _entry_texts(stream: IO[bytes]) -> Iterator[bytes]:
    lines: list[bytes] = []
    for line in stream:
        if re.match(rb"submission_\d+:", line):
            yield b"".join(lines)
            lines = []
        if line.rstrip() not in (b"...", b"---"):
            lines.append(line)
    yield b"".join(lines)
