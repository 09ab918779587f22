"""A case as Python that runs when it is pasted below the student's code."""

from gradekit.model.calls import FUNCTION, RNG, Adapter, Call
from gradekit.model.show import literal, show
from gradekit.model.wire import Record, records_in, thaw

_LONGEST = 5_000  # characters


class Pasteable:
    def __init__(self, call: Call, is_method: bool, seed: int, adapter: Adapter) -> None:
        self._call, self._is_method = call, is_method
        records = list(dict.fromkeys(records_in(call.values)))
        shown = [_shown(record, seed, adapter) for record in records]
        short = [name for name, _ in shown]
        self._names: dict[Record, str] = {}
        self._definitions: list[str] = []
        for position, (record, (name, text)) in enumerate(zip(records, shown, strict=True)):
            if text.startswith("= ") and short.count(name) > 1:
                name += str(short[: position + 1].count(name))
            self._names[record] = name
            if record.kind == FUNCTION:
                self._definitions.append(text)
            elif text:
                self._definitions.append(f"{name} {text}" if text.startswith("= ") else f"# {name} {text}")

    def argument(self, position: int) -> str:
        """A short text for it, by its position in `Call.values`."""
        value = self._call.values[position]
        return self._names[value] if isinstance(value, Record) else show(value)

    def text(self) -> str:
        arguments = [literal(value, self._names.__getitem__) for value in self._call.values]
        code = "\n".join([*self._definitions, self._line(arguments)])
        if len(code) <= _LONGEST:
            return f"import numpy as np\n{code}" if "np." in code else code
        starts = [definition.partition("\n")[0][:300] + " ..." for definition in self._definitions[:5]]
        line = self._line([self.argument(position) for position in range(len(arguments))])
        return "\n".join(["# This case is too large to print in full.", *starts, line])

    def _line(self, arguments: list[str]) -> str:
        call, count = self._call, len(self._call.args)
        passed = [*arguments[:count], *map("{}={}".format, call.kwargs, arguments[count:])]
        if self._is_method and count:
            line = f"{passed[0]}.{call.function}({', '.join(passed[1:])})"
        else:
            line = f"{call.function}({', '.join(passed)})"
        return f"[{line} for _ in range({call.repeat})]" if call.repeat > 1 else line


def _shown(record: Record, seed: int, adapter: Adapter) -> tuple[str, str]:
    if record.kind == RNG.kind:
        return "rng", f"= np.random.default_rng({seed})"
    if record.kind != FUNCTION:
        return adapter.show(record)
    code, constants, state, _ = record.fields
    *module, name = state.fields
    lines = [f"{constant} = {literal(value)}" for constant, value in thaw(constants).items()]
    return name, "\n".join([*lines, code or f"from {module[0]} import {name}"])
