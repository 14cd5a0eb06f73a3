"""Check a trace against itself: every rule gives its cell, and no step reads ahead."""

from collections.abc import Iterator

from engine.core.explain import explain
from engine.core.expr import Cell, evaluate, sources
from engine.core.names import find
from engine.core.numbers import close, show
from engine.core.trace import Trace


def audit(trace: Trace) -> list[str]:
    """Every fault found. It visits each cell, so it suits problems of hand size."""
    faults = [fault for table in trace.tables.values() for cell in table.cells() for fault in _faults(trace, cell)]
    shown = {table for view in trace.views for table in view.tables}
    if len(shown) != len(trace.tables):
        faults.append("two tables share a name")
    if len({slip.id for slip in trace.slips}) != len(trace.slips):
        faults.append("two slips share an id")
    for number, step in enumerate(trace.steps):
        if step.focus.table not in shown or trace.step_of(step.focus) > number:
            faults.append(f"step {number + 1} puts the cursor on {step.focus.name}, which does not show")
    return faults


def _faults(trace: Trace, cell: Cell) -> Iterator[str]:
    if [other.value for other in find(trace, cell.name)] != [cell.value] and find(trace, cell.name) != [cell]:
        yield f"the name {cell.name} leads to another cell"
    if (tree := cell.tree) is None:
        return
    again = evaluate(tree)
    if not close(again, cell.value, relative=1e-7, absolute=0 if cell.table.logs else 1e-9):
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
