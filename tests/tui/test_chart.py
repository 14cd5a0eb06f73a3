"""The plot widget, when keys arrive faster than the screen is drawn."""

import asyncio

from textual.app import App

from engine.core import Plot, Series
from tui.frame import Plotted
from tui.widgets.chart import Chart


def test_a_chart_draws_only_while_it_is_on_screen():
    drawn = []

    def series(step):
        drawn.append(step)
        return [Series("", [(0.5, 0.5)], "●", ["word"])]

    plot = Plot("map", series, "x", "y", (0, 1), (0, 1))

    async def hurry():
        async with App().run_test() as pilot:
            chart = Chart(Plotted(plot, 0))
            mounting = pilot.app.mount(chart)
            chart.show(Plotted(plot, 1))
            await mounting
            await pilot.pause()
            await chart.remove()
            chart.show(Plotted(plot, 2))

    asyncio.run(hurry())
    assert set(drawn) == {1}
