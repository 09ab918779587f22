"""The reference against the lectures' answers and against brute force."""

import doctest
from itertools import combinations
from unittest.mock import Mock

import numpy as np
import pytest

from bayeslab import BayesNet, Table, examples
from bayeslab.examples import alarm, locked_pair, medical, rare_evidence, stubborn_alarm, telephone
from bayeslab_staff.reference import reference
from sample_answers import with_elimination
from sample_networks import enumerated, in_order, random_network

SEEDS = range(25)


def test_docstring_examples():
    runner = doctest.DocTestRunner()
    for value in vars(reference).values():
        if getattr(value, "__module__", "") == "reference":
            for test in doctest.DocTestFinder().find(value, module=False, globs=dict(vars(reference))):
                runner.run(test)
    assert runner.tries >= 18 and not runner.failures


def test_sun_and_rain():
    weather = reference.ProbTable("S R", examples.sun_and_rain.p)
    assert weather.marginalize("R").p == pytest.approx([0.28, 0.72])
    assert weather.select({"R": 1}).p == pytest.approx([0.08, 0.02])
    assert weather.condition({"R": 1}).p == pytest.approx([0.8, 0.2])


@pytest.mark.parametrize(
    ("net", "name", "evidence", "chance"),
    [
        (alarm, "A", {}, 0.0975),
        (alarm, "B", {"A": 1}, 20 / 39),
        (alarm, "B", {"A": 1, "E": 1}, 0.05),
        (medical, "C", {"H": 1}, 5 / 18),
        (medical, "C", {"H": 1, "I": 1}, 13 / 98),
        (telephone, "A", {"C": 1}, 0.68),
        (telephone, "B", {"A": 1, "C": 1}, 16 / 17),
        (rare_evidence, "B", {}, 0.00015),
        (rare_evidence, "A", {"B": 1}, 2 / 3),
        (locked_pair, "A", {}, 0.5),
        (stubborn_alarm, "B", {"A": 1}, 11 / 14),
        (stubborn_alarm, "B", {"A": 1, "E": 1}, 9 / 11),
    ],
)
def test_lecture_answers(net, name, evidence, chance):
    assert reference.exact_inference(net, [name], evidence).p[1] == pytest.approx(chance, rel=1e-12)


def test_tracking():
    net = reference.tracking_network(5)
    assert reference.exact_inference(net, ["E5"], {}).p[2] == pytest.approx(15 / 64)
    assert reference.exact_inference(net, ["H3"], {"E5": 2}).p == pytest.approx([0.2, 0.6, 0.2, 0])


def test_lecture_independences():
    assert reference.markov_blanket(alarm, "B") == {"A", "E"}
    assert reference.d_separated(medical, ["C"], ["A"], [])
    verdicts = [reference.d_separated(medical, ["C"], ["I"], given) for given in ([], "A", "AH", "H")]
    assert verdicts == [True, True, True, False]


def test_gibbs_stays_on_a_locked_pair():
    rng = np.random.default_rng(0)
    assert reference.gibbs_inference(locked_pair, ["A"], {}, {"A": 0, "B": 0}, 500, rng).p.tolist() == [1, 0]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("solution", [reference, with_elimination], ids=["joint", "elimination"])
def test_exact_inference_is_brute_force(seed, solution):
    rng = np.random.default_rng(seed)
    net = random_network(rng, 5, zeros=0.4)
    assert in_order(reference.joint(net), net.variables) == pytest.approx(enumerated(net, net.variables, {}))
    for queried, observed in ((1, 0), (1, 2), (2, 3), (3, 1)):
        names = [str(name) for name in rng.permutation(net.variables)]
        query = names[:queried]
        evidence = {name: int(rng.integers(net.size[name])) for name in names[queried:][:observed]}
        weights = enumerated(net, query, evidence)
        if weights.any():
            answer = solution.exact_inference(net, query, evidence)
            assert in_order(answer, query) == pytest.approx(weights / weights.sum(), abs=1e-12)
        else:
            with pytest.raises(ValueError, match="evidence"):
                solution.exact_inference(net, query, evidence)


@pytest.mark.parametrize("seed", SEEDS)
def test_conditionals_are_brute_force(seed):
    rng = np.random.default_rng(seed)
    net = random_network(rng, 5)
    state = {name: int(rng.integers(size)) for name, size in net.size.items()}
    assert reference.joint_probability(net, state) == pytest.approx(enumerated(net, [], state))
    for name in net.variables:
        weights = enumerated(net, [name], {other: state[other] for other in state if other != name})
        blanket = {other: state[other] for other in reference.markov_blanket(net, name)}
        assert reference.gibbs_conditional(net, name, blanket) == pytest.approx(weights / weights.sum())


@pytest.mark.parametrize("seed", SEEDS)
def test_d_separation_is_numerical_independence(seed):
    net = random_network(np.random.default_rng(seed), 5)
    joint = enumerated(net, net.variables, {})
    axes = set(range(5))
    for x, y in combinations(axes, 2):
        for given in (set(some) for count in range(4) for some in combinations(axes - {x, y}, count)):
            p = joint.sum(tuple(axes - given - {x, y}), keepdims=True)
            product = p.sum(x, keepdims=True) * p.sum(y, keepdims=True) / p.sum((x, y), keepdims=True)
            groups = ([net.variables[axis] for axis in group] for group in ([x], [y], given))
            assert reference.d_separated(net, *groups) == (abs(p - product).max() < 1e-13)


@pytest.mark.parametrize("seed", range(2))
def test_samplers_approach_brute_force(seed):
    rng = np.random.default_rng(seed)
    net = random_network(rng, 4)
    *query, _, seen = net.variables
    evidence = {seen: int(enumerated(net, [seen], {}).argmax())}
    weights = enumerated(net, query, evidence)
    init = dict.fromkeys(net.variables, 0) | evidence
    for estimate in (
        reference.rejection_inference(net, query, evidence, 40_000, rng),
        reference.gibbs_inference(net, query, evidence, init, 15_000, rng),
    ):
        assert in_order(estimate, query) == pytest.approx(weights / weights.sum(), abs=0.025)


def test_a_chain_of_400_variables():
    answer = with_elimination.exact_inference(examples.chain(400, fidelity=0.999), ["X1"], {"X400": 1})
    assert answer.p[1] == pytest.approx((1 + 0.998**399) / 2)


def test_400_observations_that_cancel():
    signs = [Table(f"S{n:03} | C", [[0.999, 0.001], [0.001, 0.999]]) for n in range(400)]
    net = BayesNet([Table("C", [0.3, 0.7]), *signs])
    evidence = {f"S{n:03}": n // 200 for n in range(400)}
    assert with_elimination.exact_inference(net, ["C"], evidence).p == pytest.approx([0.3, 0.7])
    assert reference.gibbs_conditional(net, "C", evidence) == pytest.approx([0.3, 0.7])


def test_impossible_evidence_that_the_query_does_not_depend_on():
    net = BayesNet([Table("Q", [0.5, 0.5]), Table("A", [0.5, 0.5]), Table("B | A", np.eye(2))])
    with pytest.raises(ValueError, match="evidence"):
        with_elimination.exact_inference(net, ["Q"], {"A": 0, "B": 1})


@pytest.mark.parametrize(
    ("task", "arguments", "built_on"),
    [
        ("exact_inference", (alarm, ["B"], {"A": 1}), ["joint", "multiply"]),
        ("rejection_inference", (alarm, ["B"], {}, 9, np.random.default_rng(0)), ["forward_sample"]),
        (
            "gibbs_inference",
            (alarm, ["B"], {}, dict.fromkeys("ABE", 0), 9, np.random.default_rng(0)),
            ["gibbs_sweep", "gibbs_conditional", "markov_blanket"],
        ),
    ],
)
def test_each_task_builds_on_the_earlier_ones(monkeypatch, task, arguments, built_on):
    for name in built_on:
        monkeypatch.setattr(reference, name, Mock(wraps=getattr(reference, name)))
    getattr(reference, task)(*arguments)
    assert all(getattr(reference, name).called for name in built_on)
