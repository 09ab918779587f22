"""Wrong answers to one case, by kind. Unlike a catalogued mistake, a kind covers many programs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, permutations, product
from typing import Any, TypeVar

import numpy as np

from bayeslab import BayesNet, Table, describe
from bayeslab.expect.tables import SameNumbers, SameTable
from bayeslab.table import Array
from bayeslab_staff.networks import local_tables
from bayeslab_staff.reference import answered, reference
from gradekit import Expectation
from gradekit.authoring.recipes import Ingredients, Recipe
from gradekit.model.calls import Call
from gradekit.model.expectations import digest

T = TypeVar("T")
Wrong = Iterator[tuple[str, Table]]  # each with its kind, as bayeslab.expect.rivals names it
Evidence = dict[str, int]

_MOST_OF_A_KIND = 64


def explained(call: Call) -> tuple[Call, Recipe]:
    """Like `answered`, but feedback can also tell which kind of wrong answer a result is."""

    def make(given: Ingredients) -> Expectation:
        expectation = answered(call)[1].make(given)
        if not isinstance(expectation, (SameTable, SameNumbers)):
            return expectation
        right = digest(expectation.p if isinstance(expectation, SameTable) else expectation.value)
        rivals = defaultdict(set)
        with np.errstate(invalid="ignore"):
            for kind, table in _WRONG[call.function](*call.args):
                order = expectation.variables if isinstance(expectation, SameTable) else table.variables
                found = digest(table.p.transpose([table.variables.index(name) for name in order]))
                if found and found != right and not (kind == "left out" and _is_flat(table.p)):
                    rivals[kind].add(found)
        return replace(expectation, rivals={kind: sorted(found) for kind, found in rivals.items()})

    return call, Recipe(make)


def _is_flat(p: Array) -> bool:
    """Many other slips give such a table."""
    return p.size > 1 and p.min() == p.max()


def _some(items: Sequence[T]) -> Iterator[tuple[T, ...]]:
    """One, then two, and so on."""
    subsets = (subset for count in range(1, len(items) + 1) for subset in combinations(items, count))
    return islice(subsets, _MOST_OF_A_KIND)


def _misreadings(p: Array) -> list[Array]:
    """With the axes in each other order, whether they were moved or just reshaped."""
    found = {}
    for order in permutations(range(p.ndim)):
        moved = p.transpose(order)
        for each in (moved.reshape(p.shape), p.reshape(moved.shape).transpose(np.argsort(order).tolist())):
            found[each.tobytes()] = each
    return [each for each in found.values() if not np.array_equal(each, p)]


def _wrong_products(tables: Sequence[Table], answer: Callable[[Sequence[Table]], Table]) -> Wrong:
    def changed(arrays: dict[int, Array]) -> Table:
        return answer([Table(describe(t.variables), arrays.get(n, t.p)) for n, t in enumerate(tables)])

    for chosen in _some(range(len(tables))):
        yield "left out", changed({n: np.ones_like(tables[n].p) for n in chosen})
        yield "twice", changed({n: tables[n].p ** 2 for n in chosen})
    options = {n: each for n, table in enumerate(tables) if (each := _misreadings(table.p))}
    choices = (
        dict(zip(chosen, arrays, strict=True))
        for chosen in _some(list(options))
        for arrays in product(*(options[n] for n in chosen))
    )
    yield from (("misread", changed(arrays)) for arrays in islice(choices, _MOST_OF_A_KIND))


def _normalised(table: Table) -> Table:
    return Table(describe(table.variables), table.p / table.p.sum())


def _posterior(tables: Sequence[Table], query: Sequence[str], evidence: Evidence) -> Table:
    selected = reference.multiply(*tables).select(evidence)
    return _normalised(selected.marginalize(*(name for name in selected.variables if name not in query)))


def _marginalize(table: Table, *names: str) -> Wrong:
    kept = [name for name in table.variables if name not in names]
    shape = tuple(size for name, size in zip(table.variables, table.p.shape, strict=True) if name in kept)
    for axes in combinations(range(table.p.ndim), len(names)):
        if (p := table.p.sum(axis=axes)).shape == shape:
            yield "other axes", Table(describe(kept), p)


def _select(table: Table, evidence: Evidence) -> Wrong:
    right = reference.ProbTable(table.description, table.p).select(evidence)
    for axes in combinations(range(table.p.ndim), table.p.ndim - right.p.ndim):
        for values in np.ndindex(*(table.p.shape[axis] for axis in axes)):
            p = np.moveaxis(table.p, axes, range(len(axes)))[values]
            if p.shape == right.p.shape:
                yield "other slice", Table(describe(right.variables), p)


def _condition(table: Table, evidence: Evidence) -> Wrong:
    observed = [name for name in table.variables if name in evidence]
    yield "prior", reference.ProbTable(table.description, table.p).marginalize(*observed)
    yield from ((kind, _normalised(selected)) for kind, selected in _select(table, evidence))


def _multiply(*tables: Table) -> Wrong:
    return _wrong_products(tables, lambda changed: reference.multiply(*changed))


def _joint_probability(net: BayesNet, assignment: Evidence) -> Wrong:
    return _wrong_products(local_tables(net), lambda changed: reference.multiply(*changed).select(assignment))


def _exact_inference(net: BayesNet, query: Sequence[str], evidence: Evidence) -> Wrong:
    tables = local_tables(net)
    for ignored in _some(list(evidence)):
        rest = {name: value for name, value in evidence.items() if name not in ignored}
        yield "less evidence" if rest else "prior", _posterior(tables, query, rest)
    yield "marginals", reference.multiply(*(_posterior(tables, [name], evidence) for name in query))
    for held in _some([name for name in net.variables if name not in (*query, *evidence)]):
        for value in (0, -1):
            yield "not summed", _posterior(tables, query, evidence | {n: value % net.size[n] for n in held})
    yield from _wrong_products(tables, lambda changed: _posterior(changed, query, evidence))


def _gibbs_conditional(net: BayesNet, name: str, assignment: Evidence) -> Wrong:
    others = {other: value for other, value in assignment.items() if other != name}
    tables = [net.table(owner) for owner in (name, *net.children[name])]
    yield "own row", _posterior(tables[:1], [name], others)
    yield from _wrong_products(tables, lambda changed: _posterior(changed, [name], others))


_WRONG: dict[str, Callable[..., Any]] = {
    "marginalize": _marginalize,
    "select": _select,
    "condition": _condition,
    "multiply": _multiply,
    "joint_probability": _joint_probability,
    "joint": lambda net: _multiply(*local_tables(net)),
    "exact_inference": _exact_inference,
    "gibbs_conditional": _gibbs_conditional,
}
