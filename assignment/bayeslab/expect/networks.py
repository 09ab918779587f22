"""Networks that students build."""

import math
from dataclasses import dataclass
from typing import Any

from bayeslab.adapter import net_from
from bayeslab.expect.given import given_name
from bayeslab.expect.tables import side_by_side
from bayeslab.network import BayesNet
from gradekit import Expectation, Mismatch
from gradekit.model.expectations import close, differs
from gradekit.model.show import show
from gradekit.model.wire import Record

MAX_VARIABLES = 20
MAX_STATES = 4096
MAX_QUERY_STATES = 64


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


@dataclass(frozen=True)
class Design(Expectation):
    """A (net, query, evidence) that makes sense, and is small enough to be judged exactly."""

    def compare(self, value: Any) -> None:
        self.parts(value)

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
