"""Numbers and students' text, made fit to show."""

import re
from collections.abc import Sequence

_MOST_LISTED = 20

# Control characters but tab and newline, marks that reorder text, and what no encoding can hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def displayable(text: str) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return displayable(re.sub(r"[\t\r\n]+", " ", text))


def number(value: float | None, places: int = 2) -> str:
    """Without trailing zeros; nothing for None."""
    return "" if value is None else f"{round(value, places) + 0.0:.{places}f}".rstrip("0").rstrip(".")


def some_of(labels: Sequence[str]) -> str:
    more = len(labels) - _MOST_LISTED
    return ", ".join(labels[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
