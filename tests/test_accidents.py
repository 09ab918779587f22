"""Broken and scratch code costs only the tasks that it breaks."""

import pytest

from bayeslab_staff.catalogue import plain_loops
from sample_sources import CORRECT, MEAN_ROLL, ROLL_BEST, WAYS, lost, said

LOOP = "    for first in range(1, sides + 1):"


@pytest.mark.parametrize(
    ("old", "new", "cause", "line"),
    [
        (LOOP, LOOP[:-1], "SyntaxError", 9),
        (LOOP, LOOP.replace("1):", "1:"), "SyntaxError", 9),
        (LOOP, "  " + LOOP, "IndentationError", 9),
        ("        count +=", "    count +=", "IndentationError", 10),
        ("    count = 0", "    count = [0", "never closed", 8),
        ("    count = 0", '    count = "0', "unterminated string", 8),
        ("    count = 0", '    """Counts\n    count = 0', "unterminated triple", 8),
        ("    count = 0", "    count = \u201c0\u201d", "invalid character", 8),
        ("    count = 0", "    print count", "SyntaxError", 8),
        ("    count = 0", "    count = 0\n    break", "outside loop", 9),
        ("    return count", "return count", "outside function", 11),
        ("def ways(total, sides):", "def ways(total, sides)", "SyntaxError", 7),
        ("def ways(total, sides):", "def ways(total sides):", "SyntaxError", 7),
        ("    count = 0", "<<<<<<< HEAD\n    count = 0\n=======\n    count = 1\n>>>>>>> main", "Error", 7),
        ("    count = 0", "    count = " + "(" * 300 + "0" + ")" * 300, "nested", 8),
        ("    count = 0", "    count = undefined", "NameError", 8),
        ("    count = 0", "    count = int(input())", "input", 8),
    ],
)
def test_a_fault_in_one_function_costs_that_task_alone(dice_grader, old, new, cause, line):
    grade = dice_grader.grade_text(CORRECT.replace(old, new))
    assert lost(grade) == {"ways"}
    assert cause in said(grade) and f"line {line}" in said(grade)


def test_an_unclosed_docstring_does_not_swallow_the_next_function(dice_grader):
    documented = ROLL_BEST.replace(":\n", ':\n    """The higher of two."""\n', 1)
    source = "\n".join([MEAN_ROLL, WAYS.replace("    count = 0", '    """Counts\n    count = 0'), documented])
    assert lost(dice_grader.grade_text(source)) == {"ways"}


@pytest.mark.parametrize("method", ["marginalize", "select", "condition"])
def test_a_syntax_error_in_one_method_costs_that_method_alone(grader, method):
    lines = plain_loops().splitlines()
    at = next(number for number, line in enumerate(lines, 1) if f"def {method}(" in line)
    lines.insert(at, "        oops = (1 +")
    grade = grader.grade_text("\n".join(lines))
    assert lost(grade) == {method}
    assert f"line {at + 1}" in said(grade)


def test_a_missing_function_is_named(dice_grader):
    grade = dice_grader.grade_text(MEAN_ROLL + ROLL_BEST)
    assert lost(grade) == {"ways"} and "ways is missing" in said(grade)


@pytest.mark.parametrize("name", ["Ways", "way", "ways2"])
def test_a_renamed_function_is_pointed_out(dice_grader, name):
    grade = dice_grader.grade_text(CORRECT.replace("def ways", f"def {name}"))
    assert lost(grade) == {"ways"} and f"Is it {name} (submission.py, line 7)" in said(grade)


def test_a_changed_argument_is_named(grader):
    source = plain_loops() + (
        "\n_right = joint_probability\n"
        "def joint_probability(net, assignment):\n"
        "    p = _right(net, assignment)\n"
        "    assignment.clear()\n"
        "    return p\n"
    )
    grade = grader.grade_text(source)
    assert lost(grade) == {"joint_probability"} and "changed its argument" in said(grade)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("float('nan')", "nan"),
        ("None", "return statement"),
        ("object()", "object"),
        ("lambda: 1", "function"),
    ],
)
def test_an_odd_result_is_shown(dice_grader, value, shown):
    grade = dice_grader.grade_text(CORRECT.replace("(sides + 1) / 2", value))
    assert lost(grade) == {"mean_roll"} and shown in said(grade)


SCRATCH = [
    "print(mean_roll(0))",
    "assert ways(2, 6) == 5",
    "import sys\nsys.exit(1)",
    "import os\nos._exit(0)",
    "exit()",
    "sides = int(input('Sides? '))",
    "while True:\n    pass",
    "import time\ntime.sleep(1000)",
    "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()",
    "from google.colab import drive\ndrive.mount('/content/drive')",
    "from nowhere import *",
    "if __name__ == '__main__':\n    raise SystemExit(input())",
    "total = ways(7, 6)\nwhile total:\n    total += 1",
    "ways = ways(7, 6)",
    "data = open('results.csv').read()",
    "this is not Python",
    "print('unclosed'",
    "%matplotlib inline\n!pip install numpy",
    "def unused(:\n    pass",
    "class Unused(Undefined):\n    pass",
    "def test_ways():\n    assert ways(2, 6) == 1\ntest_ways()\n1 / 0",
]


@pytest.mark.parametrize("scratch", SCRATCH)
def test_scratch_code_costs_nothing(dice_grader, scratch):
    source = f"{scratch}\n\n{MEAN_ROLL}\n{WAYS}\n{scratch}\n\n{ROLL_BEST}\n{scratch}\n"
    assert not lost(dice_grader.grade_text(source))


MEAN = "def mean_roll(sides):\n    if sides < 1:\n        raise ValueError\n    return (sides + 1) * {}\n"


@pytest.mark.parametrize(
    ("setup", "half"),
    [
        ("HALF = 0.25\nHALF *= 2", "HALF"),
        ("TABLE = {}\nfor n in range(3):\n    TABLE[n] = n / 2", "TABLE[1]"),
        ("PARTS = []\nPARTS.append(0.5)", "PARTS[0]"),
        ("PARTS = []\ndef fill(parts):\n    parts.append(0.5)\nfill(PARTS)", "PARTS[0]"),
        ("PARTS = []\nalias = PARTS\nalias.append(0.5)", "PARTS[0]"),
        ("def start():\n    global HALF\n    HALF = 0.5\nstart()", "HALF"),
        ("try:\n    from nowhere import HALF\nexcept ImportError:\n    HALF = 0.5", "HALF"),
        ("import nowhere, math", "math.sqrt(0.25)"),
        ("from math import *", "sqrt(0.25)"),
        ("import sys\nif sys.version_info >= (3,):\n    def half():\n        return 0.5", "half()"),
        ("import functools\n@functools.cache\ndef half():\n    return 0.5", "half()"),
        ("from dataclasses import dataclass\n@dataclass\nclass C:\n    half: float = 0.5", "C().half"),
        ("class C:\n    pass\nC.half = 0.5", "C.half"),
        ("class C:\n    pass\nsetattr(C, 'half', 0.5)", "C.half"),
        ("class C:\n    parts = []\nC.parts.append(0.5)", "C.parts[0]"),
        ("class C:\n    known = []\n    def __init__(self):\n        C.known.append(0.5)\nC()", "C.known[0]"),
        ("def half(known=[]):\n    return known\nhalf().append(0.5)", "half()[0]"),
        ("globals()['HALF'] = 0.5", "HALF"),
        ("HALF = 0.5", "globals()['HALF']"),
        ("(HALF := 0.5)", "HALF"),
        ("match 0.5:\n    case HALF:\n        pass", "HALF"),
        ("import numpy as np\nHALF = np.zeros(1)\nnp.add(HALF, 0.5, out=HALF)", "HALF.item()"),
        ("from __future__ import annotations\nHALF: Undefined = 0.5", "HALF"),
        ("HALF = 0.5\nHALF = float(input())", "HALF"),
        ("HALF = 0.5\nwhile HALF:\n    HALF = 0.5", "HALF"),
        ("import os\nHALF = 0.5\nHALF = os._exit(0)", "HALF"),
    ],
)
def test_top_level_code_that_a_task_needs_is_run(dice_grader, setup, half):
    assert not lost(dice_grader.grade_text(f"{setup}\n{MEAN.format(half)}{WAYS}{ROLL_BEST}"))


def test_a_needed_import_that_is_unavailable_is_named(dice_grader):
    grade = dice_grader.grade_text(f"import nowhere\n{MEAN.format('nowhere.HALF')}{WAYS}{ROLL_BEST}")
    assert lost(grade) == {"mean_roll"}
    assert "line 1 was passed over (ModuleNotFoundError" in said(grade)


def test_the_later_definition_wins_unless_it_is_a_stub(dice_grader):
    stub = "def ways(total, sides):\n    '''Docs.'''\n    raise NotImplementedError\n"
    assert not lost(dice_grader.grade_text(f"def ways(total, sides):\n    return 0\n{CORRECT}{stub}"))
    assert lost(dice_grader.grade_text(f"{CORRECT}def ways(total, sides):\n    return -1\n")) == {"ways"}


def test_a_method_may_be_attached_afterwards(grader):
    source = plain_loops().replace("def marginalize(", "def summed(") + (
        "\ndef marginalize(self, *names):\n    return self.summed(*names)\n"
        "ProbTable.marginalize = marginalize\n"
    )
    assert not lost(grader.grade_text(source))


def test_thousands_of_broken_lines_end_in_a_grade_or_a_refusal(dice_grader):
    grade = dice_grader.grade_text(CORRECT + "x = (\n" * 20_000)
    assert not grade.fault
    assert grade.score == 10 or grade.refusal
