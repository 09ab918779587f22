"""Cutting the starter, or the solution, into one piece for each public definition."""

import ast

from gradekit.model.errors import UsageError

IMPORTS = "imports"
_Definition = ast.FunctionDef | ast.ClassDef


def pieces(starter: str, source: str) -> dict[str, str]:
    """By the starter's names. Helpers go with the next definition, or with an earlier one that uses them."""
    public = {node.name for node in ast.parse(starter).body if isinstance(node, _Definition)}
    if not public:
        raise UsageError(
            "the solution has no def or class outside its markers, so the starter would have none"
        )
    lines = source.split("\n")

    found: dict[str, list[str]] = {}
    uses: dict[str, set[str]] = {}
    module = ast.parse(source)
    done = (module.body[0].end_lineno or 0) if ast.get_docstring(module) else 0
    for node in module.body:
        if not isinstance(node, _Definition) or node.name not in public:
            continue
        start = min(item.lineno for item in (node, *node.decorator_list)) - 1
        before = "\n".join(lines[done:start]).strip()
        found[node.name] = ["\n".join(lines[start : node.end_lineno])]
        uses[node.name] = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        if IMPORTS not in found:
            found = {IMPORTS: [before], **found}
        elif before:
            helpers = {helper.name for helper in ast.parse(before).body if isinstance(helper, _Definition)}
            user = next((name for name in uses if uses[name] & helpers), node.name)
            found[user].insert(0 if user == node.name else len(found[user]), before)
        done = node.end_lineno or done
    found[next(reversed(found))].append("\n".join(lines[done:]))
    return {name: "\n\n\n".join(parts).strip() for name, parts in found.items()}
