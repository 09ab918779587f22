"""Reading a network from a .bif or .bif.gz file."""

import gzip
import re
import zlib
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np

from bayeslab import BayesNet, Table, describe
from bayeslab.table import Array
from gradekit.model.errors import UsageError

_QUOTED_OR_COMMENT = re.compile(r'"([^"\n]*)"|//[^\n]*|/\*.*?\*/', re.DOTALL)
# A property is a statement inside a block. Elsewhere, and in a list of states, the word is a name.
_PROPERTY = re.compile(r"(\]\s*\{[^}]*\})|(?<=[{;}])\s*property\s[^;]*;")
_VARIABLE = re.compile(
    r"\bvariable\s+([^\s{]+)\s*\{\s*type\s+discrete\s*\[\s*(\d+)\s*\]\s*\{([^}]*)\}", re.IGNORECASE
)
_PROBABILITY = re.compile(r"\bprobability\s*\(([^)]*)\)\s*\{([^}]*)\}", re.IGNORECASE)
_ROUNDING = 0.02  # published files round their entries, so rows this close to 1 are renormalised


def read_bif(path: Path) -> BayesNet:
    """A state's value is its position in the file's list of states."""
    try:
        data = path.read_bytes()
        data = gzip.decompress(data) if path.suffix.lower() == ".gz" else data
        text = _QUOTED_OR_COMMENT.sub(_as_one_word, data.decode("utf-8-sig", errors="replace"))
        return _parse(_PROPERTY.sub(lambda match: match[1] or "", text))
    except (ValueError, OSError, EOFError, zlib.error) as error:
        raise UsageError(f"{path}: {unquote(str(error))}") from None


def _as_one_word(match: re.Match[str]) -> str:
    """Quoted text, with its spaces and punctuation escaped. A comment is only a gap."""
    return re.sub(r"[\s,;|(){}\[\]]", lambda mark: quote(mark[0]), match[1] or "") or " "


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,|]+", text)


def _states(text: str, by_commas: bool) -> list[str]:
    return [unquote(state.strip()) for state in (text.split(",") if by_commas else text.split())]


def _parse(text: str) -> BayesNet:
    states = {}
    for name, count, listed in _VARIABLE.findall(text):
        states[name] = _states(listed, by_commas="," in listed or int(count) == 1)
        if len(set(states[name])) != int(count):
            raise ValueError(
                f"{name} declares {count} states, but lists {len(set(states[name]))} different ones"
            )
    if not states:
        raise ValueError("no discrete variable is declared; is this a BIF file?")
    tables = []
    for header, body in _PROBABILITY.findall(text):
        name, *parents = family = _words(header)
        if unknown := [member for member in family if member not in states]:
            raise ValueError(f"{unknown[0]} is used in the table of {name}, but is not declared")
        try:
            tables.append(
                Table(describe([name], parents), _rows(body, [states[p] for p in parents], len(states[name])))
            )
        except ValueError as error:
            raise ValueError(f"in the table of {name}: {error}") from None
    if missing := states.keys() - {table.gen_vars[0] for table in tables}:
        raise ValueError(f"{min(missing)} has no table")
    return BayesNet(tables)


def _rows(body: str, parent_states: list[list[str]], size: int) -> Array:
    shape = [len(states) for states in parent_states]
    p: Array = np.full([*shape, size], np.nan)
    default: Array = np.full(size, np.nan)
    for entry in filter(None, map(str.strip, body.split(";"))):
        if entry.startswith("("):
            given, _, listed = entry[1:].rpartition(")")
            names = _states(given, by_commas="," in given or len(shape) == 1)
            if len(names) != len(shape) or any(n not in s for n, s in zip(names, parent_states, strict=True)):
                raise ValueError(f"({given}) does not name one state of each parent")
            p[tuple(s.index(n) for n, s in zip(names, parent_states, strict=True))] = _numbers(
                _words(listed), size
            )
        elif (words := _words(entry))[0].lower() == "default":
            default = _numbers(words[1:], size)
        elif words[0].lower() == "table":  # the variable's own value changes slowest
            p = np.moveaxis(_numbers(words[1:], p.size).reshape(size, *shape), 0, -1)
        else:
            raise ValueError(f"cannot read {entry[:40]!r}")
    p = np.where(np.isnan(p), default, p)
    if np.isnan(p).any():
        raise ValueError("a row is missing")
    sums = p.sum(axis=-1, keepdims=True)
    return np.asarray(p / np.where(abs(sums - 1) <= _ROUNDING, sums, 1))


def _numbers(words: list[str], count: int) -> Array:
    if len(words) != count:
        raise ValueError(f"expected {count} numbers, and found {len(words)}")
    return np.array(words, dtype=float)
