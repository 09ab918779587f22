"""The arguments of the student's innermost call, when it raises. This runs beside their code."""

import inspect
from collections.abc import Sequence
from types import FrameType
from typing import Any

from gradekit.model.calls import Adapter
from gradekit.model.show import show
from gradekit.model.wire import Decoder, Encoder, Record, to_json

_MOST_ITEMS = 2_000
_WIDTH = 160


def inner_call(frames: Sequence[FrameType], adapter: Adapter) -> str:
    """Of the student's frames, outermost first. Empty if only the case's own call is among them."""
    calls = [frame for frame in frames if not frame.f_code.co_name.startswith("<")]  # no comprehensions
    if len(calls) < 2:
        return ""
    names, star, stars, values = inspect.getargvalues(calls[-1])
    arguments = [
        f"{name}={_brief(values[name], adapter)}" for name in (*names, star, stars) if name in values
    ]
    return f"{calls[-1].f_code.co_name}({', '.join(arguments)})"


def _brief(value: Any, adapter: Adapter) -> str:
    try:
        return _shown(Decoder().decode(to_json(Encoder(adapter.flatten).encode(value, _MOST_ITEMS))), adapter)
    except Exception:  # it is too large, or an object of theirs that is in any state at all
        return f"<{type(value).__name__}>"


def _shown(value: Any, adapter: Adapter) -> str:
    if isinstance(value, Record) and value.kind == "opaque":
        return f"<{show(value).split()[-1]}>"
    if isinstance(value, Record):
        name, text = adapter.show(value)
        return text[2:] if text.startswith("= ") and "\n" not in text and len(text) < _WIDTH else name
    if isinstance(value, (list, tuple)) and any(isinstance(item, Record) for item in value):
        items = ", ".join(_shown(item, adapter) for item in value[:4]) + (", ..." if value[4:] else "")
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' if len(value) == 1 else ''})"
    text = show(value)
    return text if len(text) < _WIDTH else f"{text[:_WIDTH]} ..."
