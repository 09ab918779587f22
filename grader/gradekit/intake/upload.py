"""Finding the code in an upload. Nothing is unpacked to disk and no link is followed."""

import io
import os
import re
import stat
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO

from gradekit.errors import Refusal, UsageError
from gradekit.intake.source import Source, read_source

MAX_FILES = 2_000
MAX_BYTES = 100_000_000  # of an upload, and again of what its zips expand to
MAX_ZIP_DEPTH = 2

_CODE = re.compile(r"\.(py|ipynb)(\.txt|\.json)?$", re.IGNORECASE)
_CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules"}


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


def is_clutter(name: str) -> bool:
    """Whether an editor, an operating system or a package manager left this path behind."""
    return any(part in _CLUTTER or (part[0] == "." and part != "..") for part in PurePosixPath(name).parts)


def files_at(path: Path) -> Iterator[UploadedFile]:
    """The file at `path`, or the ordinary files below it, without clutter."""
    if not path.exists():
        raise UsageError(f"{path}: no such file or folder")
    if path.is_file():
        yield UploadedFile(path.name, path.stat().st_size, path)
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not is_clutter(name))
        for file in (Path(folder, name) for name in sorted(names) if not is_clutter(name)):
            info = file.lstat()
            if stat.S_ISREG(info.st_mode):
                yield UploadedFile(file.relative_to(path).as_posix(), info.st_size, file)


def members_of(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """A zip's ordinary files, without clutter, each with its name."""
    for info in archive.infolist():
        name = info.filename.replace("\\", "/")
        if not name.endswith("/") and not stat.S_ISLNK(info.external_attr >> 16) and not is_clutter(name):
            yield name, info


@dataclass(frozen=True)
class _Entry:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read(self.size)


def read_upload(files: Sequence[UploadedFile]) -> Iterator[Source]:
    """Every Python file and notebook, also inside zips. Raises Refusal past a limit, or if there is none."""
    entries = _expanded([_Entry(file.name, file.size, file.open) for file in files])
    code = [entry for entry in entries if _CODE.search(entry.name)]
    if not code:
        found = ", ".join(entry.name for entry in entries[:5]) + (", ..." if entries[5:] else "")
        raise Refusal(
            (
                f"The upload holds no Python file or notebook, only {found}."
                if found
                else "The upload is empty."
            )
            + " Upload submission.py or submission.ipynb."
        )
    for entry in code:
        try:
            data = entry.read()
        except Exception as error:  # each compression method has errors of its own
            raise Refusal(f"{entry.name} cannot be read: {error}. Upload it again, unzipped.") from None
        yield read_source(entry.name, data)


def _expanded(entries: list[_Entry]) -> list[_Entry]:
    _check_limits(entries, "The upload")
    for _ in range(MAX_ZIP_DEPTH):
        zips = [entry for entry in entries if entry.name.lower().endswith(".zip")]
        entries = [entry for entry in entries if entry not in zips]
        for entry in zips:
            entries += _unzipped(entry)
            _check_limits(entries, "Unzipped, the upload")
    return entries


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
        raise Refusal(
            f"{entry.name} cannot be opened as a zip: {error}. Upload your file unzipped."
        ) from None
    members = list(members_of(archive))
    for name, info in members:
        # zipfile bounds what it inflates at a time for these two methods alone.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refusal(f"{name} in {entry.name} has an unusual compression. Upload your file unzipped.")
    return [_Entry(f"{entry.name}/{name}", i.file_size, partial(archive.open, i)) for name, i in members]


def _check_limits(entries: list[_Entry], subject: str) -> None:
    advice = "Upload only your submission file; clear a notebook's output first."
    if len(entries) > MAX_FILES:
        raise Refusal(f"{subject} holds more than the limit of {MAX_FILES:,} files. {advice}")
    if sum(entry.size for entry in entries) > MAX_BYTES:
        raise Refusal(f"{subject} is larger than the limit of {MAX_BYTES // 10**6} MB. {advice}")
