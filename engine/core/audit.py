"""Check a trace against itself: every rule gives its cell, and no step reads ahead."""

from collections.abc import Iterable, Iterator

from engine.core.explain import explain
from engine.core.expr import Cell, evaluate, sources
from engine.core.names import find
from engine.core.numbers import close, show
from engine.core.trace import Trace


def audit(trace: Trace, cells: Iterable[Cell] | None = None, *, slack: float = 0.0) -> list[str]:
    """Every fault found. It visits each cell, so for a problem past hand size name a sample of `cells`.

    `slack` is a further error to allow, relative or absolute, where the kernel computes in single precision.
    """
    if cells is None:
        cells = (cell for table in trace.tables.values() for cell in table.cells())
    faults = [fault for cell in cells for fault in _faults(trace, cell, slack)]
    shown = {table for view in trace.views for table in view.tables}
    if len(shown) != len(trace.tables):
        faults.append("two tables share a name")
    if len({slip.id for slip in trace.slips}) != len(trace.slips):
        faults.append("two slips share an id")
    for number, step in enumerate(trace.steps):
        if step.focus.table not in shown or trace.step_of(step.focus) > number:
            faults.append(f"step {number + 1} puts the cursor on {step.focus.name}, which does not show")
    return faults


def _faults(trace: Trace, cell: Cell, slack: float) -> Iterator[str]:
    if [other.value for other in find(trace, cell.name)] != [cell.value] and find(trace, cell.name) != [cell]:
        yield f"the name {cell.name} leads to another cell"
    if (tree := cell.tree) is None:
        return
    again = evaluate(tree)
    if not close(again, cell.value, relative=1e-7 + slack, absolute=0 if cell.table.logs else 1e-9 + slack):
        yield f"{cell.name} is {show(cell.value, 10)}, but its rule gives {show(again, 10)}: {explain(cell)}"
    step = trace.step_of(cell)
    if step == len(trace.steps):
        yield f"no step reveals {cell.name}"
    for source in sources(tree):
        if trace.tables.get(source.table.name) is not source.table:
            yield f"{cell.name} reads {source.name}, which no view shows"
        elif source.value is None:
            yield f"{cell.name} reads {source.name}, which is blank"
        elif trace.step_of(source) > step:
            yield f"{cell.name} reads {source.name}, which is still hidden"
