"""Chapter 5's diagram, and its live figure of each client's decision boundary.

``pki`` is a fitted ``Fusion`` of two experts with the default scaling, a linear rule, and the
sources ``Original``, ``Margin`` and ``FNorm`` in that order.
"""

from collections.abc import Sequence

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.course.page import Course
from scorefusion.features import Margin, Original
from scorefusion.features.normalisation import FNorm
from scorefusion.rules.fusion import Fusion
from scorefusion.scores.table import Floats

GRID = np.linspace(-5, 7, 97)  # in scaled scores
EVERYONE = plots.look("orig-svm")
ANGLE_LABEL = "Tilt (degrees; 0 uses only the first expert)"


def diagram(experts: Sequence[str]) -> Figure:
    """PKI's two steps as boxes and arrows."""
    figure, ax = plots.panels(size=(9, 3.2))
    ax.set(xlim=(0, 10), ylim=(0, 6.6))
    ax.set_axis_off()

    def box(
        x: float, y: float, text: str, colour: str = plots.NEUTRAL, height: float = 0.6
    ) -> None:
        corner = x - 0.9, y - height / 2
        ax.add_patch(FancyBboxPatch(corner, 1.8, height, "round,pad=0.05", fc="white", ec=colour))
        ax.text(x, y, text, ha="center", va="center")

    def arrow(start: tuple[float, float], end: tuple[float, float]) -> None:
        ax.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": plots.NEUTRAL})

    sources = [
        ("orig", "score  $y_#$"),
        ("margin", "margin  $q_# y_#$"),
        ("F", "F-Norm  $y^F_#$"),
    ]
    for i, (expert, middle) in enumerate(zip(experts, (4.5, 1.4), strict=True), start=1):
        box(1, middle, f"{expert}, scaled")
        for (name, text), y in zip(sources, middle + np.array([0.9, 0, -0.9]), strict=True):
            box(3.9, y, text.replace("#", str(i)), plots.look(f"{name}-svm")["color"])
            arrow((1.95, middle), (2.95, y))
            arrow((4.85, y), (5.85, y))
    box(6.8, 2.95, "any\nclassifier", "black", height=5.5)
    arrow((7.75, 2.95), (8.4, 2.95))
    ax.text(8.5, 2.95, "fused score", va="center")
    ax.text(2.45, 6.2, "Step 1: one expert at a time", ha="center", weight="bold")
    ax.text(6.8, 6.2, "Step 2: all together", ha="center", weight="bold")
    return figure


def tilts_and_shifts(pki: Fusion) -> pd.DataFrame:
    """Each client's ``tilt`` and ``shift``, in order of tilt.

    The tilt is the angle in degrees of the two scores' weights, w1 + A(j) w3, where q = 0. The
    shift is -sum_i A_i(j) B_i(j) w3_i.
    """
    kinds = [type(source) for source in pki.sources_]
    if kinds != [Original, Margin, FNorm] or len(pki.experts_) != 2:
        raise ValueError("This needs two experts and the sources Original, Margin, FNorm in order.")
    norm = pki.sources_[2]
    clients = norm.learned_[pki.experts_[0]].client.clients.index
    slope, offset = np.transpose(
        [norm.terms(norm.learned_[expert], clients) for expert in pki.experts_], (1, 2, 0)
    )
    w1, _, w3 = pki.rule_.coef_.reshape(2, 3).T
    first, second = (w1 + slope * w3).T
    columns = {"tilt": np.degrees(np.arctan2(second, first)), "shift": -(slope * offset) @ w3}
    return pd.DataFrame(columns, clients).sort_values("tilt", kind="stable")


def surface(fusion: Fusion, client: str) -> Floats:
    """A linear rule's fused score less its threshold at alpha 0.5, for claims to be ``client``.

    Columns follow the first expert's scaled score along ``GRID``, and rows the second's.
    """
    places = fusion.scaling_[0].learned_
    raw = {expert: places[expert].zero + places[expert].unit * GRID for expert in fusion.experts_}
    # A linear rule adds one function of each score, so the grid's diagonal gives all of it.
    terms = fusion.features(pd.DataFrame({"claimed_id": client, **raw})) * fusion.rule_.coef_
    first, second = (part.sum(axis=1) for part in np.hsplit(terms, 2))
    return first + second[:, None] + fusion.rule_.intercept_ - fusion.threshold_at(0.5)


def plane(ax: Axes, pki: Fusion, baseline: Fusion, table: pd.DataFrame, client: str) -> None:
    """One client's accesses and PKI boundary, with the boundary that all clients would share."""
    own = pki.scaling_[0].transform(table[table["claimed_id"] == client])
    for is_client, colour, size in [(False, plots.IMPOSTOR, 2), (True, plots.CLIENT, 6)]:
        points = own.loc[own["is_client"] == is_client, pki.experts_].to_numpy()
        ax.plot(*points.T, "o", color=colour, ms=size)
    height = surface(pki, client)
    ax.contourf(GRID, GRID, height, [0, np.inf], colors=[plots.CLIENT], alpha=0.08)
    ax.contour(GRID, GRID, height, [0], colors="black")
    shared = surface(baseline, client)
    ax.contour(GRID, GRID, shared, [0], colors=EVERYONE["color"], linestyles="--")
    first, second = (f"{expert}, scaled" for expert in pki.experts_)
    ax.set(xlabel=first, ylabel=second, aspect="equal")


def legend(figure: Figure) -> None:
    """The key to ``plane``, above the figure."""
    handles = [
        Line2D([], [], color="black", label="this client's PKI boundary"),
        Line2D([], [], label="orig-svm, for everyone", **EVERYONE),
        Line2D([], [], color=plots.IMPOSTOR, marker="o", ms=3, ls="", label="impostor accesses"),
        Line2D([], [], color=plots.CLIENT, marker="o", ls="", label="client accesses"),
    ]
    figure.legend(handles=handles, loc="outside upper center", ncols=4)


def one_client(course: Course, pki: Fusion, baseline: Fusion) -> Live:
    """Live: a client's boundary, and where its tilt and shift stand among all the clients'."""
    terms = tilts_and_shifts(pki)
    table = course.split.development

    def draw(rank: int, order: str) -> Figure:
        figure, (left, right) = plots.panels(2, size=(10, 4.4))
        client = terms.sort_values(order, kind="stable").index[rank - 1]
        tilt, shift = terms.loc[client]
        plane(left, pki, baseline, table, client)
        left.set(title="The chosen client", xlim=GRID[[0, -1]], ylim=GRID[[0, -1]])
        right.plot(terms["tilt"], terms["shift"], ".", color=plots.NEUTRAL, alpha=0.5)
        right.plot(tilt, shift, "o", color="black", ms=11, mfc="none", mew=2)
        right.set_title(f"All clients; this one has tilt {tilt:.0f}°, shift {shift:.1f}")
        right.set(xlabel=ANGLE_LABEL, ylabel="Shift (fused score)")
        legend(figure)
        return figure

    return Live(
        draw,
        course.label,
        rank=widgets.IntSlider(
            len(terms) // 2 + 1, min=1, max=len(terms), description="Client rank"
        ),
        order=widgets.Dropdown(options=["tilt", "shift"], description="Ranked by"),
    )
