"""Part 5: d-separation."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product
from typing import Any

from bayeslab import BayesNet
from bayeslab.examples import alarm, medical, telephone
from bayeslab_staff.checks.exact import PICNIC
from bayeslab_staff.networks import SHAPES, Networks, Shape, chain
from bayeslab_staff.reference import answered, reference
from gradekit import Task
from gradekit.authoring.tasks import Cases, Draft

d_separated = Task("d_separated", part=5)

TASKS = [d_separated]


def _every_question(net: BayesNet) -> Iterator[tuple[list[str], list[str], list[str]]]:
    for x, y in combinations(net.variables, 2):
        others = [name for name in net.variables if name not in (x, y)]
        for chosen in product((False, True), repeat=len(others)):
            yield [x], [y], [name for name, given in zip(others, chosen, strict=True) if given]


def _asked(
    networks: Networks, net: BayesNet, xs: Sequence[str], ys: Sequence[str], given: Sequence[str]
) -> Draft:
    """Either way round, and with each group as a list, a tuple or a set."""
    kinds: list[Any] = [list, tuple, set]
    groups = [*networks.some([xs, ys]), given]
    return answered(d_separated(net, *(networks.some(kinds)[0](group) for group in groups)))


@d_separated.public(weight=2)
def separation_in_the_examples(networks: Networks) -> Cases:
    """Every question about two variables of the examples, and some about more"""
    for net in (alarm, telephone, medical, PICNIC):
        for xs, ys, given in _every_question(net):
            yield answered(d_separated(net, xs, ys, given))
    yield answered(d_separated(medical, ("I", "H"), {"C"}, ()))
    yield answered(d_separated(medical, {"C"}, ("A", "I"), set()))


@d_separated.hidden(weight=3, seconds=2)
def small_graphs(networks: Networks) -> Cases:
    """Chains, forks, colliders, their descendants, and isolated nodes"""
    two_colliders: Shape = ((), (), (), (0, 1), (1, 2))
    collider_below_a_chain: Shape = ((), (), (0, 1), (2,), (3,))
    two_routes: Shape = ((), (0,), (), (1, 2), (0, 2))
    for shape in (*SHAPES, two_colliders, collider_below_a_chain, two_routes):
        net = networks.graph(shape)
        for xs, ys, given in networks.some(list(_every_question(net)), 80):
            yield _asked(networks, net, xs, ys, given)
    for net in networks.near_twins():
        for x, y, other in permutations(net.variables):
            yield from (answered(d_separated(net, [x], [y], given)) for given in ([], [other]))


@d_separated.hidden(weight=3, seconds=2)
def groups_of_variables(networks: Networks) -> Cases:
    """Random graphs, with several variables on each side"""
    for _ in range(12):
        net = networks.graph(networks.shape(networks.between(6, 9), 1.2))
        questions: dict[bool, list[Any]] = {True: [], False: []}
        for _ in range(100):
            names, left, right = networks.some(net.variables), networks.between(1, 3), networks.between(1, 2)
            question = (
                names[:left],
                names[left : left + right],
                names[left + right :][: networks.between(0, 4)],
            )
            # A connection is only telling if few pairs have it.
            links = sum(
                not reference.d_separated(net, [x], [y], question[2]) for x, y in product(*question[:2])
            )
            if links <= 1:
                questions[links == 0].append(question)
        for question in questions[True][:8] + questions[False][:14]:
            yield _asked(networks, net, *question)


@d_separated.hidden(weight=2, seconds=2)
def long_paths(networks: Networks) -> Cases:
    """Long paths, rows of colliders, and evidence far below a collider"""
    for length in (13, 40):
        names = networks.names(length)
        net = networks.graph(chain(length), names)
        for given in ([], [networks.some(names[1:-1])[0]]):
            yield answered(d_separated(net, names[:1], names[-1:], given))
            yield answered(d_separated(net, names[-1:], names[:1], given))

        net = networks.graph([(), (), (0, 1), *((node,) for node in range(2, length - 1))], names)
        for given in ([], names[-1:], names[length // 2 :][:1]):
            yield _asked(networks, net, names[:1], names[1:2], given)

        roots = length // 2 + length % 2
        net = networks.graph([*[()] * roots, *((root, root + 1) for root in range(roots - 1))], names)
        colliders = names[roots : 2 * roots - 1]
        for given in (colliders, networks.some(colliders)[1:], [*colliders, names[1]]):
            yield _asked(networks, net, names[:1], names[roots - 1 :][:1], given)
