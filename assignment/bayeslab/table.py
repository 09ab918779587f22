"""An array of probabilities whose axes have names."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

_ROWS_SHOWN = 64


def describe(
    gen_vars: Iterable[str],
    cond_vars: Iterable[str] = (),
    gen_vals: Mapping[str, int] | None = None,
    cond_vals: Mapping[str, int] | None = None,
) -> str:
    """Write a table's description from its four parts.

    >>> describe(["B"], ["E"], cond_vals={"A": 1})
    'B | E A=1'
    """
    left = " ".join([*gen_vars, *(f"{name}={value}" for name, value in (gen_vals or {}).items())])
    right = " ".join([*cond_vars, *(f"{name}={value}" for name, value in (cond_vals or {}).items())])
    return f"{left} | {right}".strip() if right else left


def _parse_side(side: str, description: str) -> tuple[tuple[str, ...], dict[str, int]]:
    axes, fixed = [], {}
    for word in side.split():
        name, equals, value = word.partition("=")
        if "|" in word or "," in word or not name or (equals and not value.isdecimal()):
            raise ValueError(
                f"cannot read {word!r} in the description {description!r}: write names and name=value "
                "pairs with spaces between them and at most one bar, as in 'B | E A=1'"
            )
        if equals:
            fixed[name] = int(value)
        else:
            axes.append(name)
    return tuple(axes), fixed


class Table:
    """A table such as P(S, R), p(A | B, E) or P(B, A=1).

    `p` is the array and `variables` names its axes, conditioning variables first. A fixed value has no axis.
    `data` is array-like, or a function of the axis values together with `shape`.

    >>> alarm = Table("A | B E", lambda b, e, a: a == (b or e), shape=(2, 2, 2))
    >>> alarm.variables
    ('B', 'E', 'A')
    >>> float(alarm.p[1, 0, 1])
    1.0
    """

    def __init__(
        self, description: str, data: ArrayLike | Callable[..., float], shape: Sequence[int] | None = None
    ) -> None:
        if not isinstance(description, str):
            raise TypeError(f"a description is a string such as 'A | B E', not {description!r}")
        left, _, right = description.partition("|")
        self.gen_vars, self.gen_vals = _parse_side(left, description)
        self.cond_vars, self.cond_vals = _parse_side(right, description)
        self.variables = self.cond_vars + self.gen_vars
        names = [*self.variables, *{**self.gen_vals, **self.cond_vals}]
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise ValueError(f"{twice} appears twice in the description {description!r}")

        if callable(data):
            if shape is None:
                raise ValueError(f"the table {description!r} is given by a function, so it needs a shape")
            data = np.reshape([data(*values) for values in np.ndindex(*shape)], shape)
        self.p: Array = np.array(data, dtype=np.float64)
        if shape is not None and self.p.shape != tuple(shape):
            raise ValueError(f"the data of {description!r} has shape {self.p.shape}, not {tuple(shape)}")
        if self.p.ndim != len(self.variables):
            raise ValueError(
                f"the description {description!r} names {len(self.variables)} axes, "
                f"but the data has shape {self.p.shape}"
            )

    @property
    def description(self) -> str:
        return describe(self.gen_vars, self.cond_vars, self.gen_vals, self.cond_vals)

    def _cells(self) -> list[list[str]]:
        """A header, then one row for each entry."""
        rows = [[*self.variables, f"P({self.description})"]]
        for values, _ in zip(np.ndindex(*self.p.shape), range(_ROWS_SHOWN), strict=False):
            rows.append([*map(str, values), f"{self.p[values]:.6g}"])
        if self.p.size > _ROWS_SHOWN:
            rows.append([*("..." for _ in self.variables), f"({self.p.size - _ROWS_SHOWN} more)"])
        return rows

    def __repr__(self) -> str:
        rows = self._cells()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def _repr_html_(self) -> str:
        def row(cells: list[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        header, *body = self._cells()
        rows = "".join(row(cells, "td") for cells in body)
        return f"<table><thead>{row(header, 'th')}</thead><tbody>{rows}</tbody></table>"
