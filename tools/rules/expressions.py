"""Conditions and computed constants: Python's syntax, on 64-bit integers that wrap and on doubles."""
from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from .types import FLOAT, INT, Mistake, Type

Sort = Literal["truth", "unsigned", "signed", "real"]


@dataclass(frozen=True)
class Expression:
    step: str  # an enumerator of `Calculation` in rule_table.h
    sort: Sort
    operands: tuple[Expression, ...] = ()
    name: str = ""  # of the value that it asks about
    number: int | float = 0

    def walk(self) -> Iterator[Expression]:
        yield self
        for operand in self.operands:
            yield from operand.walk()


# What can be asked about any value: the step, the kind that the value must be of, and the answer's sort.
_QUESTIONS: dict[str, tuple[str, int | None, Sort]] = {
    "width": ("Width", None, "unsigned"),
    "all_ones": ("AllOnes", INT, "unsigned"),
    "known_zeros": ("KnownZeros", INT, "unsigned"),
    "known_ones": ("KnownOnes", INT, "unsigned"),
    "umin": ("UnsignedMin", INT, "unsigned"),
    "umax": ("UnsignedMax", INT, "unsigned"),
    "smin": ("SignedMin", INT, "signed"),
    "smax": ("SignedMax", INT, "signed"),
    "fmin": ("FloatMin", FLOAT, "real"),
    "fmax": ("FloatMax", FLOAT, "real"),
    "is_number": ("IsNumber", FLOAT, "truth"),
    "may_fail": ("MayFail", FLOAT, "truth"),
    "is_integral": ("IsIntegral", FLOAT, "truth"),
}
FACTS = frozenset(step for step, _, _ in _QUESTIONS.values()) - {"Width", "AllOnes"}
CONSTANT_READS = frozenset({"Unsigned", "Signed", "Real"})

# The step for integers, and the one for reals.
_ARITHMETIC: dict[object, tuple[str | None, str | None]] = {
    ast.Add: ("Add", "AddReal"), ast.Sub: ("Subtract", "SubtractReal"), ast.Mult: ("Multiply", "MultiplyReal"),
    ast.Div: (None, "DivideReal"), ast.BitAnd: ("BitAnd", None), ast.BitOr: ("BitOr", None),
    ast.BitXor: ("BitXor", None), ast.LShift: ("ShiftLeft", None), ast.RShift: ("ShiftRight", None),
    ast.USub: ("Negate", "NegateReal"), ast.Invert: ("BitNot", None),
    "is_pow2": ("IsPowerOfTwo", "IsPowerOfTwoReal"), "log2": ("Log2", None), "abs": (None, "AbsReal"),
}


def _is_real(operands: tuple[Expression, ...]) -> bool:
    sorts = {operand.sort for operand in operands}
    if "truth" in sorts or ("real" in sorts and len(sorts) > 1):
        raise Mistake("an expression mixes integers, floats or truth values")
    return "real" in sorts


def _arithmetic(operator: object, *operands: Expression) -> Expression:
    step = _ARITHMETIC.get(operator, (None, None))[_is_real(operands)]
    if not step:
        raise Mistake(f"expressions have no '{getattr(operator, '__name__', operator)}' for these operands")
    sort = "signed" if any(operand.sort == "signed" for operand in operands) else operands[0].sort
    return Expression(step, "truth" if operator == "is_pow2" else sort, operands)


def _logic(step: str, *operands: Expression) -> Expression:
    if any(operand.sort != "truth" for operand in operands):
        raise Mistake(f"'{step.lower()}' needs truth values")
    return Expression(step, "truth", operands)


def _compare(operator: type, a: Expression, b: Expression) -> Expression:
    """An order is signed if either side is. No side is a NaN, so `Less` and `Equal` give all the others."""
    is_real = _is_real((a, b))
    less = "LessReal" if is_real else "LessSigned" if "signed" in (a.sort, b.sort) else "Less"
    if operator in (ast.Eq, ast.NotEq):
        result = Expression("EqualReal" if is_real else "Equal", "truth", (a, b))
    elif operator in (ast.Lt, ast.GtE, ast.Gt, ast.LtE):
        result = Expression(less, "truth", (a, b) if operator in (ast.Lt, ast.GtE) else (b, a))
    else:
        raise Mistake("expressions have no such comparison")
    return _logic("Not", result) if operator in (ast.NotEq, ast.GtE, ast.LtE) else result


class Translator:
    def __init__(self, types: Mapping[str, Type], constants: frozenset[str]) -> None:
        self._types = types
        self._constants = constants

    def translate(self, text: str) -> Expression:
        try:
            return self._visit(ast.parse(text.strip(), mode="eval").body)
        except SyntaxError:
            raise Mistake(f"'{text.strip()}' is not an expression") from None

    def _visit(self, node: ast.expr) -> Expression:
        match node:
            case ast.Constant(value=int() | float() as number):
                return Expression("Number", "real" if isinstance(number, float) else "unsigned", number=number)
            case ast.Name(id=name):
                return self._constant(name, "Real" if self._type(name).is_of(FLOAT) else "Unsigned")
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return _logic("Not", self._visit(operand))
            case ast.UnaryOp(op=unary, operand=operand):
                return _arithmetic(type(unary), self._visit(operand))
            case ast.BinOp(left=left, op=binary, right=right):
                return _arithmetic(type(binary), self._visit(left), self._visit(right))
            case ast.BoolOp(op=logical, values=[first, *others]):
                result = self._visit(first)
                for other in others:
                    result = _logic(type(logical).__name__, result, self._visit(other))
                return result
            case ast.Compare(left=left, ops=[comparison], comparators=[right]):
                return _compare(type(comparison), self._visit(left), self._visit(right))
            case ast.Call(func=ast.Name(id=function), args=arguments):
                return self._call(function, arguments)
        raise Mistake(f"'{ast.unparse(node)}' is not allowed in an expression")

    def _call(self, function: str, arguments: list[ast.expr]) -> Expression:
        match function, arguments:
            case "signed", [ast.Name(id=name)]:
                return self._constant(name, "Signed")
            case _, [ast.Name(id=name)] if function in _QUESTIONS:
                step, kind, sort = _QUESTIONS[function]
                known = self._type(name)
                if kind and not known.is_of(kind):
                    raise Mistake(f"'{name}' has the wrong kind of type for {function}()")
                return Expression(step, sort, name=name)
            case "min" | "max", [first, second]:
                a, b = self._visit(first), self._visit(second)
                choices = (a, b) if function == "min" else (b, a)
                return Expression("Choose", a.sort, (_compare(ast.Lt, a, b), *choices))
            case _, [argument]:
                return _arithmetic(function, self._visit(argument))
        raise Mistake(f"there is no function {function}() of {len(arguments)} arguments")

    def _type(self, name: str) -> Type:
        if name not in self._types:
            raise Mistake(f"the pattern has no '{name}'")
        return self._types[name]

    def _constant(self, name: str, step: str) -> Expression:
        if not self._type(name).is_of(FLOAT if step == "Real" else INT) or name not in self._constants:
            raise Mistake(f"'{name}' is not a constant of a known kind of number")
        sorts: dict[str, Sort] = {"Real": "real", "Signed": "signed", "Unsigned": "unsigned"}
        return Expression(step, sorts[step], name=name)
