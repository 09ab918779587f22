"""Reading the YAML of Gradescope's submission_metadata.yml."""

import base64
import re
from collections.abc import Iterator
from typing import IO, Any

import yaml
from yaml._yaml import CParser
from yaml.constructor import BaseConstructor


class _Loader(yaml.composer.Composer, CParser, BaseConstructor, yaml.resolver.BaseResolver):
    """Scalars stay text, so that an id such as 0042 is not read as a number."""

    def __init__(self, text: bytes, anchors: dict[str, Any]) -> None:
        CParser.__init__(self, text)
        BaseConstructor.__init__(self)
        yaml.resolver.BaseResolver.__init__(self)
        self.anchors = anchors  # an entry may refer to an earlier one

    def construct_scalar(self, node: Any) -> str:
        if node.tag.endswith("binary"):
            return base64.b64decode(node.value).decode(errors="replace")
        return "" if not node.style and node.value in ("~", "null") else str(node.value)


def records(stream: IO[bytes]) -> Iterator[tuple[str, Any]]:
    """One entry at a time: the file holds every student's past results, and an entry may be damaged."""
    anchors: dict[str, Any] = {}
    for text in _entry_texts(stream):
        try:
            document = _Loader(text, anchors).get_single_data()
        except yaml.YAMLError, ValueError, RecursionError:
            continue
        if isinstance(document, dict):
            yield from document.items()


def _entry_texts(stream: IO[bytes]) -> Iterator[bytes]:
    lines: list[bytes] = []
    for line in stream:
        if re.match(rb"submission_\d+:", line):
            yield b"".join(lines)
            lines = []
        if line.rstrip() not in (b"...", b"---"):
            lines.append(line)
    yield b"".join(lines)
