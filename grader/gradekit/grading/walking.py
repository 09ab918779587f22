"""Listing a folder or a zip, of one upload or of a class. Nothing is unpacked and no link is followed."""

import os
import re
import stat
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import IO

_CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules"}
_LINK = "is a link or a special file, and those are never opened"


@dataclass(frozen=True)
class UploadedFile:
    name: str  # a relative path with forward slashes; it is only ever shown, never opened
    size: int
    path: Path  # the file itself, or the zip that holds it
    member: str = ""  # its name in that zip

    def open(self) -> IO[bytes]:
        if self.member:
            return _archive(self.path, self.path.stat().st_mtime_ns, os.getpid()).open(self.member)
        return self.path.open("rb")


@lru_cache(maxsize=1)
def _archive(path: Path, version: int, process: int) -> zipfile.ZipFile:
    """A class's zip is indexed once in each process. Processes must not share its file position."""
    return zipfile.ZipFile(path)


@dataclass(frozen=True, slots=True)
class Item:
    """A file, a folder, or something that has a `problem` and is not opened."""

    parts: tuple[str, ...]
    file: UploadedFile | None = None
    problem: str = ""

    def below(self) -> "Item":
        return replace(self, parts=self.parts[1:])


def is_clutter(part: str) -> bool:
    """Whether an editor, an operating system or a package manager left this file or folder behind."""
    # In Moodle, someone who has one name is often enrolled with a full stop for the other.
    is_hidden = part[0] == "." and part != ".." and not re.match(r"\.(?!_).*_assignsubmission_", part)
    return is_hidden or part in _CLUTTER


def in_folder(root: Path, leave_out: Collection[Path] = ()) -> Iterator[Item]:
    waiting: list[tuple[str, ...]] = [()]
    while waiting:
        above = waiting.pop()
        try:
            found = [(path, path.lstat()) for path in root.joinpath(*above).iterdir()]
        except OSError as error:
            yield Item(above, problem=f"cannot be read ({error.strerror})")
            continue
        for path, info in found:
            parts = (*above, path.name)
            if is_clutter(path.name) or path in leave_out:
                continue
            if stat.S_ISREG(info.st_mode):
                yield Item(parts, UploadedFile(path.name, info.st_size, path))
            elif not stat.S_ISDIR(info.st_mode):
                yield Item(parts, problem=_LINK)
            else:
                waiting.append(parts)
                if not any(path in each.parents for each in leave_out):
                    yield Item(parts)


def zip_entry(name: str, info: zipfile.ZipInfo) -> tuple[Item, bool]:
    """A member's item, still without a file, and whether it is an ordinary file."""
    parts = tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", "."))
    kept = tuple(takewhile(lambda part: not is_clutter(part), parts))
    if kept != parts:
        return Item(kept), False  # a folder that holds only clutter is still someone's
    if stat.S_ISLNK(info.external_attr >> 16):
        return Item(parts, problem=_LINK), False
    return Item(parts), bool(parts) and not name.endswith(("/", "\\"))
