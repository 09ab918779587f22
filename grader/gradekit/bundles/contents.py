"""The files of each zip, by their path in it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.cache import unpriced_plan
from gradekit.authoring.fingerprint import plan_fingerprint
from gradekit.authoring.markers import starter_source
from gradekit.bundles.environment import PYTHON
from gradekit.errors import UsageError
from gradekit.files import package_folder
from gradekit.judging.grader import Grader
from gradekit.selfcheck.session import Kit
from gradekit.worker.wire import freeze

Files = dict[str, str | bytes]

_TEMPLATES = Path(__file__).with_name("templates")
# The part of the engine that the self-check needs. All of it runs on Windows too.
_KIT_ENGINE = re.compile(
    r"gradekit/(__init__|(program|selfcheck)/\w+|authoring/(__init__|plan)|intake/(__init__|source|notebook|helpers)"
    r"|worker/(__init__|wire|calls|perform)|judging/(__init__|show|expect|chance|verdicts|diagnosis|feedback))\.py"
)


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


def public_checks(grader: Grader) -> str:
    """The public checks as data, with how each known mistake fares on them and nothing of the hidden ones."""
    tasks = [replace(task, checks=[c for c in task.checks if not c.hidden]) for task in grader.plan.tasks]
    lookalikes = {task.id: grader.learned(task.id, hidden=False) for task in tasks}
    plan = replace(grader.plan, tasks=tasks, solution="")
    return freeze(Kit(plan, lookalikes, grader.limits.memory_mb, grader.limits.output_mb)) + "\n"


def student_files(assignment: Assignment, grader: Grader) -> Files:
    requirements = [
        f"numpy=={np.__version__}; python_version <= '{PYTHON}'",  # the grader's
        f"numpy; python_version > '{PYTHON}'",
        *assignment.libraries,
        "pytest",
        "nbformat",
        *assignment.kit_requirements,
    ]
    files: Files = {
        **{path: text for path, text in _python_files(["gradekit"]).items() if _KIT_ENGINE.fullmatch(path)},
        **_python_files(assignment.public_packages),
        "/".join([*assignment.public_packages[:1], "public_checks.json"]): public_checks(grader),
        "submission.py": starter(assignment),
        "requirements.txt": "\n".join(requirements) + "\n",
        "test_public.py": (_TEMPLATES / "test_public.py.txt").read_bytes(),
        "conftest.py": (_TEMPLATES / "conftest.py.txt").read_bytes(),
        "pytest.ini": (_TEMPLATES / "pytest.ini").read_bytes(),
        "README.md": "Write submission.py. To check it: `pip install -r requirements.txt`, then `pytest`.\n",
        **assignment.kit_files(assignment.course()),
    }
    return {f"{assignment.name}-student/{path}": content for path, content in files.items()}


def autograder_files(assignment: Assignment, grader: Grader) -> Files:
    plan = unpriced_plan(assignment, plan_fingerprint(assignment))
    pinned = (_TEMPLATES / "requirements.txt").read_text("utf-8")
    return {
        **_python_files(["gradekit", *assignment.public_packages, *assignment.staff_packages]),
        "plan.json": freeze((plan, {task.id: grader.lookalikes(task.id) for task in plan.tasks})),
        "course.toml": assignment.config.read_bytes(),
        "requirements.txt": pinned
        + "".join(f"{n}\n" for n in assignment.libraries if f"\n{n}==" not in pinned),
        "setup.sh": (_TEMPLATES / "setup.sh").read_bytes(),
        "run_autograder": (_TEMPLATES / "run_autograder").read_bytes(),
    }
