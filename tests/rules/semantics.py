"""What each operation of the rules means, as terms for Z3.

A value is a list of columns of lanes. Floats are either IEEE numbers or real numbers, as the `Arithmetic` says.
"""
from dataclasses import dataclass
from functools import reduce
from operator import add, and_, mul, or_, sub, xor

import z3

FALSE, TRUE = z3.BoolVal(False), z3.BoolVal(True)


@dataclass
class Lane:
    value: z3.ExprRef
    poison: z3.BoolRef = FALSE  # the specification leaves the value undefined


def resize(bits, width, signed=False):
    if width <= bits.size():
        return z3.Extract(width - 1, 0, bits)
    return (z3.SignExt if signed else z3.ZeroExt)(width - bits.size(), bits)


def _reverse(x):
    return z3.Concat([z3.Extract(i, i, x) for i in range(x.size())])


def _count(x):
    """Each bit is added to its mirror image first, so that the solver sees the same sum in either order."""
    def bit(i):
        return resize(z3.Extract(i, i, x), x.size())
    return sum(bit(i) + bit(x.size() - 1 - i) for i in range(x.size() // 2))


def _umin(a, b):
    return z3.If(z3.ULT(b, a), b, a)


def _umax(a, b):
    return z3.If(z3.ULT(a, b), b, a)


def _smin(a, b):
    return z3.If(b < a, b, a)


def _smax(a, b):
    return z3.If(a < b, b, a)


def _field_mask(offset, count):
    return (z3.BitVecVal(1, 32) << count) - 1 << offset


INTEGER = {
    "SNegate": lambda a: -a, "Not": lambda a: ~a, "IAdd": add, "ISub": sub, "IMul": mul,
    "BitwiseAnd": and_, "BitwiseOr": or_, "BitwiseXor": xor, "BitReverse": _reverse, "BitCount": _count,
    "UDiv": z3.UDiv, "UMod": z3.URem,
    "SDiv": lambda a, b: a / b, "SRem": z3.SRem, "SMod": lambda a, b: a % b,
    "ShiftLeftLogical": lambda a, n: a << resize(n, a.size()),
    "ShiftRightLogical": lambda a, n: z3.LShR(a, resize(n, a.size())),
    "ShiftRightArithmetic": lambda a, n: a >> resize(n, a.size()),
    "BitFieldUExtract": lambda a, at, n: z3.LShR(a & _field_mask(at, n), at),
    "BitFieldSExtract": lambda a, at, n: z3.If(n == 0, 0, a << 32 - at - n >> 32 - n),
    "BitFieldInsert": lambda a, b, at, n: a & ~_field_mask(at, n) | b << at & _field_mask(at, n),
    "SAbs": lambda a: z3.If(a < 0, -a, a),
    "SSign": lambda a: z3.If(a > 0, 1, a >> a.size() - 1),
    "UMin": _umin, "UMax": _umax, "SMin": _smin, "SMax": _smax,
    "UClamp": lambda a, low, high: _umin(_umax(a, low), high),
    "SClamp": lambda a, low, high: _smin(_smax(a, low), high),
    "IEqual": lambda a, b: a == b, "INotEqual": lambda a, b: a != b,
    "ULessThan": z3.ULT, "ULessThanEqual": z3.ULE, "UGreaterThan": z3.UGT, "UGreaterThanEqual": z3.UGE,
    "SLessThan": lambda a, b: a < b, "SLessThanEqual": lambda a, b: a <= b,
    "SGreaterThan": lambda a, b: a > b, "SGreaterThanEqual": lambda a, b: a >= b,
    "LogicalNot": z3.Not, "LogicalAnd": z3.And, "LogicalOr": z3.Or,
    "LogicalEqual": lambda a, b: a == b, "LogicalNotEqual": z3.Xor,
}


def _integer_poison(name, operands, is_result):
    if name.startswith("Shift"):
        return z3.UGE(operands[1], operands[0].size())
    if name.startswith("BitField"):
        return z3.UGT(resize(operands[-2], 64) + resize(operands[-1], 64), 32)
    if name.endswith("Clamp"):
        return z3.UGT(*operands[1:]) if name == "UClamp" else operands[1] > operands[2]
    # Only some devices define these for negative operands. A rule has to be right on both kinds.
    return z3.Or(operands[0] < 0, operands[1] < 0) if is_result and name in ("SRem", "SMod") else FALSE


class Machine:
    """Evaluates one side of a rule, and collects what happens on the way."""

    def __init__(self, floats, has_quotient, is_result):
        self.floats = floats
        # The solver cannot relate its own remainder to a quotient.
        self.has_quotient = has_quotient
        self.is_result = is_result
        self.misbehaviours = []  # each is a condition for undefined behaviour

    def apply(self, name, operands, width, rows):
        """`width` and `rows` are the result's."""
        if name == "Splat":
            return [operands[0][0] * rows]
        if name in ("X", "Y", "Z", "W"):
            return [[operands[0][0]["XYZW".index(name)]]]
        if name == "Transpose":
            return [list(row) for row in zip(*operands[0])]
        if name in ("Any", "All", "Dot", "Length", "Distance", "Normalize", "Cross") or "Matrix" in name:
            return self._across_lanes(name, operands)
        name = "FMul" if name == "VectorTimesScalar" else name
        return [[self._lane(name, [operand[0][min(row, len(operand[0]) - 1)] for operand in operands], width)
                 for row in range(rows)]]

    def _lane(self, name, lanes, width=None):
        values = [lane.value for lane in lanes]
        if name == "Select":
            return Lane(z3.If(*values), z3.Or(lanes[0].poison, z3.If(values[0], lanes[1].poison, lanes[2].poison)))
        poison = z3.Or([lane.poison for lane in lanes])
        if name in ("UDiv", "UMod", "SDiv", "SRem", "SMod"):
            self.misbehaviours += [lanes[1].poison, values[1] == 0]
            if name.startswith("S"):
                self.misbehaviours.append(z3.And(values[0] == 1 << values[0].size() - 1, values[1] == -1))
        if name == "UMod" and self.has_quotient:
            return Lane(values[0] - z3.UDiv(*values) * values[1], poison)
        if name in INTEGER:
            return Lane(INTEGER[name](*values), z3.Or(poison, _integer_poison(name, values, self.is_result)))
        if name in ("UConvert", "SConvert"):
            return Lane(resize(values[0], width, name == "SConvert"), poison)
        value, is_undefined = self.floats.apply(name, values, width, self)
        return Lane(value, z3.Or(poison, is_undefined))

    def _fold(self, name, lanes):
        return reduce(lambda a, b: self._lane(name, [a, b]), lanes)

    def _dot(self, u, v):
        return self._fold("FAdd", [self._lane("FMul", [a, b]) for a, b in zip(u, v)])

    def _length(self, v):
        return self._lane("Sqrt", [self._dot(v, v)])

    def _across_lanes(self, name, operands):
        a, b = operands[0], operands[-1]
        u, v = a[0], b[0]
        match name:
            case "Any" | "All":
                return [[self._fold("LogicalOr" if name == "Any" else "LogicalAnd", u)]]
            case "Dot":
                return [[self._dot(u, v)]]
            case "Length":
                return [[self._length(u)]]
            case "Distance":
                return [[self._length([self._lane("FSub", pair) for pair in zip(u, v)])]]
            case "Normalize":
                return [[self._lane("FDiv", [lane, self._length(u)]) for lane in u]]
            case "Cross":
                return [[self._lane("FSub", [self._lane("FMul", [u[i], v[j]]), self._lane("FMul", [v[i], u[j]])])
                         for i, j in ((1, 2), (2, 0), (0, 1))]]
            case "MatrixTimesScalar":
                return [[self._lane("FMul", [lane, v[0]]) for lane in column] for column in a]
            case "VectorTimesMatrix":
                return [[self._dot(u, column) for column in b]]
        return [[self._dot(row, column) for row in zip(*a)] for column in b]
