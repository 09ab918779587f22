"""What is slow to work out and seldom changes, such as a plan, is worked out once and kept."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from gradekit.isolation.files import cache_folder, write_atomically
from gradekit.model.wire import freeze, thaw

T = TypeVar("T")

_ENTRIES_KEPT = {"plans": 100, "hints": 3000}  # by folder


def cached(key: str, make: Callable[[], T], kind: str = "plans") -> T:
    """An entry that is missing or damaged is made again, and the cache may be deleted at any time."""
    folder = cache_folder() / kind
    path = folder / f"{key}.json"
    try:
        checksum, _, data = path.read_bytes().partition(b"\n")
    except OSError:
        checksum = data = b""
    if checksum != _checksum(data):
        data = freeze(make()).encode()
        with suppress(OSError):
            write_atomically(cache_folder() / kind / path.name, b"%s\n%s" % (_checksum(data), data))
            if len(entries := list(folder.glob("*.json"))) > _ENTRIES_KEPT[kind]:
                for old in sorted(entries, key=_age)[: len(entries) // 4]:
                    old.unlink(missing_ok=True)
    value: T = thaw(data.decode())  # also when new, so that the first run sees exactly what later ones will
    return value


def _checksum(data: bytes) -> bytes:
    return b"%d" % zlib.crc32(data)


def _age(path: Path) -> float:
    return path.stat().st_mtime
