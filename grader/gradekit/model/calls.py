"""A call of the student's function, as data, and what came of it."""

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from gradekit.model.wire import Decoder, Encoder, Record, describe_object, to_json

RNG = Record("rng")
"""As an argument: a numpy Generator, seeded for this check."""

FUNCTION = "packed function"  # the kind of Record for an argument that is a function of the author's

Judged = Literal["result", "arguments", "both"]  # the arguments that can change, as they are after the call
Frame = tuple[str, int, str]  # place, line, function


@dataclass(frozen=True)
class Call:
    function: str
    args: tuple[Any, ...]
    repeat: int = 1
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    in_place: bool = False  # whether it may change its arguments
    judged: Judged = "result"

    @property
    def values(self) -> list[Any]:
        return [*self.args, *self.kwargs.values()]

    @property
    def changeable(self) -> list[int]:
        """The positions in `values` of those that a function could change."""
        return [
            position
            for position, value in enumerate(self.values)
            if isinstance(value, (list, dict, set, np.ndarray))
            or (isinstance(value, Record) and value.kind not in (RNG.kind, FUNCTION))
        ]

    @property
    def takes_rng(self) -> bool:
        return any(isinstance(value, Record) and value.kind == RNG.kind for value in self.values)


def seed_of_case(check_seed: int, position: int) -> int:
    """Each case starts on random numbers of its own, so that it can be run again alone."""
    return check_seed + 2 * position  # the seed plus 1 is for the submission's top-level code


def write_calls(calls: Sequence[Call]) -> str:
    return to_json(Encoder(share=True).encode([list(vars(call).values()) for call in calls]))


def read_calls(text: str) -> list[Call]:
    return [Call(*fields) for fields in Decoder(share=True).decode(text)]


@dataclass(frozen=True)
class Raised:
    """A call that ended without a value. `kind` is an exception's name, or empty if the grader stopped it."""

    kind: str
    message: str
    frames: tuple[Frame, ...] = ()  # the student's own, outermost first
    bases: tuple[str, ...] = ()  # the names of the exception's class and its ancestors
    inner_call: str = ""  # the innermost of the student's own, with its arguments, if the case's led to one


def out_of_time(seconds: float) -> str:
    return f"ran out of time: it used its limit of {seconds:g} s of CPU. Is there a loop that never ends?"


@dataclass(frozen=True)
class Answer:
    results: Sequence[Any]  # a value or a Raised for each repetition that was run
    changed: int | None = None  # the position in Call.values of an argument that the call changed
    printed: str = ""


_UNTRUSTED = Decoder()


def read_answer(text: str) -> Answer:
    """Raises ValueError unless the text has exactly the form that a worker writes."""
    match _UNTRUSTED.decode(text):
        case [list(results), int() | None as changed, str(printed)] if results:
            return Answer([_result(result) for result in results], changed, printed)
    raise ValueError("not an answer")


def _result(result: Any) -> Any:
    if not (isinstance(result, Record) and result.kind == "raised"):
        return result
    match result.fields:
        case (str(kind), str(message), list(frames), list(bases), str(inner_call)):
            names = tuple(base for base in bases if type(base) is str)
            return Raised(kind, message, tuple(map(_frame, frames)), names, inner_call)
    raise ValueError("not an exception")


def _frame(frame: Any) -> Frame:
    match frame:
        case [str(place), int(line), str(function)]:
            return place, line, function
    raise ValueError("not a frame")


class Adapter:
    """Carries a subject's own objects as Records. An assignment of plain data needs none of its own."""

    @staticmethod
    def record(kind: str, *fields: Any) -> Record:
        """What stands for an object on its way: a name for its kind, and plain data."""
        return Record(kind, fields)

    def flatten(self, value: Any) -> Record:
        """The Record for an object that a check passes, or that student code returned."""
        return describe_object(value)

    def build(self, record: Record, namespace: dict[str, Any]) -> Any:
        """The object for a Record. `namespace` holds the definitions of the code that will receive it."""
        return record

    def snapshot(self, value: Any) -> Any:
        """Something that compares equal for as long as this built object is unchanged."""
        return None

    def show(self, record: Record) -> tuple[str, str]:
        """A short name for an argument, and "= " with the Python that makes it, or else any other words."""
        return record.kind, ""

    def advice(self) -> Mapping[str, str]:
        """Hints for the subject's own errors, each by a regular expression for "KeyError: its message"."""
        return {}


def load_adapter(module: str) -> Adapter:
    adapter: Adapter = importlib.import_module(module).ADAPTER if module else Adapter()
    return adapter
