"""The commands that every assignment has. Each imports what it needs when it runs, so --help is quick."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gradekit.isolation.files import is_installed
from gradekit.model.errors import Mishap, UsageError

if TYPE_CHECKING:
    from gradekit.authoring.assignment import Assignment

PATH = click.Path(path_type=Path)
_AUDIT_SECTIONS = ["mistakes", "power", "chance", "mutants"]
_COURSE = click.option("--course", type=PATH, help="A course.toml to use in place of the usual one.")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (UsageError, Mishap) as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(f"{error.filename}: {error.strerror}") from None


def _program() -> list[str]:
    """The words that start this program from any folder."""
    script = str(Path(sys.argv[0]).absolute())
    return [sys.executable, script] if script.endswith(".py") else [script]


def commands(assignment: Assignment | Callable[[], Assignment]) -> click.Group:
    """The command line of an assignment, or of the one that a function returns. Call it to run it."""

    def configured(course: Path | None) -> Assignment:
        chosen = assignment() if callable(assignment) else assignment
        if course:
            chosen = replace(chosen, config=course)
        if is_installed(chosen.solution):  # then the working folder decides which file that is
            click.echo(f"Settings come from {chosen.config}.", err=True)
        return chosen

    @click.group(cls=_Commands)
    def main() -> None:
        """Grade, package and audit the assignment. This program holds the answers: it is for staff only."""
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads spin as numpy is imported

    @main.command()
    @click.argument("path", type=PATH)
    @click.option("--out", type=PATH, default="out", show_default=True, help="The folder for the results.")
    @click.option("--class/--one", "is_class", default=None, help="What PATH holds. Guessed if not given.")
    @click.option("--adjustments", type=PATH, help="Your sheet of extensions, points, marks and comments.")
    @click.option(
        "--roster", type=PATH, help="A gradebook export, so that those who handed in nothing get a row."
    )
    @click.option("--release", is_flag=True, help="Show hidden results in the students' feedback.")
    @click.option("--add", is_flag=True, help="Merge this download into the class in OUT.")
    @click.option("--replace", "replace_class", is_flag=True, help="Let this class replace another in OUT.")
    @click.option("--accept-lower", is_flag=True, help="Put totals below Gradescope's in canvas.csv too.")
    @click.option("--sample", is_flag=True, hidden=True, help="A trial, which any later class may replace.")
    @_COURSE
    @click.option("--jobs", type=click.IntRange(1), help="Submissions graded at once. Default: one per core.")
    def grade(path: Path, out: Path, is_class: bool | None, course: Path | None, **options: Any) -> None:
        """Grade one submission or a whole class."""
        from gradekit.classroom.batch.run import grade_class, grade_one
        from gradekit.classroom.downloads.exports import looks_like_class

        if not path.exists():
            raise UsageError(f"{path}: no such file or folder")
        if is_class is None:
            is_class = options["add"] or looks_like_class(path)
        if is_class:
            settings = ["--course", str(course.resolve())] if course else []
            grade_class(configured(course), path, out, program=_program(), settings=settings, **options)
        elif given := [name for name in ("adjustments", "roster", "add") if options[name]]:
            raise UsageError(f"--{given[0]} is for a class, and {path} is one submission")
        else:
            grade_one(configured(course), path, out, release=options["release"])

    @main.command()
    @click.argument("out", type=PATH)
    @click.argument("student")
    @click.argument("check")
    @click.option(
        "--case", type=click.IntRange(1), help="Its number in the check. Default: the first that fails."
    )
    @click.option("--file", type=PATH, help="Other code to try, such as a copy with more prints.")
    @_COURSE
    def replay(
        out: Path, student: str, check: str, case: int | None, file: Path | None, course: Path | None
    ) -> None:
        """Run a case again in the sandbox, for a student of the class in OUT. CHECK is a number or a task."""
        from gradekit.classroom.batch import one_student

        click.echo(one_student.replay(configured(course), out, student, check, case, file))

    @main.command()
    @click.argument("out", type=PATH)
    @click.argument("student")
    def correct(out: Path, student: str) -> None:
        """Copy a student's code to OUT/corrected. Once you edit it there, it is graded in place of theirs."""
        from gradekit.classroom.batch import one_student

        click.echo(one_student.correct(out, student))

    @main.command()
    @click.option("--out", type=PATH, default="dist", show_default=True, help="The folder for the zips.")
    @_COURSE
    def dist(out: Path, course: Path | None) -> None:
        """Build student.zip and autograder.zip."""
        from gradekit.bundles.dist import build_dist

        for path in build_dist(configured(course), out, click.echo):
            click.echo(f"Built {path}")

    @main.command()
    @click.option(
        "--seeds", type=click.IntRange(1), default=20, show_default=True, help="Course seeds to try."
    )
    @click.option("--only", type=click.Choice(_AUDIT_SECTIONS), multiple=True, help="Sections to run.")
    @_COURSE
    def audit(seeds: int, only: tuple[str, ...], course: Path | None) -> None:
        """Measure the grader's error rates."""
        from gradekit.authoring.audit.report import run_audit

        if not run_audit(configured(course), seeds, only):
            raise click.ClickException("the audit found faults: see the lines marked FAULT")

    return main


@click.group(cls=_Commands)
def gradekit() -> None:
    """Write autograded assignments. Each has its own commands: `python assignment.py --help`."""


@gradekit.command()
@click.argument("folder", type=PATH)
def new(folder: Path) -> None:
    """Write a small assignment that already grades, builds and audits."""
    from gradekit.authoring.new import write_assignment

    for path in write_assignment(folder):
        click.echo(f"Wrote {path}")
    click.echo("In that folder, try `python assignment.py grade solution.py`, then `dist` and `audit`.")
