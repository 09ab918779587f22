"""Expected answers and tolerances depend on the assignment alone, so they are worked out once and kept."""

import hashlib
import importlib.util
import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import numpy as np

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.building import build_plan, priced
from gradekit.authoring.plan import Plan
from gradekit.files import cache_folder, write_atomically
from gradekit.worker.wire import freeze, thaw

T = TypeVar("T")

_ENTRIES_KEPT = 400


def package_folder(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(name)
    return Path(spec.origin).parent


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:24]


def plan_fingerprint(assignment: Assignment) -> str:
    """Changes with anything that the unpriced plan, or a mistake's results on it, could depend on."""
    packages = ["gradekit", *assignment.public_packages, *assignment.staff_packages]
    files = {assignment.solution}
    files.update(Path(inspect.getfile(check.cases)) for task in assignment.tasks for check in task.checks)
    for folder in map(package_folder, packages):
        files.update(file for pattern in ("*.py", "*.toml") for file in folder.rglob(pattern))
    files.discard(assignment.config)
    for path in assignment.data:
        files.update(file for file in [path, *path.rglob("*")] if file.is_file())
    contents = sorted((file.name, hashlib.sha256(file.read_bytes()).digest()) for file in files)
    checks = [(task.id, check.title) for task in assignment.tasks for check in task.checks]
    course = assignment.course()
    return _digest([course.seed, course.false_failure_budget, np.__version__, checks, contents])


def assignment_fingerprint(assignment: Assignment) -> str:
    """Changes whenever a grade could."""
    course = assignment.course()
    return _digest([plan_fingerprint(assignment), course.points, course.extra_credit, course.limits])


def cached(key: str, make: Callable[[], T]) -> T:
    folder = cache_folder() / "plans"
    path = folder / f"{key}.json"
    try:
        value: T = thaw(path.read_text("utf-8"))
    except (OSError, ValueError):
        text = freeze(make())
        write_atomically(path, text)
        value = thaw(text)  # so that the first run sees exactly what later ones will
        for old in sorted(folder.glob("*.json"), key=_age)[:-_ENTRIES_KEPT]:
            old.unlink(missing_ok=True)
    return value


def _age(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:  # another run has just removed it
        return 0


def unpriced_plan(assignment: Assignment, fingerprint: str) -> Plan:
    return cached(fingerprint, lambda: build_plan(assignment, assignment.course()))


def load_plan(assignment: Assignment) -> Plan:
    return priced(unpriced_plan(assignment, plan_fingerprint(assignment)), assignment.course())
