"""Part 5: d-separation."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product
from typing import Any

from bayeslab import BayesNet
from bayeslab.examples import alarm, commute, medical, telephone
from bayeslab_staff.checks.exact import PICNIC
from bayeslab_staff.features.paths import SEPARATION
from bayeslab_staff.networks import SHAPES, Networks, Shape, chain
from bayeslab_staff.reference import answered, reference
from gradekit import Task
from gradekit.authoring.tasks import Cases, Draft

d_separated = Task("d_separated", part=5, features=SEPARATION)

TASKS = [d_separated]

Question = tuple[list[str], list[str], list[str]]

TWO_COLLIDERS: Shape = ((), (), (), (0, 1), (1, 2))
COLLIDER_ABOVE_A_CHAIN: Shape = ((), (), (0, 1), (2,), (3,))
TWO_ROUTES: Shape = ((), (0,), (), (1, 2), (0, 2))
SMALL_SHAPES = (*SHAPES, TWO_COLLIDERS, COLLIDER_ABOVE_A_CHAIN, TWO_ROUTES)


def _every_question(net: BayesNet) -> Iterator[Question]:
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
    """Questions about pairs and groups of variables, in the examples and in other graphs"""
    for net in (alarm, telephone, medical, PICNIC):
        for xs, ys, given in _every_question(net):
            yield answered(d_separated(net, xs, ys, given))
    yield answered(d_separated(medical, ("I", "H"), {"C"}, ()))
    yield answered(d_separated(medical, {"C"}, ("A", "I"), set()))
    networks = networks.public()
    for shape in (*SMALL_SHAPES, *(networks.shape(6, 1.5) for _ in range(6))):
        net = networks.graph(shape)
        for xs, ys, given in _delicate(networks, net, 30):
            yield answered(d_separated(net, xs, ys, given))
            yield answered(d_separated(net, ys, xs, given))
    for net in (commute, *(networks.graph(networks.shape(7, 1.2)) for _ in range(2))):
        for xs, ys, given in _about_groups(networks, net):
            yield answered(d_separated(net, xs, ys, given))
    for x, y in permutations(("Rain", "Crash")):
        for given in (["Late"], ["Sorry"], ["Sorry", "Doze"], ["Coat", "Sorry"]):
            yield answered(d_separated(commute, [x], [y], given))
    for net in networks.near_twins():
        x, y, other = sorted(net.variables)
        yield from (answered(d_separated(net, (x,), {y}, given)) for given in ((), {other}))
    yield from _along(networks, 13)
    names = networks.names(25)
    yield answered(d_separated(networks.graph(chain(25), names), names[:1], names[-1:], []))


def _delicate(networks: Networks, net: BayesNet, count: int) -> list[Question]:
    """Of the questions about pairs, first those whose answer turns on one observation."""

    def turns(question: Question) -> bool:
        xs, ys, given = question
        others = [name for name in net.variables if name not in (*xs, *ys)]
        nearby = [given, *(set(given) ^ {name} for name in others)]
        return len({reference.d_separated(net, xs, ys, each) for each in nearby}) > 1

    questions = networks.some(list(_every_question(net)))
    return [*[q for q in questions if turns(q)][: count - 6], *[q for q in questions if not turns(q)][:6]]


@d_separated.hidden(weight=3, seconds=2)
def small_graphs(networks: Networks) -> Cases:
    """Chains, forks, colliders, their descendants, and isolated nodes"""
    for shape in SMALL_SHAPES:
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
        for question in _about_groups(networks, net):
            yield _asked(networks, net, *question)


def _about_groups(networks: Networks, net: BayesNet) -> list[Question]:
    questions: dict[bool, list[Question]] = {True: [], False: []}
    for _ in range(100):
        names, left, right = networks.some(net.variables), networks.between(1, 3), networks.between(1, 2)
        xs, ys, given = (
            names[:left],
            names[left : left + right],
            names[left + right :][: networks.between(0, 4)],
        )
        # A connection is only telling if few pairs have it.
        links = sum(not reference.d_separated(net, [x], [y], given) for x, y in product(xs, ys))
        if links <= 1:
            questions[links == 0].append((xs, ys, given))
    return questions[True][:8] + questions[False][:14]


@d_separated.hidden(weight=2, seconds=2)
def long_paths(networks: Networks) -> Cases:
    """Long paths, rows of colliders, and evidence far below a collider"""
    for length in (13, 40):
        yield from _along(networks, length)


def _along(networks: Networks, length: int) -> Cases:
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
