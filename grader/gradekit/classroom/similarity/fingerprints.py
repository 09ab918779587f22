"""A submission's fingerprints: hashes of short runs of its tokens, with the lines that each run covers."""

import importlib.util
import sys
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from gradekit.classroom.similarity.tokens import Token, is_name, passages

RUN = 12  # tokens in a fingerprint: a little more than an idiom such as `for i in range(len(x)):`
WINDOW = 3  # winnowing keeps one of every so many runs in a row, which is about half of them
NAME = "V"  # what copydetect makes of a name that the author chose


@dataclass(frozen=True)
class Prints:
    """Three sequences with one entry for each fingerprint. Lines count from 1."""

    hashes: Sequence[int] = field(default_factory=list)
    first_lines: Sequence[int] = field(default_factory=list)
    last_lines: Sequence[int] = field(default_factory=list)


@cache
def _copydetect() -> ModuleType:
    """Its utilities alone. The package's own __init__ loads matplotlib, which takes about a second."""
    spec = importlib.util.find_spec("copydetect")
    assert spec
    sys.modules.setdefault("copydetect", importlib.util.module_from_spec(spec))
    return importlib.import_module("copydetect.utils")


def prints_of(text: str) -> Prints:
    """The fingerprints of any text, which need not parse and is never run."""
    code = [passage for passage in passages(text) if len(passage) >= RUN]
    built_in = _built_in({token.text for passage in code for token in passage if is_name(token.text)})
    hashes, first_lines, last_lines = [], [], []
    for passage in code:
        runs = _hashes(_anonymous(passage, built_in))
        kept, starts = _copydetect().winnow(runs, WINDOW, remove_duplicates=False)
        hashes += kept.tolist()
        first_lines += [passage[start].line for start in starts]
        last_lines += [passage[start + RUN - 1].line for start in starts]
    return Prints(hashes, first_lines, last_lines)


def _built_in(names: set[str]) -> set[str]:
    """Those of the names that are Python's own, such as `range`: copydetect's filter leaves them alone."""
    filtered, _ = _copydetect().filter_code(",".join(names), filename="", language="python")
    return names.intersection(filtered.split(","))


def _anonymous(passage: list[Token], built_in: set[str]) -> list[str]:
    """Every name as NAME, except in a call of a built-in. Students also name variables `sum` and `list`."""
    words = [token.text for token in passage]
    return [
        NAME if is_name(word) and not (word in built_in and following == "(") else word
        for word, following in zip(words, [*words[1:], ""], strict=True)
    ]


def _hashes(words: list[str]) -> NDArray[np.int64]:
    """The hash of every run. copydetect's own hashes differ between processes, so they cannot be cached."""
    runs = (" ".join(words[start : start + RUN]) for start in range(len(words) - RUN + 1))
    return np.array([zlib.crc32(run.encode(errors="replace")) for run in runs], dtype=np.int64)
