"""Floats for Z3, in two ways: as IEEE numbers for exact rules, and as real numbers for fast math."""
import math
import struct
from fractions import Fraction

import z3

from semantics import FALSE

SORTS = {16: z3.Float16(), 32: z3.Float32(), 64: z3.Float64()}
_ORDERS = {"Equal": lambda less, equal, greater: equal, "NotEqual": lambda less, equal, greater: z3.Or(less, greater),
           "LessThan": lambda less, equal, greater: less, "GreaterThan": lambda less, equal, greater: greater,
           "LessThanEqual": lambda less, equal, greater: z3.Or(less, equal),
           "GreaterThanEqual": lambda less, equal, greater: z3.Or(greater, equal)}


def _order(comparison):
    return _ORDERS[comparison.removeprefix("FOrd").removeprefix("FUnord")]


class NotExact(Exception):
    """A rule without an inexact freedom uses an operation whose bits no specification fixes."""


def _unwidened(x):
    """The same number in the format that it came from, if it was not computed with. That spares the solver much."""
    if z3.is_app_of(x, z3.Z3_OP_FPA_TO_FP) and x.num_args() == 2 and z3.is_fp(x.arg(1)):
        return x.arg(1)
    if z3.is_app_of(x, z3.Z3_OP_FPA_NEG) or z3.is_app_of(x, z3.Z3_OP_ITE):
        parts = [_unwidened(part) if z3.is_fp(part) else part for part in x.children()]
        if all(part is not None for part in parts):
            return z3.fpNeg(*parts) if len(parts) == 1 else z3.If(*parts)
    return None


class Ieee:
    def __init__(self, needs, rounding, flushes, is_sketch):
        self.needs, self.rounding, self.flushes = needs, rounding, flushes
        # A sketch knows of rounded operations only their symmetries. What it proves is proved, and much sooner.
        self.is_sketch = is_sketch
        self.assumptions = []
        self.choices = []  # what the device may decide either way, in the pattern
        self.is_approximate = is_sketch

    def number(self, number, width):
        bits = z3.BitVecVal(int.from_bytes(struct.pack(">d", number), "big"), 64)
        return z3.simplify(z3.fpFPToFP(z3.RNE(), z3.fpBVToFP(bits, SORTS[64]), SORTS[width]))

    def unknown(self, name, width):
        return z3.FP(name, SORTS[width])

    def same(self, a, b):
        return z3.Or(a == b, z3.And(z3.fpIsZero(a), z3.fpIsZero(b))) if "ignore_zero_sign" in self.needs else a == b

    # Expressions, which are in doubles.

    def widen(self, x):
        return z3.fpFPToFP(z3.RNE(), x, SORTS[64])

    def narrow(self, x, width):
        if (original := _unwidened(x)) is not None and original.sort() == SORTS[width]:
            return original
        result = z3.fpFPToFP(z3.RNE(), x, SORTS[width])
        self.assumptions.append(z3.Or(z3.fpIsZero(x), z3.fpIsNormal(result)))
        return result

    def constant(self, x):
        self.assumptions.append(z3.Or(z3.fpIsZero(x), z3.fpIsNormal(x)))
        return self.widen(x)

    def is_nan(self, x):
        return z3.fpIsNaN(x)

    def is_integral(self, x):
        return z3.fpEQ(z3.fpRoundToIntegral(z3.RTZ(), x), x)

    def calculate(self, step, *operands):
        if step == "IsPowerOfTwoReal":
            return z3.And(z3.fpIsNormal(operands[0]), z3.Extract(51, 0, z3.fpToIEEEBV(operands[0])) == 0)
        originals = [_unwidened(operand) for operand in operands]
        have_one_format = all(x is not None and x.sort() == originals[0].sort() for x in originals)
        if step in ("LessReal", "EqualReal") and have_one_format:
            operands = originals
        rounded = {"AddReal": z3.fpAdd, "SubtractReal": z3.fpSub, "MultiplyReal": z3.fpMul, "DivideReal": z3.fpDiv}
        if step in rounded:
            return rounded[step](z3.RNE(), *operands)
        return {"NegateReal": z3.fpNeg, "AbsReal": z3.fpAbs, "LessReal": z3.fpLT, "EqualReal": z3.fpEQ}[step](*operands)

    # Instructions.

    def apply(self, name, operands, width, machine):
        """Returns the value, and the condition under which it is undefined."""
        flushed = [self._pass(operand, machine) for operand in operands]
        is_undefined = z3.fpGT(flushed[1], flushed[2]) if name == "FClamp" else FALSE
        return self._pass(self._compute(name, flushed, width, machine), machine), is_undefined

    def _pass(self, x, machine):
        """What happens to each operand and result."""
        if not z3.is_fp(x):
            return x
        for freedom, is_special in ("ignore_nan", z3.fpIsNaN), ("ignore_inf", z3.fpIsInf):
            if freedom in self.needs and not machine.is_result:
                self.assumptions.append(z3.Not(is_special(x)))
        zero = z3.If(z3.fpIsNegative(x), z3.fpMinusZero(x.sort()), z3.fpPlusZero(x.sort()))
        return z3.If(z3.fpIsSubnormal(x), zero, x) if self.flushes else x

    def _pick(self, a, b, takes_second, machine):
        choice = z3.FreshBool()
        if not machine.is_result:
            self.choices.append(choice)
        is_open = z3.Or(z3.fpIsNaN(a), z3.fpIsNaN(b), z3.And(z3.fpIsZero(a), z3.fpIsZero(b)))
        return z3.If(z3.If(is_open, choice, takes_second), b, a)

    def _sketch(self, name, a, b):
        if name == "FSub":
            return self._sketch("FAdd", a, z3.fpNeg(b))
        function = z3.Function(name, z3.BoolSort(), a.sort(), a.sort(), a.sort())
        # The signs of factors matter only as far as they differ.
        is_negative = z3.fpIsNegative(a) != z3.fpIsNegative(b)
        operands = [FALSE, a, b] if name == "FAdd" else [is_negative, z3.fpAbs(a), z3.fpAbs(b)]
        result = function(*operands)
        if name != "FDiv":
            self.assumptions.append(result == function(operands[0], operands[2], operands[1]))
        return z3.If(z3.Or(z3.fpIsNaN(a), z3.fpIsNaN(b)), z3.fpNaN(a.sort()), result)

    def _compute(self, name, operands, width, machine):
        a, b = operands[0], operands[-1]
        rounded = {"FAdd": z3.fpAdd, "FSub": z3.fpSub, "FMul": z3.fpMul, "FDiv": z3.fpDiv}
        to_integral = {"Floor": z3.RTN, "Ceil": z3.RTP, "Trunc": z3.RTZ, "RoundEven": z3.RNE}
        if name in rounded:
            return self._sketch(name, a, b) if self.is_sketch else rounded[name](self.rounding, a, b)
        if name in to_integral:
            return z3.fpRoundToIntegral(to_integral[name](), a)
        if name.startswith(("FOrd", "FUnord")):
            holds = _order(name)(z3.fpLT(a, b), z3.fpEQ(a, b), z3.fpGT(a, b))
            return holds if name.startswith("FOrd") else z3.Or(holds, z3.fpIsNaN(a), z3.fpIsNaN(b))
        match name:
            case "FNegate":
                return z3.fpNeg(a)
            case "FAbs":
                return z3.fpAbs(a)
            case "FSign":
                return z3.If(a > 0, z3.FPVal(1, a.sort()), z3.If(a < 0, z3.FPVal(-1, a.sort()), a))
            case "Step":
                return z3.If(z3.fpLT(b, a), z3.fpPlusZero(a.sort()), z3.FPVal(1, a.sort()))
            case "FMin" | "FMax":
                return self._pick(a, b, z3.fpLT(b, a) if name == "FMin" else z3.fpLT(a, b), machine)
            case "FClamp":
                return self._compute("FMin", [self._compute("FMax", operands[:2], width, machine), b], width, machine)
            case "FConvert":
                return z3.fpFPToFP(self.rounding, a, SORTS[width])
            case "ConvertSToF" | "ConvertUToF":
                return (z3.fpSignedToFP if name == "ConvertSToF" else z3.fpUnsignedToFP)(self.rounding, a, SORTS[width])
            case "ConvertFToS" | "ConvertFToU":
                return self._to_integer(a, width, name == "ConvertFToS", machine)
        raise NotExact(name)

    def _to_integer(self, x, width, is_signed, machine):
        low, high = (-2.0 ** (width - 1), 2.0 ** (width - 1)) if is_signed else (0.0, 2.0 ** width)
        whole = self.widen(z3.fpRoundToIntegral(z3.RTZ(), x))
        fits = z3.And(z3.fpGEQ(whole, self.number(low, 64)), z3.fpLT(whole, self.number(high, 64)))
        machine.misbehaviours.append(z3.Not(fits))
        return (z3.fpToSBV if is_signed else z3.fpToUBV)(z3.RTZ(), x, z3.BitVecSort(width))


_FUNCTIONS = {"Exp": math.exp, "Exp2": math.exp2, "Log": math.log, "Log2": math.log2, "Sin": math.sin, "Cos": math.cos,
              "Sqrt": math.sqrt}


class Reals:
    """Where an operation has no real result, it counts as undefined: the pattern is excused, and the result is not."""

    def __init__(self, is_sample):
        self.is_sample = is_sample  # all operands are numbers, so that functions can be worked out
        self.assumptions = []
        self.choices = []
        self.is_approximate = False  # the solver knows too little of some function for a counterexample to be real

    def number(self, number, _width):
        return z3.RealVal(Fraction(number))

    def unknown(self, name, _width):
        return z3.Real(name)

    def same(self, a, b):
        return _abs(a - b) * 10**9 <= 1 + _abs(a) if self.is_sample else a == b

    def widen(self, x):
        return x

    constant = widen

    def narrow(self, x, _width):
        return x

    def is_nan(self, _x):
        return FALSE

    def is_integral(self, x):
        return x == _floor(x)

    def calculate(self, step, *operands):
        a, b = operands[0], operands[-1]
        if step == "DivideReal":
            self.assumptions.append(b != 0)
        return {"AddReal": a + b, "SubtractReal": a - b, "MultiplyReal": a * b, "DivideReal": a / b, "NegateReal": -a,
                "AbsReal": _abs(a), "LessReal": a < b, "EqualReal": a == b}[step]

    def _function(self, name, x):
        if self.is_sample:
            try:
                return self.number(_FUNCTIONS[name](float(z3.simplify(x).as_fraction())), 64)
            except (ValueError, OverflowError, AttributeError):
                self.assumptions.append(FALSE)
                return x
        result = z3.Function(name, z3.RealSort(), z3.RealSort())(x)
        if name == "Sqrt":
            self.assumptions.append(z3.Implies(x >= 0, z3.And(result >= 0, result * result == x)))
        self.is_approximate |= name != "Sqrt"
        return result

    def _power(self, x, y):
        exponent = z3.simplify(2 * y)
        if z3.is_rational_value(exponent) and exponent.denominator_as_long() == 1 and not self.is_sample:
            halves = exponent.numerator_as_long()
            factors = [self._function("Sqrt", x)] * (halves % 2) + [x] * (abs(halves) // 2)
            power = math.prod(factors, start=z3.RealVal(1))
            return power if halves >= 0 else 1 / power
        return z3.If(x == 0, 0, self._function("Exp2", y * self._function("Log2", z3.If(x == 0, 1, x))))

    def apply(self, name, operands, _width, _machine):
        a, b, c = (operands * 3)[:3]
        if name.startswith(("FOrd", "FUnord")):
            return _order(name)(a < b, a == b, a > b), FALSE
        if name in _FUNCTIONS:
            return self._function(name, a), {"Sqrt": a < 0, "Log": a <= 0, "Log2": a <= 0}.get(name, FALSE)
        match name:
            case "FDiv":
                return a / b, b == 0
            case "FMod":
                return a - b * _floor(a / b), b == 0
            case "InverseSqrt":
                return 1 / self._function("Sqrt", a), a <= 0
            case "Pow":
                return self._power(a, b), z3.Or(a < 0, z3.And(a == 0, b <= 0))
        return {"FNegate": -a, "FAdd": a + b, "FSub": a - b, "FMul": a * b, "Fma": a * b + c,
                "FMix": a * (1 - c) + b * c, "FAbs": _abs(a), "Floor": _floor(a), "Fract": a - _floor(a),
                "FSign": z3.If(a > 0, z3.RealVal(1), z3.If(a < 0, z3.RealVal(-1), a))}[name], FALSE


def _abs(x):
    return z3.If(x < 0, -x, x)


def _floor(x):
    return z3.ToReal(z3.ToInt(x))
