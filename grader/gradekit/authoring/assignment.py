"""An assignment: its tasks, and where its files are."""

import ast
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.random import Generator

from gradekit.authoring.markers import starter_source, unmarked_source
from gradekit.authoring.tasks import Task
from gradekit.grading.settings import read_course
from gradekit.isolation.files import module_path
from gradekit.model.course import Course
from gradekit.model.errors import UsageError
from gradekit.model.plan import Imports

LOADED_AT = time.time()  # about when this process read the checks


@dataclass(frozen=True)
class Assignment:
    """docs/reference.md explains each field."""

    name: str
    config: Path  # course.toml
    solution: Path
    tasks: Sequence[Task]
    fixture: Callable[[Generator], Any] = lambda rng: rng  # a check is called with fixture(rng)
    mistakes: Path | None = None  # a TOML file, or a folder of them
    adapter: str = ""
    public_packages: Sequence[str] = ()
    libraries: Sequence[str] = ()
    staff_packages: Sequence[str] = ()
    data: Sequence[Path] = ()  # what the checks read, besides modules
    kit_requirements: Sequence[str] = ()
    handout: Path | None = None
    improvements: Sequence[Path] = ()  # files that redefine some of the solution, as for extra credit
    styles: Path | None = None
    equivalents: Path | None = None
    learned: Path | None = None  # a kit's public_checks.json, from which hints need not be learned again

    def __post_init__(self) -> None:
        for name in ("config", "solution", "mistakes", "handout", "styles", "equivalents", "learned"):
            if isinstance(path := getattr(self, name), str):
                object.__setattr__(self, name, Path(path))
        for name in ("public_packages", "libraries", "staff_packages", "kit_requirements"):
            if isinstance(one := getattr(self, name), str):
                object.__setattr__(self, name, [one])

    def course(self) -> Course:
        return read_course(self.config, [task.id for task in self.tasks])

    @property
    def imports(self) -> Imports:
        secret = {self.solution, self.config, *self.improvements, *self.check_files}
        for name in (*self.public_packages, *self.libraries):
            place = module_path(name).resolve()
            if held := sorted(file for file in secret if file.resolve().is_relative_to(place)):
                raise UsageError(f"students get all of {name}, so it must not hold {held[0]}")
        return Imports(list(self.libraries), list(self.public_packages), self.adapter)

    @property
    def check_files(self) -> set[Path]:
        return {check.file for task in self.tasks for check in task.checks}

    def starter(self) -> str:
        return _read(self.solution, starter_source)

    def answers(self) -> list[str]:
        """The solution and then each improvement, without markers. Joined, they are one submission."""
        texts = [_read(path, unmarked_source) for path in (self.solution, *self.improvements)]
        return [texts[0], *(_without_imports_from(self.solution.stem, text) for text in texts[1:])]

    def full_answer(self) -> str:
        return "\n\n".join(self.answers())


def _read(path: Path, convert: Callable[[str], str]) -> str:
    try:
        return convert(path.read_text("utf-8-sig", errors="replace"))
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _without_imports_from(module: str, text: str) -> str:
    lines = text.split("\n")
    for node in reversed(ast.parse(text).body):
        if isinstance(node, ast.ImportFrom) and node.module == module:
            del lines[node.lineno - 1 : node.end_lineno]
    return "\n".join(lines)
