"""A run as JSON."""

from itertools import islice
from typing import Any

from engine.catalog import Run
from engine.conventions import conventions
from engine.core import Cell, Step, Table
from engine.core.explain import explain
from engine.core.numbers import strict

MOST_TABLE_CELLS = 100_000  # a larger table is listed with its axes, and null for its values
MOST_WORKED_CELLS = 24  # of one step


def run_as_data(run: Run, *, steps: bool) -> dict[str, Any]:
    trace = run.trace
    data: dict[str, Any] = {"algorithm": run.algorithm, "input": run.problem.model_dump(mode="json")}
    data |= {"result": trace.result, "givens": list(trace.givens)}
    data["conventions"] = [
        {"id": each.id, "about": each.about, "key": each.key or None, "value": each.value, "options": each.options}
        for each in conventions(run)
    ]
    if steps:
        data |= {"tables": list(map(table_as_data, trace.tables.values())), "steps": list(map(_step, trace.steps))}
    return data


def table_as_data(table: Table) -> dict[str, Any]:
    def values(*index: int) -> Any:
        if len(index) == len(table.axes):
            return strict(table.raw_at(index))
        return [values(*index, at) for at in range(len(table.axes[len(index)]))]

    return {
        "name": table.name,
        "about": table.about.format(*(f"<{axis.name}>" for axis in table.axes)),
        "given": table.rule is None,
        "axes": [{"name": axis.name, "labels": list(axis.labels)} for axis in table.axes],
        "values": values() if table.size <= MOST_TABLE_CELLS else None,
    }


def _step(step: Step) -> dict[str, Any]:
    return {"caption": step.caption, "cells": list(map(cell_as_data, islice(step.cells(), MOST_WORKED_CELLS)))}


def cell_as_data(cell: Cell) -> dict[str, Any]:
    return {"name": cell.name, "value": strict(cell.raw), "working": str(explain(cell))}
