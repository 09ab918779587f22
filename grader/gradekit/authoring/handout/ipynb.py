"""The handout as a notebook."""

import hashlib
from collections import Counter

import nbformat

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.handout.outline import Block, blocks

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def notebook(assignment: Assignment, solved: bool = False) -> str:
    """The text of submission.ipynb, without outputs. `solved` puts the solution in place of the stubs."""
    outline = blocks(assignment, solved)
    cells = []
    for cell_id, block in zip(_ids(outline), outline, strict=True):
        cell: dict[str, object] = {"id": cell_id, "metadata": {}, "source": block.text}
        if block.kind == "prose":
            cells.append({**cell, "cell_type": "markdown"})
        else:
            cells.append({**cell, "cell_type": "code", "execution_count": None, "outputs": []})
    document = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return f"{nbformat.writes(nbformat.from_dict(document))}\n"  # type: ignore[no-untyped-call]


def _ids(outline: list[Block]) -> list[str]:
    """An id comes from its cell's first line, so that an edit leaves the other cells' ids alone."""
    seen: Counter[str] = Counter()
    ids = []
    for block in outline:
        line = block.text.partition("\n")[0]
        seen[line] += 1
        ids.append(hashlib.sha256(f"{seen[line]} {line}".encode()).hexdigest()[:12])
    return ids
