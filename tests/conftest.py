import runpy
from pathlib import Path

import pytest

from gradekit.authoring.judges import judge_for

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
