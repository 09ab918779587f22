"""A submission's fingerprints: hashes of short runs of its tokens, with the lines that each run covers.

copydetect is imported inside the functions: it loads matplotlib, which a run with cached prints never needs.
"""

import zlib
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from gradekit.classroom.similarity.tokens import Token, is_name, passages

RUN = 12  # tokens in a fingerprint: a little more than an idiom such as `for i in range(len(x)):`
WINDOW = 3  # winnowing keeps one of every so many runs in a row, which is about half of them
NAME = "V"  # what copydetect makes of a name that the author chose


@dataclass(frozen=True)
class Prints:
    """Three lists with one entry for each fingerprint. Lines count from 1."""

    hashes: list[int] = field(default_factory=list)
    first_lines: list[int] = field(default_factory=list)
    last_lines: list[int] = field(default_factory=list)


def prints_of(text: str) -> Prints:
    """The fingerprints of any text, which need not parse and is never run."""
    from copydetect.utils import winnow

    code = [passage for passage in passages(text) if len(passage) >= RUN]
    built_in = _built_in({token.text for passage in code for token in passage if is_name(token.text)})
    prints = Prints()
    for passage in code:
        hashes, starts = winnow(_hashes(_anonymous(passage, built_in)), WINDOW, remove_duplicates=False)
        prints.hashes.extend(hashes.tolist())
        prints.first_lines.extend(passage[start].line for start in starts)
        prints.last_lines.extend(passage[start + RUN - 1].line for start in starts)
    return prints


def _built_in(names: set[str]) -> set[str]:
    """Those of the names that are Python's own, such as `range`: copydetect's filter leaves them alone."""
    from copydetect.utils import filter_code

    filtered, _ = filter_code(",".join(names), filename="", language="python")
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
