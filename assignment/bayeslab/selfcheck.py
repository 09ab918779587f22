"""The public checks, from a notebook."""

import sys
from pathlib import Path

from gradekit.runtime.program.surroundings import being_graded

PUBLIC_CHECKS = Path(__file__).with_name("public_checks.json")


def check(*tasks: str) -> None:
    """Run the public checks of these tasks (of all, if none is named) on the definitions as they now stand.

    >>> check("gibbs_sweep")
    """
    if being_graded():
        return
    from gradekit.runtime.selfcheck.session import SelfCheck, read_kit

    print(SelfCheck.of_namespace(read_kit(PUBLIC_CHECKS), sys._getframe(1).f_globals).report(tasks))


def check_file(path: str | Path = "submission.ipynb") -> None:
    """Run every public check on a saved file, reading it as the grader will."""
    if being_graded():
        return
    from gradekit.runtime.selfcheck.session import SelfCheck, read_kit

    if Path(path).is_file():
        print(SelfCheck.of_file(read_kit(PUBLIC_CHECKS), Path(path)).report())
    else:
        print(f"There is no {path} in {Path.cwd()}. Save or download your work, and put the file there.")
