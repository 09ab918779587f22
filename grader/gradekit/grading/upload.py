"""Finding the code in an upload. Nothing is unpacked to disk and no link is followed."""

import io
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, TypeVar

from gradekit.grading.walking import UploadedFile, in_folder, zip_entry
from gradekit.model.errors import Refusal, UsageError
from gradekit.model.source import Source
from gradekit.runtime.reading.decoding import read_source

MAX_FILES = 2_000
MAX_BYTES = 100_000_000  # of an upload, and again of what its zips expand to
MAX_ZIP_DEPTH = 2

_CODE = re.compile(r"\.(py|ipynb)(\.txt|\.json)?$", re.IGNORECASE)
_TOO_LARGE = f"{{}} takes the upload past the limit of {MAX_BYTES // 10**6} MB, and was not read."


def files_at(path: Path) -> list[UploadedFile]:
    """The file at `path`, or the ordinary files below it, without clutter."""
    if not path.exists():
        raise UsageError(f"{path}: no such file or folder")
    if path.is_file():
        return [UploadedFile(path.name, path.stat().st_size, path)]
    items = sorted(in_folder(path), key=lambda item: (item.parts[:-1], item.parts))
    return [replace(item.file, name="/".join(item.parts)) for item in items if item.file]


@dataclass(frozen=True, eq=False)
class _Entry:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read(self.size)


_File = TypeVar("_File", _Entry, UploadedFile)


def may_hold_code(name: str) -> bool:
    """Other files are never opened, and count towards no limit."""
    return bool(_CODE.search(name)) or name.lower().endswith(".zip")


def read_upload(files: Sequence[UploadedFile]) -> list[Source]:
    """Every Python file and notebook, also inside zips. What cannot be read is a Source with a problem.

    Raises Refusal if there are too many files, or none with code.
    """
    entries, unread = _expanded([_Entry(file.name, file.size, file.open) for file in files])
    sources = [_source(entry) for entry in entries if _CODE.search(entry.name)] + unread
    if not sources:
        found = ", ".join(entry.name for entry in entries[:5]) + (", ..." if entries[5:] else "")
        holds = f"holds no Python file or notebook, only {found}" if found else "is empty"
        raise Refusal(f"The upload {holds}. Upload submission.py or submission.ipynb.")
    return sources


def code_files(files: Sequence[UploadedFile]) -> dict[str, bytes]:
    """The same files, by name and not decoded. Raises Refusal if there are none, or one cannot be read."""
    entries, _ = _expanded([_Entry(file.name, file.size, file.open) for file in files])
    try:
        contents = {entry.name: entry.read() for entry in entries if _CODE.search(entry.name)}
    except Exception as error:  # each compression method has errors of its own
        raise Refusal(f"The upload cannot be read: {error}.") from None
    if not contents:
        raise Refusal("The upload holds no Python file or notebook.")
    return contents


def _source(entry: _Entry) -> Source:
    try:
        data = entry.read()
    except Exception as error:  # each compression method has errors of its own
        _raise_if_ours(error)
        return Source(entry.name, problem=f"{entry.name} cannot be read: {error}. Upload it again, unzipped.")
    return read_source(entry.name, data)


def _raise_if_ours(error: Exception) -> None:
    """A file that has gone from our disk, or that we may not open, is no fault of the student's."""
    if isinstance(error, OSError) and error.filename:
        raise error


def _expanded(entries: list[_Entry]) -> tuple[list[_Entry], list[Source]]:
    """What would take the upload past a limit is left out, the largest first, and hides nothing else."""
    unread = []
    _check_count(entries, "The upload")
    for depth in range(MAX_ZIP_DEPTH + 1):
        entries, too_large = within_size(entries)
        unread += [Source(entry.name, problem=_TOO_LARGE.format(entry.name)) for entry in too_large]
        zips = [entry for entry in entries if entry.name.lower().endswith(".zip") and depth < MAX_ZIP_DEPTH]
        entries = [entry for entry in entries if entry not in zips]
        for entry in zips:
            try:
                members = _unzipped(entry)
                _check_count([*entries, *members], f"With {entry.name} unzipped, the upload")
                entries += members
            except Refusal as refusal:
                unread.append(Source(entry.name, problem=str(refusal)))
    return entries, unread


def within_size(entries: Sequence[_File]) -> tuple[list[_File], list[_File]]:
    """Those that fit the limit, and those that do not."""
    room, too_large = MAX_BYTES, []
    for entry in sorted(entries, key=lambda entry: entry.size):
        if may_hold_code(entry.name) and (room := room - entry.size) < 0:
            too_large.append(entry)
    return [entry for entry in entries if entry not in too_large], too_large


def _unzipped(entry: _Entry) -> list[_Entry]:
    try:
        data = entry.read()
        # Counted before the index is parsed, which takes ten times its size in memory. Clutter counts here.
        if data.count(b"PK\x01\x02") > 20 * MAX_FILES:
            raise Refusal(f"{entry.name} holds more than the limit of {MAX_FILES:,} files.")
        archive = zipfile.ZipFile(io.BytesIO(data))
    except Refusal:
        raise
    except Exception as error:
        _raise_if_ours(error)
        raise Refusal(
            f"{entry.name} cannot be opened as a zip: {error}. Upload your file unzipped."
        ) from None
    listed = ((*zip_entry(info.filename, info), info) for info in archive.infolist())
    members = [("/".join(item.parts), info) for item, is_file, info in listed if is_file]
    for name, info in members:
        # zipfile bounds what it inflates at a time for these two methods alone.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refusal(f"{name} in {entry.name} has an unusual compression. Upload your file unzipped.")
    return [_Entry(f"{entry.name}/{name}", i.file_size, partial(archive.open, i)) for name, i in members]


def _check_count(entries: list[_Entry], subject: str) -> None:
    if sum(may_hold_code(entry.name) for entry in entries) > MAX_FILES:
        raise Refusal(
            f"{subject} holds more than the limit of {MAX_FILES:,} files of code. Upload only your own."
        )
