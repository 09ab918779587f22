"""A correct submission to the dice assignment, and ways to look at the grade of a damaged one."""

MEAN_ROLL = """\
def mean_roll(sides):
    if sides < 1:
        raise ValueError("a die needs a side")
    return (sides + 1) / 2
"""
WAYS = """\
def ways(total, sides):
    count = 0
    for first in range(1, sides + 1):
        count += 1 <= total - first <= sides
    return count
"""
ROLL_BEST = """\
def roll_best(sides, rng):
    return 1 + int(max(rng.random(), rng.random()) * sides)
"""
CORRECT = "\n\n".join([MEAN_ROLL, WAYS, ROLL_BEST])


def lost(grade):
    assert not grade.fault, grade.fault
    return {task for task, (score, most) in grade.by_task().items() if score < most}


def said(grade):
    """All that the student reads at once."""
    return "\n".join([grade.refusal, *grade.notes, *(c.output for c in grade.checks if not c.hidden)])
