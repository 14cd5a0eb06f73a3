"""Read an awk program into rules. There are no loops or functions of one's own, so every program ends."""

import re
from typing import NamedTuple

from engine.errors import InputError, quoted
from engine.text.pipeline.tool import unsupported

MOST_TOKENS = 200
DEEPEST = 40
FUNCTIONS = {"length": (1,), "tolower": (1,), "toupper": (1,), "substr": (2, 3), "int": (1,)}  # how many arguments
ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=")

_TOKEN = re.compile(
    r'[ \t]*(?:#.*)?("(?:\\.|[^\\"\n])*"|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|[A-Za-z_][A-Za-z_0-9]*'
    r"|\+\+|--|&&|\|\||!~|[-+*/<>=!]=|[\s\S]|$)"
)
_REGEX = re.compile(r"[ \t]*(/(?:\\.|[^\\/\n])*/)")
_OPERAND = re.compile(r'[\w"$(]|\.[0-9]')
_BINDING = {
    **dict.fromkeys(ASSIGNMENTS, 1),
    "||": 2,
    "&&": 3,
    "~": 4,
    "!~": 4,
    **dict.fromkeys(("<", "<=", "==", "!=", ">=", ">"), 5),
    "join": 6,
    "+": 7,
    "-": 7,
    "*": 8,
    "/": 8,
    "%": 8,
}
_UNARY = 9
_REFUSED = re.compile(
    "for|while|do|in|else|function|getline|printf|sprintf|system|next|exit|delete|split|g?sub|match|index"
    r"|RS|ORS|FNR|FILENAME|ENVIRON|[?^|]"
)


class Node(NamedTuple):
    kind: str
    parts: tuple["Node", ...] = ()
    text: str = ""


class Rule(NamedTuple):
    when: Node | None
    action: Node


RECORD = Node("$", (Node("number", text="0"),))


def _tokens(program: str) -> list[str]:
    tokens: list[str] = []
    at = 0
    while at < len(program):
        divides = bool(tokens) and tokens[-1] != "print" and bool(re.search(r'[\w")\]]$', tokens[-1]))
        found = (not divides and _REGEX.match(program, at)) or _TOKEN.match(program, at)
        assert found
        if _REFUSED.fullmatch(found[1]):
            raise unsupported(f"awk's {found[1]}")
        tokens += filter(None, [found[1].replace("\n", ";")])
        at = found.end()
    if len(tokens) > MOST_TOKENS:
        raise InputError(f"the program has more than {MOST_TOKENS} words and signs.")
    return tokens


def read_program(program: str) -> list[Rule]:
    return _Parser(_tokens(program)).rules()


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens, self.depth = tokens[::-1], 0

    @property
    def next(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def _takes(self, *options: str) -> str:
        return self.tokens.pop() if self.next in options else ""

    def _fault(self, wanted: str) -> InputError:
        return InputError(f"the program needs {wanted} {f'before {quoted(self.next)}' if self.next else 'at its end'}.")

    def _expect(self, token: str) -> None:
        if not self._takes(token):
            raise self._fault(token)

    def rules(self) -> list[Rule]:
        rules = []
        while self.tokens:
            if not self._takes(";"):
                special = self._takes("BEGIN", "END")
                when = Node(special) if special else None if self.next == "{" else self._expression()
                if self.next == ",":
                    raise unsupported("A range of patterns")
                if self.next != "{" and (special or self.next not in ("", ";")):
                    raise self._fault("{")
                rules.append(Rule(when, self._statement() if self.next == "{" else Node("print", (RECORD,))))
        return rules

    def _statement(self) -> Node:
        if self._takes("{"):
            statements = []
            while not self._takes("}"):
                if not self.tokens:
                    raise self._fault("}")
                if not self._takes(";"):
                    statements.append(self._statement())
            return Node("block", tuple(statements))
        if self._takes("if"):
            self._expect("(")
            return Node("if", (self._closed(")"), self._statement()))
        if self._takes("print"):
            statement = Node("print", (RECORD,) if self.next in (";", "}") else self._list(is_printing=True))
        else:
            statement = self._expression()
        if self.next == ">":
            raise unsupported("Printing to a file from awk", "Put > after the closing quote.")
        if self.next not in (";", "}"):
            raise self._fault("; or }")
        return statement

    def _list(self, *, is_printing: bool = False) -> tuple[Node, ...]:
        items = [self._expression(is_printing=is_printing)]
        while self._takes(","):
            items.append(self._expression(is_printing=is_printing))
        return tuple(items)

    def _closed(self, closer: str) -> Node:
        inner = self._expression()
        self._expect(closer)
        return inner

    def _expression(self, above: int = 0, *, is_printing: bool = False) -> Node:
        """Two operands side by side are joined as text."""
        left = self._operand()
        while sign := self.next if self.next in _BINDING else "join" if _OPERAND.match(self.next) else "":
            if _BINDING[sign] <= above or (is_printing and sign == ">"):
                break
            self._takes(sign)
            right = self._expression(_BINDING[sign] - (sign in ASSIGNMENTS), is_printing=is_printing)
            left = Node(sign, (_assignable(left) if sign in ASSIGNMENTS else left, right))
        return left

    def _operand(self) -> Node:
        self.depth += 1
        if self.depth > DEEPEST:
            raise InputError(f"the program nests more than {DEEPEST} deep.")
        if sign := self._takes("!", "-", "+"):
            node = Node("unary", (self._expression(_UNARY),), sign)
        elif sign := self._takes("++", "--"):
            node = Node(f"{sign[0]}=", (_assignable(self._operand()), Node("number", text="1")))
        elif (node := self._primary()) and (sign := self._takes("++", "--")):
            node = Node("after", (_assignable(node),), sign)
        self.depth -= 1
        return node

    def _primary(self) -> Node:
        if self._takes("$"):
            return Node("$", (self._primary(),))
        if self._takes("("):
            return self._closed(")")
        token = self.next
        if token[1:] and token[0] in '"/' and token[0] == token[-1]:
            return Node("string" if token[0] == '"' else "regex", text=self.tokens.pop()[1:-1])
        if re.match(r"\.?[0-9]", token):
            return Node("number", text=self.tokens.pop())
        if token in ("print", "if", "BEGIN", "END") or not re.match("[A-Za-z_]", token):
            raise self._fault("a value")
        self.tokens.pop()
        if token in FUNCTIONS:
            return self._function(token)
        if token in ("log", "exp", "sqrt", "sin", "cos", "atan2", "rand", "srand", "gensub", "close", "asort"):
            raise unsupported(f"awk's {token}")
        return Node("variable", (self._closed("]"),) if self._takes("[") else (), token)

    def _function(self, name: str) -> Node:
        arguments: tuple[Node, ...] = (RECORD,) if name == "length" else ()
        if self._takes("(") and not self._takes(")"):
            arguments = self._list()
            self._expect(")")
        if len(arguments) not in FUNCTIONS[name]:
            raise InputError(f"{name} has the wrong number of arguments.")
        return Node("function", arguments, name)


def _assignable(node: Node) -> Node:
    if node.kind != "variable" or node.text in ("NF", "NR"):
        raise unsupported("Assigning to a field, NF or NR")
    return node
