"""A figure that shows itself in a notebook, and the colours that all figures share."""

import io

from matplotlib.figure import Figure

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, PURPLE = COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7")
INK = "#222222"

_PIXELS_PER_INCH = 96
_SHARPNESS = 2


class Picture(Figure):
    """A figure that needs neither pyplot nor a window. Its label says in words what it shows."""

    def _repr_png_(self) -> tuple[bytes, dict[str, object]]:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=_SHARPNESS * _PIXELS_PER_INCH, metadata={"Software": None})
        return image.getvalue(), {"width": round(self.get_figwidth() * _PIXELS_PER_INCH)}

    def __repr__(self) -> str:
        return f"<{self.get_label()}>"
