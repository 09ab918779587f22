"""The solution as a module, and expectations taken from its answers."""

import importlib.util
from typing import Any

import numpy as np

from bayeslab import BayesNet, Table
from bayeslab.adapter import ADAPTER
from bayeslab.expect.networks import SameNetwork
from bayeslab.expect.tables import NoTable, SameShares, SameTable
from bayeslab_staff.paths import SOLUTION
from gradekit.model.calls import Call
from gradekit.model.expectations import Close, Equal, Expectation, SameSet
from gradekit.model.wire import Record

_spec = importlib.util.spec_from_file_location("reference", SOLUTION)
assert _spec and _spec.loader
reference: Any = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(reference)


def answered(call: Call) -> tuple[Call, Expectation]:
    """The case that expects of this call whatever the reference gives."""
    function = getattr(reference, call.function, None) or getattr(reference.ProbTable, call.function)
    args = [ADAPTER.flatten(arg) if isinstance(arg, Table) else arg for arg in call.args]
    try:
        value = function(*(ADAPTER.build(a, vars(reference)) if isinstance(a, Record) else a for a in args))
    except ValueError as error:
        if "evidence" not in str(error):
            raise
        return call, NoTable("ValueError", "the evidence has probability 0")
    if isinstance(value, Table):
        return call, SameTable(value.variables, value.p, is_built_on=call.function != "exact_inference")
    if isinstance(value, BayesNet):
        return call, SameNetwork(ADAPTER.flatten(value))
    if isinstance(value, set):
        return call, SameSet(frozenset(value))
    if isinstance(value, dict):
        return call, SameShares(value)
    return call, Close(value) if isinstance(value, (float, np.ndarray)) else Equal(value)
