"""Holding back a submission that needs a newer Python than this machine could get."""

import re
import subprocess
import sys

from gradekit.isolation.environment import PYTHON
from gradekit.model.errors import HeldBack
from gradekit.model.source import Cell, Source
from gradekit.runtime.program.survey import Survey

_HERE = "{}.{}".format(*sys.version_info)
_ADDED = re.compile(r"^-:(\d+):\d+: [\w-]+: (.*\(syntax was added in Python 3\.(\d+)\))$", re.MULTILINE)
_CELLS_ASKED_ABOUT = 30


def hold_back_if_newer(source: Source, survey: Survey) -> None:
    if sys.version_info[1] >= _minor(PYTHON):
        return
    broken = {problem.place for problem in survey.problems}
    cells = [cell for cell in source.all_code if cell.place in broken][:_CELLS_ASKED_ABOUT]
    if reasons := [*survey.newer, *(reason for cell in cells for reason in _newer_syntax(cell))]:
        raise HeldBack(
            f"Held back: {source.name} needs a newer Python than this machine's {_HERE}, and has to be "
            f"graded on Python {PYTHON}. {reasons[0]}."
        )


def _minor(version: str) -> int:
    return int(version.partition(".")[2])


def _newer_syntax(cell: Cell) -> list[str]:
    """Ruff knows the grammar of every version, and only reads the code."""
    from ruff.__main__ import find_ruff_bin

    options = ["--isolated", "--no-cache", "--select=E902", "--output-format=concise", "--color=never"]
    command = [find_ruff_bin(), "check", *options, f"--target-version=py{_HERE.replace('.', '')}", "-"]
    text = cell.text.encode(errors="replace")
    report = subprocess.run(command, input=text, capture_output=True, env={}, timeout=60, check=False).stdout
    return [
        f"{cell.place}, line {line}: {message}"
        for line, message, minor in _ADDED.findall(report.decode(errors="replace"))
        if int(minor) <= _minor(PYTHON)
    ]
