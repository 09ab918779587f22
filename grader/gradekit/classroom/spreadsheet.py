"""A spreadsheet as people save it: its rows, and the numbers and dates in its cells."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Any

Rows = list[tuple[int, list[str]]]  # each with its number, as a spreadsheet shows it

# Tried in this order, after any byte-order mark. A sheet has too little text to guess from.
_ENCODINGS = ["utf-8", "windows-1252"]
_SERIAL_EPOCH = datetime(1899, 12, 30)


def read_sheet(path: Path, is_header: Callable[[Sequence[str]], bool]) -> Rows:
    """The header, then the rows below it that hold anything; nothing if there is no header.

    Raises ValueError, with a message for the sheet's author.
    """
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(data, is_header)
    text = text_of(data)
    for separator in ",;\t":
        if any(is_header(cells) for _, cells in _text_rows(text, separator, strict=False)):
            return _from_header(_text_rows(text, separator, strict=True), is_header)
    return []


def text_of(data: bytes) -> str:
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""


def letters(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())


def column_among(title: str, known: Mapping[str, Sequence[str]]) -> str:
    """The column with this name or other name, or "". Case, spaces and punctuation do not count."""
    return next(
        (name for name, others in known.items() if letters(title) in map(letters, (name, *others))), ""
    )


def _from_header(rows: Iterator[tuple[int, list[str]]], is_header: Callable[[Sequence[str]], bool]) -> Rows:
    found: Rows = []
    for number, cells in rows:
        if any(cells) if found else is_header(cells):
            found.append((number, cells))
    return found


def _text_rows(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text.replace("\0", ""), newline=None)
    number = 0
    try:
        for number, cells in enumerate(
            csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict), 1
        ):
            yield number, [_tidy(cell) for cell in cells]
    except csv.Error as error:
        raise ValueError(f"row {number + 1}: its quotation marks do not pair up ({error})") from None


def _workbook(data: bytes, is_header: Callable[[Sequence[str]], bool]) -> Rows:
    import openpyxl

    try:
        sheets = openpyxl.load_workbook(io.BytesIO(data), data_only=True).worksheets
    except Exception:  # openpyxl meets another format with whichever error it happens to cause
        raise ValueError("this kind of workbook cannot be read; save it as .xlsx or CSV") from None
    ours = {sheet.title: rows for sheet in sheets if (rows := _from_header(_sheet_rows(sheet), is_header))}
    if len(ours) > 1:
        raise ValueError(
            f"the sheets {' and '.join(map(repr, ours))} each have the columns; keep one of them"
        )
    return next(iter(ours.values()), [])


def _sheet_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    for number, cells in enumerate(sheet.iter_rows(min_row=1), 1):
        yield number, [_tidy(_shown(cell)) for cell in cells]


def _shown(cell: Any) -> str:
    if isinstance(cell.value, datetime) and "h" not in cell.number_format.lower():
        return cell.value.isoformat().removesuffix("T00:00:00")
    if isinstance(cell.value, int | float) and "%" in cell.number_format:
        return f"{cell.value:%}"
    return "" if cell.value is None else str(cell.value)


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).strip()


def number_in(cell: str) -> float:
    text = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise ValueError("could have a decimal comma or a thousands comma; write it with a decimal point")
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", text):
        raise ValueError("is not a number such as 2 or -1.5")
    if not math.isfinite(value := float(text.replace(",", "."))) or abs(value) > 10_000:
        raise ValueError("is too large")
    return value


def yes_or_no(cell: str) -> bool:
    if cell.lower() in ("yes", "y", "true", "1", "x"):
        return True
    if cell.lower() in ("no", "n", "false", "0"):
        return False
    raise ValueError("is neither yes nor no")


def time_in(cell: str, zone: tzinfo) -> datetime:
    """A date without a time means the end of that day. A time without an offset is in `zone`."""
    text = unicodedata.normalize("NFKC", cell)
    if re.fullmatch(r"[3-7]\d{4}([.,]\d+)?", text):
        day = _SERIAL_EPOCH + timedelta(minutes=round(float(text.replace(",", ".")) * 1440))
        text = day.date().isoformat() if text.isdigit() else day.isoformat()
    # dateutil reads UTC+2 as POSIX does, two hours behind.
    text = re.sub(r"(UTC|GMT)(?=[-+]\d)", "", text)
    year_first, dotted = re.match(r"\d{4}", text), re.match(r"\d\d?\.\d\d?\.", text)
    orders = [False] if year_first else [True] if dotted else [False, True]
    time, *others = (_parsed(text, day_first) for day_first in orders)
    if others and others[0] != time:
        raise ValueError(f"could be {time:%Y-%m-%d} or {others[0]:%Y-%m-%d}; write it in that form")
    return time if time.tzinfo else time.replace(tzinfo=zone)


def _parsed(text: str, day_first: bool) -> datetime:
    from dateutil.parser import parse

    def offset(name: str | None, seconds: int | None) -> tzinfo | None:
        if name and seconds is None:
            raise ValueError(name)
        return None if seconds is None else timezone(timedelta(seconds=seconds))

    try:
        # Whatever the text leaves out comes from the default, and so differs between the two.
        one, other = (
            parse(text, default=default, dayfirst=day_first, tzinfos=offset)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
        )
        if one.date() != other.date():
            raise ValueError(text)
    except ValueError, OverflowError:
        raise ValueError("is not a whole date such as 2026-03-14 23:59 or 2026-03-14 23:59 -08:00") from None
    return one if one == other else one.replace(hour=23, minute=59, second=59)
