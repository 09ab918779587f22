"""What staff can ask of a class's run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    adjustments: Path | None = None
    roster: Path | None = None
    release: bool = False
    add: bool = False
    replace_class: bool = False
    accept_lower: bool = False
    sample: bool = False
    jobs: int | None = None
    # For the commands on the staff's pages: what starts this program, and what gives it these settings.
    program: Sequence[str] = ("python", "assignment.py")
    settings: Sequence[str] = ()
