"""Which of the other files in an upload are modules of the student's own, and under which names."""

import re
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from gradekit.model.source import Cell, Source
from gradekit.runtime.reading.decoding import MAX_CODE_BYTES, read_source

# What a browser or Canvas makes of util.py: "util (1).py", "util-1.py", "util.py.txt".
_ENDING = re.compile(r"( ?\(\d+\)|-\d+)*\.py(\.txt)?$", re.IGNORECASE)
_IMPORTING = re.compile(r"^.*(?:import|%run|run_line_magic).*$", re.MULTILINE)
_WRITES_FILE = re.compile(r"\s*%%writefile\s+(\w+)\.py\b")


def module_name(path: str) -> str:
    """The dotted name for a file's path, or "" if it cannot have one."""
    parts = _ENDING.sub("", path).removesuffix("/__init__").split("/")
    return ".".join(parts) if _ENDING.search(path) and all(map(str.isidentifier, parts)) else ""


def files_beside(path: Path, libraries: Collection[str]) -> list[Source]:
    """The Python files in a student's own folder and one level down, as if they had been uploaded too."""
    folder = path.parent
    files = [*folder.glob("*.py"), *folder.glob("*/*.py")]
    names = sorted(file.relative_to(folder).as_posix() for file in files if file.is_file())
    own = [name for name in names if name.partition("/")[0] not in (*libraries, "gradekit")]
    return [read_source(name, (folder / name).read_bytes()) for name in own]


def with_helpers(source: Source, others: Sequence[Source], libraries: Collection[str]) -> Source:
    """With the modules that it may import. None takes a name from Python, `libraries` or the grader."""
    taken = {*sys.stdlib_module_names, *libraries, "gradekit", module_name(PurePosixPath(source.name).name)}
    offered: dict[str, dict[str, Cell]] = {}  # by top-level name
    for name, cell in _modules(source, others, taken):
        offered.setdefault(name.partition(".")[0], {}).setdefault(name, cell)

    helpers: dict[str, Cell] = {}
    room = 2 * MAX_CODE_BYTES
    unread = list(source.code)
    while unread:
        words = re.findall(r"\w+", " ".join(_IMPORTING.findall(unread.pop().text)))
        for name, cell in (module for word in words for module in offered.pop(word, {}).items()):
            if (room := room - len(cell.text)) >= 0:
                helpers[name] = cell
                unread.append(cell)
    return replace(source, helpers=helpers)


def _modules(source: Source, others: Sequence[Source], taken: set[str]) -> Iterator[tuple[str, Cell]]:
    """The nearest come first: those beside the file, and then any that a change of sys.path could reach."""
    for cell in reversed(source.code):
        if (match := _WRITES_FILE.match(cell.text)) and match[1] not in taken:
            yield match[1], cell
    folder = PurePosixPath(source.name).parent
    found = []
    for other in others:
        path = PurePosixPath(other.name)
        if other.is_notebook or not other.code or other.name == source.name:
            continue
        for start in path.parents:
            name = module_name(str(relative := path.relative_to(start)))
            if name and name.partition(".")[0] not in taken:
                rank = start != folder, not relative.stem.isidentifier(), len(path.parts), other.name
                found.append((rank, name, Cell(str(relative), other.code[0].text)))
    yield from ((name, cell) for _, name, cell in sorted(found, key=lambda each: each[0]))
