"""Broken and scratch code costs only the tasks that it breaks."""

import pytest

from sample_answers import PLAIN_LOOPS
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
def test_a_syntax_error_in_one_method_costs_that_method_alone(grader_of, method):
    lines = PLAIN_LOOPS.splitlines()
    at = next(number for number, line in enumerate(lines, 1) if f"def {method}(" in line)
    lines.insert(at, "        oops = (1 +")
    grade = grader_of(
        "marginalize", "select", "condition", "multiply", "joint", "exact_inference"
    ).grade_text("\n".join(lines))
    assert lost(grade) == {method}
    assert f"line {at + 1}" in said(grade)


def test_a_missing_function_is_named(dice_grader):
    grade = dice_grader.grade_text(MEAN_ROLL + ROLL_BEST)
    assert lost(grade) == {"ways"} and "ways is missing" in said(grade)


@pytest.mark.parametrize("name", ["Ways", "way", "ways2"])
def test_a_renamed_function_is_pointed_out(dice_grader, name):
    grade = dice_grader.grade_text(CORRECT.replace("def ways", f"def {name}"))
    assert lost(grade) == {"ways"} and f"Is it {name} (submission.py, line 7)" in said(grade)


def test_a_changed_argument_is_named(grader_of):
    source = PLAIN_LOOPS + (
        "\n_right = joint_probability\n"
        "def joint_probability(net, assignment):\n"
        "    p = _right(net, assignment)\n"
        "    assignment.clear()\n"
        "    return p\n"
    )
    grade = grader_of("joint_probability", "joint").grade_text(source)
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


def test_the_later_definition_wins_unless_it_is_a_stub(dice_grader):
    stub = "def ways(total, sides):\n    '''Docs.'''\n    raise NotImplementedError\n"
    assert not lost(dice_grader.grade_text(f"def ways(total, sides):\n    return 0\n{CORRECT}{stub}"))
    assert lost(dice_grader.grade_text(f"{CORRECT}def ways(total, sides):\n    return -1\n")) == {"ways"}


def test_a_method_may_be_attached_afterwards(grader_of):
    source = PLAIN_LOOPS.replace("def marginalize(", "def summed(") + (
        "\ndef marginalize(self, *names):\n    return self.summed(*names)\n"
        "ProbTable.marginalize = marginalize\n"
    )
    assert not lost(
        grader_of("marginalize", "select", "condition", "multiply", "joint", "exact_inference").grade_text(
            source
        )
    )


@pytest.mark.slow
def test_thousands_of_broken_lines_end_in_a_grade_or_a_refusal(dice_grader):
    grade = dice_grader.grade_text(CORRECT + "x = (\n" * 20_000)
    assert not grade.fault
    assert grade.score == 10 or grade.refusal
