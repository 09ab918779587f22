"""What one run leaves for the next: each finished grade, the totals, and which sheet was used."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gradekit.grading.upload import MAX_FILES, may_hold_code, within_size
from gradekit.grading.walking import UploadedFile
from gradekit.isolation.files import write_atomically
from gradekit.model.grade import CheckResult, Grade

FORMAT = 1


def key_of(fingerprint: str, files: Sequence[UploadedFile]) -> str:
    """A name that changes whenever the grade of these files could."""
    digest = hashlib.sha256(json.dumps([fingerprint, [(file.name, file.size) for file in files]]).encode())
    code = [file for file in files if may_hold_code(file.name)]
    read, _ = within_size(code if len(code) <= MAX_FILES else [])  # the grader reads no more either
    for file in read:
        try:
            with file.open() as stream:
                while block := stream.read(1 << 20):
                    digest.update(block)
        except Exception as error:  # each compression method has errors of its own; grading reports them
            digest.update(type(error).__name__.encode())
    return digest.hexdigest()[:32]


@dataclass(frozen=True)
class LastRun:
    totals: Mapping[str, float | None] = field(default_factory=dict)
    adjustments: str = ""  # the sheet that staff named, absolute or within the output folder
    is_sample: bool = False  # whether the class was made up, so that any other may take its place


@dataclass(frozen=True)
class Store:
    """Whatever is damaged, or has another format, counts as absent."""

    folder: Path

    def grade(self, key: str) -> Grade | None:
        try:
            data = _read(self._path(key))
            checks = tuple(CheckResult(**check) for check in data.pop("checks"))
            return Grade(checks, notes=tuple(data.pop("notes")), **data)
        except (KeyError, TypeError):
            return None

    def is_graded(self, key: str) -> bool:
        grade = self.grade(key)
        return grade is not None and not grade.fault

    def save(self, key: str, grade: Grade) -> None:
        _write(self._path(key), asdict(grade))

    def keep_only(self, keys: Collection[str]) -> None:
        for path in self.folder.glob("grades/*"):
            if path.stem not in keys:
                path.unlink(missing_ok=True)

    def last_run(self) -> LastRun:
        try:
            return LastRun(**_read(self.folder / "last-run.json"))
        except TypeError:
            return LastRun()

    def save_run(self, run: LastRun) -> None:
        _write(self.folder / "last-run.json", asdict(run))

    def _path(self, key: str) -> Path:
        return self.folder / "grades" / f"{key}.json"


def _read(path: Path) -> dict[str, Any]:
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return data if isinstance(data, dict) and data.pop("format", None) == FORMAT else {}


def _write(path: Path, data: dict[str, Any]) -> None:
    write_atomically(path, json.dumps({"format": FORMAT, **data}))
