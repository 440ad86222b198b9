"""A mathematical answer: its LaTeX as plain text, and its value."""

import ast
import math
import operator
import re
from collections.abc import Callable

_GROUP = r" ?(\d|\{[^{}]*\})"
_COMMAND = re.compile(
    rf"(?P<whole>(?<![\w.^])\d+ ?)?\\[dt]?frac{_GROUP}{_GROUP}|(?P<applied>\\sqrt|\^) ?(\{{[^{{}}]*\}})"
)
_SIGNS = {r"\pi": "π", r"\cdot": "*", r"\times": "*", "×": "*", "−": "-", "√": "sqrt", r"\sqrt": "sqrt"}
_TERM = re.compile(r"\d+(?:\.\d+)?|sqrt|[a-zπ]")
_EXPRESSION = re.compile(rf"(?:(?:{_TERM.pattern})(?![a-z]{{2}}(?<!sq))|[-+*/^() ])++")
_JUXTAPOSED = re.compile(r"(?<=[\dπA-Z)]) ?(?=[πA-Z(s])|(?<=\)) ?(?=\d)")
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}


def without_latex(text: str) -> str:
    """Writes fractions, roots and powers with the brackets that they need, the innermost first."""
    while (plain := _COMMAND.sub(_written_out, text)) != text:
        text = plain
    for command, sign in _SIGNS.items():
        text = text.replace(command, sign)
    return text


def _written_out(found: re.Match[str]) -> str:
    if found["applied"]:
        return f"{found['applied']}({found[5][1:-1]})"
    parts = [part.strip("{} ") for part in found.group(2, 3)]
    fraction = "/".join(part if _TERM.fullmatch(part) else f"({part})" for part in parts)
    if found["whole"] and all(map(str.isdecimal, parts)):
        return f"({found['whole']}+{fraction})"
    is_factor = found["whole"] or re.match(r" ?[\w\\(^]", found.string[found.end() :])
    return f"{found['whole'] or ''}({fraction})" if is_factor else fraction


def value_of(text: str) -> float | None:
    """The value of an expression, with a fixed and unremarkable number for each variable."""
    if not _EXPRESSION.fullmatch(text) or not re.search(r"[\dπ]", text):
        return None
    text = re.sub(r"sqrt ?(\d+|[a-z])", r"sqrt(\1)", text)
    text = re.sub(r"sqrt|[a-z]", lambda name: name[0].upper() if len(name[0]) == 1 else name[0], text)
    try:
        return _evaluated(ast.parse(_JUXTAPOSED.sub("*", text).replace("^", "**").strip(), mode="eval").body)
    except (SyntaxError, ValueError, ArithmeticError):
        return None


def _evaluated(node: ast.expr) -> float:
    match node:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.Name(name) if len(name) == 1:
            return math.pi if name == "π" else math.log(ord(name) - 60.5)
        case ast.UnaryOp(ast.USub(), operand):
            return -_evaluated(operand)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_evaluated(left), _evaluated(right))
        case ast.Call(ast.Name("sqrt"), [argument]):
            return math.sqrt(_evaluated(argument))
    raise ValueError("This is no arithmetic.")
