"""The assignment, as the engine sees it."""

from bayeslab_staff import paths
from bayeslab_staff.checks import exact, gibbs, independence, large, limits, rejection, tables
from bayeslab_staff.networks import Networks
from gradekit import Assignment
from gradekit.isolation.files import module_path

ASSIGNMENT = Assignment(
    name="bayeslab",
    config=paths.CONFIG,
    solution=paths.SOLUTION,
    tasks=[
        task for part in (tables, exact, rejection, gibbs, independence, limits, large) for task in part.TASKS
    ],
    fixture=Networks,
    improvements=[paths.LARGE_NETWORKS],
    handout=paths.HANDOUT,
    mistakes=paths.PACKAGE / "mistakes",
    styles=paths.PACKAGE / "styles.toml",
    equivalents=paths.PACKAGE / "equivalent.toml",
    learned=module_path("bayeslab") / "public_checks.json",
    adapter="bayeslab.adapter",
    public_packages=["bayeslab"],
    libraries=["einops"],
    staff_packages=["bayeslab_staff"],
    data=[paths.NETWORKS],
    kit_requirements=["matplotlib", "jupyterlab"],
)
