"""What the workers of one upload have said, by a digest of their job. A regrade asks here first."""

import json
import zlib
from typing import Any

Entry = dict[str, Any]


class Memo:
    def __init__(self, stored: bytes = b"") -> None:
        """What is damaged counts as absent."""
        try:
            self._stored: dict[str, Entry] = json.loads(zlib.decompress(stored))
        except (zlib.error, ValueError):
            self._stored = {}
        self._used: dict[str, Entry] = {}

    def get(self, key: str) -> Entry | None:
        return self._used.get(key) or self._stored.get(key)

    def put(self, key: str, entry: Entry) -> None:
        """Only what is put in this run is kept for the next."""
        self._used[key] = entry

    def distrust_this_run(self) -> None:
        self._used.clear()

    @property
    def is_changed(self) -> bool:
        return self._used != self._stored

    def to_store(self) -> bytes:
        return zlib.compress(json.dumps(self._used).encode(), 1)
