"""Chapter 11: the photographs, the protocol as a grid, and scores under damage."""

from collections.abc import Callable, Mapping

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

import scorefusion as sf
from scorefusion import plots
from scorefusion.course import Course, Live
from scorefusion.scores.table import Floats, experts

USES = {
    "background": "#DDDDDD",
    "enrolment": "#332288",
    "development": "#44AA99",
    "evaluation": "#DDAA33",
}


def photographs(
    course: Course, faults: Mapping[str, Callable[[Floats, float], Floats]] | None = None
) -> Live:
    """One person's photographs, damaged if there are ``faults``. Show it with ``stored=False``."""

    def draw(person: int, fault: str = "", strength: float = 0) -> Figure:
        pictures = course.scores[person]
        if faults:
            pictures = faults[fault](pictures, strength)
        figure, ax = plots.panels(size=(7, 3.1))
        sheet = np.block([list(row) for row in np.split(pictures, 2)])
        ax.imshow(sheet, cmap="gray", vmin=0, vmax=1)
        ax.set_axis_off()
        return figure

    controls = {"person": widgets.IntSlider(0, max=len(course.scores) - 1, description="Person")}
    if faults:
        controls["fault"] = widgets.Dropdown(options=list(faults), description="Fault")
        controls["strength"] = widgets.FloatSlider(1, max=1, step=0.25, description="Strength")
    return Live(draw, course.label, **controls)


def protocol(use: np.ndarray) -> Figure:
    """What each photograph is used for, with the people sorted by their role."""
    codes = pd.Index(list(USES)).get_indexer(pd.Index(use.ravel())).reshape(use.shape)
    codes = codes[np.argsort(codes[:, 0], kind="stable")]
    figure, ax = plots.panels(size=(8, 3))
    colours = ListedColormap(list(USES.values()))
    ax.pcolormesh(codes.T, cmap=colours, vmin=0, vmax=len(USES) - 1, edgecolors="white", lw=0.5)
    roles = ["background\npeople", "clients", "development\nimpostors", "evaluation\nimpostors"]
    present, first, counts = np.unique(codes[:, 0], return_index=True, return_counts=True)
    names = [f"{n} {roles[k]}" for k, n in zip(present, counts, strict=True)]
    ax.set_xticks(first + counts / 2, names, size=8.5)
    ax.set(yticks=[], ylim=(use.shape[1], 0), ylabel="Photographs")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    keys = [Patch(color=colour, label=name) for name, colour in USES.items()]
    ax.legend(handles=keys, ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1))
    return figure


def damage(
    course: Course, clean: pd.DataFrame, damaged: Mapping[tuple[str, float], pd.DataFrame]
) -> Live:
    """Each expert's scores by fault and strength, against its EER threshold on clean probes."""
    names = experts(clean)
    thresholds = {name: sf.eer_threshold(*sf.by_class(clean, name)) for name in names}
    everything = pd.concat([clean, *damaged.values()])
    bins = {name: np.histogram_bin_edges(everything[name], 36) for name in names}

    def draw(fault: str, strength: float) -> Figure:
        figure, axes = plots.panels(len(names), size=(9, 3.3), squeeze=False)
        for ax, name in zip(axes[0], names, strict=True):
            scores = sf.by_class(damaged[fault, strength], name)
            plots.histograms(ax, *scores, bins=bins[name])
            ax.axvline(thresholds[name], color="black", lw=1.2, label="threshold")
            far, frr = sf.far_frr(*scores, thresholds[name])
            title = f"{name}\nFAR {far:.0%}, FRR {frr:.0%}, EER {sf.eer(*scores):.0%}"
            ax.set(title=title, xlim=bins[name][[0, -1]], yticks=[])
            ax.locator_params(axis="x", nbins=4)
        for ax in axes[0, 1:]:
            ax.set_ylabel("")
        axes[0, 0].legend(loc="upper left")
        return figure

    faults, strengths = (list(dict.fromkeys(values)) for values in zip(*damaged, strict=True))
    return Live(
        draw,
        course.label,
        fault=widgets.Dropdown(options=faults, description="Fault"),
        strength=widgets.SelectionSlider(
            options=strengths, value=strengths[len(strengths) // 2], description="Strength"
        ),
    )
