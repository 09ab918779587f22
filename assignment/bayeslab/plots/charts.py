"""Charts for the experiments. They plot the numbers that they are given, and do no inference."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator
from numpy.typing import ArrayLike

from bayeslab.plots.picture import BLUE, COLOURS, INK, ORANGE, Picture

_WIDTH = 8.0


def bars(panels: Mapping[str, Mapping[str, ArrayLike]], labels: Sequence[str], ylabel: str) -> Picture:
    """Probabilities. `panels[title][series]` holds one for each of the `labels`."""
    picture, all_axes = _panels(f"Bar charts of {ylabel}", columns=len(panels), share=True)
    x = np.arange(len(labels))
    for axes, (title, series) in zip(all_axes, panels.items(), strict=True):
        width = 0.8 / len(series)
        for i, (name, heights) in enumerate(series.items()):
            drawn = axes.bar(x - 0.4 + (i + 0.5) * width, heights, width, label=name, color=_colour(i))
            axes.bar_label(drawn, fmt="%.2f", size=9 if len(series) == 1 else 7)
        axes.set(title=title, xticks=x, xticklabels=labels, ylim=(0, 1.08))
    all_axes[0].set_ylabel(ylabel)
    if len(all_axes[0].containers) > 1:
        _legend(picture, all_axes[0])
    return picture


def positions(panels: Mapping[str, Sequence[ArrayLike]]) -> Picture:
    """Where an object may be. `panels[title]` holds a distribution over positions for each time step."""
    picture, all_axes = _panels("The probability of each position at each time", len(panels), share=True)
    for axes, (title, steps) in zip(all_axes, panels.items(), strict=True):
        columns = [np.asarray(step, dtype=float) for step in steps]
        grid = np.zeros((max(map(len, columns)), len(columns)))
        for t, column in enumerate(columns):
            grid[: len(column), t] = column
            for position, p in enumerate(column):
                colour = "white" if p > 0.55 else INK
                axes.text(t, position, f"{p:.2f}" if p else "0", ha="center", va="center", color=colour)
        axes.imshow(grid, cmap="Blues", vmin=0, vmax=1, origin="lower", aspect="auto")
        axes.set_xticks(range(len(columns)), [f"H{t + 1}" for t in range(len(columns))])
        axes.set(title=title, yticks=range(len(grid)))
    all_axes[0].set_ylabel("position")
    return picture


def spread(estimates: Mapping[str, Sequence[float]], exact: float, ylabel: str, title: str = "") -> Picture:
    """A column of dots for each setting, one dot for each run. NaN is a run that gave no answer."""
    picture, (axes,) = _panels(f"Estimates of {ylabel} from repeated runs")
    labels = []
    for x, (name, runs) in enumerate(estimates.items()):
        axes.plot(x + np.linspace(-0.22, 0.22, len(runs)), runs, "o", color=BLUE, alpha=0.65, markersize=5)
        labels.append(f"{name}\n{np.isfinite(runs).sum()} of {len(runs)} runs answered")
    axes.axhline(exact, color=INK, linestyle="--", linewidth=1, label=f"exact: {exact:.3f}")
    axes.set_xticks(range(len(labels)), labels, size=9)
    axes.set(title=title, ylabel=ylabel, xlim=(-0.5, len(labels) - 0.5), ylim=(-0.05, 1.05))
    _legend(picture, axes)
    return picture


def convergence(estimates: Mapping[str, Mapping[int, Sequence[float]]], exact: float, ylabel: str) -> Picture:
    """Estimates and their error against effort. `estimates[sampler][n]` holds the runs of length n."""
    picture, (left, right) = _panels(f"Estimates of {ylabel} and their error against sample count", columns=2)
    for i, (sampler, by_count) in enumerate(estimates.items()):
        counts, runs = np.array(list(by_count)), np.ma.masked_invalid(list(by_count.values()))
        beside = np.repeat(counts * 1.2 ** (i - (len(estimates) - 1) / 2), runs.shape[1])
        left.plot(beside, runs.ravel(), "o", color=_colour(i), alpha=0.65, markersize=4, label=sampler)
        errors = np.sqrt(((runs - exact) ** 2).mean(axis=1))
        right.plot(counts, np.ma.masked_equal(errors, 0), "o-", color=_colour(i))
    left.axhline(exact, color=INK, linestyle="--", linewidth=1, label=f"exact: {exact:.3f}")
    ideal = np.sqrt(exact * (1 - exact) / counts)
    right.plot(counts, ideal, ":", color=INK, label="n independent draws from the posterior")
    left.set(ylabel=ylabel)
    right.set(ylabel="root-mean-square error", yscale="log")
    for axes in (left, right):
        _count_axis(axes, counts.tolist(), "n: draws or sweeps")
    _legend(picture, left, right)
    return picture


def traces(chains: Mapping[str, tuple[Sequence[int], float]]) -> Picture:
    """Chains over time. `chains[title]` is a 0/1 variable's value after each sweep, and its exact mean."""
    picture, all_axes = _panels("A variable's value after each sweep", rows=len(chains), share=True)
    for axes, (title, (values, exact)) in zip(all_axes, chains.items(), strict=True):
        sweeps = np.arange(1, len(values) + 1)
        axes.step(sweeps, values, where="mid", color=BLUE, linewidth=0.7, label="value")
        axes.plot(sweeps, np.cumsum(values) / sweeps, color=ORANGE, linewidth=2, label="estimate so far")
        axes.axhline(exact, color=INK, linestyle="--", linewidth=1, label="exact")
        axes.set_title(title, loc="left", size=10)
        axes.set(yticks=[0, 1], ylim=(-0.1, 1.1))
    all_axes[-1].set_xlabel("sweep")
    _legend(picture, all_axes[0])
    return picture


def costs(seconds: Mapping[str, Mapping[int, float]]) -> Picture:
    """Time against size. `seconds[method][n]` is the time of one update on a network of n variables."""
    picture, (axes,) = _panels("The time of one update against the number of variables")
    for i, (method, times) in enumerate(seconds.items()):
        axes.plot(list(times), [1e6 * time for time in times.values()], "o-", color=_colour(i), label=method)
    axes.set(ylabel="microseconds for one update", yscale="log")
    _count_axis(axes, sorted({n for times in seconds.values() for n in times}), "variables in the chain")
    _legend(picture, axes)
    return picture


def _panels(label: str, columns: int = 1, rows: int = 1, share: bool = False) -> tuple[Picture, list[Axes]]:
    picture = Picture(figsize=(_WIDTH, max(3.2, 1.3 * rows)), layout="constrained")
    picture.set_label(label)
    all_axes = list(picture.subplots(rows, columns, squeeze=False, sharex=share, sharey=share).flat)
    for axes in all_axes:
        axes.spines[["top", "right"]].set_visible(False)
    return picture, all_axes


def _colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def _count_axis(axes: Axes, counts: Sequence[int], label: str) -> None:
    axes.set(xscale="log", xlabel=label)
    axes.set_xticks(counts, [str(count) for count in counts])
    axes.xaxis.set_minor_locator(NullLocator())


def _legend(picture: Picture, *all_axes: Axes) -> None:
    handles = [handle for axes in all_axes for handle in axes.get_legend_handles_labels()[0]]
    picture.legend(handles=handles, loc="outside upper center", ncols=len(handles), frameon=False)
