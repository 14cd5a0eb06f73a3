"""What the tutor is measured against: an empty Textual app, and a stepper built on DataTable.

python -m benchmarks.peers [PROBLEM.json]
"""

import sys

from textual.app import App, ComposeResult
from textual.widgets import Static


class Empty(App[None]):
    def compose(self) -> ComposeResult:
        yield Static("ready")


def stepper(path: str) -> App[None]:
    """The same Viterbi step: a cell appears, the cursor moves to it, its sources light up, its working shows."""
    import json
    from pathlib import Path

    from rich.text import Text
    from textual.coordinate import Coordinate
    from textual.widgets import DataTable

    from engine import catalog
    from engine.core import Cell
    from engine.core.explain import explain

    trace = catalog.run("viterbi", json.loads(Path(path).read_text())).trace
    trellis = trace.tables["v"]
    times, states = trellis.axes

    class Stepper(App[None]):
        BINDINGS = (("space", "step"),)
        step = 0
        lit: tuple[Cell, ...] = ()

        def compose(self) -> ComposeResult:
            self.table, self.working = DataTable[Text](), Static("ready", markup=False)
            self.table.add_columns(*(times.caption(t).ljust(10) for t in range(len(times))))
            for label in states.labels:
                self.table.add_row(*[Text("·")] * len(times), label=label)
            yield from (self.table, self.working)

        def action_step(self) -> None:
            self.step += 1
            cell = trace.steps[self.step].focus
            told = explain(cell)
            sources = tuple(source for source in told.sources if source.table is trellis)
            for each in ({*self.lit} ^ {*sources}) | {cell}:
                text = Text(f"{each}", "yellow" if each in sources else "")
                self.table.update_cell_at(Coordinate(*each.index[::-1]), text)
            self.lit = sources
            self.table.move_cursor(row=cell.index[1], column=cell.index[0])
            self.working.update(str(told))

    return Stepper()


if __name__ == "__main__":
    (stepper(sys.argv[1]) if sys.argv[1:] else Empty()).run()
