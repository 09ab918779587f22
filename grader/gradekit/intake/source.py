"""The text of one Python file or notebook."""

import io
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

MAX_CODE_BYTES = 1_000_000
_MAX_NOTEBOOK_ITEMS = 200_000
_MAX_NOTEBOOK_DEPTH = 20


@dataclass(frozen=True)
class Cell:
    place: str  # how messages refer to it: "submission.py", or "cell 7"
    text: str


@dataclass(frozen=True)
class Source:
    name: str
    code: tuple[Cell, ...] = ()
    prose: tuple[Cell, ...] = ()  # a notebook's markdown and raw cells
    problem: str = ""  # what kept some or all of the file from being read


def read_source(name: str, data: bytes) -> Source:
    too_long = Source(
        name, problem=f"{name} holds more than the limit of {MAX_CODE_BYTES // 10**6} MB of code."
    )
    # Told apart by content, because renaming a file does not convert it.
    if data[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        source = _notebook(name, data)
        return source if sum(len(cell.text) for cell in source.code) <= MAX_CODE_BYTES else too_long
    if len(data) > MAX_CODE_BYTES:
        return too_long
    text = data.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        return Source(name, problem=f"{name} is not UTF-8 text. Save it as plain text in UTF-8.")
    return Source(name, (Cell(PurePosixPath(name).name, text),))


def _notebook(name: str, data: bytes) -> Source:
    import nbformat  # slow to import, and most submissions are not notebooks

    document, whole = _without_output(data)
    try:
        if "worksheets" in document:
            for cell in (cell for sheet in document["worksheets"] for cell in sheet["cells"]):
                cell.update(metadata={}, outputs=[])
            document.update(metadata={}, nbformat=3, nbformat_minor=0)
            cells = nbformat.v4.upgrade(nbformat.v3.to_notebook_json(document)).cells  # type: ignore[no-untyped-call]
        else:
            bare = [{**cell, "metadata": {}} for cell in document["cells"]]
            cells = nbformat.v4.to_notebook_json({"cells": bare, "metadata": {}}).cells  # type: ignore[no-untyped-call]
    except Exception:  # nbformat meets a wrong shape with whichever error it happens to cause
        return Source(name, problem=f"{name} is not a readable notebook. Save it again and upload that.")

    code: list[Cell] = []
    prose: list[Cell] = []
    for number, cell in enumerate(cells, 1):
        if isinstance(cell.get("source"), str):
            (code if cell.get("cell_type", "code") == "code" else prose).append(
                Cell(f"cell {number}", cell.source.replace("\0", ""))
            )
    damage = (
        f"{name} is cut off or damaged at cell {len(cells)}, so later cells are missing. Upload it again."
    )
    return Source(name, tuple(code), tuple(prose), "" if whole else damage)


def _without_output(data: bytes) -> tuple[Any, bool]:
    """As much of the notebook as parses, and whether that is all. Stored output is passed over, not built."""
    import ijson

    builder = ijson.ObjectBuilder()
    builder.event("start_map", None)
    depth, skipping_at, items = 0, 0, 0
    stream = io.BytesIO(data.decode("utf-8-sig", errors="replace").encode() if not data.isascii() else data)
    try:
        for event, value in ijson.basic_parse(stream, buf_size=_buffer_size(data)):
            if event in ("start_map", "start_array"):
                depth += 1
            elif event in ("end_map", "end_array"):
                depth -= 1
            if skipping_at:
                skipping_at *= depth > skipping_at
            elif event == "map_key" and value in ("outputs", "attachments", "metadata"):
                skipping_at = depth
            elif depth == 0:
                return builder.value, True
            elif items > _MAX_NOTEBOOK_ITEMS or depth > _MAX_NOTEBOOK_DEPTH:
                break
            elif (items := items + 1) > 1:
                builder.event(event, value)
    except (ijson.JSONError, ValueError, ArithmeticError):
        pass
    return builder.value, False


def _buffer_size(data: bytes) -> int:
    """The parser rescans a long string with each buffer, and queues the events of a whole buffer."""
    return max(65_536, len(data) // 64)
