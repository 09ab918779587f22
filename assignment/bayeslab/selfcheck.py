"""The public checks, from a notebook."""

import sys
from pathlib import Path

PUBLIC_CHECKS = Path(__file__).with_name("public_checks.json")


def check(*tasks: str) -> None:
    """Run the public checks of these tasks (of all, if none is named) on the definitions as they now stand.

    >>> check("gibbs_sweep")
    """
    from gradekit.selfcheck.session import SelfCheck

    print(SelfCheck.of_namespace(PUBLIC_CHECKS, sys._getframe(1).f_globals).report(tasks))


def check_file(path: str | Path = "submission.ipynb") -> None:
    """Run every public check on a saved file, reading it as the grader will."""
    from gradekit.selfcheck.session import report_on_file

    print(report_on_file(PUBLIC_CHECKS, Path(path)))
