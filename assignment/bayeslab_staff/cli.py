"""The `bayeslab` command."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bayeslab_staff import paths
from gradekit.cli import PATH, commands

if TYPE_CHECKING:
    from gradekit.authoring.assignment import Assignment


def _assignment() -> "Assignment":
    from bayeslab_staff.assignment import ASSIGNMENT

    return ASSIGNMENT


main = commands(_assignment)


@main.command()
@click.option("--out", type=PATH, default=paths.ROOT, help="The root of the checkout to write into.")
def starter(out: Path) -> None:
    """Regenerate the starter, the stored public checks and the example class."""
    from bayeslab_staff.generated import generated_files
    from gradekit.authoring.judges import judge_for
    from gradekit.isolation.files import write_atomically

    with judge_for(replace(_assignment(), learned=None)) as judge:
        for path, text in generated_files(judge).items():
            write_atomically(out / path, text)
            click.echo(f"Wrote {path}")
