"""The text of one Python file or notebook."""

from collections.abc import Mapping
from dataclasses import dataclass, field

STUB = "raise NotImplementedError"  # what the starter has in place of each answer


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
    is_notebook: bool = False
    helpers: Mapping[str, Cell] = field(default_factory=dict)  # the student's own modules, by import name

    @property
    def all_code(self) -> tuple[Cell, ...]:
        return (*self.code, *self.helpers.values())


def source_of(text: str) -> Source:
    return Source("submission.py", (Cell("submission.py", text),))
