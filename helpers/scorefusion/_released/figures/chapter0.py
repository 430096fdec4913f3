"""What copies of the released chapter 0 draw with."""

from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.drawings.chapter0 import (  # noqa: F401
    STEPS,
    one_expert,
    pipeline,
)
from scorefusion.course.page import Course
from scorefusion.scores.table import by_class, experts


def all_experts(course: Course) -> Figure:
    """Both classes' histograms for each of the eight experts."""
    figure, axes = plots.panels(4, 2, size=(10, 4.8))
    for ax, name in zip(axes.flat, experts(course.scores), strict=True):
        plots.histograms(ax, *by_class(course.scores, name), bins=40)
        ax.set(title=name, ylabel="", yticks=[])
    figure.supylabel("Density within the class", size=10)
    axes[0, 0].legend(loc="upper center")
    return figure
