"""Part 4: Gibbs sampling."""

from collections.abc import Sequence
from itertools import pairwise, permutations, product

import numpy as np

from bayeslab import BayesNet, Table
from bayeslab.examples import alarm, commute, locked_pair, medical, telephone
from bayeslab.expect.graphs import CHILD, CO_PARENT, ITSELF, PARENT, STRANGER, Blanket
from bayeslab_staff.checks.exact import FAINT, PICNIC, SMOKE
from bayeslab_staff.features import networks as features
from bayeslab_staff.networks import (
    COLLIDERS,
    DIAMOND,
    FOUR_PARENTS,
    SHAPES,
    SHARED_CHILDREN,
    Networks,
    Shape,
    chain,
)
from bayeslab_staff.reference import answered, reference
from bayeslab_staff.rivals import explained
from bayeslab_staff.statistics import contrast, signs, tolerances
from bayeslab_staff.statistics.laws import Model
from gradekit import RNG, Equal, Task
from gradekit.authoring.tasks import Cases, Draft

markov_blanket = Task("markov_blanket", part=4, features=features.BLANKET)
gibbs_conditional = Task("gibbs_conditional", part=4, features=features.CONDITIONAL)
gibbs_sweep = Task("gibbs_sweep", part=4, features=features.SWEEP)
gibbs_inference = Task("gibbs_inference", part=4, features=features.CHAIN)

TASKS = [markov_blanket, gibbs_conditional, gibbs_sweep, gibbs_inference]

# The second node has a parent, three children and a co-parent.
HUB: Shape = ((), (0,), (1,), (1,), (), (1, 4))


@markov_blanket.public()
def blankets_in_the_examples(networks: Networks) -> Cases:
    """The blanket of each variable in the examples, and in other small graphs"""
    networks = networks.public()
    graphs = [networks.graph(shape) for shape in (*SHAPES, HUB, SHARED_CHILDREN)]
    alike = networks.graph(((), (), (0, 1), (2,), ()), ["y1", "y10", "Sun", "sun", "y"])
    graphs += [networks.graph(networks.shape(6, 1.6)) for _ in range(4)]
    for net in (alarm, medical, telephone, commute, PICNIC, *graphs, alike):
        for name in net.variables:
            yield (
                markov_blanket(net, name),
                Blanket(reference.markov_blanket(net, name), roles=_roles(net, name)),
            )


def _roles(net: BayesNet, name: str) -> dict[str, list[str]]:
    members = {PARENT: net.parents[name], CHILD: net.children[name], ITSELF: [name]}
    members[CO_PARENT] = [each for child in net.children[name] for each in net.parents[child] if each != name]
    return {
        other: [role for role in members if other in members[role]] or [STRANGER] for other in net.variables
    }


@markov_blanket.hidden(weight=3)
def blankets_in_any_graph(networks: Networks) -> Cases:
    """Roots, leaves, isolated nodes, siblings and shared children"""
    for shape in (
        *SHAPES,
        HUB,
        SHARED_CHILDREN,
        FOUR_PARENTS,
        [(), *[(0,)] * 6],
        chain(6),
        [()],
        *(networks.shape(9, 1.4) for _ in range(5)),
    ):
        net = networks.graph(shape)
        for name in net.variables:
            yield answered(markov_blanket(net, name))
    for net in networks.near_twins():
        for name in net.variables:
            yield answered(markov_blanket(net, name))


def _blanket_alone(net: BayesNet, name: str, assignment: dict[str, int]) -> dict[str, int]:
    return {
        other: value for other, value in assignment.items() if other in reference.markov_blanket(net, name)
    }


@gibbs_conditional.public(weight=2)
def conditionals_in_the_examples(networks: Networks) -> Cases:
    """Each variable of the examples, given everything or its blanket alone"""
    yield explained(gibbs_conditional(telephone, "B", {"A": 1, "C": 1}))
    yield explained(gibbs_conditional(FAINT, "A", {"A": 0, "B": 1}))
    yield explained(gibbs_conditional(SMOKE, "Fire", {"Hall": 1, "Attic": 1}))
    for net in (alarm, medical, PICNIC):
        for name in net.variables:
            assignment = networks.possible(net)
            yield explained(gibbs_conditional(net, name, assignment))
            yield explained(gibbs_conditional(net, name, _blanket_alone(net, name, networks.possible(net))))
    networks = networks.public()
    for net in (*networks.small(), networks.on(HUB, [2, 3, 2, 2, 2, 2])):
        for name in net.variables:
            yield explained(gibbs_conditional(net, name, networks.possible(net)))
            yield explained(gibbs_conditional(net, name, _blanket_alone(net, name, networks.possible(net))))
    for net in networks.twins():
        for names in (net.variables, net.variables[::-1]):
            yield explained(gibbs_conditional(net, names[0], dict(zip(names, (0, 0, 1), strict=True))))
    for chance in (1e-9, 1e-30):
        net, evidence = networks.with_rare_signs(chain(2), chance, [3, 2])
        yield explained(gibbs_conditional(net, net.variables[0], evidence))


@gibbs_conditional.hidden(weight=4, seconds=2)
def conditionals_in_any_network(networks: Networks) -> Cases:
    """Several children, co-parents, mixed sizes, zeros and tiny weights"""
    for net in (*networks.assorted(), networks.on(HUB), networks.on([(), *[(0,)] * 5], [3, *[2] * 5])):
        for name in net.variables:
            yield answered(gibbs_conditional(net, name, networks.possible(net)))
    for net in networks.twins():  # what a cache could confuse: the same values, under other names or tables
        for names, values in product(permutations(net.variables), ((0, 0, 1), (0, 1, 1))):
            for name in net.variables:
                yield answered(gibbs_conditional(net, name, dict(zip(names, values, strict=True))))
    for net in networks.near_twins():
        for name in net.variables:
            yield answered(gibbs_conditional(net, name, dict.fromkeys(sorted(net.variables), 0)))
    for net, query, evidence in networks.repetitive():
        for name in query:
            yield answered(gibbs_conditional(net, name, dict.fromkeys(net.variables, 1) | evidence))
    for chance in (1e-9, 1e-30):
        net, evidence = networks.with_rare_signs(DIAMOND, chance)
        for name in net.variables:
            yield answered(gibbs_conditional(net, name, networks.possible(net) | evidence))


@gibbs_conditional.hidden(weight=2, seconds=2)
def conditionals_from_the_blanket(networks: Networks) -> Cases:
    """The blanket alone is enough, and the variable's own value plays no part"""
    for shape in (*SHAPES, HUB, chain(5)):
        net = networks.on(shape, zeros=0.2)
        for name in net.variables:
            blanket = _blanket_alone(net, name, networks.possible(net))
            yield answered(gibbs_conditional(net, name, blanket))
            yield answered(
                gibbs_conditional(net, name, blanket | {name: networks.between(0, net.size[name] - 1)})
            )


Sweep = tuple[BayesNet, dict[str, int], Sequence[str]]


def _sweeps(net: BayesNet, start: dict[str, int], free: Sequence[str], calls: int) -> Draft:
    return gibbs_sweep(net, start, free, RNG, repeat=calls), tolerances.sweeps(net, start, free, calls)


def _telling_sweep(networks: Networks, shape: Shape, free: Sequence[int]) -> Sweep:
    """Of many networks, starts and orders, those under which wrong sweeps are easiest to tell."""

    def make() -> Sweep:
        names = networks.names(len(shape))
        net = networks.on(shape, networks.sizes(len(shape), 150, 3), names=names)
        return net, networks.possible(net), networks.some([names[node] for node in free])

    def merit(sweep: Sweep) -> float:
        net, start, order = sweep
        return contrast.of_sweep(Model(net, {n: v for n, v in start.items() if n not in order}), start, order)

    return networks.best_of(60, make, merit)


def _locked(networks: Networks, length: int) -> BayesNet:
    """A chain in which each variable fixes the next."""
    return networks.on(
        chain(length),
        [3] * length,
        rows=lambda node, axes: networks.rng.permutation(np.eye(3)) if node else networks.rows(axes, floor=1),
    )


@gibbs_sweep.public(weight=2, seconds=3)
def sweeps_on_the_examples(networks: Networks) -> Cases:
    """Many sweeps from one state have the right distribution"""
    yield gibbs_sweep(alarm, {"B": 0, "E": 1, "A": 1}, [], RNG), Equal({"B": 0, "E": 1, "A": 1})
    yield _sweeps(locked_pair, {"A": 1, "B": 1}, ["A", "B"], 50)
    yield _sweeps(telephone, {"A": 0, "B": 1, "C": 1}, ("B", "A"), 250)
    yield _sweeps(PICNIC, {"Sky": 2, "Ants": 1, "Fun": 0, "Photos": 1}, ["Sky", "Ants", "Fun"], 250)
    # Each copies the other almost surely, so the one that is updated first gives way.
    echo = BayesNet([Table("Tide", [0.5, 0.5]), Table("Mist | Tide", [[0.99, 0.01], [0.01, 0.99]])])
    for free in (["Tide", "Mist"], ["Mist", "Tide"], ["Mist"]):
        yield _sweeps(echo, {"Tide": 0, "Mist": 1}, free, 60)
    for row, calls in (([0.15, 0, 0.5, 0.35], 300), ([*[0.1] * 5, 0.5], 600), ([0.2, 0.6, 0.2], 300)):
        yield _sweeps(BayesNet([Table("Sky", row)]), {"Sky": 2}, ["Sky"], calls)
    yield _sweeps(alarm, {"B": 1, "E": 1, "A": 1}, ["B", "E"], 100)
    yield _sweeps(SMOKE, {"Fire": 0, "Hall": 1, "Attic": 1}, ["Fire"], 150)
    networks = networks.public()
    net, query, _ = networks.coins()
    yield _sweeps(net, dict.fromkeys(query, 0), query, 150)
    for net in networks.twins([()]):
        yield _sweeps(net, dict.fromkeys(net.variables, 0), net.variables, 100)
    net = _locked(networks, 3)
    yield _sweeps(net, networks.possible(net), networks.some(net.variables), 80)
    net, evidence = networks.with_rare_signs(chain(2), 1e-30, [3, 2])
    yield _sweeps(net, networks.possible(net) | evidence, net.variables[:1], 120)
    net = networks.restless(6)
    start = dict.fromkeys(net.variables, 0)
    yield gibbs_sweep(net, start, (), RNG), Equal(start)
    for names in (net.variables[1:4], net.variables[::-1]):
        yield _sweeps(net, start, names, 8)


@gibbs_sweep.hidden(weight=3, seconds=4)
def sweeps_on_any_network(networks: Networks) -> Cases:
    """Each update uses the right conditional, in the order given, and sees the updates before it"""
    yield _sweeps(*_telling_sweep(networks, COLLIDERS[:5], [0, 1, 2]), 500)
    yield _sweeps(*_telling_sweep(networks, DIAMOND, [0, 1, 3]), 500)
    yield _sweeps(*_telling_sweep(networks, HUB, [1]), 600)
    for net in networks.twins([()]):
        yield _sweeps(net, dict.fromkeys(net.variables, 0), net.variables, 120)
    name, other = networks.names(2)
    restless = BayesNet([Table(name, [1e-30, 1]), Table(other, [0.985, 0.015])])
    yield gibbs_sweep(restless, {name: 0, other: 0}, (), RNG), Equal({name: 0, other: 0})
    yield _sweeps(restless, {name: 0, other: 0}, [other], 1500)
    for net, query, evidence in networks.repetitive():
        yield _sweeps(net, dict.fromkeys(net.variables, 1) | evidence, query, 200)


@gibbs_sweep.hidden(weight=2, seconds=3)
def sweeps_respect_zeros(networks: Networks) -> Cases:
    """A sweep never enters an impossible state, and copes with tiny weights"""
    net = _locked(networks, 5)
    yield _sweeps(net, networks.possible(net), networks.some(net.variables), 250)
    net = networks.on(((), (), (0, 1), ()), [5, 1, 3, 4], zeros=0.4)
    yield _sweeps(net, networks.possible(net), net.variables, 150)
    net, evidence = networks.with_rare_signs(chain(2), 1e-30, [4, 2])
    yield _sweeps(net, networks.possible(net) | evidence, net.variables[:1], 200)
    net = networks.restless(12)
    yield _sweeps(net, dict.fromkeys(net.variables, 0), networks.some(net.variables), 2)


def _run(
    net: BayesNet, query: Sequence[str], observed: Sequence[str], init: dict[str, int], sweeps: int
) -> Draft:
    evidence = {name: init[name] for name in observed}
    expectation = tolerances.gibbs_estimate(Model(net, evidence), query, init, sweeps)
    return gibbs_inference(net, query, evidence, init, sweeps, RNG), expectation


def _staircase(networks: Networks, queried: slice = slice(None)) -> Draft:
    """Two variables that differ by at most 1. The likeliest state is more than one sweep from the start."""
    first, second = networks.names(2)
    joint = np.array([[1, 2, 0], [2, 4, 5], [0, 5, 20]]) * networks.rng.uniform(0.9, 1.1, (3, 3))
    rows, columns = networks.some(range(3)), networks.some(range(3))
    joint = joint[rows][:, columns] / joint.sum()
    net = BayesNet(
        [Table(first, joint.sum(1)), Table(f"{second} | {first}", joint / joint.sum(1, keepdims=True))]
    )
    return _run(net, (second, first)[queried], [], {first: rows.index(0), second: columns.index(0)}, 500)


def _distant_hold(networks: Networks, downwards: bool) -> Draft:
    """A chain of three, whose far end starts on a rare value that holds the middle still until it moves."""
    far, middle, near = networks.names(3)
    joint = np.einsum("f,fm,mn->fmn", [0.05, 0.95], [[1, 0], [0.2, 0.8]], [[0.85, 0.15], [0.15, 0.85]])
    names, joint = ((far, middle, near), joint) if downwards else ((near, middle, far), joint.T)
    pairs = zip(pairwise(names), (joint.sum(2), joint.sum(0)), strict=True)
    links = [Table(f"{b} | {a}", p / p.sum(1, keepdims=True)) for (a, b), p in pairs]
    return _run(
        BayesNet([Table(names[0], joint.sum((1, 2))), *links]), [near], [], dict.fromkeys(names, 0), 350
    )


def _slow_escape(networks: Networks, calls: int) -> Draft:
    """The chain leaves its start for good, but only by one update in ten. That shows a long burn-in."""
    first, second = networks.names(2)
    net = BayesNet(
        [Table(first, [9e-12, 1 - 9e-12]), Table(f"{second} | {first}", [[1.0, 0.0], [1e-12, 1 - 1e-12]])]
    )
    call = gibbs_inference(net, [second], {}, {first: 0, second: 0}, 10, RNG, repeat=calls)
    return call, tolerances.escapes(second, 0.1, 10, calls)


def _short_runs(networks: Networks, calls: int) -> Draft:
    name, other = networks.names(2)
    net = BayesNet([Table(name, np.full(60, 1 / 60)), Table(other, [0.5, 0.5])])
    call = gibbs_inference(net, [name], {other: 0}, {name: 0, other: 0}, 20, RNG, repeat=calls)
    return call, tolerances.variety(name, 60, 20, calls)


def _only_a_chain_passes(networks: Networks) -> Cases:
    """Every check has these, so an exact answer, with or without noise, and a constant earn nothing."""
    net = _locked(networks, 3)
    yield _run(net, net.variables[::-2], [], networks.possible(net), 15)
    yield _short_runs(networks, 12)


@gibbs_inference.public(weight=2, seconds=6)
def chains_on_the_examples(networks: Networks) -> Cases:
    """Estimates are near the truth, and a locked chain stays where it starts"""
    yield _run(locked_pair, ["A"], [], {"A": 1, "B": 1}, 10)
    yield _run(FAINT, ["A"], ["B"], {"A": 0, "B": 1}, 400)
    yield _run(PICNIC, ["Sky"], ["Photos", "Fun"], {"Sky": 2, "Ants": 1, "Fun": 0, "Photos": 0}, 600)
    networks = networks.public()
    yield _staircase(networks)
    yield _staircase(networks, slice(1))
    yield from _only_a_chain_passes(networks)
    net = networks.restless(4)
    yield signs.every_variable_moves(gibbs_inference, net, net.variables, calls=10)
    yield _run(alarm, ["E", "A"], ["B"], {"B": 1, "E": 0, "A": 1}, 60)
    yield _run(locked_pair, ["A"], ["B"], {"A": 0, "B": 0}, 10)
    coins = [Table(name, [0.5, 0.5]) for name in ("Left", "Right")]
    either = BayesNet(
        [*coins, Table("Lamp | Left Right", lambda a, b, lit: lit == (a or b), shape=(2, 2, 2))]
    )
    yield _run(either, ["Left", "Right"], ["Lamp"], {"Left": 1, "Right": 1, "Lamp": 1}, 150)
    for seen in (0, 1):  # an observed cause, which would all but never keep its value if it were resampled
        cause = Table("Comet", np.roll([0.001, 0.999], seen))
        net = BayesNet([cause, Table("Tide | Comet", [[0.9, 0.1], [0.1, 0.9]])])
        yield _run(net, ["Tide"], ["Comet"], {"Comet": seen, "Tide": 0}, 100)
    yield _run(BayesNet([Table("Sky", [0.2, 0.5, 0.3, 0])]), ("Sky",), [], {"Sky": 0}, 400)
    yield _run(BayesNet([Table("Tide", [0.8, 0.2])]), ["Tide"], [], {"Tide": 1}, 700)
    net, query, evidence = networks.opposites()
    yield _run(net, query[::-1], list(evidence), dict.fromkeys(query, 0) | evidence, 120)
    net, query, evidence = networks.ruling_out()
    yield _run(net, query, list(evidence), {query[0]: 3, **evidence}, 40)
    for net in networks.twins([()]):
        yield _run(net, net.variables, [], dict.fromkeys(net.variables, 0), 150)
    yield _distant_hold(networks, downwards=True)
    yield signs.no_extra_sweeps(gibbs_inference, networks, calls=6)
    yield signs.no_long_burn_in(gibbs_inference, networks, calls=3)
    net = networks.namesakes()
    yield _run(net, net.variables[2:], net.variables[1:2], dict.fromkeys(net.variables, 0), 100)
    yield signs.one_chain(gibbs_inference, networks, sweeps=10, calls=5)
    yield signs.every_sweep_counts(gibbs_inference, networks, sweeps=1300)


@gibbs_inference.hidden(weight=4, seconds=6)
def chains_on_any_network(networks: Networks) -> Cases:
    """Estimates converge, for one or two query variables, with and without evidence"""

    def make() -> tuple[BayesNet, list[str], dict[str, int]]:
        names = networks.names(5)
        net = networks.on(((), (), (0, 1), (0, 2), (1,)), [3, 2, 2, 2, 3], names=names)
        return net, names, networks.possible(net)

    def merit(question: tuple[BayesNet, list[str], dict[str, int]]) -> float:
        net, names, init = question
        model = Model(net, {name: init[name] for name in names[3:]})
        return contrast.of_evidence(model, names[:2]) * contrast.of_mixing(model, names[:3]) ** 2

    net, names, init = networks.best_of(40, make, merit)
    yield _run(net, [names[1], names[0]], names[3:], init, 800)
    for alone in (slice(1), slice(1, None)):
        net, init, free = _telling_sweep(networks, HUB, [1])
        yield _run(net, free, [name for name in init if name not in free], init, 1200)
        yield _staircase(networks)
        yield _staircase(networks, alone)  # the other variable is not asked about, but has to move
    for downwards in (True, False):
        yield _distant_hold(networks, downwards)
    for net in networks.twins([()]):
        yield _run(net, net.variables, [], dict.fromkeys(net.variables, 0), 200)
    for net, query, evidence in (networks.sensors(), networks.opposites(), networks.coins()):
        yield _run(net, query, list(evidence), dict.fromkeys(query, 0) | evidence, 200)
    yield from _only_a_chain_passes(networks)


@gibbs_inference.hidden(weight=2, seconds=12)
def chains_are_really_run(networks: Networks) -> Cases:
    """A chain stays on its island, copes with unlikely evidence, and runs for as long as it is asked"""
    yield from _only_a_chain_passes(networks)
    # Two islands of two values each: the chain mixes within its own and never crosses.
    first, second, apart = networks.names(3)
    islands = Table(f"{second} | {first}", lambda a, b: (a // 2 == b // 2) / 2, shape=(4, 4))
    net = BayesNet([Table(first, networks.rows([4], floor=1)), islands, Table(apart, [0.5, 0.5])])
    for name in (first, apart):
        yield _run(net, [name], [], networks.possible(net), 150)
    net, evidence = networks.with_rare_signs(chain(2), 1e-30, [3, 2])
    yield _run(net, net.variables[:1], list(evidence), networks.possible(net) | evidence, 400)
    for _ in range(2):
        net, query, evidence = networks.ruling_out()
        yield _run(net, query, list(evidence), {query[0]: 3, **evidence}, 100)
    yield _slow_escape(networks, 100)
    net = networks.restless(12)
    for half in (net.variables[:6], net.variables[6:]):
        yield signs.every_variable_moves(gibbs_inference, net, half, calls=2)
    net = networks.restless(6)  # often enough to catch variables that are picked at random
    yield signs.every_variable_moves(gibbs_inference, net, net.variables, calls=80)
    yield signs.no_extra_sweeps(gibbs_inference, networks, calls=25)
    yield signs.no_long_burn_in(gibbs_inference, networks, calls=8)
    yield signs.one_chain(gibbs_inference, networks, sweeps=10, calls=12)
    yield signs.one_chain(gibbs_inference, networks, sweeps=2600, calls=1)
    yield signs.every_sweep_counts(gibbs_inference, networks, sweeps=2600)
