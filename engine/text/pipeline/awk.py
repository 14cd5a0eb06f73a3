"""awk: fields, conditions, print, variables and arithmetic."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from engine.errors import InputError, counted, quoted
from engine.text.pipeline.awk_syntax import ASSIGNMENTS, RECORD, Node, Rule, read_program
from engine.text.pipeline.columns import called
from engine.text.pipeline.patterns import read_pattern
from engine.text.pipeline.tool import MOST_BYTES, Call, Output, Tool, joined, too_long, unescaped, unsupported


class Field(bytes):
    """Text from the input. It compares as a number if it looks like one."""


Value: TypeAlias = float | bytes | None  # None: never set, so both 0 and ""

_NUMBER = re.compile(rb"[ \t]*([-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)[ \t]*")
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": lambda x, y: math.copysign(abs(x) % abs(y), x),
}
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def _number(value: Value) -> float:
    if isinstance(value, bytes):
        return float(found[1]) if (found := _NUMBER.match(value)) else 0.0
    return value or 0.0


def _whole(value: Value) -> int:
    return int(number) if abs(number := _number(value)) < 1e15 else 10**15


def _text(value: Value) -> bytes:
    if isinstance(value, float):
        return b"%d" % value if value.is_integer() else b"%.6g" % value
    return value or b""


def _is_numeric(value: Value) -> bool:
    return not isinstance(value, bytes) or (isinstance(value, Field) and bool(_NUMBER.fullmatch(value)))


def _is_true(value: Value) -> bool:
    return bool(_number(value) if _is_numeric(value) else value)


def _function(name: str, first: Value, *rest: Value) -> Value:
    if name == "substr":
        start = max(_whole(rest[0]) - 1, 0)
        return _text(first)[start : start + max(_whole(rest[1]), 0) if rest[1:] else None]
    if name in ("int", "length"):
        return math.modf(_number(first))[1] if name == "int" else float(len(_text(first)))
    return _text(first).upper() if name == "toupper" else _text(first).lower()


def _is_fixed(node: Node) -> bool:
    """Whether its value depends on the line alone."""
    is_own = node.kind == "variable" and node.text not in ("NF", "NR")
    return not is_own and all(map(_is_fixed, node.parts))


class _Machine:
    def __init__(self, call: Call) -> None:
        self.call, self.at = call, -1
        self.variables: dict[tuple[str, bytes | None], Value] = {("FS", None): b" ", ("OFS", None): b" "}
        if call.has("F"):
            self.variables["FS", None] = unescaped(call.value("F"))
        for name, sign, value in (text.partition("=") for text in call.values("v")):
            if not (sign and name.isidentifier()):
                raise InputError(f"-v needs NAME=VALUE, but has {quoted(name)}.")
            self.variables[name, None] = Field(unescaped(value))
        self.printed: list[tuple[int | None, bytes]] = []  # with the line that was being read
        self.is_reading, self.size = False, 0
        self.fields: list[list[bytes]] = []
        self._matches: dict[tuple[Node, str], list[bool]] = {}

    def run(self, rules: Sequence[Rule]) -> None:
        def those(*kinds: str) -> list[Rule]:
            return [rule for rule in rules if rule.when and rule.when.kind in kinds]

        for rule in those("BEGIN"):
            self.value(rule.action)
        self.separator = _text(self.variables["FS", None])
        self.fields, self.is_reading = self._split(self.separator), True
        main = [rule for rule in rules if rule not in those("BEGIN", "END")]
        for at in range(len(self.fields)):
            self.at = at
            for when, action in main:
                if when is None or _is_true(self.value(when)):
                    self.value(action)
        self.is_reading = False
        for rule in those("END"):
            self.value(rule.action)

    def _split(self, mark: bytes) -> list[list[bytes]]:
        lines, meter = self.call.lines, self.call.meter
        if not mark:
            raise unsupported("An empty field separator")
        meter.spend(len(lines), 4 * sum(map(len, lines)))
        if len(mark) == 1:
            return [line.split(None if mark == b" " else mark) if line else [] for line in lines]
        every = read_pattern([mark.decode(errors="replace")], "extended", escapes=True).find_all(lines, meter)
        edges = ([0, *(at for x in found if x.end > x.start for at in x[:2]), None] for found in every)
        return [
            [line[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)] if line else []
            for line, ends in zip(lines, edges, strict=True)
        ]

    def _field(self, number: int) -> bytes:
        if number < 0:
            raise InputError(f"line {self.at + 1:,} has no field {number}.")
        if self.at < 0 or number > len(self.fields[self.at]):
            return b""
        return Field(self.fields[self.at][number - 1] if number else self.call.lines[self.at])

    def _matched(self, subject: Node, pattern: Node) -> bool:
        """All lines go to the pattern at once, the first time that it is needed."""
        if (subject, pattern.text) not in self._matches:
            if pattern.kind not in ("regex", "string") or not _is_fixed(subject) or self.at < 0:
                raise unsupported("Matching anything but a part of the line against a written pattern")
            now, texts = self.at, []
            for at in range(len(self.fields)):
                self.at = at
                texts.append(_text(self.value(subject)))
            self.at = now
            typed = pattern.text if pattern.kind == "regex" else unescaped(pattern.text).decode(errors="replace")
            found = read_pattern([typed], "extended", escapes=True).search(texts, self.call.meter)
            self._matches[subject, pattern.text] = found
        return self._matches[subject, pattern.text][self.at]

    def _place(self, variable: Node) -> tuple[str, bytes | None]:
        return variable.text, _text(self.value(variable.parts[0])) if variable.parts else None

    def _assign(self, variable: Node, sign: str, value: Value) -> tuple[Value, Value]:
        """Its old value and its new one."""
        if variable.text == "FS" and self.is_reading:
            raise unsupported("Changing FS after BEGIN", "Use -F.")
        old = self.variables.get(place := self._place(variable))
        self.variables[place] = self._computed(sign, old, value) if sign else value
        return old, self.variables[place]

    def _computed(self, sign: str, left: Value, right: Value) -> float:
        if sign in "/%" and not _number(right):
            raise InputError(f"it divides by zero at line {self.at + 1:,}.")
        return _ARITHMETIC[sign](_number(left), _number(right))

    def value(self, node: Node) -> Value:
        value = self._value(*node)
        self.call.meter.spend(2, len(value) if isinstance(value, bytes) else 0)
        return value

    def _value(self, kind: str, parts: tuple[Node, ...], text: str) -> Value:
        match kind:
            case "number":
                return float(text)
            case "$":
                return self._field(_whole(self.value(parts[0])))
            case "string":
                return unescaped(re.sub(r'(\\\\)|\\(["/])', r"\1\2", text))
            case "variable" if text == "NR":
                return float(self.at + 1)
            case "variable" if text == "NF":
                return float(len(self.fields[self.at]) if self.at >= 0 else 0)
            case "variable":
                return self.variables.get(self._place(Node(kind, parts, text)))
            case "regex":
                return float(self._matched(RECORD, Node(kind, parts, text)))
            case "~" | "!~":
                return float(self._matched(*parts) == (kind == "~"))
            case "&&" | "||":
                return float((all if kind == "&&" else any)(_is_true(self.value(part)) for part in parts))
            case "if":
                return self.value(parts[1]) if _is_true(self.value(parts[0])) else None
            case "after":
                return _number(self._assign(parts[0], text[0], 1.0)[0])
            case _ if kind in ASSIGNMENTS:
                return self._assign(parts[0], kind[:-1], self.value(parts[1]))[1]
        return self._applied(kind, text, [self.value(part) for part in parts])

    def _applied(self, kind: str, text: str, values: Sequence[Value]) -> Value:
        if kind == "print":
            gap = _text(self.variables["OFS", None])
            line = joined(map(_text, values), gap).removesuffix(gap)
            self.size += len(line) + 1
            if self.size > MOST_BYTES:
                raise too_long()
            self.printed.append((self.at if self.is_reading else None, line))
        elif kind == "join":
            return joined(map(_text, values), b"")
        elif kind == "function":
            return _function(text, *values)
        elif kind == "unary":
            return float(not _is_true(values[0])) if text == "!" else self._computed(text, 0.0, values[0])
        elif kind in _COMPARISONS:
            read = _number if all(map(_is_numeric, values)) else _text
            return float(_COMPARISONS[kind](*map(read, values)))
        elif kind in _ARITHMETIC:
            return self._computed(kind, *values)
        return None


def awk(call: Call) -> Output:
    machine = _Machine(call)
    machine.run(read_program(call.operands[0]))
    where = "runs of blanks" if machine.separator == b" " else f"each {called(machine.separator)}"

    def why(n: int) -> tuple[str, Sequence[int]]:
        rest = iter(machine.printed)
        while n >= 0:
            at, text = next(rest)
            n -= text.count(b"\n") + 1
        if at is None:
            return "Printed by BEGIN or END, which run before and after all the lines", []
        fields = machine.fields[at]
        first = ", ".join(f"${k} = {quoted(x.decode(errors='replace'), 12)}" for k, x in enumerate(fields[:4], 1))
        return f"Line {at + 1:,} has {counted(len(fields), 'field')}{': ' * bool(fields)}{first}", [at]

    return Output(joined(text for _, text in machine.printed), f"splits each line at {where} and runs its program", why)


TOOLS = {
    "awk": Tool(
        awk,
        "run a program on fields",
        {"F": "fields end at '{}'", "v": "set {}"},
        operands=["a program"],
        flags_first=True,
    )
}
