import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from gradekit.authoring.judges import judge_for
from gradekit.grading.judge import Judge
from gradekit.grading.runner import CheckRunner
from gradekit.runtime.selfcheck.session import read_kit

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def dice():
    """The tiny example assignment."""
    return runpy.run_path(str(ROOT / "examples/dice/assignment.py"))["ASSIGNMENT"]


@pytest.fixture(scope="session")
def dice_grader(dice):
    with judge_for(dice) as grader:
        yield grader


@pytest.fixture(scope="session")
def learning_grader():
    """It grades the known mistakes of each task that fails, to learn their hints. That takes minutes."""
    from bayeslab_staff.assignment import ASSIGNMENT

    with judge_for(replace(ASSIGNMENT, learned=None)) as grader:
        yield grader


@pytest.fixture(scope="session")
def grader(learning_grader):
    """It knows the mistakes as the committed kit does, by the public checks alone."""
    profiles = read_kit(ROOT / "assignment/bayeslab/public_checks.json").profiles
    return Judge(learning_grader.runner, lambda task, with_hidden: profiles[task])


@pytest.fixture(scope="session")
def grader_of(grader):
    """A quicker judge, whose plan has only the named tasks."""

    def narrowed(*ids):
        plan = replace(grader.plan, tasks=[task for task in grader.plan.tasks if task.id in ids])
        return Judge(CheckRunner(plan, grader.runner.limits, grader.runner.spawner), grader.profiles)

    return narrowed
