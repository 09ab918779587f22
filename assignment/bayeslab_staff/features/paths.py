"""Features of the cases of part 5, from the paths between the two sides."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from bayeslab import BayesNet
from gradekit.authoring.features import Feature

Names = Collection[str]

_EVERY_PAIR = "One open path from any of xs to any of ys is enough to connect them."


@dataclass(frozen=True)
class _Path:
    """With the number of its inner variables of each kind."""

    arrows: int
    observed_links: int  # in a chain or a fork
    observed_colliders: int
    opened_from_below: int
    closed_colliders: int

    @property
    def is_open(self) -> bool:
        return not self.observed_links and not self.closed_colliders

    @property
    def open_colliders(self) -> int:
        return self.observed_colliders + self.opened_from_below


def _walks(net: BayesNet, path: Sequence[str], ys: Names) -> Iterator[Sequence[str]]:
    if path[-1] in ys:
        yield path
        return
    for name in (*net.parents[path[-1]], *net.children[path[-1]]):
        if name not in path:
            yield from _walks(net, [*path, name], ys)


@lru_cache(maxsize=1)
def _paths(net: BayesNet, xs: frozenset[str], ys: frozenset[str], given: frozenset[str]) -> list[_Path]:
    above = set(given)
    for name in reversed(net.variables):
        if above.intersection(net.children[name]):
            above.add(name)
    paths = []
    for walk in (walk for x in xs for walk in _walks(net, [x], ys)):
        triples = zip(walk, walk[1:], walk[2:], strict=False)
        colliders = {middle for left, middle, right in triples if {left, right} <= set(net.parents[middle])}
        links = set(walk[1:-1]) - colliders
        kinds = links & given, colliders & given, colliders & above - given, colliders - above
        paths.append(_Path(len(walk) - 1, *map(len, kinds)))
    return paths


def _of_paths(text: str, test: Callable[[list[_Path]], object], hint: str = "") -> Feature:
    return Feature(text, lambda net, xs, ys, given: test(_paths(net, *map(frozenset, (xs, ys, given)))), hint)


def _of_open_paths(text: str, test: Callable[[_Path], object], hint: str = "") -> Feature:
    """There is an open path, and the test is true of every one."""
    return _of_paths(text, lambda paths: {bool(test(p)) for p in paths if p.is_open} == {True}, hint)


SEPARATION = [
    Feature("nothing is given", lambda given: not given, "`given` may be empty."),
    Feature("something is given", lambda given: given),
    Feature("xs holds several names", lambda xs: len(xs) > 1, _EVERY_PAIR),
    Feature("ys holds several names", lambda ys: len(ys) > 1, _EVERY_PAIR),
    Feature("xs or ys holds several names", lambda xs, ys: len(xs) + len(ys) > 2, _EVERY_PAIR),
    Feature("given holds several names", lambda given: len(given) > 1),
    _of_open_paths(
        "a collider or its descendant is observed, and only that opens a path",
        lambda path: path.open_colliders,
        "Observing a common effect, or a descendant of one, links its causes.",
    ),
    _of_open_paths(
        "a collider's descendant is observed, and only that opens a path",
        lambda path: path.opened_from_below,
        "Observing a descendant of a collider opens it, just as observing the collider does.",
    ),
    _of_open_paths(
        "a collider itself is observed on every open path",
        lambda path: path.observed_colliders,
        "An observed collider does not block a path. It opens it.",
    ),
    _of_paths(
        "xs and ys are separated, and a path is blocked only by an unobserved collider",
        lambda paths: not any(p.is_open for p in paths) and any(not p.observed_links for p in paths),
        "A collider blocks a path unless it, or a descendant of it, is observed.",
    ),
    _of_paths(
        "xs and ys are separated, and a path is blocked only by an observed variable",
        lambda paths: not any(p.is_open for p in paths) and any(not p.closed_colliders for p in paths),
        "Observing a variable in a chain or a fork blocks the path through it.",
    ),
    _of_paths(
        "no path at all joins xs to ys",
        lambda paths: not paths,
        "The graph may be in several pieces. With no path at all, the two sides are separated.",
    ),
    _of_paths(
        "one path is open and another is blocked",
        lambda paths: len({path.is_open for path in paths}) > 1,
        "One open path is enough to connect the two sides, however many others are blocked.",
    ),
    _of_paths("several paths join xs to ys", lambda paths: len(paths) > 1),
    _of_paths("an arrow joins xs to ys directly", lambda paths: any(path.arrows == 1 for path in paths)),
    _of_open_paths("every open path has three or more arrows", lambda path: path.arrows > 2),
    _of_open_paths(
        "every open path has more than ten arrows",
        lambda path: path.arrows > 10,
        "An open path connects at any length.",
    ),
    Feature(
        "a variable has three or more parents", lambda net: any(each[2:] for each in net.parents.values())
    ),
    Feature(
        "a variable of xs or ys has no children",
        lambda net, xs, ys: any(not net.children[name] for name in (*xs, *ys)),
    ),
    Feature(
        "a variable of xs or ys has no arrows",
        lambda net, xs, ys: any(not net.parents[name] and not net.children[name] for name in (*xs, *ys)),
        "A graph that is built from the arrows alone lacks the variables that have none.",
    ),
    Feature(
        "xs, ys and given are not all lists",
        lambda xs, ys, given: {type(xs), type(ys), type(given)} != {list},
        "Each of the three may be a list, a tuple or a set.",
    ),
    Feature("a name has several letters", lambda net: any(name[1:] for name in net.variables)),
    Feature("the graph has more than ten variables", lambda net: len(net.variables) > 10, unusual=True),
]
