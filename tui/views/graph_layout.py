"""Place a graph's nodes in columns, left to right, and route its edges through the gaps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from statistics import fmean

from engine.core import Cell, Graph, Node


@dataclass(eq=False)
class Stop:
    """A node's box, or the one row by which a long edge passes a column."""

    node: Node | None
    column: int
    incoming: list[tuple["Stop", Cell | None]] = field(default_factory=list)
    top: int = 0

    @property
    def height(self) -> int:
        return max(len(self.node.cells), len(self.incoming)) + 2 if self.node else 1

    @property
    def exit(self) -> int:
        return self.top + 1 if self.node else self.top

    def entries(self) -> list[tuple["Stop", Cell | None, int]]:
        """Each edge enters on a row of its own, in the order of its source, so that they do not cross."""
        ordered = sorted(self.incoming, key=lambda edge: edge[0].exit)
        return [(source, cell, self.exit + at) for at, (source, cell) in enumerate(ordered)]


@dataclass
class Column:
    stops: list[Stop]
    trunks: list[Stop]  # the stops of the column before, in the order in which their edges turn


def layout(graph: Graph) -> list[Column]:
    depths = [0] * len(graph.nodes)
    for edge in sorted(graph.edges, key=lambda edge: edge.end):
        depths[edge.end] = max(depths[edge.end], depths[edge.start] + 1)
    for at in range(len(depths)):  # an input stands just before its first use
        if not depths[at]:
            depths[at] = min((depths[edge.end] for edge in graph.edges if edge.start == at), default=1) - 1
    stops = {(at, depth): Stop(graph.nodes[at], depth) for at, depth in enumerate(depths)}
    for edge in graph.edges:
        for depth in range(depths[edge.start] + 1, depths[edge.end]):
            stops.setdefault((edge.start, depth), Stop(None, depth, [(stops[edge.start, depth - 1], None)]))
        stops[edge.end, depths[edge.end]].incoming.append((stops[edge.start, depths[edge.end] - 1], edge.cell))
    return [_placed([stop for stop in stops.values() if stop.column == at]) for at in range(max(depths) + 1)]


def _placed(stops: list[Stop]) -> Column:
    def level(stop: Stop) -> float:
        return fmean(source.exit for source, _ in stop.incoming) if stop.incoming else float("inf")

    stops.sort(key=level)
    shift = 0
    while True:
        free = shift
        for stop in stops:
            ideal = min((source.exit for source, _ in stop.incoming), default=0) - bool(stop.node)
            stop.top = max(free, ideal)
            free = stop.top + stop.height
        try:
            return Column(stops, _trunks(stops))
        except CycleError:
            shift += 1


def _trunks(stops: Sequence[Stop]) -> list[Stop]:
    """An edge that leaves on a row must turn off it before another edge turns onto it."""
    entries = [entry for stop in stops for entry in stop.entries()]
    sources = list(dict.fromkeys(source for source, _, _ in entries))
    order: TopologicalSorter[Stop] = TopologicalSorter(dict.fromkeys(sources, ()))
    for source, _, row in entries:
        order.add(source, *(other for other in sources if other is not source and other.exit == row))
    return list(order.static_order())
