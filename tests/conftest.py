import runpy
from pathlib import Path

import pytest

from gradekit.judging.grader import Grader

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def dice():
    """The tiny example assignment."""
    return runpy.run_path(str(ROOT / "examples/dice/assignment.py"))["ASSIGNMENT"]


@pytest.fixture(scope="session")
def dice_grader(dice):
    with Grader(dice) as grader:
        yield grader


@pytest.fixture(scope="session")
def grader():
    from bayeslab_staff.assignment import ASSIGNMENT

    with Grader(ASSIGNMENT) as grader:
        yield grader
