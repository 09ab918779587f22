"""Source text as tokens, without the parts that a copier can change at no cost.

Python's own tokenizer and parser stop at the first error. A file with an error must give the same tokens
as one without, or two broken starters would seem to share code of their own.
"""

import keyword
import re
from collections.abc import Iterator
from typing import NamedTuple

STRING = '"'  # stands for every string
OPENING, CLOSING = frozenset("([{"), frozenset(")]}")
DEFINITION = frozenset({"def", "class"})

# A string that is never closed ends with its line or, if it has three quotes, with the file.
_TOKEN = re.compile(
    r"""
      (?P<ignored> \#[^\n]* | \\\r?\n )
    | (?P<string> [rRbBuUfF]{0,2} (?:
          (?P<three> "{3} | '{3} ) (?: \\. | . )*? (?: (?P=three) | \Z )
        | (?P<one> ["'] ) (?: \\. | [^\n] )*? (?: (?P=one) | (?=\n) | \Z ) ) )
    | \w+ | \n | \S
    """,
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    text: str
    line: int


def is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def passages(text: str) -> list[list[Token]]:
    """The code between one `def` or `class` and the next, so that the order of functions cannot matter."""
    found: list[list[Token]] = [[]]
    for statement in _statements(text):
        words = [token.text for token in statement]
        if DEFINITION.intersection(words[:2]):  # the second word, after `async`
            found.append(_plain(statement[_outside_brackets(words, ":") + 1 :]))
        elif words[0] not in ("import", "from", "@") and set(words) != {STRING}:
            found[-1] += _plain(_without_annotation(statement))
    return [passage for passage in found if passage]


def _tokens(text: str) -> Iterator[Token]:
    line = 1
    for match in _TOKEN.finditer(text):
        if not match["ignored"]:
            yield Token(STRING if match["string"] else match[0], line)
        line += match[0].count("\n")


def _statements(text: str) -> list[list[Token]]:
    statements: list[list[Token]] = [[]]
    depth = 0
    for token in _tokens(text):
        if token.text in DEFINITION and depth:  # a bracket was left open
            statements.append([])
            depth = 0
        if token.text in OPENING:
            depth += 1
        elif token.text in CLOSING and depth:
            depth -= 1
        if token.text not in ("\n", ";"):
            statements[-1].append(token)
        elif not depth:
            statements.append([])
    return [statement for statement in statements if statement]


def _outside_brackets(words: list[str], wanted: str) -> int:
    """Where the word first stands outside all brackets, or the length if it never does."""
    depth = 0
    for place, word in enumerate(words):
        if word == wanted and not depth:
            return place
        if word in OPENING:
            depth += 1
        elif word in CLOSING:
            depth -= 1
    return len(words)


def _without_annotation(statement: list[Token]) -> list[Token]:
    """`x: int = 1` as `x = 1`, and `x: int` as nothing."""
    words = [token.text for token in statement]
    colon = _outside_brackets(words, ":")
    if colon == len(words) or not all(is_name(word) or word == "." for word in words[:colon]):
        return statement
    equals = _outside_brackets(words, "=")
    return statement[:colon] + statement[equals:] if equals < len(words) else []


def _plain(statement: list[Token]) -> list[Token]:
    """Without what a formatter adds or removes: grouping parentheses, last commas and breaks in strings."""
    kept: list[Token] = []
    grouping: list[bool] = []  # for each open bracket
    previous = ""
    for token in statement:
        if token.text in OPENING:
            is_call = is_name(previous) or previous in CLOSING
            dropped = token.text == "(" and not is_call
            grouping.append(dropped)
        elif token.text in CLOSING and grouping:
            dropped = grouping.pop()
            if previous == ",":
                kept.pop()
        else:
            dropped = token.text == previous == STRING
        if not dropped:
            kept.append(token)
        previous = token.text
    return kept
