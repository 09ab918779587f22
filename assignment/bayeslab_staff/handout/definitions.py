"""Cutting the starter, or the solution, into one piece for each public definition."""

import ast

from bayeslab_staff.handout.source import Block
from bayeslab_staff.paths import HANDOUT, SOLUTION
from gradekit.authoring.markers import starter_source, unmarked_source
from gradekit.model.errors import UsageError

IMPORTS = "imports"
_Definition = ast.FunctionDef | ast.ClassDef


def with_code(blocks: list[Block], solved: bool = False) -> list[Block]:
    """The same blocks, with the name in each starter block replaced by its code."""
    code = _pieces(SOLUTION.read_text("utf-8"), solved)
    named = [block.text for block in blocks if block.kind == "starter"]
    if sorted(named) != sorted(code):
        raise UsageError(f"{HANDOUT} needs exactly one starter block for each of: {', '.join(code)}")
    return [Block("starter", code[block.text]) if block.kind == "starter" else block for block in blocks]


def _pieces(solution: str, solved: bool) -> dict[str, str]:
    """Helpers go with the definition that follows them, or with an earlier one that uses them."""
    starter = starter_source(solution)
    public = {node.name for node in ast.parse(starter).body if isinstance(node, _Definition)}
    source = unmarked_source(solution) if solved else starter
    lines = source.split("\n")

    pieces: dict[str, list[str]] = {}
    uses: dict[str, set[str]] = {}
    module = ast.parse(source)
    done = (module.body[0].end_lineno or 0) if ast.get_docstring(module) else 0
    for node in module.body:
        if not isinstance(node, _Definition) or node.name not in public:
            continue
        start = min(item.lineno for item in (node, *node.decorator_list)) - 1
        before = "\n".join(lines[done:start]).strip()
        pieces[node.name] = ["\n".join(lines[start : node.end_lineno])]
        uses[node.name] = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        if IMPORTS not in pieces:
            pieces = {IMPORTS: [before], **pieces}
        elif before:
            helpers = {helper.name for helper in ast.parse(before).body if isinstance(helper, _Definition)}
            user = next((name for name in uses if uses[name] & helpers), node.name)
            pieces[user].insert(0 if user == node.name else len(pieces[user]), before)
        done = node.end_lineno or done
    pieces[next(reversed(pieces))].append("\n".join(lines[done:]))
    return {name: "\n\n\n".join(parts).strip() for name, parts in pieces.items()}
