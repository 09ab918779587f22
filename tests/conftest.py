import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from gradekit.authoring.judges import judge_for
from gradekit.grading.judge import Judge
from gradekit.grading.runner import CheckRunner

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
def grader():
    from bayeslab_staff.assignment import ASSIGNMENT

    with judge_for(ASSIGNMENT) as grader:
        yield grader


@pytest.fixture(scope="session")
def grader_of(grader):
    """A quicker judge, whose plan has only the named tasks."""

    def narrowed(*ids):
        plan = replace(grader.plan, tasks=[task for task in grader.plan.tasks if task.id in ids])
        return Judge(CheckRunner(plan, grader.runner.limits, grader.runner.spawner), grader.profiles)

    return narrowed
