import ipywidgets as widgets
import matplotlib
import pytest
from hypothesis import settings

from scorefusion import datasets, plots
from scorefusion.course import Course
from scorefusion.datasets import simulator

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")
matplotlib.use("agg")
matplotlib.rcParams.update(plots.RC)


@pytest.fixture(scope="session")
def course():
    """What `start()` gives a chapter, on a small simulation."""
    return Course(simulator.Population(40).draw(3, 9), datasets.SIMULATED)


@pytest.fixture
def move_to_extremes():
    """Take each control of a live figure to both ends, then all together; the picture must move."""

    def ends(control):
        if isinstance(control, widgets.SelectMultiple):
            return (), tuple(control._options_values)
        if hasattr(control, "options"):
            return control._options_values[0], control._options_values[-1]
        if isinstance(control, widgets.FloatLogSlider):
            return control.base**control.min, control.base**control.max
        return (control.min, control.max) if hasattr(control, "min") else (False, True)

    def move(live):
        def set_values(values):
            # Drawn directly, because ipywidgets would only log what a callback raises.
            for name, value in values.items():
                live.controls[name].unobserve(live.redraw, "value")
                live.controls[name].value = value
                live.controls[name].observe(live.redraw, "value")
            live.redraw()
            return bytes(live.image.value)

        initial = {name: control.value for name, control in live.controls.items()}
        extremes = {name: ends(control) for name, control in live.controls.items()}
        for name, values in extremes.items():
            low, high = (set_values({**initial, name: value}) for value in values)
            assert low != high, f"{name} changes nothing"
        if len(extremes) > 1:
            for end in (0, 1):
                set_values({name: values[end] for name, values in extremes.items()})

    return move
