"""What a class's folder or zip holds, as one flat list. Nothing is unpacked and no link is followed."""

import os
import re
import stat
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from gradekit.errors import UsageError
from gradekit.intake.upload import UploadedFile, is_clutter

_UTF8_NAME = 0x800  # a zip member's flag
_LINK = "is a link or a special file, and those are never opened"


@dataclass(frozen=True, slots=True)
class Item:
    """A file, a folder, or something that has a `problem` and is not opened."""

    parts: tuple[str, ...]
    file: UploadedFile | None = None
    problem: str = ""

    def below(self) -> "Item":
        return replace(self, parts=self.parts[1:])


def list_items(path: Path, leave_out: Collection[Path] = ()) -> list[Item]:
    if not path.exists():
        raise UsageError(f"{path}: no such file or folder")
    if path.is_dir():
        if not os.access(path, os.R_OK | os.X_OK):
            raise UsageError(f"{path}: permission denied")
        return list(_in_folder(path.resolve(), {each.resolve() for each in leave_out}))
    try:
        if not path.is_file():
            raise OSError("not an ordinary file")
        with zipfile.ZipFile(path) as archive:
            return list(_in_zip(path.resolve(), archive.infolist()))
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile) as error:
        raise UsageError(f"{path}: a class must be a folder or a complete zip ({error})") from None


def by_entry(items: Iterable[Item]) -> dict[str, list[Item]]:
    """The items under each top-level name, in the order of those names."""
    entries: dict[str, list[Item]] = {}
    for item in sorted(items, key=lambda item: item.parts):
        entries.setdefault(item.parts[0], []).append(item)
    return entries


def inside(entry: Iterable[Item]) -> list[Item]:
    return [item.below() for item in entry if len(item.parts) > 1]


def renamed(entry: Iterable[Item], name: str) -> list[Item]:
    return [replace(item, parts=(name, *item.parts[1:])) for item in entry]


def readable(name: str) -> str:
    """One spelling for each name: macOS stores accents apart, and a file's name need not be text at all."""
    return unicodedata.normalize("NFC", name.encode(errors="surrogateescape").decode(errors="replace"))


def _is_clutter(part: str) -> bool:
    # Someone who has one name is often enrolled with a full stop for the other.
    return is_clutter(part) and not re.match(r"\.(?!_).*_assignsubmission_", part)


def _in_folder(root: Path, leave_out: set[Path]) -> Iterator[Item]:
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
            if _is_clutter(path.name) or path in leave_out:
                continue
            if stat.S_ISREG(info.st_mode):
                yield Item(parts, UploadedFile(path.name, info.st_size, path))
            elif not stat.S_ISDIR(info.st_mode):
                yield Item(parts, problem=_LINK)
            else:
                waiting.append(parts)
                if not any(path in each.parents for each in leave_out):
                    yield Item(parts)


def _in_zip(path: Path, members: list[zipfile.ZipInfo]) -> Iterator[Item]:
    all_absolute = all(info.filename.startswith("/") for info in members)
    copies = Counter(info.filename for info in members)
    for info, name in zip(members, _names(members), strict=True):
        name = name.replace("\\", "/")
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        kept = tuple(takewhile(lambda part: not _is_clutter(part), parts))
        if not kept:
            continue
        if ".." in kept or (name.startswith("/") and not all_absolute):
            outside = parts[0] == ".." or name.startswith("/")
            yield Item(
                (name,) if outside else parts, problem="has a path that leads outside, so it is not opened"
            )
        elif kept != parts:
            yield Item(kept)  # a folder that holds only clutter is still someone's
        elif stat.S_ISLNK(info.external_attr >> 16):
            yield Item(parts, problem=_LINK)
        elif name.endswith("/"):
            yield Item(parts)
        elif copies[info.filename] > 1:
            yield Item(parts, problem="is in the zip more than once, so it is not opened")
        else:
            yield Item(parts, UploadedFile(parts[-1], info.file_size, path, info.filename))


def _names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Many programs do not say how they encode names, and zipfile then takes them for code page 437."""
    unlabelled = {
        info.filename: info.filename.encode("cp437")
        for info in members
        if not (info.flag_bits & _UTF8_NAME or info.filename.isascii() or info.filename != info.orig_filename)
    }
    if not unlabelled:
        return [info.filename for info in members]
    from bs4 import UnicodeDammit

    encoding = UnicodeDammit(b"\n".join(unlabelled.values()), ["utf-8"]).original_encoding or "cp437"
    names = {name: raw.decode(encoding, errors="replace") for name, raw in unlabelled.items()}
    return [names.get(info.filename, info.filename) for info in members]
