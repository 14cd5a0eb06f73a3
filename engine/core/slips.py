"""Students' typical mistakes, each as a small change to the right computation."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal, TypeAlias

from engine.core.expr import Call, Cell, Expr, Over, call, transform
from engine.core.table import Table

Rewrite: TypeAlias = Callable[[Cell, Expr], Expr]

NATURAL_LOGS = "Logs are natural."


@dataclass(frozen=True)
class Slip:
    """`change` rewrites cells' trees, or holds input keys under which to run the problem again.

    Progress records keep the id, so it never changes. A convention is not a mistake
    elsewhere, only in this problem.
    """

    id: str
    message: str
    change: Rewrite | Mapping[str, Any]
    kind: Literal["slip", "convention"] = "slip"
    _: KW_ONLY
    switch: Mapping[str, Any] = field(default_factory=dict)  # the input key that selects a convention's rewrite
    used: str = ""  # where no choice among the keys says so: a sentence that states this problem's convention


def in_trees(within: tuple[Table, ...], change: Callable[[Expr], Expr]) -> Rewrite:
    """Pass every node through `change`, in the cells of these tables (none named: of all)."""
    return lambda cell, tree: transform(tree, change) if not within or cell.table in within else tree


def instead(table: Table, rule: Callable[..., Expr]) -> Rewrite:
    """Compute a table by another rule."""
    return lambda cell, tree: rule(*cell.index) if cell.table is table else tree


def swap(old: str, new: str, *within: Table) -> Rewrite:
    """Use one operation in place of another."""
    return in_trees(
        within, lambda n: replace(n, operation=new) if isinstance(n, Call | Over) and n.operation == old else n
    )


def other_bases(*within: Table) -> list[Slip]:
    """For tables that take natural logs."""
    message = "That is right with logs to base {}. Here they are natural logs."
    return [
        Slip(f"log-base-{n}", message.format(n), swap("ln", f"log{n}", *within), "convention", used=NATURAL_LOGS)
        for n in (2, 10)
    ]


def skip(operation: str, *within: Table) -> Rewrite:
    """Leave out an operation, keeping its first operand."""
    return in_trees(within, lambda n: n.operands[0] if isinstance(n, Call) and n.operation == operation else n)


def forget(table: Table, *within: Table) -> Rewrite:
    """Leave a table's cells out of the products and sums that they stand in."""

    def without(node: Expr) -> Expr:
        if not (isinstance(node, Call) and node.operation in ("product", "sum")):
            return node
        return call(node.operation, *(x for x in node.operands if not (isinstance(x, Cell) and x.table is table)))

    return in_trees(within, without)


def misread(table: Table, other: Callable[..., Expr], *within: Table) -> Rewrite:
    """Read `other(*position)` wherever a cell of the table is due."""
    return in_trees(within, lambda n: other(*n.index) if isinstance(n, Cell) and n.table is table else n)


def together(*rewrites: Rewrite) -> Rewrite:
    def rewrite(cell: Cell, tree: Expr) -> Expr:
        for each in rewrites:
            tree = each(cell, tree)
        return tree

    return rewrite
