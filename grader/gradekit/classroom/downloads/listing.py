"""What a class's folder or zip holds, as one flat list. Nothing is unpacked and no link is followed."""

import os
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from gradekit.grading.walking import Item, UploadedFile, in_folder, zip_entry
from gradekit.model.errors import UsageError

_UTF8_NAME = 0x800  # a zip member's flag


def list_items(path: Path, leave_out: Collection[Path] = ()) -> list[Item]:
    if not path.exists():
        raise UsageError(f"{path}: no such file or folder")
    if path.is_dir():
        if not os.access(path, os.R_OK | os.X_OK):
            raise UsageError(f"{path}: permission denied")
        return list(in_folder(path.resolve(), {each.resolve() for each in leave_out}))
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


def _in_zip(path: Path, members: list[zipfile.ZipInfo]) -> Iterator[Item]:
    all_absolute = all(info.filename.startswith("/") for info in members)
    copies = Counter(info.filename for info in members)
    for info, name in zip(members, _names(members), strict=True):
        item, is_file = zip_entry(name, info)
        if not item.parts:
            continue
        is_absolute = name.startswith(("/", "\\"))
        if ".." in item.parts or (is_absolute and not all_absolute):
            parts = (name.replace("\\", "/"),) if item.parts[0] == ".." or is_absolute else item.parts
            yield Item(parts, problem="has a path that leads outside, so it is not opened")
        elif not is_file:
            yield item
        elif copies[info.filename] > 1:
            yield replace(item, problem="is in the zip more than once, so it is not opened")
        else:
            yield replace(item, file=UploadedFile(item.parts[-1], info.file_size, path, info.filename))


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
