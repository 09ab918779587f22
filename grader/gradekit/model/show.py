"""Values as short text. Any of them may come from a student, so nothing here trusts their size or depth."""

import json
import math
from collections.abc import Callable
from itertools import groupby, islice, zip_longest
from typing import Any

import numpy as np

from gradekit.model.wire import Record

_ITEMS = 24
_WIDTH = 400


def show(value: Any, depth: int = 4) -> str:
    text = _show(value, depth)
    return text if len(text) <= _WIDTH else text[:_WIDTH] + " ..."


def _show(value: Any, depth: int) -> str:
    if isinstance(value, str):
        return json.dumps(value[:_WIDTH], ensure_ascii=False)
    if isinstance(value, float):
        text = f"{value:.7g}"
        return text + ".0" if text.lstrip("-").isdigit() else text
    if isinstance(value, Record):
        described = value.kind == "opaque" and value.fields and isinstance(value.fields[0], str)
        return value.fields[0] if described else f"a {value.kind}"
    if isinstance(value, np.ndarray):
        small = value.ndim <= depth and max(value.shape, default=0) <= _ITEMS and value.size
        return f"array({show(value.tolist(), depth)})" if small else f"an array of shape {value.shape}"
    if not isinstance(value, (list, tuple, set, frozenset, dict)):
        return repr(value)
    if depth == 0:
        return "..."
    if isinstance(value, dict):
        items = [f"{show(k, depth - 1)}: {show(v, depth - 1)}" for k, v in islice(value.items(), _ITEMS)]
    elif isinstance(value, (set, frozenset)):
        items = sorted(show(item, depth - 1) for item in value)[:_ITEMS]
    else:
        items = [show(item, depth - 1) for item in value[:_ITEMS]]
    inside = ", ".join(items) + (", ..." if len(value) > _ITEMS else "")
    if isinstance(value, tuple):
        return f"({inside},)" if len(value) == 1 else f"({inside})"
    return f"[{inside}]" if isinstance(value, list) else f"{{{inside}}}" if value or value == {} else "set()"


def literal(value: Any, name_of: Callable[[Record], str] = show) -> str:
    """Python that gives exactly this value, which is a check's own. `name_of` writes each Record in it."""
    if isinstance(value, Record):
        return name_of(value)
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if isinstance(value, np.ndarray):
        is_usual = value.dtype in (np.float64, np.int64, np.bool_)
        if not value.size:
            return f'np.zeros({value.shape}, "{value.dtype}")'
        return f"np.array({literal(value.tolist())}" + (")" if is_usual else f', "{value.dtype}")')
    if isinstance(value, dict):
        return (
            "{" + ", ".join(f"{literal(k, name_of)}: {literal(v, name_of)}" for k, v in value.items()) + "}"
        )
    if not isinstance(value, (list, tuple, set, frozenset)):
        return repr(value)
    items = [literal(item, name_of) for item in value]
    if isinstance(value, tuple):
        return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"
    if isinstance(value, list):
        runs = [(item, len(list(run))) for item, run in groupby(items)]
        if len(items) > _ITEMS and len(runs) <= 3 and all(type(item) in (int, float) for item in value):
            return " + ".join(f"[{item}] * {count}" if count > 1 else f"[{item}]" for item, count in runs)
        return f"[{', '.join(items)}]"
    members = f"{{{', '.join(sorted(items))}}}" if items else "set()"
    return f"frozenset({members})" if isinstance(value, frozenset) else members


def columns(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def printable(text: str, limit: int = 6000) -> str:
    """Text that does nothing in a terminal, and that can be encoded."""
    kept = "".join(c if c == "\n" or c.isprintable() else ascii(c)[1:-1] for c in text[:limit])
    return kept + (" ..." if len(text) > limit else "")
