"""A plot view, drawn by textual-plot. Its labels read markup, so titles and legends stay on the paper."""

import math

from textual_plot import HiResMode, PlotWidget

from tui.frame import Plotted

_COLOURS = ["green", "yellow", "magenta", "red", "blue"]


class Chart(PlotWidget, can_focus=False):
    DEFAULT_CSS = "Chart > .plot--axis, Chart > .plot--tick { color: ansi_bright_black; text-style: none; }"

    def __init__(self, content: Plotted) -> None:
        super().__init__(allow_pan_and_zoom=False)
        self.content = content

    def on_mount(self) -> None:
        self.margin_top, self.margin_bottom, self.margin_left = 0, 1, 6
        self.call_after_refresh(lambda: self.show(self.content))  # the base class clears the plot as it mounts

    def show(self, content: Plotted) -> None:
        self.content, plot = content, content.plot
        self.clear()
        drawn = [series for series in plot.series(content.step) if series.points]
        for number, series in enumerate(drawn):
            x, y = zip(*series.points, strict=True)
            before = sum((other.mark == "line") == (series.mark == "line") for other in drawn[:number])
            if series.mark == "line":
                self.plot(x, y, line_style=["cyan", *_COLOURS][before % 6], hires_mode=HiResMode.BRAILLE)
            else:
                self.scatter(x, y, marker=series.mark, marker_style=f"bold {_COLOURS[before % 5]}")
        self.set_xlimits(*plot.x_limits)
        self.set_ylimits(*plot.y_limits)
        self.set_xticks(_ticks(*plot.x_limits))
        self.set_yticks(_ticks(*plot.y_limits))


def _ticks(low: float, high: float) -> list[float]:
    """A few round values. The widget's own are too many for a plot this small."""
    unit = 10 ** math.floor(math.log10((high - low) / 5 or 1))
    spacing = next(unit * size for size in (1, 2, 5, 10) if unit * size * 5 >= high - low)
    return [at * spacing for at in range(math.ceil(low / spacing), math.floor(high / spacing) + 1)]
