"""Drawings of networks and charts of results.

Each function returns a matplotlib figure. A notebook shows it; elsewhere, call its `savefig("name.png")`.
"""

from bayeslab.plots.charts import bars, convergence, costs, positions, spread, traces
from bayeslab.plots.graphs import draw
from bayeslab.plots.picture import Picture

__all__ = ["Picture", "bars", "convergence", "costs", "draw", "positions", "spread", "traces"]
