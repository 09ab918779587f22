"""The public checks, from a notebook."""

import sys
from contextlib import suppress
from pathlib import Path

from gradekit.runtime.program.surroundings import being_graded


def find_checks() -> Path:
    """A kit has them beside gradekit. An installed assignment may have them in its package."""
    for folder in [Path(__file__).parents[2], *map(Path, sys.path)]:
        for pattern in ("public_checks.json", "*/public_checks.json"):
            if found := next(folder.glob(pattern), None):
                return found
    raise FileNotFoundError("public_checks.json is missing. Unpack the kit again, and work in its folder.")


def check(*tasks: str) -> None:
    """Run the public checks of the named tasks, or of all, on the definitions as they now stand."""
    if being_graded():
        return
    from gradekit.runtime.selfcheck.session import SelfCheck, read_kit

    print(SelfCheck.of_namespace(read_kit(find_checks()), sys._getframe(1).f_globals).report(tasks))


def check_file(path: str | Path = "submission.ipynb") -> None:
    """Run every public check on a saved file, reading it as the grader will."""
    if being_graded():
        return
    from gradekit.runtime.selfcheck.session import SelfCheck, read_kit

    if Path(path).is_file():
        print(SelfCheck.of_file(read_kit(find_checks()), Path(path)).report())
    else:
        print(f"There is no {path} in {Path.cwd()}. Save or download your work, and put the file there.")


def replay(task: str, number: int | None = None) -> None:
    """Run one public case, by default the first that fails, with your prints and breakpoints."""
    if being_graded():
        return
    from bdb import BdbQuit

    from gradekit.runtime.selfcheck.session import SelfCheck, read_kit

    with suppress(BdbQuit):
        print(
            SelfCheck.of_namespace(read_kit(find_checks()), sys._getframe(1).f_globals).replay(task, number)[
                0
            ]
        )
