import runpy

import numpy as np
import pytest
from scipy.stats import binom

from gradekit import RNG, Adapter, Task, like_solution
from gradekit.authoring.catalogue import mistakes_of
from gradekit.authoring.judges import judge_for
from gradekit.authoring.new import write_assignment
from gradekit.authoring.oracle import Oracle
from gradekit.authoring.ranges import fisher_bounds
from gradekit.authoring.recipes import Ingredients, accepts
from gradekit.model.errors import UsageError
from gradekit.model.wire import freeze, thaw
from sample_sources import lost


@pytest.mark.parametrize("risk", [0.05, 1e-7])
def test_the_level_is_exact_whatever_the_probability(risk):
    trials, draws = 40, 90
    ranges = [fisher_bounds(risk, [trials], [hits], [draws]) for hits in range(draws + 1)]
    low, high = np.array([(each.low[0], each.high[0]) for each in ranges]).T
    levels = [
        binom.pmf(range(draws + 1), draws, p) @ (binom.cdf(low - 1, trials, p) + binom.sf(high, trials, p))
        for p in np.linspace(0, 1, 41)
    ]
    assert risk / 20 < max(levels) <= risk


def oracle(expression):
    code = f"import random, numpy as np\ndef fail(): raise KeyError\ndef f(rng): return {expression}"
    return Oracle(code, {"f": ""}, Adapter())


CALL = Task("f")(RNG, repeat=600)


@pytest.mark.parametrize(
    ("solution", "right", "wrong"),
    [
        (
            "rng.normal()",
            "random.gauss(0, 1)",
            ["rng.normal(1)", "rng.normal(0, 2)", "0.0", "None", "np.nan"],
        ),
        ("rng.normal() * 1e-9", "rng.normal(0, 1e-9)", ["rng.normal(1e-9, 1e-9)", "0"]),
        (
            "(x := rng.normal(size=3)) - x.mean()",
            "(x := rng.normal(9, size=3)) - sum(x / 3)",
            ["rng.normal(size=3)"],
        ),
        ("rng.binomial(10, 0.3) / 10", "sum([0.1] * rng.binomial(10, 0.3))", ["rng.binomial(3, 0.3) / 3"]),
        ("rng.binomial(7, 0.5) / 7", "np.float32(rng.binomial(7, 0.5)) / 7", ["rng.binomial(7, 0.5) / 8"]),
        ("str(rng.choice([*'ab']))", "random.choice('ab')", ["random.choice('abc')", "'a'"]),
        (
            "rng.permutation(8)",
            "random.sample(range(8), 8)",
            ["rng.integers(8, size=8)", "np.roll(range(8), rng.integers(8))", "rng.permutation(7)"],
        ),
        ("tuple(rng.normal(size=2))", "[rng.normal(), rng.normal()]", ["[rng.normal()] * 2"]),
        ("rng.random(100)", "[random.random() for _ in range(100)]", ["np.sort(rng.random(100))"]),
        ("set(rng.choice(9, 3, False))", "set(random.sample(range(9), 3))", ["set(rng.choice(9, 3))"]),
        ("{'a': rng.random(), 'b': 1}", "{'b': 1.0, 'a': random.random()}", ["{'a': rng.random(), 'b': 2}"]),
        (
            "dict(enumerate(rng.multinomial(30, [0.1] * 10)))",
            "dict(enumerate(np.bincount(rng.integers(10, size=30), minlength=10)))",
            ["dict(enumerate(rng.binomial(30, 0.1, 10)))"],
        ),
        ("1 if rng.random() < 0.5 else fail()", "fail() if rng.random() < 0.5 else 1", ["1", "fail()"]),
        ("rng.integers(6)", "random.randrange(6)", ["vars(f).update(n=getattr(f, 'n', 0) + 1) or f.n % 6"]),
    ],
)
def test_another_way_to_draw_passes_and_another_law_fails(solution, right, wrong):
    expectation = thaw(freeze(like_solution().make(Ingredients(CALL, 1e-7, oracle(solution), seed=1))))
    assert accepts(expectation, oracle(right).results(CALL, seed=9))
    assert [each for each in wrong if accepts(expectation, oracle(each).results(CALL, seed=9))] == []


@pytest.mark.parametrize("solution", ["rng.normal(1e9)", "rng.normal() * 1e-15"])
def test_a_law_that_looks_like_rounding_is_refused(solution):
    with pytest.raises(UsageError, match="could be rounding"):
        like_solution().make(Ingredients(CALL, 1e-7, oracle(solution), seed=1))


def test_an_estimator_fails_if_it_is_exact_biased_or_short_of_samples(tmp_path):
    write_assignment(tmp_path)
    assignment = runpy.run_path(str(tmp_path / "assignment.py"))["ASSIGNMENT"]
    loops = "\ndef estimate_area(k, n, rng):\n    return sum(rng.uniform() ** k for _ in range(n)) / n"
    with judge_for(assignment) as judge:
        assert judge.grade_text(judge.plan.solution + loops).score == 10
        mistakes = [mistake for mistake in mistakes_of(assignment) if mistake.task == "estimate_area"]
        for mistake in mistakes:
            grade = judge.grade_text(mistake.source)
            assert lost(grade) == {"estimate_area"}
            assert "standard deviation" in grade.checks[-1].output and mistake.hint in grade.checks[-1].output
    assert [mistake.id.partition(".")[2] for mistake in mistakes] == ["exact", "biased", "too_few"]
