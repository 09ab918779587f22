"""Part 3: forward and rejection sampling."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bayeslab import BayesNet, Table, describe
from bayeslab.adapter import reading, requiring, script
from bayeslab.examples import alarm, locked_pair, medical, telephone
from bayeslab_staff.checks.exact import FAINT, PICNIC, SMOKE
from bayeslab_staff.features import networks as features
from bayeslab_staff.networks import COLLIDERS, DIAMOND, FOUR_PARENTS, THREE_PARENTS, Networks, Shape, chain
from bayeslab_staff.reference import answered
from bayeslab_staff.statistics import contrast, signs, tolerances
from bayeslab_staff.statistics.laws import Model
from gradekit import RNG, Task
from gradekit.authoring.tasks import Cases, Draft

forward_sample = Task("forward_sample", part=3, features=[*features.NETWORK, *features.DRAWS])
rejection_sampling = Task("rejection_sampling", part=3, features=features.REJECTION_SAMPLING)
rejection_inference = Task(
    "rejection_inference", part=3, features=[*features.QUESTION, *features.DRAWS, *features.NAMES]
)

TASKS = [forward_sample, rejection_sampling, rejection_inference]


def _samples(net: BayesNet, length: int, calls: int = 1) -> Draft:
    return forward_sample(net, length, RNG, repeat=calls), tolerances.forward_samples(net, length, calls)


def _single_draws(networks: Networks) -> Draft:
    """Every check has such a case, so that a fixed share of each value passes none."""
    return _samples(BayesNet([Table(networks.names(1)[0], [0.5, 0.5])]), 1, calls=60)


def _picky(order: str) -> BayesNet:
    """Each row of the child's table picks a value of its own, so a draw from the wrong row shows at once."""
    roots = [Table("Tide", [0.5, 0.5]), Table("ice", [0.4, 0.6]), Table("Car", [0.6, 0.4])]
    return BayesNet([*roots, Table(f"Mist | {order}", np.eye(8, dtype=int).reshape(2, 2, 2, 8))])


@forward_sample.public(weight=2, seconds=4)
def samples_of_the_examples(networks: Networks) -> Cases:
    """Samples follow the joint, and each call gives new ones"""
    yield _samples(alarm, 400)
    yield _samples(PICNIC, 1000)
    yield _samples(telephone, 1, calls=120)
    yield _samples(locked_pair, 2, calls=80)
    yield _samples(SMOKE, 400)
    for order in ("Car Tide ice", "Tide ice Car", "ice Car Tide"):
        yield _samples(_picky(order), 120)
    for row in ([0.8, 0.2], [0, 1], [0.2, 0.5, 0.3], [0.15, 0, 0.5, 0.35], [*[0.1] * 5, 0.5]):
        yield _samples(BayesNet([Table("Sky", row)]), 900)
    yield _samples(BayesNet([Table("Snow", [0.5, 0.5]), Table("Mist", [0.5, 0.5]), Table("T", [1.0])]), 300)
    yield _samples(BayesNet([Table("Comet", [0.004, 0.992, 0.004])]), 6000)
    networks = networks.public()
    for net in networks.twins(chain(2)):
        yield _samples(net, 150)
    yield _samples(_of_two_digits(networks.names(3)), 100)
    yield signs.no_draw_is_a_copy(forward_sample, networks, 1500)


def _of_two_digits(names: Sequence[str]) -> BayesNet:
    """The parents' values run together in a key such as "111"."""
    *parents, child = names
    either = (np.eye(12)[1] + np.eye(12)[11]) / 2
    copying = Table(describe([child], parents), lambda *v: v[2] == (v[0] == 1), shape=(12, 12, 2))
    return BayesNet([*(Table(name, either) for name in parents), copying])


@forward_sample.hidden(weight=3, seconds=4)
def samples_of_any_network(networks: Networks) -> Cases:
    """Networks with mixed sizes, zeros and unsorted parents"""
    yield _samples(networks.on(((), (), (0, 1)), [3, 3, 3], zeros=0.4), 1000)
    yield _samples(networks.on(THREE_PARENTS, [2, 2, 2, 4, 2], zeros=0.25), 1000)
    yield _samples(networks.on(COLLIDERS, [5, 2, 3, 2, 2, 1], zeros=0.2), 700)
    yield _samples(networks.on(chain(8), [3] * 8, zeros=0.5), 150)
    yield _samples(networks.on(FOUR_PARENTS, [4, 4, 3, 3, 3], zeros=0.3), 150)
    yield _samples(networks.on([()], [4]), 6000)
    for net in networks.twins(chain(2)):
        yield _samples(net, 150)
    for net, _, _ in networks.repetitive():
        yield _samples(net, 300)
    # More rows than a byte can number. The child is 1 where its first or last parent is 4.
    *parents, child = networks.names(5)
    wide = Table(describe([child], parents), lambda *v: v[4] == (4 in (v[0], v[3])), shape=(5, 5, 5, 5, 2))
    yield _samples(BayesNet([*(Table(name, [0.1] * 4 + [0.6]) for name in parents), wide]), 150)
    yield _samples(_of_two_digits([*parents[:2], child]), 100)
    yield _single_draws(networks)


@forward_sample.hidden(seconds=2)
def rare_and_impossible_values(networks: Networks) -> Cases:
    """Rare values come up, and impossible ones never do"""
    p = np.zeros(60)
    p[sorted(networks.some(range(60), 3))] = 0.004, 0.992, 0.004
    yield _samples(BayesNet([Table(networks.names(1)[0], p)]), 7000)
    yield _samples(BayesNet([Table(networks.names(1)[0], [0.9965, 0.0035])]), 9000)
    yield _single_draws(networks)


@forward_sample.hidden(weight=2, seconds=3)
def draws_are_independent(networks: Networks) -> Cases:
    """Draws are independent of each other, within a call and between calls"""
    for length, calls in ((1, 200), (2, 200), (601, 1)):
        net = networks.on(((), ()), [2, 3], rows=lambda _, axes: networks.rows(axes, floor=2))
        yield _samples(net, length, calls)
    yield signs.no_draw_is_a_copy(forward_sample, networks)


def _scripted(samples: Sequence[Any], query: Any, evidence: Any) -> Draft:
    return answered(rejection_sampling(script(samples), query, evidence, len(samples)))


@rejection_sampling.public(weight=2)
def scripted_programs(networks: Networks) -> Cases:
    """Programs whose samples are known, of which some, all or none are kept"""
    rolls = [2, 5, 6, 1, 2, 4]
    for kept in ((2, 4, 6), (1, 2, 4, 5, 6), (3,), (4,)):
        yield _scripted(rolls, reading(), requiring(None, *kept))
    days = [
        {"sky": "sun", "rain": 0},
        {"sky": "fog", "rain": 1},
        {"sky": "fog", "rain": 0},
        {"sky": "sun", "rain": 0},
    ]
    yield _scripted(days, reading("sky"), requiring("rain", 0))
    yield _scripted(days, reading("rain"), requiring("sky", "fog"))
    yield _scripted(days, reading("sky", "rain"), requiring("rain", 0, 1))
    for samples in (
        [7],
        [3, 3, 3],
        [0, 1, 0],
        [True, False, True],
        ["b", "", "b"],
        [None, None],
        [None, 1],
        ["a", 0.5, 0.5],
        [0.5, 1.5],
    ):
        yield _scripted(samples, reading(), requiring(None, *dict.fromkeys(samples)))
    yield _scripted([7], reading(), requiring(None, 8))
    yield _scripted([(0, 1), (1, 0), (2, 1), (0, 1), (5, 1)], reading(0), reading(1))
    yield _scripted([(1, 2), (), (2, 1), (1, 2)], reading(), requiring(None, (), (1, 2), (2, 1)))
    for evidence in (requiring(None, 1, 6), requiring(None, 6)):
        yield _scripted([1] * 2500 + [6], reading(), evidence)


@rejection_sampling.hidden(weight=3)
def any_program(networks: Networks) -> Cases:
    """Samples and query values of any kind"""
    for length in (1, 2, 7, 30, 1201):
        numbers = [networks.between(0, 4) for _ in range(length - 1)]
        for kept in ((0, 3, 9), (0, 1, 2, 3, 4, 9), (8,)):
            yield _scripted([*numbers, 9], reading(), requiring(None, *kept))  # the last draw counts too
    for evidence in (requiring(None, 0, 9), requiring(None, 9)):
        yield _scripted([0] * 10_006 + [9], reading(), evidence)
    for values in (["a", "bc", ""], [None, 0.5, -1], [False, True], [(0, 1), (1, 0), ()]):
        yield _scripted([*values, *values[:1]], reading(), requiring(None, *values))
        pairs = [(networks.some(values)[0], networks.between(0, 1)) for _ in range(20)]
        yield _scripted(pairs, reading(0), reading(1))
        yield _scripted([{"x": x, "y": y} for x, y in pairs], reading("y", "x"), requiring("y", 0))


def _estimate(net: BayesNet, query: Sequence[str], evidence: dict[str, int], draws: int) -> Draft:
    expectation = tolerances.rejection_estimate(Model(net, evidence), query, draws)
    return rejection_inference(net, query, evidence, draws, RNG), expectation


def _few(net: BayesNet, query: Sequence[str], evidence: dict[str, int], draws: int, calls: int) -> Draft:
    expectation = tolerances.few_draws(Model(net, evidence), query, draws, calls)
    return rejection_inference(net, query, evidence, draws, RNG, repeat=calls), expectation


def _nothing(net: BayesNet, query: Sequence[str], evidence: dict[str, int]) -> Draft:
    return rejection_inference(net, query, evidence, 50, RNG), tolerances.nothing_kept(
        Model(net, evidence), 50
    )


def _telling(
    networks: Networks, shape: Shape, queried: int, observed: int
) -> tuple[BayesNet, Sequence[str], dict[str, int]]:
    """A question whose evidence is often met, and of which every piece changes the answer."""

    def make() -> tuple[BayesNet, Sequence[str], dict[str, int]]:
        net = networks.on(shape, networks.sizes(len(shape), 80, 3), zeros=0.2)
        return net, *networks.question(net, queried, observed)

    def merit(question: tuple[BayesNet, Sequence[str], dict[str, int]]) -> tuple[bool, float]:
        model = Model(question[0], question[2])
        chance = float(model.weights.sum())
        return 0.15 < chance < 0.6, contrast.of_evidence(model, question[1]) ** 2 * chance

    return networks.best_of(80, make, merit)


@rejection_inference.public(weight=2, seconds=4)
def estimates_on_the_examples(networks: Networks) -> Cases:
    """Estimates are near the truth, and with no draw kept there is none"""
    yield _estimate(telephone, ["A"], {"B": 0, "C": 1}, 800)
    yield _estimate(PICNIC, ("Photos", "Sky"), {"Fun": 1}, 600)
    yield _estimate(medical, ["H"], {}, 300)
    yield _few(telephone, ["A"], {"B": 0}, 1, 120)
    yield _nothing(alarm, ["B"], {"A": 0, "E": 1})
    yield _nothing(FAINT, ["A"], {"B": 1})
    yield _estimate(alarm, ["B", "E"], {"A": 0}, 60)
    for query, evidence in ((["A", "B"], {}), (["B"], {"A": 1}), (["A"], {"B": 1}), (("A",), {"B": 0})):
        yield _estimate(locked_pair, query, evidence, 200)
    yield _estimate(PICNIC, ["Ants", "Photos"], {"Sky": 2}, 600)
    yield _estimate(_picky("Tide ice Car"), ["Mist"], {"Car": 1, "Tide": 0, "ice": 0}, 300)
    yield _estimate(_picky("Tide ice Car"), ["ice", "Car", "Tide"], {"Mist": 6}, 300)
    yield _estimate(_picky("Tide ice Car"), ["Tide", "Car"], {"Mist": 4}, 300)
    yield _few(telephone, ["A"], {"B": 1}, 3, 80)
    networks = networks.public()
    yield _estimate(*networks.ruling_out(), 200)
    yield _estimate(*networks.sensors(), 700)
    for net in networks.twins([()]):
        yield _estimate(net, net.variables, {}, 150)
    yield _nothing(BayesNet([Table("Snow", [1, 0]), Table("Mist", [0.5, 0.5])]), ["Mist"], {"Snow": 1})
    yield signs.every_draw_counts(rejection_inference, networks, prime=2503)
    net = networks.namesakes()
    yield _estimate(net, net.variables[2:], {net.variables[1]: 0}, 100)


@rejection_inference.hidden(weight=3, seconds=4)
def estimates_on_any_network(networks: Networks) -> Cases:
    """One or two query variables, with no evidence or with several pieces"""
    yield _estimate(*_telling(networks, DIAMOND[:4], 1, 2), 1200)
    yield _estimate(*_telling(networks, THREE_PARENTS[:4], 2, 1), 1000)
    for sizes, draws in (([3, 3], 800), ([2, 4], 200)):
        net = networks.on(chain(2), sizes, zeros=0.4)
        yield _estimate(net, net.variables[::-1], {}, draws)
    yield _estimate(*networks.ruling_out(), 200)
    net = networks.copy()
    for value in (1, 2):
        yield _estimate(net, net.variables[:1], {net.variables[1]: value}, 100)
    for net in networks.twins([()]):
        yield _estimate(net, net.variables, {}, 150)
    yield _estimate(*networks.sensors(), 1500)
    # Every check has cases that only real draws pass, so an exact answer earns nothing.
    die = networks.names(1)
    yield _few(BayesNet([Table(die[0], np.full(6, 1 / 6))]), die, {}, 2, 150)
    net, evidence = networks.with_rare_signs(chain(2), 1e-30)
    yield _nothing(net, net.variables[:1], evidence)


@rejection_inference.hidden(weight=2, seconds=6)
def draws_are_really_made(networks: Networks) -> Cases:
    """A few draws vary as they should, many are all made, and unlikely evidence keeps none"""
    net = networks.on(chain(2), [3, 2], rows=lambda _, axes: networks.rows(axes, floor=1))
    cause, sign = net.variables
    yield _few(net, [cause], {sign: 0}, 1, 250)
    yield _few(net, [cause], {sign: 1}, 3, 150)
    for chance in (1e-30, 0):
        for shape in (chain(3), ((), (0,), ())):  # on a leaf, and on a root, which could simply be set
            net, evidence = networks.with_rare_signs(shape, chance)
            yield _nothing(net, [name for name in net.variables if name not in evidence][:1], evidence)
    yield signs.every_draw_counts(rejection_inference, networks)
