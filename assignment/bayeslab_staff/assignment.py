"""The assignment, as the engine sees it."""

from bayeslab_staff import paths
from bayeslab_staff.catalogue import mistakes
from bayeslab_staff.checks import exact, gibbs, independence, large, limits, rejection, tables
from bayeslab_staff.networks import Networks
from gradekit.authoring.assignment import Assignment
from gradekit.model.course import Course


def _kit_files(course: Course) -> dict[str, str]:
    from bayeslab_staff import handout  # it loads matplotlib

    return {
        "README.md": handout.kit_readme(),
        "handout.html": handout.page(course),
        "submission.ipynb": handout.notebook(course),
    }


ASSIGNMENT = Assignment(
    name="bayeslab",
    config=paths.CONFIG,
    solution=paths.SOLUTION,
    tasks=[
        task for part in (tables, exact, rejection, gibbs, independence, limits, large) for task in part.TASKS
    ],
    fixture=Networks,
    mistakes=mistakes,
    adapter="bayeslab.adapter",
    public_packages=["bayeslab"],
    libraries=["einops"],
    staff_packages=["bayeslab_staff"],
    data=[paths.NETWORKS],
    kit_files=_kit_files,
    kit_requirements=["matplotlib", "jupyterlab"],
)
