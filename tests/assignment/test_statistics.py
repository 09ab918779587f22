"""The bounds of docs/statistics.md, against laws that are computed exactly in another way."""

import math
from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest
import scipy

from bayeslab_staff.assignment import ASSIGNMENT
from bayeslab_staff.networks import Networks
from bayeslab_staff.statistics import signs, tolerances
from bayeslab_staff.statistics.laws import Model
from gradekit.authoring.ranges import binomial_bounds
from gradekit.authoring.tasks import Task
from gradekit.model.frequencies import Frequencies
from sample_networks import enumerated, random_network


def binomial(trials, p):
    return scipy.stats.binom.pmf(np.arange(trials + 1), trials, p)


@pytest.mark.parametrize("p", [Fraction(1, 2), Fraction(1, 50), Fraction(9, 10)])
@pytest.mark.parametrize("risk", [0.05, 1e-9])
def test_binomial_ranges_are_safe_and_no_wider_than_they_must_be(p, risk):
    trials = 300
    law = [math.comb(trials, k) * p**k * (1 - p) ** (trials - k) for k in range(trials + 1)]
    bounds = binomial_bounds(risk, trials, [float(p)])
    (low,), (high,) = bounds.low, bounds.high
    assert sum(law[:low]) <= risk / 2 < sum(law[: low + 1])
    assert sum(law[high + 1 :]) <= risk / 2 < sum(law[high:])


def test_the_cases_together_keep_to_the_budget(grader):
    cases = [case.expectation for task in grader.plan.tasks for check in task.checks for case in check.cases]
    counted = [case.bounds for case in cases if isinstance(case, Frequencies)]
    estimates = [case.risk for case in cases if hasattr(case, "risk")]
    assert counted and estimates
    assert sum(b.risk for b in counted) + sum(estimates) <= ASSIGNMENT.course().false_failure_budget
    for bounds in counted:
        events = zip(bounds.trials, bounds.p, bounds.low, bounds.high, strict=True)
        laws = ((binomial(trials, p), low, high) for trials, p, low, high in events)
        assert sum(law[:low].sum() + law[high + 1 :].sum() for law, low, high in laws) <= bounds.risk


def outside(law, shares, expectation, cell):
    return law[(shares < expectation.low[cell] - 1e-9) | (shares > expectation.high[cell] + 1e-9)].sum()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("risk", [0.05, 1e-6])
def test_the_rejection_range_holds_for_the_exact_law_of_the_estimate(seed, risk):
    net, draws = random_network(np.random.default_rng(seed), 3), 400
    query, _, seen = net.variables
    evidence = {seen: int(enumerated(net, [seen], {}).argmax())}
    weights = enumerated(net, [query], evidence)
    expectation = tolerances.rejection_estimate(Model(net, evidence), [query], draws)(risk)
    kept = binomial(draws, weights.sum())
    failing = kept[0] + sum(
        kept[k] * outside(binomial(k, p), np.arange(k + 1) / k, expectation, cell)
        for cell, p in enumerate(weights / weights.sum())
        for k in range(1, draws + 1)
    )
    assert risk / 1000 < failing <= risk


def law_of_visits(joint, order, value, sweeps, burn_in, each_update):
    """Of how often the first variable has this value, by following (state, count) from the state 0."""
    tallies = (sweeps - burn_in) * (len(order) if each_update else 1)
    law = np.zeros((*joint.shape, tallies + 1))
    law.flat[0] = 1
    for sweep in range(sweeps):
        for axis in order:
            law = law.sum(axis, keepdims=True) * (joint / joint.sum(axis, keepdims=True))[..., None]
            if sweep >= burn_in and (each_update or axis == order[-1]):
                law[value] = np.roll(law[value], 1, axis=-1)
    return law.reshape(-1, tallies + 1).sum(axis=0), np.arange(tallies + 1) / tallies


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("risk", [0.05, 1e-6])
def test_the_gibbs_range_holds_for_every_order_tally_and_burn_in(seed, risk):
    net, sweeps = random_network(np.random.default_rng(seed), 3, largest=2), 300
    init = dict.fromkeys(net.variables, 0)
    expectation = tolerances.gibbs_estimate(Model(net, {}), net.variables[:1], init, sweeps)(risk)
    joint = enumerated(net, net.variables, {})
    failing = [
        sum(outside(*law_of_visits(joint, order, v, sweeps, burn_in, each), expectation, v) for v in (0, 1))
        for order in permutations(range(3))
        for burn_in in (0, sweeps // 5)
        for each in (False, True)
    ]
    assert 0 < max(failing) <= risk


def test_the_law_of_variety_is_that_of_counting():
    different = [len(set(draws)) for draws in product(range(4), repeat=5)]
    assert tolerances.law_of_variety(4, 5) == pytest.approx(np.bincount(different) / 4**5)


def test_the_chance_that_no_rare_value_comes_up_once_is_within_its_bound():
    sweeps, rare = 2600, 59
    _, expectation = signs.every_sweep_counts(Task("chain"), Networks(np.random.default_rng(0)), sweeps)
    bounds = expectation(1e-9).bounds
    for counted in (tolerances.fewest_counted(sweeps), sweeps, sweeps * 6 // 5 + 2):
        # Inclusion and exclusion over the values that come up exactly once, in exact arithmetic.
        ways = sum(
            (-1) ** k * math.comb(rare, k) * math.perm(counted, k) * (sweeps - k) ** (counted - k)
            for k in range(rare + 1)
        )
        assert 0 < Fraction(ways, sweeps**counted) <= 2 * bounds.p[0]
    assert bounds.high[0] == 0


def test_no_order_of_updates_climbs_past_the_staircases_limit():
    call, expectation = signs.no_extra_sweeps(Task("chain"), Networks(np.random.default_rng(0)), calls=1)
    net, query, _, init = call.args[:4]
    model, sign = Model(net, {}), expectation(1e-9)
    law = model.point(init)
    for sweeps in range(1, 15):
        law = (model.sweep(law, model.free) + model.sweep(law, model.free[::-1])) / 2
        assert sign.shows(model.marginal(law, query)) == (sweeps > 13)
