"""Wrong code that wide ranges, random tables or easy graphs would let through."""

from dataclasses import replace

import numpy as np
import pytest

from bayeslab import BayesNet, Table, describe, examples
from bayeslab.expect.given import given_name
from bayeslab_staff.assignment import ASSIGNMENT
from bayeslab_staff.reference import reference
from gradekit.authoring.catalogue import mistakes_of

GIBBS = "def gibbs_inference(net, query, evidence, init, num_iterations, rng):\n    return "
REJECTION = "def rejection_inference(net, query, evidence, num_samples, rng):\n    return "
CONSTANT = """
def constant(net, query, at=None):
    p = np.full([net.size[v] for v in query], 0.0 if at else 1.0)
    if at:
        p[tuple(at[v] for v in query)] = 1
    return ProbTable(describe(query), p / p.sum())
def noisy(table, n, rng):
    return ProbTable(table.description, rng.multinomial(n, table.p.ravel()).reshape(table.p.shape) / n)
"""


def passes(grader, task, code):
    """Whether the solution, with this code added, passes each of the task's checks."""
    submission = grader.runner.read_text(f"{grader.plan.solution}\n{CONSTANT}\n{code}\n")
    checks = next(each.checks for each in grader.plan.tasks if each.id == task)
    return [grader.runner.try_check(submission, check).verdict.failure is None for check in checks]


@pytest.mark.parametrize(
    ("task", "code"),
    [
        ("gibbs_inference", GIBBS + "exact_inference(net, query, evidence)"),
        ("gibbs_inference", GIBBS + "noisy(exact_inference(net, query, evidence), num_iterations, rng)"),
        ("gibbs_inference", GIBBS + "constant(net, query)"),
        ("gibbs_inference", GIBBS + "constant(net, query, init)"),
        ("rejection_inference", REJECTION + "exact_inference(net, query, evidence)"),
        ("rejection_inference", REJECTION + "noisy(exact_inference(net, query, evidence), num_samples, rng)"),
        ("rejection_inference", REJECTION + "constant(net, query)"),
    ],
)
def test_what_only_poses_as_a_sampler_earns_nothing(grader, task, code):
    assert not any(passes(grader, task, code))


@pytest.mark.parametrize(
    ("task", "arguments"),
    [
        ("gibbs_inference", "*args[:4], min(args[4], 2000), args[5]"),
        ("gibbs_inference", "*args[:4], args[4] * 3 // 4, args[5]"),
        ("gibbs_sweep", "*args[:2], args[2][:10], args[3]"),
        ("rejection_inference", "*args[:3], min(args[3], 10_000), args[4]"),
        ("rejection_sampling", "*args[:3], min(args[3], 10_000)"),
    ],
)
def test_a_cap_loses_points(grader, task, arguments):
    assert not all(passes(grader, task, f"whole = {task}\ndef {task}(*args):\n    return whole({arguments})"))


def test_draws_that_are_reused_lose_points(grader):
    code = (
        "whole = forward_sample\ndef forward_sample(net, n, rng):\n"
        "    picks = rng.integers(4000, size=n) if n > 4000 else np.arange(n)\n"
        "    return {v: draws[picks] for v, draws in whole(net, min(n, 4000), rng).items()}"
    )
    assert not passes(grader, "forward_sample", code)[-1]


@pytest.mark.parametrize(
    "name",
    [
        *(f"gibbs_inference.{name}" for name in ("one_update", "random_scan", "thinned", "two_chains")),
        "exact_inference.merges_equal_factors",
        "multiply.merges_equal_tables",
    ],
)
def test_a_hidden_check_catches(grader, name):
    mistake = next(each for each in mistakes_of(ASSIGNMENT) if each.id == name)
    submission = grader.runner.read_text(mistake.source)
    checks = next(task.checks for task in grader.plan.tasks if task.id == mistake.task)
    assert any(grader.runner.try_check(submission, check).verdict.failure for check in checks[:0:-1])


@pytest.mark.parametrize(
    "order",
    [
        "names",
        "names[::-1]",
        "sorted(names)",
        "sorted(names, key=net.size.get)",
        "sorted(names, key=lambda v: len({w for scope, _ in factors if v in scope for w in scope}))",
        "sorted(names, key=lambda v: sum(v in scope for scope, _ in factors))",
    ],
)
def test_a_poor_order_of_elimination_fails_the_check_that_says_so(grader, order):
    code = (
        "def _elimination_order(net, factors, query):\n"
        "    present = {v for scope, _ in factors for v in scope} - set(query)\n"
        f"    names = [v for v in net.variables if v in present]\n    return {order}"
    )
    check = next(check for check in grader.plan.tasks[-1].checks if "order" in check.title)
    submission = grader.runner.read_text(f"{grader.plan.solution}\n{code}\n")
    assert (
        "Memory"
        in grader.runner.try_check(submission, replace(check, seconds=60)).verdict.failure.raised.kind
    )


GREEDY = """
def _elimination_order(net, factors, query):
    links = {{v: set() for scope, _ in factors for v in scope}}
    for scope, _ in factors:
        for v in scope:
            links[v] |= {{w for w in scope if w != v and {linked}}}
    order = []
    while left := [v for v in links if v not in query]:
        order.append(name := min(left, key=lambda v: {cost}))
        for v in (near := links.pop(name)):
            links[v] = (links[v] | {added}) - {{v, name}}
    return order
"""
SOUND = {"linked": "True", "cost": "len(links[v])", "added": "near"}


@pytest.mark.parametrize(
    ("change", "passes"),
    [
        ({}, True),
        ({"cost": "sum(len(links[v] - links[w]) - 1 for w in links[v])"}, True),
        ({"added": "set()"}, False),
        ({"linked": "(w in net.parents[v] or v in net.parents[w])"}, False),
    ],
)
def test_a_greedy_order_passes_if_it_counts_every_link(grader, change, passes):
    check = next(check for check in grader.plan.tasks[-1].checks if "order" in check.title)
    submission = grader.runner.read_text(grader.plan.solution + GREEDY.format(**SOUND | change))
    assert (grader.runner.try_check(submission, check).verdict.failure is None) == passes


def disguised(net, rng):
    """With other names, and its tables, parents and values in other orders."""
    name = {v: f"v{n}" for v, n in zip(net.variables, rng.permutation(len(net.variables)), strict=True)}
    values = {v: rng.permutation(size) for v, size in net.size.items()}
    tables = []
    for v in net.variables:
        parents = net.parents[v]
        p = net.cpt[v][np.ix_(*(values[each] for each in (*parents, v)))]
        axes = [*reversed(range(len(parents))), -1]
        tables.append(Table(describe([name[v]], [name[each] for each in parents[::-1]]), p.transpose(axes)))
    return BayesNet(tables[::-1])


GIVEN = [
    *(net for net in vars(examples).values() if isinstance(net, BayesNet)),
    *(examples.rare(rate) for rate in (1e-4, 3e-7, 1e-20)),
    *(examples.chain(*size) for size in ((2, 1), (2, 0), (3, 0.9999), (20, 0.999), (20, 0.5))),
]


@pytest.mark.parametrize("net", GIVEN)
def test_a_given_network_is_known_in_any_disguise(net):
    assert all(given_name(disguised(net, np.random.default_rng(seed))) for seed in range(3))


def test_a_design_of_ones_own_is_not_taken_for_a_given_one():
    both = Table("A | B E", lambda b, e, a: a == (b and e), shape=(2, 2, 2))
    own = [
        reference.hard_for_gibbs()[0],
        reference.hard_for_rejection()[0],
        BayesNet([Table("A", [0.6, 0.4]), Table("B | A", np.eye(2))]),
        BayesNet([Table("A", [0.5, 0.5]), Table("B | A", [[1, 1e-20], [1, 5e-20]])]),
        BayesNet([Table("B", [0.95, 0.05]), Table("E", [0.95, 0.05]), both]),
    ]
    assert not any(map(given_name, own))
