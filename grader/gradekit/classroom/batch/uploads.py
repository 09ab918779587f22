"""Copies of what students handed in, so that a class outlives the downloads that it came from."""

import hashlib
import io
import json
import zipfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gradekit.grading.upload import MAX_FILES, may_hold_code, within_size
from gradekit.grading.walking import UploadedFile
from gradekit.isolation.files import write_atomically

_MOST_TEXT_FILES, _LARGEST_TEXT_FILE = 20, 200_000


def text_files(files: Sequence[UploadedFile]) -> list[UploadedFile]:
    """Those that may hold a written answer."""
    texts = [
        file for file in files if file.name.lower().endswith((".md", ".txt")) and not may_hold_code(file.name)
    ]
    return [file for file in texts if file.size <= _LARGEST_TEXT_FILE][:_MOST_TEXT_FILES]


@dataclass(frozen=True)
class Uploads:
    """A zip for each upload, whose members are named by their files' positions."""

    folder: Path

    def keep(self, files: Sequence[UploadedFile]) -> str:
        """Copy whatever the grader may read of these files. Returns a name that changes with any of that."""
        digest = hashlib.sha256(json.dumps([(file.name, file.size) for file in files]).encode())
        code = [file for file in files if may_hold_code(file.name)]
        wanted = {*within_size(code if len(code) <= MAX_FILES else [])[0], *text_files(files)}
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for position, file in enumerate(files):
                if file in wanted:
                    try:
                        with file.open() as opened:
                            digest.update(data := opened.read(file.size))
                    except (
                        Exception
                    ) as error:  # each compression method has errors of its own; grading reports them
                        digest.update(type(error).__name__.encode())
                    else:
                        archive.writestr(zipfile.ZipInfo(str(position)), data)
        path = self._path(name := digest.hexdigest()[:32])
        if not (path.is_file() and path.read_bytes() == stream.getvalue()):
            write_atomically(path, stream.getvalue())
        return name

    def files(self, upload: str, sizes: Sequence[tuple[str, int]]) -> tuple[UploadedFile, ...]:
        kept = UploadedFile("", 0, self._path(upload))
        return tuple(
            replace(kept, name=name, size=size, member=str(n)) for n, (name, size) in enumerate(sizes)
        )

    def keep_only(self, uploads: Collection[str]) -> None:
        for path in self.folder.glob("*"):
            if path.stem not in uploads:
                path.unlink(missing_ok=True)

    def _path(self, upload: str) -> Path:
        return self.folder / f"{upload}.zip"
