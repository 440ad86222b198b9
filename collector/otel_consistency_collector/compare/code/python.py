"""Python's syntax tree, with each local name replaced by the order in which it was bound."""

import ast
import threading
import warnings
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from .part import MAX_CHARACTERS, Part

_FILENAME = "<candidate>"
warnings.filterwarnings("ignore", module=_FILENAME)  # A candidate's dubious escapes are not our warnings.
_PARSING = threading.Lock()  # CPython 3.11 keeps the parser's depth in state that threads share.
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_NOISE = {"ctx", "type_comment", "annotation", "returns", "kind", "simple"}
_MIRRORED = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}


def parse(text: str) -> ast.Module | None:
    if len(text) > MAX_CHARACTERS:
        return None
    try:
        with _PARSING:
            return ast.parse(text, _FILENAME)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def python_parts(text: str) -> list[Part] | None:
    """One part for each statement. None where the text is not Python."""
    if (module := parse(text)) is None:
        return None
    writer = _Writer(text.split("\n"))
    try:
        writer.block(module.body, 0)
    except (RecursionError, ValueError):
        return None
    return writer.parts or None  # Imports alone are compared as they are written.


class _Writer:
    def __init__(self, lines: list[str]) -> None:
        self.parts: list[Part] = []
        self._lines = lines
        self._names: ChainMap[str, str] = ChainMap()
        self._bound = 0

    def block(self, statements: list[ast.stmt], depth: int, *, in_class: bool = False) -> None:
        for node in statements:
            match node:
                case ast.Expr(value=ast.Constant(value=str())) if len(statements) > 1 or depth:
                    pass  # A docstring.
                case ast.Import(names=names):  # An import counts through the names that it gives.
                    self._names.update({name.asname: name.name for name in names if name.asname})
                case ast.ImportFrom(module=module, names=names):
                    self._names.update({name.asname or name.name: f"{module}.{name.name}" for name in names})
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    name = node.name if in_class else self._bind(node.name)
                    with self._scope():
                        signature = self._write(node.decorator_list) + self._write(node.args)
                        self._add(node, depth, f"{type(node).__name__} {name}{signature}")
                        self.block(node.body, depth + 1)
                case ast.Assign(targets=targets, value=value):
                    self._assign(node, depth, targets, value, in_class)
                case ast.AnnAssign(target=target, value=ast.expr() as value):
                    self._assign(node, depth, [target], value, in_class)
                case ast.AugAssign(target=ast.Name(id=name) as target, op=op, value=value):
                    self._assign(
                        node, depth, [target], ast.BinOp(ast.Name(name, ast.Load()), op, value), False
                    )
                case _:
                    self._compound(node, depth)

    def _assign(
        self, node: ast.stmt, depth: int, targets: list[ast.expr], value: ast.expr, field: bool
    ) -> None:
        written = self._write(value)  # First, since it may read the name's earlier meaning.
        self._add(
            node, depth, f"{written}->{list(map(ast.dump, targets)) if field else self._write(targets)}"
        )

    def _compound(self, node: ast.AST, depth: int) -> None:
        match node:
            case ast.ExceptHandler(type=caught, name=name):
                head = [self._write(caught), self._bind(name) if name else ""]
            case ast.For(target=target, iter=source):
                head = [self._write(source), self._write(target)]
            case _:
                head = [self._write(value) for name, value in ast.iter_fields(node) if name not in _BLOCKS]
        self._add(node, depth, f"{type(node).__name__}({','.join(head)})")
        for name in _BLOCKS:
            if statements := getattr(node, name, None):
                self._add(statements[0], depth, name)
                with self._scope() if isinstance(node, ast.ClassDef) else nullcontext():
                    self.block(statements, depth + 1, in_class=isinstance(node, ast.ClassDef))

    def _add(self, node: ast.AST, depth: int, key: str) -> None:
        line = self._lines[min(getattr(node, "lineno", 1), len(self._lines)) - 1]
        self.parts.append(Part(f"{depth} {key}", "→ " * depth + line.strip()))

    def _bind(self, name: str) -> str:
        if name not in self._names.maps[0]:
            self._bound += 1
            self._names[name] = f"${self._bound}"
        return self._names[name]

    @contextmanager
    def _scope(self) -> Iterator[None]:
        self._names = self._names.new_child()
        yield
        self._names = self._names.parents

    def _write(self, node: object) -> str:
        match node:
            case ast.Name(id=name, ctx=context):
                return self._bind(name) if isinstance(context, ast.Store) else self._names.get(name, name)
            case ast.Constant(value=value):
                return repr(int(value) if isinstance(value, float) and value.is_integer() else value)
            case list():
                return f"[{','.join(map(self._write, node))}]"
            case ast.Attribute(value=value, attr=name):
                return f"{self._write(value)}.{name}"
            case ast.Call(func=function, args=arguments, keywords=keywords):
                named = [self._write(each) for each in sorted(keywords, key=lambda each: each.arg or "")]
                return f"{self._write(function)}({self._write(arguments)},{','.join(named)})"
            case ast.arg(arg=name):
                return self._bind(name)
            case ast.Dict(keys=keys, values=values) if all(keys):
                pairs = zip(map(self._write, keys), map(self._write, values), strict=True)
                return "{" + ",".join(map(":".join, sorted(pairs))) + "}"
            case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in _MIRRORED:
                return self._write(ast.Compare(right, [_MIRRORED[type(op)]()], [left]))
            case ast.BinOp(op=ast.Add() | ast.Mult() as op) if _is_arithmetic(node):
                return f"{type(op).__name__}({','.join(sorted(map(self._write, _operands(node, type(op)))))})"
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                with self._scope():
                    return self._fields(node, backwards=True)  # The loop binds what the element reads.
            case ast.comprehension(target=target, iter=source, ifs=conditions):
                return self._write([source, target, conditions])
            case ast.Lambda():
                with self._scope():
                    return self._fields(node)
            case ast.AST():
                return self._fields(node)
        return repr(node)

    def _fields(self, node: ast.AST, *, backwards: bool = False) -> str:
        names = reversed(node._fields) if backwards else node._fields
        written = [self._write(getattr(node, name, None)) for name in names if name not in _NOISE]
        return f"{type(node).__name__}({','.join(written)})"


def _is_arithmetic(node: ast.expr) -> bool:
    """Only numbers commute for certain: a name may hold a string."""
    if isinstance(node, ast.BinOp):
        return _is_arithmetic(node.right) and _is_arithmetic(node.left)
    return isinstance(node, ast.Constant) and isinstance(node.value, int | float)


def _operands(node: ast.expr, operator: type[ast.operator]) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, operator):
        return _operands(node.left, operator) + _operands(node.right, operator)
    return [node]
