"""A mistake costs once, on the task that has it, whichever way the student's calls run."""

import pytest

from sample_sources import CORRECT, MEAN_ROLL, ROLL_BEST, lost, said

MEAN_BY_WAYS = """
def mean_roll(sides):
    if sides < 1:
        raise ValueError
    return max(range(2, 2 * sides + 1), key=lambda total: ways(total, sides)) / 2
"""
WAYS_BY_MEAN = """
def ways(total, sides):
    return int(max(sides - abs(total - 2 * mean_roll(sides)), 0))
"""


@pytest.mark.parametrize(
    ("code", "faulty"),
    [
        (MEAN_BY_WAYS + "def ways(total, sides):\n    return -total", "ways"),
        (WAYS_BY_MEAN + "def mean_roll(sides):\n    return -1", "mean_roll"),
        (
            MEAN_BY_WAYS.replace("ways(", "globals()['wa' + 'ys'](") + "def ways(*args):\n    return -1",
            "ways",
        ),
    ],
)
def test_stand_ins_follow_the_calls_in_either_direction(dice_grader, code, faulty):
    grade = dice_grader.grade_text(CORRECT + code)
    assert lost(grade) == {faulty} and f"stand-in for your {faulty}" in said(grade)


@pytest.mark.parametrize(
    "ways",
    [
        WAYS_BY_MEAN,
        WAYS_BY_MEAN.replace("0))", "9))"),
        WAYS_BY_MEAN.replace("return", "try: return")
        + "    except RecursionError: raise KeyError from None\n",
    ],
)
def test_two_functions_earn_nothing_by_leaning_on_each_other(dice_grader, ways):
    assert dice_grader.grade_text(MEAN_BY_WAYS + ways + ROLL_BEST).score == 3


def test_a_function_that_calls_back_but_has_a_fault_of_its_own_pays_alone(dice_grader):
    calling_back = "def ways(total, sides):\n    if total == 1: mean_roll(1)\n    return -total\n"
    assert lost(dice_grader.grade_text(MEAN_BY_WAYS + calling_back + ROLL_BEST)) == {"ways"}


def test_a_stand_in_that_was_not_called_is_not_mentioned(dice_grader):
    unused = MEAN_ROLL.replace("(sides + 1) / 2", "sides or ways(1, 1)")
    assert "stand-in" not in said(dice_grader.grade_text(unused + ROLL_BEST))


def test_a_plain_table_costs_the_function_that_returns_it(grader_of):
    grader = grader_of("multiply", "joint", "exact_inference")
    source = grader.plan.solution + (
        "\nright = multiply\n"
        "def multiply(*tables):\n    return Table((t := right(*tables)).description, t.p)\n"
        "def exact_inference(net, query, evidence):\n"
        "    t = joint(net).condition(evidence)\n"
        "    return t.marginalize(*(name for name in t.variables if name not in query))\n"
    )
    assert lost(grader.grade_text(source)) == {"multiply"}


def test_a_stand_in_returns_the_kind_of_collection_that_the_students_own_does(grader_of):
    grader = grader_of("markov_blanket", "gibbs_conditional")
    source = grader.plan.solution + (
        "\nright = gibbs_conditional\n"
        "def markov_blanket(net, name):\n    return list(net.parents[name])\n"
        "def gibbs_conditional(net, name, assignment):\n"
        "    return right(net, name, {v: assignment[v] for v in markov_blanket(net, name) + []})\n"
    )
    grade = grader.grade_text(source)
    assert "gibbs_conditional" not in lost(grade) and "markov_blanket" in lost(grade)


def test_a_stand_in_may_be_given_networks_that_the_student_builds(grader_of):
    grader = grader_of("markov_blanket", "joint_probability")
    source = grader.plan.solution + (
        "\nright = joint_probability\n"
        "def markov_blanket(net, name):\n    return None\n"
        "def joint_probability(net, assignment):\n"
        "    for _ in range(2):\n"
        "        markov_blanket(BayesNet([Table('Own', [1])]), 'Own').add(1)\n"
        "    for name in assignment:\n"
        "        assert markov_blanket(net, name) >= set(net.parents[name])\n"
        "    return right(net, assignment)\n"
    )
    assert lost(grader.grade_text(source)) == {"markov_blanket"}


def test_a_design_is_never_served_by_a_stand_in(grader):
    source = "def markov_blanket(net, name):\n    raise ValueError(hard_for_gibbs())\n"
    assert "Lamp" not in said(grader.grade_text(source))
