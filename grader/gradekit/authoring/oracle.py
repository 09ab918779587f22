"""Asking the solution, in this process, while a plan is built."""

import inspect
import math
import re
import sys
import traceback
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np

from gradekit.model.calls import Adapter, Call, Raised, read_answer
from gradekit.model.errors import UsageError
from gradekit.runtime.caller import Caller, Printed, seed_everything
from gradekit.runtime.program.loader import Loaded, Missing

_PLACE = "the solution"


class Oracle:
    """Its results have crossed the wire, so they are what a worker would report."""

    def __init__(self, solution: str, owners: Mapping[str, str], adapter: Adapter) -> None:
        self._solution, self._owners, self._adapter = solution, owners, adapter

    @cached_property
    def _loaded(self) -> Loaded:
        module = sys.modules["_solution"] = ModuleType("_solution")  # where dataclasses look for it
        try:
            exec(compile(self._solution, _PLACE, "exec"), vars(module))
        except Exception as error:
            line = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == _PLACE][-1:]
            where = f" on line {line[0]}" if line else ""
            raise UsageError(
                f"the solution cannot be loaded: {type(error).__name__}{where}: {error}"
            ) from None
        return Loaded(vars(module), self._owners, interactive=True)

    def parameters(self, function: str) -> list[str]:
        with suppress(Missing):
            return list(inspect.signature(self._loaded.function(function)).parameters)
        return []

    def arguments(self, call: Call) -> dict[str, Any]:
        """As the solution would get them, by the names of its parameters."""
        args, kwargs = Caller(self._loaded, self._adapter, np.random.default_rng(0), Printed(0)).arguments(
            call
        )
        try:
            bound = inspect.signature(self._loaded.function(call.function)).bind(*args, **kwargs)
        except (
            TypeError,
            ValueError,
            Missing,
        ):  # a case may leave an argument out, to expect just that error
            return {}
        bound.apply_defaults()
        return dict(bound.arguments)

    def results(self, call: Call, seed: int) -> Sequence[Any]:
        """One for each repetition. A Raised among them is one that the solution raises on purpose."""
        caller = Caller(self._loaded, self._adapter, seed_everything(seed), Printed(math.inf))
        answer = read_answer(next(caller.answers([call])))
        if answer.changed is not None:
            raise UsageError("the solution changes an argument. If it may, write Task(..., in_place=True)")
        first_of_kind = {each.kind: each for each in reversed(answer.results) if isinstance(each, Raised)}
        for result in first_of_kind.values():
            if not self._is_meant(result):
                raise UsageError(f"the solution fails on it: {result.kind}: {result.message}")
        return answer.results

    def _is_meant(self, raised: Raised) -> bool:
        if not raised.frames or "NotImplementedError" in raised.bases:
            return False
        line = self._solution.split("\n")[raised.frames[-1][1] - 1]
        return bool(re.search(r"(^|:)\s*(raise|assert)\b", line))
