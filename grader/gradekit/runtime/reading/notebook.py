"""The cells of a notebook, of any format, and whatever is left of a damaged one."""

import json
import re
import warnings
from typing import Any

Cells = list[tuple[str, str]]  # each cell's type and text

# Each of these may start an object of 50 to 100 bytes. Past this many, the JSON is searched and not built.
_MAX_ITEMS = 3_000_000
_MAX_CELLS = 20_000
_KEY = re.compile(r'"(cell_type|source|input)"\s*:\s*(?:\[\s*)?')
_COMMA = re.compile(r'\s*,\s*(?=")')


def read_cells(text: str) -> tuple[Cells, bool]:
    """The cells, and whether the file is damaged."""
    if sum(map(text.count, ",[{")) > _MAX_ITEMS:
        return _salvaged(text), False
    import nbformat  # slow to import, and most submissions are not notebooks

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            notebook = nbformat.convert(nbformat.reader.reads(text, object_hook=_without_output), 4)  # type: ignore[no-untyped-call]
        return [(cell.cell_type, "".join(cell.source)) for cell in notebook.cells], False
    except Exception as error:  # nbformat meets a wrong shape with whichever error it happens to cause
        return _salvaged(text), isinstance(error, nbformat.reader.NotJSONError)


def _without_output(data: dict[str, Any]) -> dict[str, Any]:
    return {**data, "outputs": []} if "outputs" in data else data


def _salvaged(text: str) -> Cells:
    """Each cell's type, with the first source that follows it."""
    cells: Cells = []
    kind = ""
    for key in _KEY.finditer(text):
        if key[1] == "cell_type":
            kind = _string_at(text, key.end())[0]
        elif kind and len(cells) < _MAX_CELLS:
            cells.append((kind, _lines_at(text, key.end())))
            kind = ""
    return cells


def _lines_at(text: str, start: int) -> str:
    line, end = _string_at(text, start)
    lines = [line]
    is_list = "[" in text[text.rindex(":", 0, start) : start]
    while is_list and end and (comma := _COMMA.match(text, end)):
        line, end = _string_at(text, comma.end())
        lines.append(line)
    return "".join(lines)


def _string_at(text: str, start: int) -> tuple[str, int]:
    """The JSON string that begins there and where it ends, or ("", 0) if there is no whole one."""
    if not text.startswith('"', start):
        return "", 0
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, start)
    except ValueError:
        return "", 0
