"""Whole answers to the Bayes assignment."""

from pathlib import Path
from types import ModuleType

from bayeslab_staff.assignment import ASSIGNMENT

ROOT = Path(__file__).parents[2]
MODEL_ANSWER = ASSIGNMENT.answers()[0]  # earns 100
FULL_ANSWER = ASSIGNMENT.full_answer()  # earns the extra credit too
PLAIN_LOOPS = (ROOT / "examples/class/plain-loops/submission.py").read_text("utf-8")

with_elimination = ModuleType("with_elimination")
exec(FULL_ANSWER, vars(with_elimination))
