"""Decoding one Python file or notebook."""

import io
import tokenize
from contextlib import suppress
from pathlib import PurePosixPath

from gradekit.model.source import Cell, Source
from gradekit.runtime.reading.notebook import read_cells

MAX_CODE_BYTES = 1_000_000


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
    text = data.decode(_declared_encoding(data), errors="replace")
    if "\0" in text:
        return Source(name, problem=f"{name} is not UTF-8 text. Save it as plain text in UTF-8.")
    return Source(name, (Cell(PurePosixPath(name).name, text),))


def _declared_encoding(data: bytes) -> str:
    """That of the file's coding line, if it has one in which Python can be written."""
    with suppress(SyntaxError, LookupError, UnicodeError):
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        if b"def f".decode(encoding, errors="replace") == "def f":
            return encoding
    return "utf-8-sig"


def _notebook(name: str, data: bytes) -> Source:
    cells, damaged = read_cells(data.decode("utf-8-sig", errors="replace"))
    if not cells:
        return Source(name, problem=f"{name} is not a readable notebook. Save it again and upload that.")
    code: list[Cell] = []
    prose: list[Cell] = []
    for number, (kind, text) in enumerate(cells, 1):
        (code if kind == "code" else prose).append(Cell(f"cell {number}", text.replace("\0", "")))
    damage = f"{name} is cut off or damaged, and cells after cell {len(cells)} are missing. Upload it again."
    return Source(name, tuple(code), tuple(prose), damage if damaged else "", is_notebook=True)
