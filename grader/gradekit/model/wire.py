"""Plain data as JSON. Nothing else passes between the judge and a worker."""

import importlib
import json
import numbers
from collections import deque
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

_DTYPES = {"f": np.float64, "i": np.int64, "u": np.int64, "b": np.bool_}
_MAX_INTEGER_BITS = 10_000  # Python refuses to print much more
_COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "complex": lambda parts: complex(*parts),
    "bytes": bytes.fromhex,
}


@dataclass(frozen=True, eq=False)
class Record:
    """Stands for an object that is not plain data. It is inert: only an adapter turns it into anything."""

    kind: str
    fields: tuple[Any, ...] = ()


def opaque(description: str) -> Record:
    return Record("opaque", (description,))


def describe_object(value: Any) -> Record:
    return opaque(f"an object of type {type(value).__name__}")


class TooLarge(Exception):
    pass


class Encoder:
    """Turns values into what `json` can write.

    `flatten` gives the Record for any other kind of object. With `share`, a Record that comes up again, in
    this value or a later one, is written as a reference. With `trusted`, dataclasses are written by name.
    """

    def __init__(
        self, flatten: Callable[[Any], Record] = describe_object, share: bool = False, trusted: bool = False
    ) -> None:
        self._flatten, self._share, self._trusted = flatten, share, trusted
        self._numbers: dict[Record, int] = {}
        self._numbered_before = 0
        self._room = 0.0

    def encode(self, value: Any, max_items: float = float("inf")) -> Any:
        self._room, self._numbered_before = max_items, len(self._numbers)
        try:
            return self._encode(value)
        except BaseException:
            self.retract()
            raise

    def retract(self) -> None:
        """The latest value will not be sent after all, so no later one may refer to its Records."""
        while len(self._numbers) > self._numbered_before:
            self._numbers.popitem()

    def _take(self, items: float) -> None:
        self._room -= items
        if self._room < 0:
            raise TooLarge

    def _each(self, values: Any) -> list[Any]:
        self._take(len(values))
        return [value if type(value) is float else self._encode(value) for value in values]

    def _encode(self, value: Any) -> Any:
        if value is None or type(value) in (bool, float) or (type(value) is int and abs(value) < 2**63):
            return value
        if isinstance(value, str):
            self._take(len(value) / 4)
            return value
        if isinstance(value, (list, range, deque)):
            return self._each(value)
        if isinstance(value, tuple):
            return {"$": "tuple", "items": self._each(value)}
        if isinstance(value, Record):
            return self._record(value)
        if isinstance(value, (dict, Mapping)):  # the first is quicker to test
            keys, values = self._each(value.keys()), self._each(value.values())
            if all(type(key) is str and key != "$" for key in keys):
                return dict(zip(keys, values, strict=True))
            return {"$": "dict", "items": list(zip(keys, values, strict=True))}
        if isinstance(value, np.ndarray):
            self._take(value.size)
            if (
                self._share
                and value.ndim
                and value.dtype.kind in "biufcUS"
                and value.dtype not in _DTYPES.values()
            ):
                flat = self._each(value.ravel().tolist())  # an argument keeps its dtype
                return {"$": "typed array", "dtype": value.dtype.str, "shape": value.shape, "items": flat}
            if value.ndim == 0 or value.dtype.kind not in _DTYPES:
                return self._encode(value.tolist())
            kind = value.dtype.kind
            items: list[Any] = np.asarray(value, _DTYPES[kind]).ravel().tolist()
            return {"$": "array", "kind": kind, "shape": value.shape, "items": items}
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, numbers.Integral):
            return self._integer(int(value))
        if isinstance(value, numbers.Real) or type(value).__name__ == "Decimal":
            return float(value)
        if isinstance(value, numbers.Complex):
            return {"$": "complex", "items": [float(value.real), float(value.imag)]}
        if isinstance(value, (bytes, bytearray)):
            return {"$": "bytes", "items": self._encode(value.hex())}
        if isinstance(value, Set):
            return {"$": "frozenset" if isinstance(value, frozenset) else "set", "items": self._set(value)}
        if self._trusted and is_dataclass(value):
            name = f"{type(value).__module__}:{type(value).__name__}"
            return {
                "$": "class",
                "name": name,
                "items": self._each([getattr(value, f.name) for f in fields(value)]),
            }
        return self._record(self._flatten(value))

    def _integer(self, value: int) -> Any:
        if value.bit_length() > _MAX_INTEGER_BITS:
            return self._record(opaque(f"a huge integer, of over {_MAX_INTEGER_BITS:,} bits"))
        return value if abs(value) < 2**63 else {"$": "integer", "items": self._encode(hex(value))}

    def _set(self, value: Set[Any]) -> list[Any]:
        return sorted(self._each(value), key=repr)  # the same text whatever the hash seed

    def _record(self, record: Record) -> Any:
        if record in self._numbers:
            return {"$": "again", "number": self._numbers[record]}
        encoded = {"$": "record", "kind": record.kind, "items": self._each(record.fields)}
        if self._share:
            self._numbers[record] = len(self._numbers)
        return encoded


class Decoder:
    """Reads what an Encoder wrote with the same options. With neither, it is safe on any text."""

    def __init__(self, share: bool = False, trusted: bool = False) -> None:
        self._share, self._trusted = share, trusted
        self._records: list[Record] = []
        self._json = json.JSONDecoder(object_hook=self._object, parse_int=None if share else _small_integer)

    def decode(self, text: str) -> Any:
        """Raises ValueError if the text is anything else."""
        try:
            return self._json.decode(text)
        except (TypeError, LookupError, ArithmeticError, RecursionError) as error:
            raise ValueError("malformed data") from error

    def _object(self, data: dict[str, Any]) -> Any:
        if "$" not in data:
            return data
        tag = data["$"]
        if tag == "again":
            return self._records[data["number"]]
        items = data["items"]
        if tag == "array":
            return np.fromiter(items, _DTYPES[data["kind"]]).reshape(data["shape"])
        if tag == "typed array" and self._share:
            return np.array(items, data["dtype"]).reshape(data["shape"])
        if tag == "integer" and (number := int(items, 16)).bit_length() <= _MAX_INTEGER_BITS:
            return number
        if tag == "record" and type(data["kind"]) is str:
            record = Record(data["kind"], tuple(items))
            if self._share:
                self._records.append(record)
            return record
        if tag == "class" and self._trusted:
            module, name = data["name"].split(":")
            return getattr(importlib.import_module(module), name)(*items)
        return _COLLECTIONS[tag](items)


def _small_integer(text: str) -> int:
    if len(text) > 20 or abs(number := int(text)) >= 2**63:
        raise ValueError("an integer is too large")
    return number


to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def freeze(value: Any) -> str:
    """Staff's own data, such as a plan, as text."""
    return to_json(Encoder(share=True, trusted=True).encode(value))


def thaw(text: str) -> Any:
    return Decoder(share=True, trusted=True).decode(text)


def build(value: Any, build_record: Callable[[Record], Any]) -> Any:
    """A copy of plain data, with an object in place of each Record."""
    if isinstance(value, Record):
        return build_record(value)
    if isinstance(value, (list, tuple)):
        return type(value)([build(item, build_record) for item in value])
    if isinstance(value, dict):
        return {key: build(item, build_record) for key, item in value.items()}
    return value.copy() if isinstance(value, (set, np.ndarray)) else value


def records_in(value: Any) -> list[Record]:
    found: list[Record] = []
    build(value, found.append)
    return found
