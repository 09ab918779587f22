"""The files of the checkout that `make starter` writes."""

from bayeslab_staff import handout
from bayeslab_staff.assignment import ASSIGNMENT
from gradekit.authoring.markers import unmarked_source
from gradekit.bundles.contents import public_checks, starter
from gradekit.grading.judge import Judge


def generated_files(judge: Judge) -> dict[str, str]:
    """Each file's text, by its path from the root of the checkout."""
    course = ASSIGNMENT.course()
    return {
        "starter/submission.py": starter(ASSIGNMENT),
        "starter/submission.ipynb": handout.notebook(course),
        "assignment/bayeslab/public_checks.json": public_checks(judge),
        "examples/class/starter/submission.py": starter(ASSIGNMENT),
        "examples/class/reference/submission.py": unmarked_source(judge.plan.solution),
        "examples/class/notebook/submission.ipynb": handout.notebook(course, solved=True),
    }
