"""A check's plain-text output, split into the parts that a page sets differently."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from textwrap import dedent
from typing import Literal

Kind = Literal["code", "evidence", "prose", "replay"]

_ADVICE = ("Hint:", "Pattern:")
_REPLAY = "Replay:"
_EVIDENCE = re.compile(r"  \S")  # Python's own lines are indented by four
_BROKEN_LINE = "\nThis may be why:"  # one syntax error can add this to every task
_UNWRITTEN = re.compile(r"\S+ is (not implemented yet|missing: the submission does not define it)\.")


@dataclass(frozen=True)
class Passage:
    kind: Kind
    text: str


@dataclass(frozen=True)
class Explanation:
    advice: tuple[str, ...] = ()  # whole lines, each beginning "Hint:" or "Pattern:"
    passages: tuple[Passage, ...] = ()

    @property
    def says_unwritten(self) -> bool:
        """Whether it says that the function is a stub or absent, and not merely misnamed or misplaced."""
        said = "\n".join(passage.text for passage in self.passages if passage.kind != "replay")
        return bool(_UNWRITTEN.fullmatch(said.partition(_BROKEN_LINE)[0]))


def explanation_of(output: str) -> Explanation:
    """A student's own text is on indented lines only, so it is never taken for advice or a command."""
    lines = output.split("\n")
    advice = tuple(line for line in lines if line.startswith(_ADVICE))
    rest = [line for line in lines if not line.startswith(_ADVICE)]
    passages = []
    for kind, run in groupby(zip(_kinds(rest), rest, strict=True), key=lambda pair: pair[0]):
        text = dedent("\n".join(line.removeprefix(_REPLAY) for _, line in run)).strip("\n")
        if text:
            passages.append(Passage(kind, text))
    return Explanation(advice, tuple(passages))


def _kinds(lines: Sequence[str]) -> list[Kind]:
    """The code that makes the call comes first, and then, indented, what came of it."""
    code_end = next((position for position, line in enumerate(lines) if _EVIDENCE.match(line)), 0)
    kinds: list[Kind] = []
    for position, line in enumerate(lines):
        if line.startswith(_REPLAY):
            kinds.append("replay")
        elif position < code_end:
            kinds.append("code")
        elif line.startswith(" "):
            kinds.append("evidence")
        elif not line and kinds:
            kinds.append(kinds[-1])
        else:
            kinds.append("prose")
    return kinds


def has_columns(line: str) -> bool:
    """Whether the line is a row of a table, which wrapping would put out of line."""
    return "  " in line.strip()
