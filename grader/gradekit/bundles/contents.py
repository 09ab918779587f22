"""The files of each zip, by their path in it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.judges import unpriced_plan
from gradekit.authoring.markers import starter_source
from gradekit.grading.judge import Judge
from gradekit.isolation.environment import PYTHON
from gradekit.isolation.files import package_folder
from gradekit.model.errors import UsageError
from gradekit.model.wire import freeze
from gradekit.runtime.selfcheck.session import Kit

Files = dict[str, str | bytes]

_TEMPLATES = Path(__file__).with_name("templates")
_FOR_STUDENTS = ("gradekit/__init__.py", "gradekit/model/", "gradekit/runtime/")  # all run on Windows too


def _python_files(packages: Iterable[str]) -> Files:
    return {
        path.relative_to(folder.parent).as_posix(): path.read_bytes()
        for folder in map(package_folder, packages)
        for path in folder.rglob("*.py")
    }


def starter(assignment: Assignment) -> str:
    try:
        return starter_source(assignment.solution.read_text("utf-8"))
    except UsageError as error:
        raise UsageError(f"{assignment.solution}: {error}") from None


def public_checks(judge: Judge) -> str:
    """The public checks as data, with how each known mistake fares on them and nothing of the hidden ones."""
    tasks = [replace(task, checks=[c for c in task.checks if not c.hidden]) for task in judge.plan.tasks]
    profiles = {task.id: judge.profiles(task.id, False) for task in tasks}
    plan = replace(judge.plan, tasks=tasks, solution="")
    return freeze(Kit(plan, profiles, judge.runner.limits.memory_mb, judge.runner.limits.output_mb)) + "\n"


def student_files(assignment: Assignment, judge: Judge) -> Files:
    requirements = [
        f"numpy=={np.__version__}; python_version <= '{PYTHON}'",  # the grader's
        f"numpy; python_version > '{PYTHON}'",
        *assignment.libraries,
        "pytest",
        "nbformat",
        *assignment.kit_requirements,
    ]
    files: Files = {
        **{
            path: text for path, text in _python_files(["gradekit"]).items() if path.startswith(_FOR_STUDENTS)
        },
        **_python_files(assignment.public_packages),
        "/".join([*assignment.public_packages[:1], "public_checks.json"]): public_checks(judge),
        "submission.py": starter(assignment),
        "requirements.txt": "\n".join(requirements) + "\n",
        "test_public.py": (_TEMPLATES / "test_public.py.txt").read_bytes(),
        "conftest.py": (_TEMPLATES / "conftest.py.txt").read_bytes(),
        "pytest.ini": (_TEMPLATES / "pytest.ini").read_bytes(),
        "README.md": "Write submission.py. To check it: `pip install -r requirements.txt`, then `pytest`.\n",
        **assignment.kit_files(assignment.course()),
    }
    return {f"{assignment.name}-student/{path}": content for path, content in files.items()}


def autograder_files(assignment: Assignment, judge: Judge) -> Files:
    plan = unpriced_plan(assignment)
    pinned = (_TEMPLATES / "requirements.txt").read_text("utf-8")
    return {
        **_python_files(["gradekit", *assignment.public_packages, *assignment.staff_packages]),
        "plan.json": freeze((plan, {task.id: judge.profiles(task.id, True) for task in plan.tasks})),
        "course.toml": assignment.config.read_bytes(),
        "requirements.txt": pinned
        + "".join(f"{n}\n" for n in assignment.libraries if f"\n{n}==" not in pinned),
        "setup.sh": (_TEMPLATES / "setup.sh").read_bytes(),
        "run_autograder": (_TEMPLATES / "run_autograder").read_bytes(),
    }
