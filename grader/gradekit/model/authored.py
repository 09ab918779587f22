"""An expectation of the author's own, together with the code that it needs, so that any plan can hold it."""

import __future__

import importlib
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from types import ModuleType
from typing import Any

from gradekit.model.calls import Raised
from gradekit.model.expectations import Expectation, Mismatch, Relation, differs, heed
from gradekit.model.show import show
from gradekit.model.wire import Record, build, thaw

# What code raises when it meets a result of the wrong form, such as None in place of a list.
_MISFITS = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError)


@dataclass(frozen=True)
class Authored(Expectation):
    code: str  # imports and definitions
    constants: str  # the plain data that they use, frozen
    state: Record  # the object: the name of its class, and its attributes
    names: Sequence[str]  # of all that it carries

    @cached_property
    def own(self) -> Any:
        return unpacked(self.code, self.constants, self.state)

    def verify(self, results: Sequence[Any]) -> None:
        own = self.own
        try:
            heed(own.verify(results), results[0])
        except AssertionError as error:
            raise Mismatch(f"returned {show(results[0])}\n{error}".rstrip()) from None
        except _MISFITS:
            raise differs("a result of the form that the task describes", results[0]) from None

    def tolerates(self, raised: Raised) -> bool:
        return bool(self.own.tolerates(raised))

    def alike(self, first: Any, second: Any) -> bool:
        return bool(self.own.alike(first, second))

    def relate(self, results: Sequence[Any]) -> Iterable[Relation | str]:
        yield from self.own.relate(results)


def unpacked(code: str, constants: str, state: Record) -> Any:
    """An expectation, or a function that a check passes as an argument."""
    namespace = _namespace(code, constants)

    def made(record: Record) -> Any:
        if record.kind == "definition":
            return namespace[record.fields[0]]
        if record.kind == "imported":
            return getattr(importlib.import_module(record.fields[0]), record.fields[1])
        if record.kind == "instance":
            kind, attributes = build(record.fields, made)
            instance = object.__new__(kind)
            vars(instance).update(attributes)
            return instance
        return record

    return made(state)


@cache
def _namespace(code: str, constants: str) -> dict[str, Any]:
    module = ModuleType(f"_authored_{hash((code, constants))}")
    sys.modules[module.__name__] = module  # where dataclasses look for it
    vars(module).update(thaw(constants))
    exec(
        compile(code, "the assignment's own code", "exec", __future__.annotations.compiler_flag),
        vars(module),
    )
    return vars(module)
