"""Place a graph's nodes in columns, left to right, and route its edges through the gaps.

Arrows that leave one node share a wire until they part. An edge without an arrow has a wire to itself,
since a fork in it would seem to join the two far ends.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice, pairwise, permutations
from statistics import fmean

from engine.core import Edge, Graph, Node

MOST_EDGES_SEARCHED = 20  # a graph up to this size is laid out in several ways, and the clearest is taken
MOST_ORDERS = 24


@dataclass(eq=False)
class Outlet:
    """Where a wire leaves a stop."""

    stop: Stop
    edge: Edge  # the first that uses it

    @property
    def row(self) -> int:
        return self.stop.first_row + self.stop.outlets.index(self)


@dataclass(eq=False)
class Stop:
    """A node's box, or the one row by which a long edge passes a column."""

    node: Node | None
    column: int
    number: int = -1  # the node's position in the graph
    incoming: list[tuple[Outlet, Edge]] = field(default_factory=list)
    outlets: list[Outlet] = field(default_factory=list)
    top: int = 0

    @property
    def height(self) -> int:
        return max(len(self.node.cells), len(self.incoming), len(self.outlets)) + 2 if self.node else 1

    @property
    def first_row(self) -> int:
        return self.top + 1 if self.node else self.top

    def entries(self) -> list[tuple[Outlet, Edge, int]]:
        """Each edge enters on a row of its own, in the order of its source, so that they do not cross."""
        ordered = sorted(self.incoming, key=lambda entry: entry[0].row)
        return [(outlet, edge, self.first_row + at) for at, (outlet, edge) in enumerate(ordered)]


@dataclass
class Column:
    stops: list[Stop]
    trunks: list[Outlet]  # the wires from the column before that change row, in the order in which they turn

    @property
    def ends_in_a_crossing(self) -> bool:
        """Whether a wire passes behind the last trunk. It must show again beyond it, or it seems to start there."""
        entries = [entry for stop in self.stops for entry in stop.entries()]
        own = [end for outlet, _, row in entries if outlet in self.trunks[-1:] for end in (outlet.row, row)]
        return bool(own) and any(min(own) < row < max(own) and row not in own for _, _, row in entries)


def layout(graph: Graph) -> list[Column]:
    everyone = range(len(graph.nodes))
    tries = MOST_ORDERS if len(graph.edges) <= MOST_EDGES_SEARCHED else 1
    if graph.directed:
        fed = sorted({edge.end for edge in graph.edges})
        orders = ([*inputs, *fed] for inputs in permutations(at for at in everyone if at not in fed))
        return min((_in_columns(graph, order) for order in islice(orders, tries)), key=_crossings)
    widest = 4 if any(edge.cell for edge in graph.edges) else 6  # about what 80 characters hold

    def clutter(columns: list[Column]) -> tuple[int, ...]:
        stops = [stop for column in columns for stop in column.stops]
        height = max(stop.top + stop.height for stop in stops)
        return (
            max(len(columns), widest),
            _crossings(columns),
            height,
            sum(len(column.trunks) for column in columns),
        )

    return min((_in_columns(graph, _spreading_from(start, graph)) for start in everyone[:tries]), key=clutter)


def _spreading_from(start: int, graph: Graph) -> list[int]:
    """The nodes in breadth-first order, one connected part after another."""
    order = [start]
    for at in range(len(graph.nodes)):
        if at == len(order):
            order.append(min(set(range(len(graph.nodes))) - set(order)))
        touching = {end for edge in graph.edges if order[at] in edge[:2] for end in (edge.start, edge.end)}
        order += sorted(touching - set(order))
    return order


def _crossings(columns: Sequence[Column]) -> int:
    gaps = ([(outlet.row, row) for stop in column.stops for outlet, _, row in stop.entries()] for column in columns)
    return sum((one[0] - other[0]) * (one[1] - other[1]) < 0 for wires in gaps for one, other in combinations(wires, 2))


def _in_columns(graph: Graph, order: Sequence[int]) -> list[Column]:
    """Every edge runs from the end that is earlier in `order` to the later."""
    edges = [e if order.index(e.start) < order.index(e.end) else Edge(e.end, e.start, e.cell) for e in graph.edges]
    depths = [0] * len(order)
    for edge in sorted(edges, key=lambda edge: order.index(edge.end)):
        depths[edge.end] = max(depths[edge.end], depths[edge.start] + 1)
    for at in order:  # an input stands just before its first use
        if not depths[at]:
            depths[at] = min((depths[edge.end] for edge in edges if edge.start == at), default=1) - 1
    boxes = [Stop(graph.nodes[at], depth, at) for at, depth in enumerate(depths)]
    passing: dict[tuple[int, int], Stop] = {}

    def join(source: Stop, target: Stop, edge: Edge) -> None:
        if not (graph.directed and source.outlets):
            source.outlets.append(Outlet(source, edge))
        target.incoming.append((source.outlets[-1], edge))

    for number, edge in enumerate(edges):
        source, wire = boxes[edge.start], edge.start if graph.directed else number
        for depth in range(depths[edge.start] + 1, depths[edge.end]):
            if (wire, depth) not in passing:
                join(source, passing.setdefault((wire, depth), Stop(None, depth)), edge)
            source = passing[wire, depth]
        join(source, boxes[edge.end], edge)
    stops = [*(boxes[at] for at in order), *passing.values()]
    columns = [_placed([stop for stop in stops if stop.column == at]) for at in range(max(depths) + 1)]
    for column, following in reversed(list(pairwise(columns))):
        _straighten(column, following)
    return columns


def _straighten(column: Column, following: Column) -> None:
    """Lower each passing wire to the row on which it goes on, if that is free: it then bends once, not twice."""
    goes_on = {outlet.stop: row for stop in following.stops for outlet, _, row in stop.entries()}
    floor = float("inf")
    for stop in reversed(column.stops):
        if stop.node is None and (before := stop.top) < goes_on[stop] < floor:
            stop.top = goes_on[stop]
            into, onward = _trunks(column.stops), _trunks(following.stops)
            if into is None or onward is None:
                stop.top = before
            else:
                column.trunks, following.trunks = into, onward
        floor = stop.top


def _placed(stops: list[Stop]) -> Column:
    def level(stop: Stop) -> float:
        return fmean(outlet.stop.first_row for outlet, _ in stop.incoming) if stop.incoming else float("inf")

    stops.sort(key=level)
    leads_to = {outlet: at for at, stop in enumerate(stops) for outlet, _ in stop.incoming}
    for source in {outlet.stop for outlet in leads_to}:
        source.outlets.sort(key=leads_to.__getitem__)
    shift = 0
    while True:
        free = shift
        for stop in stops:
            ideal = min((outlet.row for outlet, _ in stop.incoming), default=0) - bool(stop.node)
            stop.top = max(free, ideal)
            free = stop.top + stop.height
        if (trunks := _trunks(stops)) is not None:
            return Column(stops, trunks)
        shift += 1


def _trunks(stops: Sequence[Stop]) -> list[Outlet] | None:
    """A wire that leaves on a row must turn off it before another turns onto it. None if no order does that."""
    onto: dict[Outlet, list[int]] = {}
    for outlet, _, row in (entry for stop in stops for entry in stop.entries()):
        if row != outlet.row:
            onto.setdefault(outlet, []).append(row)
    # Of wires that go down the lowest turns first, and of those that go up the highest: then they nest.
    ranked = sorted(onto, key=lambda outlet: -outlet.row if max(onto[outlet]) > outlet.row else outlet.row)
    waiting, order = {outlet.row: outlet for outlet in ranked}, []
    while waiting:
        ready = next((row for row, outlet in waiting.items() if waiting.keys().isdisjoint(onto[outlet])), None)
        if ready is None:
            return None
        order.append(waiting.pop(ready))
    return order
