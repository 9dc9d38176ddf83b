"""Pictures for the pitfalls that a picture teaches. Each runs the wrong sample itself."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from crossfoot.core.function import Implementation
from crossfoot.exercises.ex1.pitfalls.entry import Pitfall
from crossfoot.exercises.ex1.pitfalls.probes import profit_descent
from crossfoot.exercises.ex1.sides import python_side, referee
from crossfoot.exercises.ex1.tables import design, housing, profit
from crossfoot.exercises.ex1.trajectory import descent_path
from crossfoot.report.pages.drawing import BLUE, GREY, RED, Picture, drawing, log_scale
from crossfoot.report.pages.exercise_figures import draw_profit

_RIGHT = {"color": BLUE, "linewidth": 2.5, "label": "right"}
_WRONG = {"color": RED, "linewidth": 2, "linestyle": "--", "label": "wrong"}


def _cost_by_slope(caption: str, log: bool) -> Callable[[Pitfall, Implementation], Picture]:
    def draw(pitfall: Pitfall, side: Implementation) -> Picture:
        picture, slopes = Picture(caption), np.linspace(0, 2.4, 41)
        with drawing(picture) as axes:
            for call, name, look in ((referee, "cost", _RIGHT), (side, pitfall.sample, _WRONG)):
                costs = [call(name, profit().X, profit().y, np.array([-3.9, b])) for b in slopes]
                axes.plot(slopes, np.array(costs, float), **look)
            axes.set(xlabel="θ₁, with θ₀ = -3.9", ylabel="cost J")
            log_scale(axes) if log else axes.set_ylim(0)
            axes.legend()
        return picture

    return draw


def _first_steps(pitfall: Pitfall, side: Implementation) -> Picture:
    picture = Picture("The first six steps. The two paths part at once, but only just.")
    with drawing(picture) as axes:
        for call, name, look in (
            (python_side(), "gradient_descent", _RIGHT),
            (side, pitfall.sample, _WRONG),
        ):
            axes.plot(*descent_path(call, [1] * 6, name)[1:].T, marker="o", **look)
        axes.set(xlabel="θ₀, the intercept", ylabel="θ₁, the slope")
        axes.locator_params(nbins=5)
        axes.legend()
    return picture


def _frozen_line(pitfall: Pitfall, side: Implementation) -> Picture:
    picture, probe = Picture("After 1500 steps the line has not moved."), profit_descent()
    with drawing(picture) as axes:
        ends = draw_profit(axes)
        for output, look in ((probe.exact, _RIGHT), (probe.run(side, pitfall.sample), _WRONG)):
            axes.plot(ends, design(ends[:, np.newaxis]) @ output["theta"], **look)
        axes.legend()
    return picture


def _dropped_direction(pitfall: Pitfall, side: Implementation) -> Picture:
    picture = Picture("The singular values of X'X, over the largest. The third is just cut off.")
    with drawing(picture) as axes:
        values = np.linalg.svd(housing().X, compute_uv=False) ** 2
        cutoff, ratios = pitfall.dials(())[0]["cutoff"], values / values[0]
        colours = [BLUE if ratio > cutoff else RED for ratio in ratios]
        bars = axes.bar(["first", "second", "third"], ratios, color=colours)
        axes.bar_label(bars, fmt="%.2g", padding=6)
        axes.axhline(
            cutoff, color=GREY, linestyle=":", label=f"ginv's default cut-off, {cutoff:.2g}"
        )
        log_scale(axes)
        axes.set(ylim=(1e-10, 10), ylabel="relative singular value")
        axes.legend(loc="upper right")
    return picture


def _mixed_prices(pitfall: Pitfall, side: Implementation) -> Picture:
    picture = Picture("More steps do not close the gap: the wrong price converges, elsewhere.")
    counts = list(range(40, 161, 5))
    probes = [replace(pitfall.example.probe(), iterations=count) for count in counts]
    with drawing(picture) as axes:
        axes.plot(counts, [probe.exact["predictions"] for probe in probes], **_RIGHT)
        axes.plot(counts, [p.run(side, pitfall.sample)["predictions"] for p in probes], **_WRONG)
        axes.set(xlabel="steps at alpha 0.15", ylabel="price of the house ($)")
        axes.legend()
    return picture


PICTURES: dict[str, Callable[[Pitfall, Implementation], Picture]] = {
    "length-counts-cells": _cost_by_slope(
        "Half the height, with its minimum in the same place.", False
    ),
    "broadcast-residuals": _cost_by_slope("Far too high, with its minimum in another place.", True),
    "sequential-update": _first_steps,
    "integer-truncation": _frozen_line,
    "mixed-standard-deviations": _mixed_prices,
    "ginv-default-tolerance": _dropped_direction,
}
