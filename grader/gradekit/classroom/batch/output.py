"""The output folder, in which only what the grader wrote is ever replaced or removed."""

import fcntl
import hashlib
import json
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from gradekit.model.errors import UsageError

STATE = ".gradekit"
_HEADER = json.dumps({"format": 1})


@contextmanager
def open_output(out: Path, journal: str) -> Iterator[Output]:
    """Hold `out` for this run alone. Runs with different journals leave each other's files be."""
    try:
        if (out / STATE).is_symlink():
            raise UsageError(f"{out / STATE} is a link. Move it, or choose another output folder.")
        (out / STATE).mkdir(parents=True, exist_ok=True)
        lock = (out / STATE / "lock").open("a")
    except OSError as error:
        raise UsageError(f"{out}: cannot be used as the output folder ({error.strerror})") from None
    with lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # unlike flock, not inherited by the pool
        except BlockingIOError, PermissionError:
            raise UsageError(
                f"{out}: another run is writing here. Wait for it, or choose another folder."
            ) from None
        try:
            yield Output(out, out / STATE / f"{journal}.journal")
        except OSError as error:
            raise UsageError(f"{error.filename or out}: {error.strerror or error}") from None


def names_written(out: Path, journal: str) -> list[str]:
    """The files that earlier runs left in `out`. Nothing is changed."""
    return list(_read_journal(out / STATE / f"{journal}.journal"))


class Output:
    """A file's name and checksum enter the journal before it is written, so a kill cannot disown it."""

    def __init__(self, root: Path, journal: Path) -> None:
        self.root = root
        self.rescued: list[Path] = []  # where files went that someone had edited
        self._journal = journal
        self._checksums = _read_journal(journal)
        self._current: dict[str, str] = {}
        if not journal.exists():
            self._rewrite_journal()
        elif not journal.read_bytes().endswith(b"\n"):
            self._append("")  # a kill has left half a line

    def claim(self, names: Collection[str]) -> None:
        """Refuse at once if writing these would replace something of someone else's."""
        for name in names:
            path = self.root / name
            above = [self.root / parent for parent in PurePosixPath(name).parents][:-1]
            blocking = [each for each in above if each.is_symlink() or each.is_file()]
            if path.is_symlink() or path.is_dir() or (path.exists() and not self._is_ours(name)):
                blocking.append(path)
            if blocking:
                raise UsageError(
                    f"{blocking[0]} was not written by the grader, which will not replace it. "
                    "Move it, or choose another output folder."
                )

    def write(self, name: str, content: str | bytes) -> None:
        data = content.encode(errors="replace") if isinstance(content, str) else content
        path, checksum = self.root / name, _checksum(data)
        self.claim([name])
        self._current[name] = checksum
        if path.exists() and _checksum(path.read_bytes()) == checksum:
            return
        self._rescue(name)
        self._append(json.dumps([name, checksum]))
        self._checksums.setdefault(name, []).append(checksum)
        path.parent.mkdir(parents=True, exist_ok=True)
        self._put(path, data)

    def keep_only(self, names: Collection[str]) -> None:
        """Remove what earlier runs wrote beyond `names`, and the folders that this empties."""
        for name in [name for name in self._checksums if name not in names]:
            path = self.root / name
            if path.is_file() and path.resolve() == self.root.resolve() / name:
                self._rescue(name)
                path.unlink(missing_ok=True)
            if path.parent != self.root:
                with suppress(OSError):
                    path.parent.rmdir()
            del self._checksums[name]
        self._rewrite_journal()

    def settle(self) -> None:
        """Forget earlier versions of the files that this run wrote."""
        self._checksums.update({name: [checksum] for name, checksum in self._current.items()})
        self._rewrite_journal()

    def _is_ours(self, name: str) -> bool:
        # On a disk that ignores case, students/ann is also the students/Ann of an earlier run.
        return name in self._checksums or any(
            other.casefold() == name.casefold()
            and (self.root / other).exists()
            and (self.root / other).samefile(self.root / name)
            for other in self._checksums
        )

    def _rescue(self, name: str) -> None:
        path = self.root / name
        if path.exists() and (checksum := _checksum(path.read_bytes())) not in self._checksums.get(name, ()):
            copy = path.with_name(f"{path.stem}.edited-{checksum[:8]}{path.suffix}")
            while os.path.lexists(copy):
                copy = copy.with_stem(copy.stem + "+")
            self.rescued.append(path.rename(copy))

    def _append(self, line: str) -> None:
        with self._journal.open("a", encoding="ascii") as journal:
            journal.write(line + "\n")

    def _rewrite_journal(self) -> None:
        lines = [
            json.dumps([name, each]) for name, checksums in self._checksums.items() for each in checksums
        ]
        self._put(self._journal, "\n".join([_HEADER, *lines, ""]).encode())

    def _put(self, path: Path, data: bytes) -> None:
        """The draft lies with the state, so that a kill leaves nothing among the reports."""
        draft = self._journal.with_name("draft")
        draft.write_bytes(data)
        draft.replace(path)


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def _read_journal(path: Path) -> dict[str, list[str]]:
    header, *lines = path.read_text("ascii", errors="replace").split("\n") if path.exists() else [_HEADER]
    if header != _HEADER:
        raise UsageError(f"{path} is damaged, or from another version. Choose another output folder.")
    checksums: dict[str, list[str]] = {}
    for line in lines:
        with suppress(ValueError, TypeError):
            name, checksum = json.loads(line)
            if not PurePosixPath(name).is_absolute() and ".." not in PurePosixPath(name).parts:
                checksums.setdefault(name, []).append(checksum)
    return checksums
