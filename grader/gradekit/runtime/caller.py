"""Calling student code. This runs in a worker, and in the student's own process for the self-check."""

import io
import random
import traceback
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from types import FrameType
from typing import Any, TextIO

import numpy as np

from gradekit.model.authored import unpacked
from gradekit.model.calls import FUNCTION, RNG, Adapter, Call, seed_of_case
from gradekit.model.wire import Encoder, Record, TooLarge, build, opaque, to_json
from gradekit.runtime.feedback.inner_call import inner_call
from gradekit.runtime.program.loader import Loaded

MAX_RETURNED_ITEMS = 100_000
PRINTED_KEPT = 600
_UNCHANGING = (str, int, float, type(None), complex, bytes, frozenset)


class Stop(BaseException):
    """The grader ends a call. `except Exception` in student code does not catch it."""


_HOPELESS = (Stop, SystemExit, MemoryError, RecursionError, NotImplementedError, SyntaxError)


class Printed(io.TextIOBase):
    """Keeps the start of what a call prints, and counts the rest against the check's limit."""

    encoding = "utf-8"

    def __init__(self, limit_mb: float, live: TextIO | None = None, kept: int = PRINTED_KEPT) -> None:
        """With `live`, it passes everything on to that stream, and keeps nothing."""
        self.text, self._limit_mb, self._count, self._live = "", limit_mb, 0, live
        self._kept = kept

    def write(self, text: str) -> int:
        if self._live:
            print(text, end="", file=self._live, flush=True)
        else:
            self.text += text[: self._kept - len(self.text)]
        self._count += len(text)
        if self._count > self._limit_mb * 1e6:
            raise Stop(f"printed more than the limit of {self._limit_mb:g} MB of output")
        return len(text)


def seed_everything(seed: int) -> np.random.Generator:
    """Seed the global generators, each apart from the others, and return the one to pass in."""
    random.seed(seed)
    np.random.seed(random.getrandbits(32))
    return np.random.default_rng(seed)


class Caller:
    def __init__(self, loaded: Loaded, adapter: Adapter, rng: np.random.Generator, printed: Printed) -> None:
        self._loaded, self._adapter, self._rng, self._printed = loaded, adapter, rng, printed
        self._encoder = Encoder(adapter.flatten)
        self.error: BaseException | None = None  # from the latest call
        self._kinds_raised: set[type] = set()  # in its repetitions

    def answers(self, calls: Sequence[Call], seed: int | None = None) -> Iterator[str]:
        """The text of an answer for each call, until one ends in a way that every later one would repeat.

        `seed` is the check's. Without one, the random numbers just go on.
        """
        for position, call in enumerate(calls):
            if seed is not None and (call.takes_rng or call.repeat > 1):
                self._rng = seed_everything(seed_of_case(seed, position))
            self.error, self._printed.text, self._kinds_raised = None, "", set()
            with redirect_stdout(self._printed), redirect_stderr(self._printed):
                results, changed = self._repeat(call)
            yield to_json([results, changed, self._printed.text])
            if isinstance(self.error, _HOPELESS):
                return

    def arguments(self, call: Call) -> list[Any]:
        """Fresh positional and keyword arguments. An object that is passed twice is one object."""
        built: list[Any] = build([call.args, dict(call.kwargs)], cache(self._build_record))
        return built

    def _repeat(self, call: Call) -> tuple[list[Any], int | None]:
        results: list[Any] = []
        for number in range(call.repeat):
            if number == 0 or call.in_place:
                try:
                    function = self._loaded.function(call.function)
                    args, kwargs = self.arguments(call)
                    values = [*args, *kwargs.values()]
                    before = [] if call.in_place else [self._snapshot(value) for value in values]
                except BaseException as error:  # building an argument may run the student's constructor
                    return [*results, self._raised(error)], None
            try:
                result = function(*args, **kwargs)
                results.append(self._encoded(_judged(call, result, values)))
            except BaseException as error:
                results.append(self._raised(error))
            if (changed := self._changed(values, before)) is not None:
                return results, changed
            if isinstance(self.error, _HOPELESS):
                break
        return results, None

    def _build_record(self, record: Record) -> Any:
        if record.kind == FUNCTION:
            return unpacked(*record.fields[:3])
        return self._rng if record.kind == RNG.kind else self._adapter.build(record, self._loaded.namespace)

    def _encoded(self, value: Any) -> Any:
        try:
            return self._encoder.encode(value, MAX_RETURNED_ITEMS)
        except TooLarge:
            return self._encoder.encode(
                opaque(f"a value too large to grade (over {MAX_RETURNED_ITEMS:,} items)")
            )
        except RecursionError:
            return self._encoder.encode(opaque("a value that contains itself, or is nested too deeply"))

    def _raised(self, error: BaseException) -> Any:
        if self._loaded.interactive and type(error).__name__ in ("KeyboardInterrupt", "BdbQuit"):
            raise error
        self.error = error
        bases = [base.__name__ for base in type(error).__mro__]
        kind = "" if isinstance(error, Stop) else "MemoryError" if "MemoryError" in bases else bases[0]
        if type(error) in self._kinds_raised:  # only the first is explained, and there may be thousands
            return self._encoder.encode(Record("raised", (kind, "", [], bases, "")))
        self._kinds_raised.add(type(error))
        own = [
            each
            for each in traceback.walk_tb(error.__traceback__)
            if self._loaded.is_students(each[0].f_globals)
        ]
        frames = [
            [f.f_code.co_filename, line if line and line > 0 else _line_before(f), f.f_code.co_name]
            for f, line in own[:4] + own[4:][-4:]
        ]
        traceback.clear_frames(error.__traceback__ if isinstance(error, MemoryError) else None)
        inner = (
            "" if isinstance(error, MemoryError) else inner_call([frame for frame, _ in own], self._adapter)
        )
        try:
            message = str(error)[:1000]
        except Exception:
            message = ""
        return self._encoder.encode(Record("raised", (kind, message, frames, bases, inner)))

    def _snapshot(self, value: Any) -> Any:
        if isinstance(value, _UNCHANGING):
            return value
        if isinstance(value, dict):
            return {key: item if type(item) is int else self._snapshot(item) for key, item in value.items()}
        if isinstance(value, (list, tuple)):
            return [item if type(item) in _UNCHANGING else self._snapshot(item) for item in value]
        if isinstance(value, set):
            return set(value)
        if isinstance(value, np.ndarray):
            return value.shape, value.tobytes()
        return self._adapter.snapshot(value)

    def _changed(self, args: list[Any], before: list[Any]) -> int | None:
        for position, snapshot in enumerate(before):
            try:
                if self._snapshot(args[position]) != snapshot:
                    return position
            except Exception:  # it is no longer even of the same form
                return position
        return None


def _judged(call: Call, result: Any, values: Sequence[Any]) -> Any:
    if call.judged == "result":
        return result
    parts = [values[position] for position in call.changeable]
    if call.judged == "both":
        parts.insert(0, result)
    return parts[0] if len(parts) == 1 else tuple(parts)


def _line_before(frame: FrameType) -> int:
    """The jump back to the top of a loop, where an interrupt usually lands, may have no line of its own."""
    lines = [line for start, _, line in frame.f_code.co_lines() if line and start <= frame.f_lasti]
    return lines[-1] if lines else frame.f_code.co_firstlineno
