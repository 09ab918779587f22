"""The files of the checkout that `make starter` writes."""

from bayeslab_staff.assignment import ASSIGNMENT
from gradekit.authoring.handout.ipynb import notebook
from gradekit.bundles.contents import public_checks
from gradekit.grading.judge import Judge


def generated_files(judge: Judge) -> dict[str, str]:
    """Each file's text, by its path from the root of the checkout."""
    return {
        "starter/submission.py": ASSIGNMENT.starter(),
        "starter/submission.ipynb": notebook(ASSIGNMENT),
        "assignment/bayeslab/public_checks.json": public_checks(judge),
        "examples/class/starter/submission.py": ASSIGNMENT.starter(),
        "examples/class/reference/submission.py": judge.plan.solution,
        "examples/class/notebook/submission.ipynb": notebook(ASSIGNMENT, solved=True),
    }
