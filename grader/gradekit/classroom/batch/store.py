"""What one run leaves for the next: the class, each finished grade, the totals, and its sheets' names."""

import json
from array import array
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from gradekit.classroom.batch.uploads import Uploads
from gradekit.classroom.reports.code import Code, Listing
from gradekit.classroom.roster import Student, Submission
from gradekit.classroom.similarity.fingerprints import Prints
from gradekit.isolation.files import write_atomically
from gradekit.isolation.memo import Memo
from gradekit.model.digests import digest_of
from gradekit.model.errors import UsageError
from gradekit.model.grade import CheckResult, Grade

FORMAT = 1


def key_of(workers: str, upload: str, checks: str = "") -> str:
    """Changes whenever the grade could. What does not depend on the `checks` is stored by its first half."""
    return f"{digest_of(workers, upload)}-{checks}"


@dataclass(frozen=True)
class KeptClass:
    handed_in: Sequence[Submission] = ()  # from the download and those added to it, also where since replaced
    rows: Sequence[Submission] = ()  # one for each student
    # By student: the digest of their corrected copy, and that of the upload which it corrects.
    corrected: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class LastRun:
    totals: Mapping[str, float | None] = field(default_factory=dict)
    adjustments: str = ""  # the sheet that staff named, absolute or within the output folder
    is_sample: bool = False  # whether the class was made up, so that any other may take its place
    roster: str = ""  # as `adjustments`


@dataclass(frozen=True)
class Store:
    """Whatever is damaged, or has another format, counts as absent. Only the class cannot be made again."""

    folder: Path

    @property
    def uploads(self) -> Uploads:
        return Uploads(self.folder / "uploads")

    def grade(self, key: str) -> Grade | None:
        try:
            data = _read(self._path(key))
            checks = tuple(CheckResult(**check) for check in data.pop("checks"))
            return Grade(checks, notes=tuple(data.pop("notes")), **data)
        except KeyError, TypeError:
            return None

    def code(self, key: str) -> Code:
        data = _read(self._path(key, "code"))
        return Code([Listing(**each) for each in data.get("listings", ())], data.get("prose", ()))

    def prints(self, key: str) -> Prints:
        """As arrays, since a whole class's are in memory at once."""
        return Prints(**{name: array("I", each) for name, each in _read(self._path(key, "prints")).items()})

    def memo(self, key: str) -> Memo:
        try:
            return Memo(self._path(key, "memos").read_bytes())
        except OSError:
            return Memo()

    def is_graded(self, key: str) -> bool:
        grade = self.grade(key)
        return grade is not None and not grade.fault and self.has_code(key, grade.file)

    def has_code(self, key: str, file: str = "") -> bool:
        return _read(self._path(key, "code")).get("file") == file and bool(_read(self._path(key, "prints")))

    def save(self, key: str, grade: Grade) -> None:
        _write(self._path(key), {**vars(grade), "checks": list(map(vars, grade.checks))})

    def save_memo(self, key: str, memo: Memo) -> None:
        if memo.is_changed:
            write_atomically(self._path(key, "memos"), memo.to_store())

    def save_code(self, key: str, file: str, code: Code, prints: Prints) -> None:
        _write(self._path(key, "prints"), vars(prints))
        listings = list(map(vars, code.listings))
        _write(self._path(key, "code"), {"file": file, "listings": listings, "prose": code.prose})

    def keep_only(self, keys: Collection[str]) -> None:
        for part in ("grades", "code", "prints", "memos"):
            wanted = {self._path(key, part).name for key in keys}
            for path in self.folder.glob(f"{part}/*"):
                if path.name not in wanted:
                    path.unlink(missing_ok=True)

    def kept_class(self) -> KeptClass:
        path = self.folder / "class.json"
        if not path.exists():
            return KeptClass()
        try:
            data = _read(path)
            handed_in, rows = (
                [self._submission(**each) for each in data[part]] for part in ("handed_in", "rows")
            )
            return KeptClass(handed_in, rows, data["corrected"])
        except KeyError, TypeError, ValueError:
            raise UsageError(
                f"{path} is damaged, and with it the list of added downloads. "
                "Grade the first download with REPLACE=yes (--replace), and add the others again."
            ) from None

    def save_class(self, kept: KeptClass) -> None:
        lists = {"handed_in": list(map(_as_data, kept.handed_in)), "rows": list(map(_as_data, kept.rows))}
        _write(self.folder / "class.json", {**lists, "corrected": kept.corrected})

    def _submission(self, student: Any, files: Any, submitted: str, remarks: Any, **rest: Any) -> Submission:
        time = datetime.fromisoformat(submitted) if submitted else None
        found = Submission(Student(**student), remarks=tuple(remarks), submitted=time, **rest)
        return replace(found, files=self.uploads.files(found.upload, files))

    def last_run(self) -> LastRun:
        try:
            return LastRun(**_read(self.folder / "last-run.json"))
        except TypeError:
            return LastRun()

    def save_run(self, run: LastRun) -> None:
        _write(self.folder / "last-run.json", asdict(run))

    def _path(self, key: str, part: str = "grades") -> Path:
        name = key if part == "grades" else key.partition("-")[0]
        return self.folder / part / (f"{name}.zlib" if part == "memos" else f"{name}.json")


def _as_data(submission: Submission) -> dict[str, Any]:
    return {
        **asdict(replace(submission, files=(), submitted=None)),
        "files": [(file.name, file.size) for file in submission.files],
        "submitted": submission.submitted.isoformat() if submission.submitted else "",
    }


def _read(path: Path) -> dict[str, Any]:
    try:
        data = json.loads(path.read_bytes())
    except OSError, ValueError:
        return {}
    return data if isinstance(data, dict) and data.pop("format", None) == FORMAT else {}


def _write(path: Path, data: dict[str, Any]) -> None:
    write_atomically(path, json.dumps({"format": FORMAT, **data}))
