"""The solution as a module, and expectations taken from its answers."""

import importlib.util
from functools import partial
from typing import Any

import numpy as np

from bayeslab.expect.graphs import Separated
from bayeslab.expect.networks import SameNetwork
from bayeslab.expect.tables import NoTable, SameNumbers, SameShares, SameTable
from bayeslab_staff.paths import SOLUTION
from gradekit import Equal, Expectation, SameSet
from gradekit.authoring.recipes import Recipe, from_solution
from gradekit.model.calls import Call, Raised
from gradekit.model.wire import Record

_spec = importlib.util.spec_from_file_location("reference", SOLUTION)
assert _spec and _spec.loader
reference: Any = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(reference)


def answered(call: Call) -> tuple[Call, Recipe]:
    """Like a bare call, but tables are compared by name, and a probability of 1e-30 is not taken for 0."""
    return call, from_solution(partial(_expectation, call.function), tries=1)


def _expectation(function: str, answer: Any) -> Expectation:
    match answer:
        case Raised():
            return NoTable("ValueError", "the evidence has probability 0")
        case Record("table", (_, variables, p, _)):
            return SameTable(variables, p, is_built_on=function != "exact_inference")
        case Record("network"):
            return SameNetwork(answer)
        case set():
            return SameSet(answer)
        case dict():
            return SameShares(answer)
        case bool() if function == "d_separated":
            return Separated(answer)
    return SameNumbers(answer, rtol=1e-6) if isinstance(answer, (float, np.ndarray)) else Equal(answer)
