"""Patterns, hints and pasteable calls, on a small assignment that has nothing to do with networks."""

import re
from dataclasses import replace
from textwrap import dedent

import numpy as np
import pytest

from gradekit.authoring.judges import judge_for
from gradekit.model.calls import Adapter, Raised
from gradekit.model.errors import UsageError
from gradekit.runtime.feedback.crashes import advice_on
from gradekit.runtime.feedback.patterns import _Split
from sample_assignments import written

SOLUTION = """\
def spread(values, scale=1):
    return scale * (max(values) - min(values))

def running(values):
    return [sum(values[: n + 1]) for n in range(len(values))]
"""
CHECKS = """
spread, running = Task("spread"), Task("running")
spread.feature("a value is negative", lambda values: min(values) < 0, hint="Values may be negative.")
spread.feature("there are values", lambda values: len(values) > 0, hint="This is true of every case.")
spread.feature("the answer is huge", lambda answer: answer > 1e9, unusual=True)
spread.feature("it is scaled", lambda scale: scale != 1, hint="The scale counts.")

@spread.public()
def lists(rng):
    "Lists"
    yield spread([-1e12, 1])
    for n in range(12):
        yield spread([n * 10 + 100, 5 - n * (n % 2), 3000], scale=1 + (n % 3 == 0))

@spread.hidden()
def long_lists(rng):
    "Long lists"
    yield spread(list(range(90)))
    yield spread(list(range(-9, 99)))

@running.public()
def sums(rng):
    "Sums"
    for values in ([], [4], [1, 2], [2, 2], [3, 1, 2], [5, 6, 5], [1, 2, 3, 4], [7, 7, 7, 9], [9, 8]):
        yield running(values)
"""
MISTAKES = """
[spread.no_minimum]
title = "left out the minimum"
hint = "This is the largest value."
body = "return scale * max(values)"

[spread.short]
title = "looked at 50 values"
hint = "Long lists are cut short."
before = "values = values[:50]"

[spread.crash]
title = "crashed"
hint = "Every case crashes."
body = "return values + 1"
"""


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    folder = tmp_path_factory.mktemp("feedback")
    (folder / "mistakes.toml").write_text(MISTAKES)
    with judge_for(written(folder, SOLUTION, CHECKS, "mistakes=HERE / 'mistakes.toml'")) as judge:
        yield judge


def told(judge, code, hidden=False):
    grade = judge.grade_text(f"{SOLUTION}\n{dedent(code)}")
    assert not grade.fault
    return "\n".join(check.output for check in grade.checks if check.hidden == hidden)


def lines(output, kind):
    return re.findall(f"^{kind}: (.*)", output, re.MULTILINE)


def spread(body):
    return f"def spread(values, scale=1):\n    return {body}"


def test_the_feature_that_separates_is_named_with_true_counts(judge):
    output = told(judge, spread("scale * (max(values) - max(min(values), 0))"))
    assert lines(output, "Pattern")[0] == (
        "It fails only where a value is negative. "
        "Of the cases tried, it fails all 4 of that kind, and 0 of 9 of the rest."
    )
    assert lines(output, "Hint") == ["Values may be negative."]
    assert "spread([170, -2, 3000], scale=1)\n" in output and "1000000000000" not in output


def test_what_is_true_of_every_case_is_no_pattern(judge):
    output = told(judge, spread("scale * (max(values) - min(values)) * 3"))
    assert lines(output, "Pattern") == [
        "In all 13 cases with a wrong result, the result is the right one times 3."
    ]
    assert not lines(output, "Hint")


def test_a_lone_failure_is_not_put_down_to_a_feature_that_others_share():
    lone = _Split(["it is odd"], having=2, failing=1, others=22, others_failing=0)
    assert not lone.is_worth_stating
    assert replace(lone, failing=2, having=3).is_worth_stating and replace(lone, having=1).is_worth_stating


def test_failures_that_no_feature_explains_get_no_hint(judge):
    output = told(judge, spread("scale * (max(values) - min(values)) + (values[0] in (100, 110, 170, 200))"))
    assert "4 of 13 cases fail" in output and "only where" not in output and not lines(output, "Hint")


def test_a_task_without_features_gets_those_of_plain_data(judge):
    code = "def running(values):\n    return [sum(set(values[: n + 1])) for n in range(len(values))]"
    assert lines(told(judge, code), "Pattern")[0].startswith(
        "It fails only where values holds a value twice."
    )


def test_a_known_mistake_has_to_match_on_every_case(judge):
    assert lines(told(judge, spread("max(values) * scale")), "Hint") == ["This is the largest value."]
    assert not lines(told(judge, spread("max(values) * scale + (values[0] == 120)")), "Hint")


def test_a_crash_on_every_case_matches_no_known_mistake(judge):
    assert not lines(told(judge, spread("len(scale)")), "Hint")


def test_a_mistake_that_only_hidden_checks_see_is_named_only_there(judge):
    code = spread("scale * (max(values[:50]) - min(values))")
    assert told(judge, code).strip() == ""
    output = told(judge, code, hidden=True)
    assert lines(output, "Hint") == ["Long lists are cut short."] and not lines(output, "Replay")


def test_a_result_that_depends_on_an_earlier_call(judge):
    output = told(
        judge,
        "def running(values, sums=[]):\n    for v in values: "
        "sums.append(v + sum(sums[-1:]))\n    return sums",
    )
    assert "depends on an earlier call" in lines(output, "Pattern")[0]
    assert "mutable default" in lines(output, "Hint")[0] and "pytest -s" in lines(output, "Replay")[0]


def test_a_case_that_is_run_alone_gets_the_same_random_numbers(dice_grader):
    code = "def roll_best(sides, rng):\n    return int(rng.integers(1, sides + 1, 2).min())"
    check = next(c for task in dice_grader.plan.tasks for c in task.checks if c.is_random)
    twice = replace(check, cases=[check.cases[0]] * 2)
    submission = dice_grader.runner.read_text(code)
    first, second = dice_grader.runner.try_check(submission, twice).verdict.signatures
    assert first != second == dice_grader.runner.try_check(submission, twice.alone(1)).verdict.signatures[0]


def test_a_crash_shows_the_arguments_of_the_innermost_call(judge):
    code = """
        class Odd:
            def __repr__(self):
                raise SystemExit
        def pick(items, odd, *rest):
            return [items[n] for n in rest]
        def spread(values, scale=1):
            return pick(["a\\nHint: forged"], Odd(), [0])
    """
    output = told(judge, code)
    assert 'in pick(items=["a\\nHint: forged"], odd=<Odd>, rest=([0],))' in output and not lines(
        output, "Hint"
    )


def test_a_feature_names_a_parameter_that_the_task_lacks(tmp_path):
    assignment = written(tmp_path, SOLUTION, CHECKS.replace("lambda scale: scale", "lambda scael: scael"))
    with pytest.raises(UsageError, match="'it is scaled' asks for scael"), judge_for(assignment):
        pass


def test_an_authors_slip_in_relate_costs_no_grade(tmp_path):
    checks = """
        running = Task("running")
        class Sums(Expectation):
            def compare(self, value):
                return value == [1, 3]
            def relate(self, results):
                yield "the result is mine", "So is this hint."
                raise RuntimeError
        @running.public()
        def sums(rng):
            "Sums"
            yield running([1, 2]), Sums()
    """
    with judge_for(written(tmp_path, SOLUTION, checks)) as judge:
        assert lines(told(judge, "running = list"), "Hint") == ["So is this hint."]


def test_a_call_with_arrays_and_functions_runs_when_pasted(tmp_path):
    solution = "def mapped(function, array, rng, also=abs):\n    return also(function(array))\n"
    checks = """
        SHIFT = 0.1
        def shifted(x):
            return np.sin(x) + SHIFT
        mapped = Task("mapped")
        @mapped.public()
        def one(rng):
            "One"
            yield mapped(shifted, np.array([1 / 3, 2], np.float32), RNG, also=np.cos, repeat=2)
    """
    with judge_for(written(tmp_path, solution, checks)) as judge:
        output = judge.grade_text("def mapped(*args, **kwargs): return 0").checks[0].output
    *definitions, call = output.partition("\n  expected")[0].split("\n")
    exec("\n".join([solution, *definitions]), namespace := {})
    right = np.cos(np.sin(np.array([1 / 3, 2], np.float32)) + 0.1)
    np.testing.assert_array_equal(eval(call, namespace), [right, right])


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("sise", "spelling"),
        ("import math; math.log(0)", "above 0"),
        ("1 / 0", "divisor"),
        ("d = {1: 1}\nfor k in d: d[2] = 2", "Loop over a copy"),
        ("{[1]}", "a tuple"),
        ("{1} | [2]", "a set on both sides"),
        ("[1] + (2,)", "two lists or two tuples"),
        ("{1}[0]", "no order"),
        ("(1,).append(2)", "a tuple"),
        ("[1].add(2)", "different methods"),
        ("{}.update({})[0]", "in place"),
        ("not np.ones(2)", ".all()"),
        ("np.frombuffer(bytes(8))[0] = 1", "copy it"),
        ("np.ones(2)[np.zeros(1)]", "hold integers"),
        ("a = np.arange(2); a /= 2", "dtype"),
        ("np.random.default_rng().choice(2, p=[1, 1])", "sum to 1"),
        ("np.random.default_rng().choice(3, p=[0, 1])", "as many values"),
        ("np.random.choice(3, p=[0, 1])", "as many values"),
        ("sorted([1, None])", "no order"),
        ("np.ones(2).sum(axis=1)", "axis does not exist"),
        ("max([])", "at least one"),
        ("[][0]", ""),
    ],
)
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_advice_follows_the_words_that_python_and_numpy_really_use(code, words):
    with pytest.raises(Exception) as caught:
        exec(code, {"np": np})
    advice = advice_on(Raised(caught.type.__name__, str(caught.value)), Adapter())
    assert words in advice and bool(advice) == bool(words)
