import itertools
import math
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.patches import Ellipse, FancyArrowPatch

from bayeslab import BayesNet, Table, examples, experiments, plots
from bayeslab.plots import layout
from bayeslab.plots.graphs import SHADE
from bayeslab.plots.picture import ORANGE

NETWORKS = {name: net for name, net in vars(examples).items() if isinstance(net, BayesNet)}
NETWORKS["isolated"] = BayesNet([Table("Alone", [1]), Table("alone", [1])])


def nodes(picture):
    return {patch.get_label(): patch for patch in picture.axes[0].patches if isinstance(patch, Ellipse)}


def edges(picture):
    return [patch for patch in picture.axes[0].patches if isinstance(patch, FancyArrowPatch)]


def test_the_public_package_does_not_import_matplotlib():
    code = "import sys, bayeslab.examples, bayeslab.experiments; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_evidence_is_shaded_and_the_blanket_is_ringed():
    picture = plots.draw(examples.medical, evidence={"H": 0}, blanket={"A", "H"})
    drawn = nodes(picture)
    assert {name for name in drawn if to_hex(drawn[name].get_facecolor()) == SHADE} == {"H"}
    assert {name for name in drawn if to_hex(drawn[name].get_edgecolor()) == ORANGE} == {"A", "H"}
    assert {text.get_text() for text in picture.axes[0].texts} == {"C", "A", "H=0", "I"}
    assert len(edges(picture)) == 3
    assert picture.get_label() == "Network: C to H, A to H, A to I; observed: H; blanket: A, H"


def test_links_replace_the_arrows_and_fade_the_rest():
    picture = plots.draw(examples.medical, links=[("C", "A")], query=["H"])
    assert len(edges(picture)) == 1
    assert [name for name, node in nodes(picture).items() if node.get_linestyle() == ":"] == ["I"]


@pytest.mark.parametrize("marks", [{"evidence": {"Z": 1}}, {"blanket": {"Z"}}, {"links": [("A", "Z")]}])
def test_an_unknown_variable_is_named(marks):
    with pytest.raises(ValueError, match="'Z' is not a variable"):
        plots.draw(examples.alarm, **marks)


@pytest.mark.parametrize("net", NETWORKS.values(), ids=NETWORKS)
def test_nodes_touch_neither_each_other_nor_passing_edges(net):
    width = layout.node_width(net.variables)
    at, size = layout.place(net, width), np.array([width, layout.NODE_HEIGHT])
    for a, b in itertools.combinations(at.values(), 2):
        assert (abs(np.subtract(a, b)) > size).any()
    for child in net.variables:
        for parent in net.parents[child]:
            ends = at[parent], at[child]
            curve = layout.arc(*ends, layout.least_bend(*ends, at.values(), width))
            for other in set(at) - {parent, child}:
                assert np.linalg.norm((curve - at[other]) / size, axis=1).min() > 0.5


def test_a_picture_shows_itself_as_a_png():
    png, size = plots.draw(examples.alarm)._repr_png_()
    assert png.startswith(b"\x89PNG")
    assert 50 < size["width"] < 400


def test_spread_counts_the_runs_without_an_answer():
    picture = plots.spread({"rare": [0.5, math.nan, math.nan]}, 0.4, "P(A=1)")
    assert picture.axes[0].get_xticklabels()[0].get_text() == "rare\n1 of 3 runs answered"


def test_convergence_plots_the_error_of_the_runs_that_answered():
    picture = plots.convergence({"s": {10: [0.2, 0.8, math.nan], 40: [0.4, 0.6, 0.6]}}, 0.5, "P(A=1)")
    errors, ideal = picture.axes[1].lines
    assert list(errors.get_ydata()) == pytest.approx([0.3, 0.1])
    assert list(ideal.get_ydata()) == pytest.approx([0.5 / 10**0.5, 0.5 / 40**0.5])


def test_traces_plot_the_estimate_so_far():
    _, running, _ = plots.traces({"X": ([1, 0, 0, 1], 0.5)}).axes[0].lines
    assert list(running.get_ydata()) == pytest.approx([1, 1 / 2, 1 / 3, 1 / 2])


def test_positions_pad_the_early_steps():
    (image,) = plots.positions({"t": [[0.5, 0.5], [0.25, 0.5, 0.25]]}).axes[0].images
    assert image.get_array().tolist() == [[0.5, 0.25], [0.5, 0.5], [0, 0.25]]


def test_possible_lists_the_likeliest_first():
    table = Table("A B", [[0.1, 0], [0.6, 0.3]])
    assert experiments.possible(table) == [{"A": 1, "B": 0}, {"A": 1, "B": 1}, {"A": 0, "B": 0}]


def test_an_experiment_does_not_hide_a_bug():
    with pytest.raises(ZeroDivisionError):
        experiments.run(lambda: 1 / 0)
