"""Networks that students build."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayeslab.adapter import net_from
from bayeslab.expect.given import given_name
from bayeslab.expect.tables import side_by_side
from bayeslab.network import BayesNet
from gradekit import Expectation, Mismatch
from gradekit.model.expectations import Relation, close, differs
from gradekit.model.relations import between_members
from gradekit.model.show import show
from gradekit.model.wire import Record

MAX_VARIABLES = 20
MAX_STATES = 4096
MAX_QUERY_STATES = 64

IMPOSSIBLE = "the evidence is impossible, so there is nothing for either sampler to estimate"
ON_EVIDENCE = (
    "The evidence is so rare that rejection fails too. It has to do well here.",
    "Rejection keeps a share P(evidence) of its draws. What would make that share smaller?",
)
ON_ERROR = (
    "From every possible start, this chain ends up near the truth. It needs two likely states that differ in "
    "the query, with no easy way from one to the other by single updates.",
    "The chain cannot move freely between the likely states. Gibbs has to do well here.",
)

_RULES = {
    "arrows": {"H": "Each Ht after H1 has the one parent H(t-1).", "E": "Each Et has the one parent Ht."},
    "sizes": {"H": "After t steps the position is from 0 to t.", "E": "The reading Et is from 0 to t + 1."},
    "tables": {
        "H": (
            "From every position, also the start and the highest, a step adds 0 or 1, "
            "each with probability 0.5."
        ),
        "E": "At every position, also the highest, the sensor adds 0 or 1, each with probability 0.5.",
    },
}


def net_in(value: Any, max_variables: int) -> BayesNet:
    if not (isinstance(value, Record) and value.kind == "network"):
        raise differs("a BayesNet", value)
    try:
        count = len(value.fields[1])
        net = net_from(value) if count <= max_variables else None
    except Exception:  # its attributes were changed after it was made, in any way at all
        raise Mismatch("returned a BayesNet whose tables no longer form a network") from None
    if net is None:
        raise Mismatch(f"returned a network of {count} variables, where at most {max_variables} are allowed")
    return net


@dataclass(frozen=True)
class SameNetwork(Expectation):
    """A tracking network."""

    network: Record

    def compare(self, value: Any) -> None:
        expected, returned = net_from(self.network), net_in(value, 200)
        if set(returned.variables) != set(expected.variables):
            raise differs(f"the variables {show(set(expected.variables))}", set(returned.variables))
        for name in expected.variables:
            if returned.parents[name] != expected.parents[name]:
                raise differs(
                    f"{name} to have the parents {show(expected.parents[name])}", returned.parents[name]
                )
            if returned.size[name] != expected.size[name]:
                raise differs(f"{name} to have {expected.size[name]} values", returned.size[name])
            if (wrong := ~close(returned.cpt[name], expected.cpt[name])).any():
                entries = {"expected": expected.cpt[name], "returned": returned.cpt[name]}
                axes = [*expected.parents[name], name]
                raise Mismatch(f"the table of {name}:\n{side_by_side(axes, wrong, entries)}")

    def relate(self, results: Sequence[Any]) -> Iterator[Relation]:
        expected, returned = net_from(self.network), net_in(results[0], 200)
        if set(returned.variables) != set(expected.variables):
            yield from between_members(returned.variables, expected.variables, "variable")
            yield Relation(
                "the variables are not the right ones",
                "The variables are H1 to Hn and E1 to En: all of those, and no others.",
            )
            return
        for what, part in (("arrows", "parents"), ("sizes", "size"), ("tables", "cpt")):
            ours, theirs = getattr(returned, part), getattr(expected, part)
            if wrong := [name for name in theirs if not _is_same(ours[name], theirs[name])]:
                if len(letters := {name[0] for name in wrong}) == 1:
                    letter = letters.pop()
                    yield Relation(
                        f"the variables with the wrong {what} all begin with {letter}", _RULES[what][letter]
                    )
                hint = " ".join(_RULES[what].values())
                yield Relation(f"the variables are right, and the first thing wrong is their {what}", hint)
                return


def _is_same(returned: Any, expected: Any) -> bool:
    return bool(close(returned, expected).all() if isinstance(expected, np.ndarray) else returned == expected)


def require(
    what: str, least: float, most: float, allowed: tuple[float, float], hints: tuple[str, str]
) -> None:
    """Of a number that is known to lie from `least` to `most`. The hints are for too low and too high."""
    low, high = allowed
    if most < low * (1 - 1e-4):
        found, wanted = f"{'' if least == most else 'at most '}{most:.4g}", f"at least {low:g}"
        hint = hints[0]
    elif least > high * (1 + 1e-4):
        found, wanted = f"{'' if least == most else 'at least '}{least:.4g}", f"at most {high:g}"
        hint = hints[1]
    else:
        return
    raise Mismatch(f"{what} is {found}, and it has to be {wanted}", hint, signature=what)


@dataclass(frozen=True)
class Design(Expectation):
    """A (net, query, evidence) that makes sense, is small enough to be judged exactly, and may be in range.

    Working the two numbers out takes inference, which is a task. These bounds on them take none.
    """

    evidence_range: tuple[float, float]
    error_range: tuple[float, float]

    def compare(self, value: Any) -> None:
        net, query, evidence = self.parts(value)
        # Whatever its parents are, an observation has one of these chances.
        chances = [net.cpt[name].take(seen, axis=-1) for name, seen in evidence.items()]
        least, most = (math.prod(float(pick(each)) for each in chances) for pick in (np.min, np.max))
        if not all(each.any() for each in chances):
            raise Mismatch(IMPOSSIBLE)
        require("P(evidence)", least, most, self.evidence_range, ON_EVIDENCE)
        scopes = [{*net.parents[name], name} - evidence.keys() for name in net.variables]
        if all(len(scope) == 1 for scope in scopes if scope.intersection(query)):
            untied = "no table ties a queried variable to another unobserved one"
            require(f"{untied}, so the Gibbs error", 0, 0, self.error_range, ON_ERROR)

    def parts(self, value: Any) -> tuple[BayesNet, list[str], dict[str, int]]:
        if not isinstance(value, (tuple, list)) or len(value) != 3:
            raise differs("a tuple (net, query, evidence)", value)
        net, query, evidence = net_in(value[0], MAX_VARIABLES), value[1], value[2]
        if given := given_name(net):
            reason = f"returned the same network as {given}, names apart. Design one with tables of your own."
            raise Mismatch(reason, signature="given")
        if not isinstance(evidence, dict) or not all(
            name in net.size and isinstance(seen, int) and 0 <= seen < net.size[name]
            for name, seen in evidence.items()
        ):
            raise differs("evidence that is a dict from the network's variables to their values", evidence)
        unobserved = [name for name in net.variables if name not in evidence]
        names = list(query) if isinstance(query, (list, tuple)) else []
        if (
            not names
            or not all(type(n) is str and n in unobserved for n in names)
            or len(set(names)) < len(names)
        ):
            raise differs(
                f"a query that is a list of different unobserved variables, from {show(unobserved)}", query
            )
        for what, variables, limit in (
            ("unobserved", unobserved, MAX_STATES),
            ("query", names, MAX_QUERY_STATES),
        ):
            if (states := math.prod(net.size[name] for name in variables)) > limit:
                raise Mismatch(
                    f"the {what} variables have {states:,} joint values, and the limit is {limit:,}"
                )
        return net, names, {name: int(seen) for name, seen in evidence.items()}
