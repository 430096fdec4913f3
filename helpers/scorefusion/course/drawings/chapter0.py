"""Chapter 0: the path of one access, and a first live figure."""

import ipywidgets as widgets
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.course.page import Course
from scorefusion.scores.table import by_class, experts

STEPS = {
    "face\nexpert": (1.0, 2.2),
    "speech\nexpert": (1.0, 0.6),
    "prior knowledge\n(chapters 2 and 4)": (3.6, 1.4),
    "fusion\n(chapters 3 and 5)": (6.2, 1.4),
    "threshold\n(chapters 1 and 6)": (8.8, 1.4),
}


def pipeline() -> Figure:
    """The path of one access, from two experts to a decision."""
    figure, ax = plots.panels(size=(10, 2.4))
    box = {"boxstyle": "round,pad=0.6", "facecolor": "#F3F3F3", "edgecolor": plots.NEUTRAL}
    face, speech, prior, fusion, threshold = (
        ax.text(x, y, name, ha="center", va="center", bbox=box) for name, (x, y) in STEPS.items()
    )
    accept = ax.text(11, 2.2, "accept", color=plots.CLIENT, va="center", weight="bold")
    reject = ax.text(11, 0.6, "reject", color=plots.IMPOSTOR, va="center", weight="bold")
    links = [(face, prior), (speech, prior), (prior, fusion), (fusion, threshold)]
    for source, target in [*links, (threshold, accept), (threshold, reject)]:
        arrow = {"arrowstyle": "->", "color": plots.NEUTRAL, "shrinkA": 10, "shrinkB": 10}
        ax.annotate("", (0, 0.5), (1, 0.5), xycoords=target, textcoords=source, arrowprops=arrow)
    ax.text(2.0, 2.15, "score $y_1$")
    ax.text(2.0, 0.5, "score $y_2$")
    ax.set(xlim=(0.2, 11.8), ylim=(0, 2.8))
    ax.set_axis_off()
    return figure


def one_expert(course: Course) -> Live:
    """One expert's histograms, with the rare scores made visible on request."""

    def draw(expert: str, logarithmic: bool) -> Figure:
        figure, ax = plots.panels(size=(7, 3.2))
        plots.histograms(ax, *by_class(course.scores, expert))
        ax.set(title=expert, yscale="log" if logarithmic else "linear")
        ax.yaxis.set_major_formatter("{x:g}")
        ax.yaxis.set_label_coords(-0.11, 0.5)
        ax.legend(loc="upper right", bbox_to_anchor=(1, 1.15), ncols=2)
        return figure

    names = experts(course.scores)
    return Live(
        draw,
        course.label,
        expert=widgets.Dropdown(options=names, value=names[1], description="Expert"),
        logarithmic=widgets.Checkbox(False, description="Logarithmic density", indent=False),
    )
