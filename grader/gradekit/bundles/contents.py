"""The files of each zip, by their path in it."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import jinja2
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.handout.html_page import page
from gradekit.authoring.handout.ipynb import notebook
from gradekit.authoring.judges import prepare
from gradekit.grading.judge import Judge
from gradekit.isolation.environment import PYTHON
from gradekit.isolation.files import files_of, module_path
from gradekit.isolation.libraries import installed_versions
from gradekit.model.wire import freeze
from gradekit.runtime.selfcheck.session import Kit

Files = dict[str, str | bytes]

_TEMPLATES = Path(__file__).with_name("templates")
_FOR_STUDENTS = ("model/", "runtime/")  # these run on Windows too
_FOR_GRADESCOPE = (*_FOR_STUDENTS, "isolation/", "grading/", "bundles/__init__.py", "bundles/autograder.py")


def _files(modules: Iterable[str]) -> Files:
    return {
        path.relative_to(place.parent).as_posix(): path.read_bytes()
        for place in map(module_path, modules)
        for path in files_of(place)
    }


def _engine(folders: Sequence[str]) -> Files:
    prefixes = ("gradekit/__init__.py", *(f"gradekit/{folder}" for folder in folders))
    return {path: text for path, text in _files(["gradekit"]).items() if path.startswith(prefixes)}


def _requirements(libraries: Sequence[str]) -> list[str]:
    """As installed here. Another Python may not have the same versions, so there pip chooses."""
    here = "{}.{}".format(*sys.version_info)
    return [
        line
        for name, version in installed_versions(libraries).items()
        for line in (f"{name}=={version}; python_version == '{here}'", f"{name}; python_version != '{here}'")
    ]


def public_checks(judge: Judge) -> str:
    """The public checks as data, with how each known mistake fares on them and nothing of the hidden ones."""
    tasks = [
        replace(task, checks=[replace(c, inputs="", expectations="") for c in task.checks if c.in_kit])
        for task in judge.plan.tasks
    ]
    profiles = {task.id: judge.profiles(task.id, False) for task in tasks}
    plan = replace(judge.plan, tasks=tasks, solution="")
    has_hidden = any(check.hidden for task in judge.plan.tasks for check in task.checks)
    left_to_grader = [t.id for t in judge.plan.tasks if any(not (c.hidden or c.in_kit) for c in t.checks)]
    limits = judge.runner.limits
    return freeze(Kit(plan, profiles, limits.memory_mb, limits.output_mb, has_hidden, left_to_grader)) + "\n"


def student_files(assignment: Assignment, judge: Judge) -> Files:
    requirements = [
        *_requirements(["numpy", *assignment.libraries]),
        "pytest",
        "nbformat",
        *assignment.kit_requirements,
    ]
    course = assignment.course()
    readme = jinja2.Template(
        (_TEMPLATES / "kit_readme.md").read_text("utf-8"), keep_trailing_newline=True
    ).render(
        title=course.title,
        python=PYTHON,
        task=assignment.tasks[0].id,
        packages=assignment.public_packages,
        has_jupyter="jupyterlab" in assignment.kit_requirements,
        has_extra_credit=any(course.extra_credit.values()),
    )
    files: Files = {
        **_engine(_FOR_STUDENTS),
        **_files(assignment.public_packages),
        "public_checks.json": public_checks(judge),
        "submission.py": assignment.starter(),
        "submission.ipynb": notebook(assignment),
        "handout.html": page(assignment),
        "README.md": readme,
        "requirements.txt": "\n".join(requirements) + "\n",
        "test_public.py": (_TEMPLATES / "test_public.py.txt").read_bytes(),
        "replay.py": (_TEMPLATES / "replay.py.txt").read_bytes(),
        "conftest.py": (_TEMPLATES / "conftest.py.txt").read_bytes(),
        "pytest.ini": (_TEMPLATES / "pytest.ini").read_bytes(),
    }
    return {f"{assignment.name}-student/{path}": content for path, content in files.items()}


def autograder_files(assignment: Assignment, judge: Judge) -> Files:
    plan = prepare(assignment).plan
    pinned = (_TEMPLATES / "requirements.txt").read_text("utf-8").splitlines()
    own = [line for line in _requirements(assignment.libraries) if not _is_among(line, pinned)]
    staff = {path: text for path, text in _files(assignment.staff_packages).items() if path.endswith(".py")}
    profiles = {task.id: [judge.profiles(task.id, hidden) for hidden in (False, True)] for task in plan.tasks}
    return {
        **_engine(_FOR_GRADESCOPE),
        **_files(assignment.public_packages),
        **staff,
        "plan.json": freeze((plan, profiles)),
        "course.toml": assignment.config.read_bytes(),
        "requirements.txt": "\n".join([*pinned, *own]) + "\n",
        "setup.sh": (_TEMPLATES / "setup.sh").read_bytes(),
        "run_autograder": (_TEMPLATES / "run_autograder").read_bytes(),
    }


def _is_among(requirement: str, others: Iterable[str]) -> bool:
    return canonicalize_name(Requirement(requirement).name) in (Requirement(other).name for other in others)
