"""Reading course.toml."""

import difflib
import math
import sys
from collections.abc import Collection, Mapping
from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any

from gradekit.model.course import Course, Limits
from gradekit.model.errors import UsageError
from gradekit.model.late import LatePolicy

if sys.version_info >= (3, 15):
    import tomllib
else:
    import tomli as tomllib

# A written task gets a column beside these, in the gradebook and in the adjustments.
_RESERVED = {
    "id",
    "name",
    "email",
    "total",
    "late",
    "comment",
    "notes",
    "file",
    "points",
    "task",
    "score",
    "due",
}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig", errors="replace"))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def read_course(path: Path, tasks: Collection[str]) -> Course:
    data = read_toml(path)
    try:
        return _course(data, tasks)
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def _course(data: dict[str, Any], tasks: Collection[str]) -> Course:
    _reject_unknown(data, [field.name for field in fields(Course)], "")
    title, seed = data.get("title"), data.get("seed")
    if not isinstance(title, str) or not title.strip():
        raise ValueError("title must be some text in quotes")
    if type(seed) not in (str, int) or seed == "":
        raise ValueError("seed must be some text in quotes, or a whole number")
    budget = data.get("false_failure_budget", 1e-6)
    if type(budget) is not float or not 1e-12 <= budget < 1:
        raise ValueError(f"false_failure_budget must be at least 1e-12 and below 1, not {budget!r}")

    points, extra_credit = _numbers(data, "points", tasks), _numbers(data, "extra_credit", tasks)
    for task in tasks:
        if (task in points) == (task in extra_credit):
            raise ValueError(f"{task} must be in one of [points] and [extra_credit]; 0 points drops a task")
    if not any(points.values()):
        raise ValueError("[points] must give points to at least one task")

    limits = _numbers(data, "limits", [field.name for field in fields(Limits)])
    if zero := [name for name, value in limits.items() if value == 0]:
        raise ValueError(f"limits.{zero[0]} must be above 0")
    late, manual = _late_policy(data), _manual(data, tasks)
    return Course(title, str(seed), budget, points, extra_credit, Limits(**limits), late, manual)


def _manual(data: dict[str, Any], tasks: Collection[str]) -> dict[str, float]:
    manual = _numbers(data, "manual", known=data.get("manual", ()))
    for name in manual:
        if name in tasks:
            raise ValueError(
                f"manual.{name} is a task that the checks grade; give the written one another name"
            )
        if not (name.isidentifier() and name.isascii()) or name.lower() in _RESERVED:
            raise ValueError(f"manual.{name} needs another name, of letters, digits and _, such as essay")
    return manual


def _late_policy(data: dict[str, Any]) -> LatePolicy:
    due = data["late"].pop("due", None) if isinstance(data.get("late"), dict) else None
    if due is not None and not (isinstance(due, datetime) and due.tzinfo):
        raise ValueError("late.due needs a date, time and offset, without quotes: 2030-01-31 23:59:00-08:00")
    late = LatePolicy(**_numbers(data, "late", [field.name for field in fields(LatePolicy)]), due=due)
    if late.max_percent > 100:
        raise ValueError("late.max_percent must be at most 100")
    return late


def _numbers(data: dict[str, Any], section: str, known: Collection[str]) -> dict[str, float]:
    table = data.get(section, {})
    if not isinstance(table, dict):
        raise ValueError(f"{section} must be a section, written [{section}]")
    _reject_unknown(table, known, f"{section}.")
    for name, value in table.items():
        if type(value) not in (int, float) or not 0 <= value < math.inf:
            raise ValueError(f"{section}.{name} must be a number, 0 or more, not {value!r}")
    return table


def _reject_unknown(table: Mapping[str, Any], known: Collection[str], prefix: str) -> None:
    for name in table:
        if name not in known:
            guesses = difflib.get_close_matches(name, known, n=1)
            raise ValueError(f"unknown setting {prefix}{name}" + "".join(f"; is it {g}?" for g in guesses))
