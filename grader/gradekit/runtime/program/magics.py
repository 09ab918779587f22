"""IPython's magics, as they are typed in a notebook and as its exports to .py write them."""

import ast
import re

_MAGIC = re.compile(r"(\s*)(?:%%?[A-Za-z].*|![^=].*)$")
_TIMED = re.compile(r"(\s*(?:[\w, ]+=\s*)?)%time\s+(.+)")
_RUN = re.compile(r"(\s*)%run\s+(?:-i\s+)?(?:\./)?(\w+)\.py\s*$")
_RUNS_ITS_CELL = ("time", "capture", "prun", "writefile")
# Colab's export comments out the whole of a cell that starts with a cell magic.
_COMMENTED_CELL = re.compile(
    rf"^# Commented out IPython magic.*\n# %%(?:{'|'.join(_RUNS_ITS_CELL)})\b.*\n((?:#.*(?:\n|$))*)",
    re.MULTILINE,
)


def is_not_python(cell: str) -> bool:
    """Such as a shell script, or code that `%%script false` has switched off."""
    return bool(re.match(r"\s*%%(bash|sh|script|html|HTML|markdown|latex|javascript|js|svg|sql)\b", cell))


def plain_line(line: str) -> str:
    """The Python that a line stands for. Most magics do nothing that grading needs."""
    if timed := _TIMED.match(line):
        return timed[1] + timed[2]
    if run := _RUN.match(line):
        return f"{run[1]}from {run[2]} import *"
    return f"{magic[1]}pass" if (magic := _MAGIC.match(line)) else line


def uncommented(text: str) -> str:
    return _COMMENTED_CELL.sub(lambda cell: "\n\n" + re.sub(r"(?m)^# ?", "", cell[1]), text)


def exported_code(node: ast.AST) -> str | None:
    """The Python inside a statement such as `get_ipython().run_cell_magic(...)`. None for any other."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), args)):
            match method, [arg.value for arg in args if isinstance(arg, ast.Constant)]:
                case "run_cell_magic", [name, _, str(cell)] if name in _RUNS_ITS_CELL:
                    return cell
                case "run_line_magic", [str(name), str(line)]:
                    return plain_line(f"%{name} {line}")
                case "magic", [str(line)]:
                    return plain_line(f"%{line}")
            return "pass"
    return None
