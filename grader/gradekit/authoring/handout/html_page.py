"""The handout as one printable HTML page that needs no other file, no script and no network."""

import ast
import base64
import html
import io
import re
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from functools import cache
from typing import Any

import jinja2
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.handout.filling import TEMPLATES
from gradekit.authoring.handout.navigation import add_links, anchor_headings, contents, task_anchors
from gradekit.authoring.handout.outline import blocks
from gradekit.model.errors import UsageError

_RUN = ("setup", "starter", "example", "figure")
_DPI = 96


def page(assignment: Assignment) -> str:
    """The text of handout.html. Figures and examples are run; they have the starter, and not the solution."""
    outline, namespace = blocks(assignment), {"__name__": "handout"}
    runs_code = any(block.kind in ("example", "figure") for block in outline)
    prose = {at: _markdown().parse(block.text) for at, block in enumerate(outline) if block.kind == "prose"}
    headings = anchor_headings(prose)
    tasks = task_anchors(assignment.tasks, outline, headings)
    add_links(prose, headings, tasks)
    entries = contents(headings)

    parts: list[str] = []
    opening = 0  # how many parts come before the contents
    for position, block in enumerate(outline):
        if entries and position == entries[0].heading.position:
            opening = len(parts)
        try:
            result = _result(block.text, namespace) if runs_code and block.kind in _RUN else ""
        except Exception as error:
            raise UsageError(
                f"{assignment.handout}: this raises {error!r}. Examples run on the starter, and one that "
                f"needs the student's functions is an experiment.\n{block.text}"
            ) from None
        if block.kind == "prose":
            parts.append(_html(prose[position]))
        if block.kind in ("example", "experiment", "starter"):
            parts.append(f'<pre class="{block.kind}"><code>{html.escape(block.text)}</code></pre>')
        if block.kind in ("example", "figure"):
            parts.append(result)
    template = jinja2.Template((TEMPLATES / "page.html").read_text("utf-8"), autoescape=True)
    text = template.render(
        title=assignment.course().title,
        opening="\n".join(parts[:opening]),
        contents=entries,
        task_anchors=tasks.values(),
        html=_html,
        sections="\n".join(parts[opening:]),
    )
    return f"{text}\n"


def _html(tokens: Sequence[Token]) -> str:
    parser = _markdown()
    return str(parser.renderer.render(tokens, parser.options, {}))


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt().enable("table")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # the author's own pictures
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True, renderer=_mathml)
    return parser


def _mathml(latex: str, options: Mapping[str, Any]) -> str:
    """Browsers draw MathML by themselves."""
    latex = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", latex)  # the converter knows only the latter
    try:
        mathml = convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception as error:
        raise UsageError(f"the handout's maths ${latex}$ cannot be read ({type(error).__name__})") from None
    if unknown := re.search(r"<mi[^>]*>(\\[a-zA-Z]+)", mathml):
        raise UsageError(f"the handout's maths ${latex}$ has {unknown[1]}, which is not known")
    return mathml


def _result(code: str, namespace: dict[str, Any]) -> str:
    """As in a notebook: what the cell prints, and the value of its last line."""
    statements, value = ast.parse(code).body, None
    last = statements.pop() if statements and isinstance(statements[-1], ast.Expr) else None
    with redirect_stdout(io.StringIO()) as printed:
        exec(compile(ast.Module(statements, []), "handout.md", "exec"), namespace)
        if last:
            value = eval(ast.unparse(last), namespace)
    if hasattr(value, "savefig"):
        return _picture(value)
    text = (printed.getvalue() + ("" if value is None else repr(value))).rstrip()
    return f'<pre class="result"><samp>{html.escape(text)}</samp></pre>' if text else ""


def _picture(figure: Any) -> str:
    """Of a matplotlib Figure, whose label is the text for those who cannot see it."""
    figure.savefig(png := io.BytesIO(), format="png", dpi=2 * _DPI, metadata={"Software": None})
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    alt, width = html.escape(figure.get_label() or "A figure"), round(figure.get_figwidth() * _DPI)
    return f'<figure><img alt="{alt}" width="{width}" src="{source}"></figure>'
