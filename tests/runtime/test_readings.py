"""A file never scores less than it would if Python ran it whole, and scratch work costs nothing."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sample_programs import NAMINGS, SCRATCH, SETUPS, pieces
from sample_sources import CORRECT, lost, said

# Stopping the others takes seconds, under the readings that run everything.
BRIEF = [scratch for scratch in SCRATCH if "while" not in scratch and "sleep" not in scratch]


def is_right_under_python(source):
    script = f"{source}\nassert mean_roll(6) == 3.5"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60).returncode == 0


@pytest.mark.parametrize(("setup", "half"), SETUPS)
def test_what_python_runs_rightly_earns_full_marks(dice_grader, setup, half):
    source = "\n".join(pieces(setup, half))
    assert is_right_under_python(source)
    assert not lost(dice_grader.grade_text(source))


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(
    st.sampled_from(SETUPS),
    st.sampled_from(NAMINGS),
    st.lists(st.tuples(st.sampled_from(BRIEF), st.integers(1, 5)), max_size=3),
)
@pytest.mark.slow
def test_any_way_of_writing_it_with_any_scratch_work_earns_full_marks(dice_grader, setup, naming, scratch):
    parts = pieces(*setup, naming)
    for text, position in sorted(scratch, key=lambda each: -each[1]):
        parts.insert(position, text)
    source = "\n".join(parts)
    assert not lost(dice_grader.grade_text(source)), source


@pytest.mark.parametrize("scratch", SCRATCH)
def test_scratch_work_costs_nothing(dice_grader, scratch):
    source = f"\n{scratch}\n".join(["", *pieces("", "0.5"), ""])
    assert not lost(dice_grader.grade_text(source))


@pytest.mark.parametrize(
    "setup",
    [
        "import nowhere, math\nHALF = math.sqrt(0.25)",
        "HALF = 0.5\nHALF = float(input())",
        "import os\nHALF = 0.5\nHALF = os._exit(0)",
        "HALF: Undefined = 0.5",
        "HALF = 0.5\nfor HALF in (0.3, 0.9):\n    print(HALF)",
        "HALF = [0.5]\nwhile HALF:\n    len(HALF)\nHALF = HALF[0]",
    ],
)
def test_what_python_could_not_run_may_earn_full_marks_too(dice_grader, setup):
    assert not lost(dice_grader.grade_text("\n".join(pieces(setup, "HALF"))))


def test_endless_scratch_work_does_not_keep_the_whole_file_from_being_tried(dice_grader):
    hidden_need = "import os\nos.environ.update(HALF='0.5')\nwhile True: pass\nimport time\ntime.sleep(1000)"
    assert not lost(dice_grader.grade_text("\n".join(pieces(hidden_need, "float(os.environ['HALF'])"))))


def test_a_late_import_of_everything_does_not_replace_what_functions_use(dice_grader):
    assert not lost(dice_grader.grade_text(f"{CORRECT}from numpy import *\n"))


def test_slow_set_up_is_run_for_the_task_that_needs_it_alone(dice_grader):
    slow = "import time\ndef prepare():\n    time.sleep(0.3)\n    return 0.5\nHALF = prepare()"
    submission = dice_grader.runner.read_text("\n".join(pieces(slow, "HALF")))
    assert not dice_grader.runner.try_check(submission, dice_grader.plan.tasks[0].checks[0]).verdict.failure
    needed = submission.survey.outline.needed
    assert needed["mean_roll"] and not needed["ways"]


def test_a_wrong_file_is_wrong_under_every_reading(dice_grader):
    source = "\n".join(
        [*pieces("HALF = 0.5\nHALF = 0.4", "HALF"), "if __name__ == '__main__':\n    print(1)"]
    )
    grade = dice_grader.grade_text(source)
    assert lost(grade) == {"mean_roll"} and "line 2 gives HALF a new value" in said(grade)


def test_a_file_without_scratch_work_is_read_once(dice_grader):
    submission = dice_grader.runner.read_text("import math\nSIDES = 6\n" + CORRECT.replace("+ 1)", "+ 2)"))
    assert dice_grader.runner.try_check(submission, dice_grader.plan.tasks[0].checks[0]).verdict.failure
    assert not submission.rereading


def test_a_needed_import_that_is_unavailable_is_named(dice_grader):
    grade = dice_grader.grade_text("\n".join(pieces("import nowhere", "nowhere.HALF")))
    assert lost(grade) == {"mean_roll"}
    assert "line 1 was passed over (ModuleNotFoundError: the grader has no module 'nowhere'" in said(grade)


@pytest.mark.parametrize(
    "line",
    [
        "breakpoint()",
        "import pdb; pdb.set_trace()",
        "from pdb import set_trace; set_trace()",
        "__import__('ipdb').set_trace()",
        "from IPython.core.debugger import set_trace; set_trace()",
        "display(total)",
        "from IPython.display import display, clear_output, HTML; clear_output(); display(HTML('x'))",
    ],
)
def test_leftovers_from_debugging_cost_nothing(dice_grader, line):
    assert not lost(dice_grader.grade_text(CORRECT.replace("count = 0", f"count = 0\n    {line}")))


def test_a_leftover_raise_is_named_with_its_line(dice_grader):
    grade = dice_grader.grade_text(CORRECT.replace("count = 0", "raise NotImplementedError\n    count = 0"))
    assert lost(grade) == {"ways"} and "line 8" in said(grade) and "not implemented yet" not in said(grade)


def test_a_helper_that_two_failing_tasks_share_is_named(dice_grader):
    source = CORRECT.replace("sides + 1", "past(sides)") + "def past(n):\n    return n\n"
    grade = dice_grader.grade_text(source)
    assert lost(grade) == {"mean_roll", "ways"}
    assert "mean_roll and ways each call your past (submission.py, line 16)" in said(grade)
