"""Small assignments, written to a folder as an instructor would write them."""

import re
import runpy
import subprocess
import sys
from textwrap import dedent

import gradekit

HEAD = f"from pathlib import Path\nimport numpy as np\nfrom gradekit import {', '.join(gradekit.__all__)}\n"


def marked(solution):
    """With the body of each function between markers."""
    return re.sub(
        r"(?m)^(def .*\n)((?:    .*\n)+)", r"\1    # BEGIN SOLUTION\n\2    # END SOLUTION\n", solution
    )


def written(folder, solution, checks, options=""):
    """Each task is worth one point."""
    ids = re.findall(r'Task\("(\w+)"', checks)
    (folder / "solution.py").write_text(marked(dedent(solution)))
    (folder / "course.toml").write_text(
        'title = "Sample"\nseed = 1\n' + "".join(f"points.{id} = 1\n" for id in ids)
    )
    (folder / "assignment.py").write_text(
        f"{HEAD}{dedent(checks)}\nHERE = Path(__file__).parent\n"
        f"ASSIGNMENT = Assignment('sample', HERE / 'course.toml', HERE / 'solution.py',"
        f" [{', '.join(ids)}], {options})\n"
        "if __name__ == '__main__':\n    commands(ASSIGNMENT)()\n"
    )
    return runpy.run_path(str(folder / "assignment.py"))["ASSIGNMENT"]


def command(folder, *arguments):
    done = subprocess.run(
        [sys.executable, "assignment.py", *arguments], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
