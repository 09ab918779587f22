"""The handout as one printable HTML page that needs no other file."""

import ast
import base64
import html
from typing import Any

import jinja2
from markdown_it import MarkdownIt

from bayeslab_staff.handout.definitions import with_code
from bayeslab_staff.handout.source import TEMPLATES, Block, blocks
from gradekit.model.course import Course

_EXAMPLES_MAY_USE = "import numpy as np; from bayeslab import BayesNet, Table, describe, examples, plots"


def page(course: Course) -> str:
    """The text of handout.html. Figures and examples are run; they have bayeslab, and not the solution."""
    namespace: dict[str, Any] = {}
    exec(_EXAMPLES_MAY_USE, namespace)
    body = "\n".join(_html(block, namespace) for block in with_code(blocks(course)))
    template = jinja2.Template((TEMPLATES / "page.html").read_text("utf-8"), autoescape=True)
    return f"{template.render(title=course.title, body=body)}\n"


def _html(block: Block, namespace: dict[str, Any]) -> str:
    if block.kind == "prose":
        return str(MarkdownIt().enable("table").render(block.text))
    parts = []
    if block.kind in ("example", "experiment", "starter"):
        parts.append(f'<pre class="{block.kind}"><code>{html.escape(block.text)}</code></pre>')
    if block.kind in ("example", "figure"):
        parts.append(_shown(_result(block.text, namespace)))
    return "\n".join(parts)


def _result(code: str, namespace: dict[str, Any]) -> Any:
    """As in a notebook, the value of the cell's last line."""
    *statements, last = ast.parse(code).body
    exec(compile(ast.Module(statements, []), "handout.md", "exec"), namespace)
    return eval(ast.unparse(last), namespace)


def _shown(result: Any) -> str:
    if hasattr(result, "_repr_png_"):
        png, size = result._repr_png_()
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        alt = html.escape(result.get_label())
        return f'<figure><img alt="{alt}" width="{size["width"]}" src="{source}"></figure>'
    return f'<pre class="result"><samp>{html.escape(repr(result))}</samp></pre>'
