"""What students are told about faults that the catalogue does not hold."""

import doctest
import re

import numpy as np
import pytest

from bayeslab import BayesNet, Table, examples
from bayeslab.adapter import ADAPTER
from bayeslab.mixing import gibbs_error
from bayeslab_staff.assignment import ASSIGNMENT
from bayeslab_staff.reference import reference
from gradekit.authoring.catalogue import styles_of
from gradekit.grading.judge import Judge
from gradekit.model.calls import Raised, seed_of_case
from gradekit.model.wire import Decoder, Encoder, to_json
from gradekit.runtime.feedback.crashes import advice_on
from gradekit.runtime.feedback.pasteable import Pasteable
from sample_answers import MODEL_ANSWER, PLAIN_LOOPS


def wrapped(task, parameters, body):
    """The model answer, with this in place of one function. `right` is the one that it replaces."""
    return f"{MODEL_ANSWER}\nright = {task}\ndef {task}({parameters}):\n    {body}\n"


def public_output(grader_of, task, source):
    """With no catalogue, so that the words come from the evidence alone."""
    grade = Judge(grader_of(task).runner, lambda *_: []).grade_text(source)
    return next(check.output for check in grade.checks if not check.hidden)


@pytest.mark.parametrize(
    ("task", "parameters", "body", "pattern", "hint"),
    [
        ("exact_inference", "n, q, e", "right(n, q, e); return right(n, q, {})", "is the prior", "no effect"),
        (
            "exact_inference",
            "n, q, e",
            "return Table(describe(q[::-1]), (t := right(n, q, e)).p.transpose([*map(t.variables.index, "
            "q)]))",
            "transposed",
            "wrong axes",
        ),
        ("multiply", "*ts", "return right(*ts, *ts[2:3])", "more than once", "exactly once"),
        (
            "multiply",
            "*ts",
            "return right(*(Table(t.description, t.p.T.reshape(t.p.shape)) for t in ts))",
            "axes in another order",
            "wrong axes",
        ),
        ("gibbs_conditional", "n, v, a", "return 3 * right(n, v, a)", "not normalised", "divided by"),
        (
            "gibbs_conditional",
            "n, v, a",
            "return right(n, v, a) * (np.arange(n.size[v]) == a[v] if v in a else 1)",
            "only where assignment holds name",
            "no part",
        ),
        (
            "markov_blanket",
            "n, v",
            "return right(n, v) - set(n.parents[v][2:])",
            "each missing member is a parent",
            "its parents",
        ),
        (
            "d_separated",
            "n, x, y, g",
            "return right(n, x, list(y)[-1:], g)",
            "only where ys holds several names",
            "open path",
        ),
        (
            "forward_sample",
            "n, k, r",
            "return {v: c % 2 for v, c in right(n, k, r).items()}",
            "only where a variable has three or more",
            "two values",
        ),
    ],
)
def test_a_fault_gets_its_pattern_and_hint(grader_of, task, parameters, body, pattern, hint):
    output = public_output(grader_of, task, wrapped(task, parameters, body))
    assert re.search(f"^Pattern: .*{pattern}", output, re.MULTILINE), output
    assert re.search(f"^Hint: .*{hint}", output, re.MULTILINE) and "e-30" not in output, output


def test_every_public_case_runs_when_pasted(grader):
    namespace = {}
    exec(grader.plan.solution, namespace)
    for task in grader.plan.tasks:
        for check, position in task.public_cases:
            case = check.cases[position]
            text = Pasteable(case.call, bool(task.owner), seed_of_case(check.seed, position), ADAPTER).text()
            if "too large to print" in text:
                assert task.extra_credit
                continue
            *definitions, call = text.split("\n")
            exec("\n".join(definitions), namespace)
            try:
                result = eval(call, namespace)
            except ValueError:
                assert case.expectation.tolerates(Raised("ValueError", "", bases=("ValueError",)))
                continue
            result = Decoder().decode(to_json(Encoder(ADAPTER.flatten).encode(result)))
            case.expectation.verify(result if case.call.repeat > 1 else [result])


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("examples.alarm.cpt['A'].variables", "net.table(name)"),
        ("examples.alarm.table('A').select({})", "ProbTable("),
        ("examples.sun_and_rain[0]", "table.p"),
        ("Table('A | B', [1])", "disagree about the axes"),
        ("Table('A A=1', [1])", "named once"),
        ("Table('A, B', [[1]])", "describe(names)"),
        ("BayesNet([Table('A', [1, 1])])", "last axis"),
        ("BayesNet([Table('A | B', [[1]])])", "a table of its own"),
        ("BayesNet([Table('A', [1]), Table('B | A', [[1], [1]])])", "an axis for each parent"),
    ],
)
def test_advice_follows_the_words_of_our_own_errors(code, words):
    with pytest.raises(Exception) as caught:
        exec(code, {"examples": examples, "Table": Table, "BayesNet": BayesNet})
    assert words in advice_on(Raised(caught.type.__name__, str(caught.value)), ADAPTER)


@pytest.mark.filterwarnings("ignore")
def test_the_docstrings_examples_pass_in_every_correct_style(capsys):
    starter = {"__name__": "starter"}
    exec(ASSIGNMENT.starter(), starter)
    own = [value for value in starter.values() if getattr(value, "__module__", "") == "starter"]
    for name, source in {**styles_of(ASSIGNMENT), "plain loops": PLAIN_LOOPS}.items():
        exec(source, namespace := dict(starter))
        namespace["print"] = lambda *values, **options: None  # a style's own debugging
        runner, names = doctest.DocTestRunner(), {**namespace, "print": print}
        for value in own:
            for test in doctest.DocTestFinder().find(value, module=False, globs=dict(names)):
                runner.run(test)
        assert runner.tries > 20 and not runner.failures, f"{name}\n{capsys.readouterr().out}"


def test_students_get_the_gibbs_error_that_they_are_graded_by(grader_of):
    tables = {
        "Z": [0.3, 0.7],
        "Y | Z": [[0.97, 0.03], [0.02, 0.98]],
        "X | Y": [[0.5, 0.3, 0.2], [0.1, 0.1, 0.8]],
    }
    source = wrapped(
        "hard_for_gibbs", "", f'return BayesNet(Table(*t) for t in {tables}.items()), ["X", "Z"], {{}}'
    )
    exec(source, namespace := {})
    net, query, _ = namespace["hard_for_gibbs"]()
    states = reference.joint(net)
    error = gibbs_error(net, query, Table("X Y Z", states.p.transpose([*map(states.variables.index, "XYZ")])))
    exact = grader_of("hard_for_gibbs").grade_text(source).checks[-1]
    assert f"sweeps is {error:.4g}, and it has to be at least 0.1" in exact.output
    assert not exact.hidden and "Replay" not in exact.output


@pytest.mark.parametrize("task", ["exact_inference", "rejection_inference", "gibbs_inference"])
def test_a_name_that_is_part_of_another_shows_in_public(grader_of, task):
    body = "return right(n, [v for v in n.variables if v in ' '.join(q) and v not in e], e, *rest)"
    assert "expected a table over" in public_output(grader_of, task, wrapped(task, "n, q, e, *rest", body))


def test_normalising_the_table_itself_shows_in_public(grader_of):
    source = (
        MODEL_ANSWER
        + """
right = ProbTable.condition
def condition(self, evidence):
    self.p /= self.p.sum() if not evidence else 1
    return right(self, evidence)
ProbTable.condition = condition
"""
    )
    assert "changed its argument" in public_output(grader_of, "condition", source)


def test_the_shown_case_is_explained_when_the_failures_are_of_several_kinds(grader_of):
    source = wrapped("rejection_inference", "n, q, e, draws, rng", "return right(n, q, e, draws - 1, rng)")
    assert 'Hint: The ValueError says "no draw agrees' in public_output(
        grader_of, "rejection_inference", source
    )


def test_nan_is_not_said_to_sum_to_anything(grader_of):
    source = wrapped("gibbs_inference", "*a", "return Table((t := right(*a)).description, t.p * np.nan)")
    output = public_output(grader_of, "gibbs_inference", source)
    assert "holds NaN" in output and "sums to" not in output


@pytest.mark.parametrize(
    ("task", "evidence", "words"),
    [
        ("hard_for_rejection", {"B": 0}, "P(evidence) is at least 0.6, and it has to be at most 0.001"),
        ("hard_for_gibbs", {"B": 2}, "P(evidence) is at most 0.02, and it has to be at least 0.05"),
        ("hard_for_gibbs", {"B": 0}, "so the Gibbs error is 0"),
    ],
)
def test_a_design_that_is_plainly_out_of_range_fails_in_public(grader_of, task, evidence, words):
    net = 'BayesNet([Table("A", [0.4, 0.6]), Table("B | A", [[0.6, 0.39, 0.01], [0.9, 0.08, 0.02]])])'
    output = public_output(grader_of, task, wrapped(task, "", f'return {net}, ["A"], {evidence}'))
    assert words in output and "\nHint: " in output


def test_a_nodes_table_is_a_copy_with_names():
    table = examples.medical.table("H")
    assert table.description == "H | C A" and np.array_equal(table.p, examples.medical.cpt["H"])
    assert not np.shares_memory(table.p, examples.medical.cpt["H"])
