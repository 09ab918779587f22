"""Stand-ins: calls that cross, through the judge, from a student's worker to one that holds the solution.

Both ends are alike, because a stand-in may call a function that it was given.
"""

import builtins
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from gradekit.isolation.channel import CALL, RETURN, Channel
from gradekit.model.calls import RNG, Adapter
from gradekit.model.wire import Decoder, Encoder, Record, build, to_json

_MAX_ITEMS = 500_000
_MAX_REMEMBERED_BYTES = 10_000_000
_FORMS: dict[str, Callable[[Any], Any]] = {"list": list, "tuple": tuple, "frozenset": frozenset}


class RelayEnd:
    def __init__(self, channel: Channel, adapter: Adapter, rng: np.random.Generator) -> None:
        self.namespace: dict[str, Any] = {}
        self.offered: Mapping[str, Callable[..., Any]] = {}
        self._channel, self._adapter, self._rng = channel, adapter, rng
        self._encoder, self._decoder = Encoder(self._flatten, share=True), Decoder(share=True)
        self._lent: list[Any] = []  # objects that cannot travel, and are known abroad by their position
        self._rng_sent = 0
        self._replies: dict[str, Any] = {}
        self._remembered = 0

    def stand_in(self, name: str, form: str) -> Callable[..., Any]:
        """`form` is the type that the student's own function returns, on which their other code may rely."""

        def function(*args: Any, **kwargs: Any) -> Any:
            value = self._call(name, *args, **kwargs)
            if form in _FORMS and isinstance(value, np.ndarray) and value.ndim == 1:
                return _FORMS[form](value.tolist())
            if form in _FORMS and isinstance(value, set):
                return _FORMS[form](sorted(value, key=repr))
            return value

        function.__name__ = name
        return function

    def serve(self) -> Any:
        """Answer the other end's calls until it returns from ours."""
        while True:
            kind, text = self._channel.receive()
            if kind == RETURN:
                return self._decoder.decode(text)
            try:
                target, args, kwargs = build(self._decoder.decode(text), self._build)
                function = self._lent[target] if isinstance(target, int) else self.offered[target]
                reply = ["", self._encoder.encode(function(*args, **kwargs), _MAX_ITEMS)]
            except Exception as error:  # its kind and words alone: a traceback would show the solution
                reply = [
                    next(c.__name__ for c in type(error).__mro__ if c.__module__ == "builtins"),
                    str(error),
                ]
            self._channel.send(RETURN, to_json(reply))

    def _call(self, target: str | int, /, *args: Any, **kwargs: Any) -> Any:
        volatile = len(self._lent), self._rng_sent
        text = to_json(self._encoder.encode([target, list(args), kwargs], _MAX_ITEMS))
        if (reply := self._replies.get(text)) is not None:
            self._encoder.retract()
        else:
            self._channel.send(CALL, text)
            reply = self.serve()
            repeatable = isinstance(target, str) and volatile == (len(self._lent), self._rng_sent)
            if repeatable and self._remembered < _MAX_REMEMBERED_BYTES:
                self._replies[text] = reply
                self._remembered += len(text) + 1000
        error, value = reply
        if error:
            raise getattr(builtins, error)(value)
        return build(value, self._build)

    def _flatten(self, value: Any) -> Record:
        if isinstance(value, np.random.Generator) or value is np.random:
            self._rng_sent += 1
            return RNG
        if isinstance(value, _Borrowed):
            return Record("yours", (value.position,))
        if (record := self._adapter.flatten(value)).kind != "opaque":
            return record
        self._lent.append(value)
        return Record("mine", (len(self._lent) - 1,))

    def _build(self, record: Record) -> Any:
        if record.kind == RNG.kind:
            return self._rng
        if record.kind == "yours":
            return self._lent[record.fields[0]]
        if record.kind == "mine":
            return _Borrowed(record.fields[0], partial(self._call, record.fields[0]))
        return self._adapter.build(record, self.namespace)


class _Borrowed:
    """An object that stays at the other end. It can be called, and handed back."""

    def __init__(self, position: int, call: Callable[..., Any]) -> None:
        self.position, self._call = position, call

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._call(*args, **kwargs)
