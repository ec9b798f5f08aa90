"""Lesson 10. The epochs and the Huber fits are the student's own functions, passed in."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from regression_utils.i18n import _
from regression_utils.widgets import Slider, explore


def batch_explorer(minibatch_epoch: Callable[..., Any], X: np.ndarray, y: np.ndarray) -> None:
    """Ten epochs, with a batch size and a learning rate of your choice."""
    best, rng = np.linalg.lstsq(X, y)[0], np.random.default_rng(0)
    orders = [rng.permutation(len(y)) for _epoch in range(10)]

    def draw(left: Axes, right: Axes, size: int, alpha: float) -> None:
        # An epoch over a single batch is a single step, which lets us draw every one.
        steps = [np.zeros(2)]
        for order in orders:
            for rows in np.split(order, range(size, len(y), size)):
                theta = minibatch_epoch(X[rows], y[rows], steps[-1].copy(), alpha, np.arange(len(rows)), size)
                steps.append(np.ravel(theta))
        path = np.array(steps)
        distances = np.linalg.norm(path - best, axis=1)
        left.plot(*path.T, color="C1", linewidth=0.8)
        left.plot(*best, "*", color="C2", markersize=13)
        left.set(xlim=(-0.3, 9), ylim=(-0.3, 8), xlabel=_("intercept θ₀"), ylabel=_("slope θ₁"))
        left.set_title(_("{steps} steps in 10 epochs").format(steps=len(path) - 1))
        right.plot(np.linspace(0, 10, len(path)), distances, color="C1", linewidth=0.8)
        right.set(xlim=(0, 10), ylim=(0, 8), xlabel=_("epoch"), ylabel=_("distance from the minimum"))
        right.set_title(_("it ends {distance:.2f} from the minimum").format(distance=distances[-1]))

    explore(
        draw,
        panels=2,
        size=Slider(_("batch size"), [1, 4, 10, 25, len(y)], 10),
        alpha=Slider(_("learning rate α"), [0.003, 0.01, 0.03, 0.1, 0.2], 0.1),
    )


def plot_path(ax: Axes, penalties: np.ndarray, path: np.ndarray, names: Sequence[str]) -> None:
    """One curve for each row of `path`, the coefficients of one feature."""
    for j, (name, coefficients) in enumerate(zip(names, path, strict=True)):
        ax.plot(penalties, coefficients, color=f"C{j % 7}", linestyle="-" if j < 7 else "--", label=name)
    ax.axhline(0, color="black", linewidth=1.6)
    ax.set(xscale="log", xlabel=_("penalty λ"), ylabel=_("coefficient"), title=_("The lasso path"))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def plot_losses(left: Axes, right: Axes) -> None:
    """The squared loss and Huber's with δ = 1, and their slopes."""
    from scipy.special import huber

    r = np.linspace(-4, 4, 161)
    for label, loss, colour in [(_("squared"), r**2 / 2, "C1"), (_("Huber, δ = 1"), huber(1, r), "C2")]:
        left.plot(r, loss, color=colour, label=label)
        right.plot(r, np.gradient(loss, r, edge_order=2), color=colour)
    left.set(xlabel=_("residual r"), ylabel=_("loss"), title=_("What a residual costs"))
    left.legend(loc="upper center")
    right.set(xlabel=_("residual r"), ylabel=_("slope of the loss"), title=_("How hard it pulls"))


def plot_fits(ax: Axes, fit_huber: Callable[..., Any], x: np.ndarray, y: np.ndarray, delta: float) -> None:
    """Both lines over the data, with the first point marked."""
    ends = np.array([x.min(), x.max()])
    plain, robust = np.polyfit(x, y, 1), np.ravel(fit_huber(np.vander(x, 2, increasing=True), y, delta))[::-1]
    ax.plot(x[1:], y[1:], "o", markersize=4)
    ax.plot(x[0], y[0], "X", color="black", markersize=8)
    ax.plot(ends, np.polyval(plain, ends), color="C1", label=_("least squares"))
    ax.plot(ends, np.polyval(robust, ends), color="C2", label=_("Huber"))
    text = _("slopes: least squares {plain:.3f}, Huber {robust:.3f}")
    ax.set(xlabel="x", ylabel="y", title=text.format(plain=plain[0], robust=robust[0]))
    ax.legend(loc="upper center")


def outlier_explorer(fit_huber: Callable[..., Any], x: np.ndarray, y: np.ndarray) -> None:
    """Lower the first point, and see which line follows it."""

    def draw(ax: Axes, drop: float, delta: float) -> None:
        plot_fits(ax, fit_huber, x, np.r_[y[0] - drop, y[1:]], delta)
        ax.set_ylim(-22, 12)

    explore(
        draw,
        drop=Slider(_("lower the point by"), [0, 1, 2, 5, 10, 15, 20, 25], 10),
        delta=Slider(_("threshold δ"), [0.5, 1, 2, 5, 10, 25], 1),
    )
