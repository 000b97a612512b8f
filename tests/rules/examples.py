"""Writes functions in the text form on which each rule should fire, and near misses, for rules_test.cpp.

    examples.py OUTPUT FILE...

A variable that the condition asks facts about is a phi of constants, which range analysis sees through and no
pattern does. Another rule may get to an example first, so each rule has several.
"""
import math
import random
import struct
import sys
from functools import reduce
from operator import add, and_, eq, lt, mul, or_, sub, truediv, xor
from pathlib import Path

from instances import instances, sample
from rules.expressions import FACTS
from rules.loading import load_rules
from rules.operations import OPERATIONS
from rules.types import BOOL, FLOAT, INT

HITS, MISSES, DRAWS = 12, 3, 400
PRELUDE = "".join(f"Capability {name}\n" for name in ("Int8", "Int16", "Int64", "Float16", "Float64"))
LIBERTIES = {"ignore_nan", "ignore_inf", "ignore_zero_sign"}


def signed(bits, width=64):
    return bits - (bits >> width - 1 << width)


_STEPS = {
    "And": and_, "Or": or_, "Not": lambda a: not a, "Choose": lambda c, a, b: a if c else b, "Negate": lambda a: -a,
    "BitNot": lambda a: ~a, "Add": add, "Subtract": sub, "Multiply": mul, "BitAnd": and_, "BitOr": or_, "BitXor": xor,
    "ShiftLeft": lambda a, n: a << min(n, 64), "ShiftRight": lambda a, n: a >> n, "Equal": eq, "Less": lt,
    "LessSigned": lambda a, b: signed(a) < signed(b), "IsPowerOfTwo": lambda a: a.bit_count() == 1,
    "Log2": lambda a: (a | 1).bit_length() - 1, "NegateReal": lambda a: -a, "AbsReal": abs, "AddReal": add,
    "SubtractReal": sub, "MultiplyReal": mul, "DivideReal": truediv, "EqualReal": eq, "LessReal": lt,
    "IsPowerOfTwoReal": lambda a: abs(math.frexp(a)[0]) == 0.5,
}
_QUESTIONS = {
    "Unsigned": lambda xs, _: xs[0], "Real": lambda xs, _: xs[0], "Signed": lambda xs, width: signed(xs[0], width),
    "Width": lambda _, width: width, "AllOnes": lambda _, width: (1 << width) - 1,
    "KnownZeros": lambda xs, width: ~reduce(or_, xs) % (1 << width), "KnownOnes": lambda xs, _: reduce(and_, xs),
    "UnsignedMin": lambda xs, _: min(xs), "UnsignedMax": lambda xs, _: max(xs),
    "SignedMin": lambda xs, width: min(signed(x, width) for x in xs),
    "SignedMax": lambda xs, width: max(signed(x, width) for x in xs),
    "FloatMin": lambda xs, _: min(xs), "FloatMax": lambda xs, _: max(xs), "IsNumber": lambda *_: True,
    "MayFail": lambda *_: False, "IsIntegral": lambda xs, _: all(x.is_integer() for x in xs),
}


class Example:
    def __init__(self, rule, instance, generator):
        self.rule, self.instance, self.generator = rule, instance, generator
        self.named = rule.named()
        self.constants = [term for term in rule.pattern.walk() if term.is_constant]
        self.with_facts = sorted({part.name for part in rule.expressions() if part.step in FACTS})
        unsigned_only = any(term.operation in ("UDiv", "UMod", "UConvert", "ConvertFToU") for term in rule.terms())
        self.integer_letter = "u" if unsigned_only else generator.choice("ui")
        self.numbers = {}  # what each constant is, and what each variable with facts can be

    def draw(self, wanted):
        """Looks for numbers with which the condition is `wanted`."""
        for _ in range(DRAWS if self.constants or self.with_facts else 1):
            self.numbers = {}
            for name, count in [(term.name, 1) for term in self.constants] + [(name, 2) for name in self.with_facts]:
                self.numbers[name] = []
                self.numbers[name] += (self._number(self.named[name]) for _ in range(count))
            if self._is_defined() and (not self.rule.condition or self._calculate(self.rule.condition) == wanted):
                return True
        return False

    def _number(self, term):
        kind, width, _, _ = self.instance.shape(term)
        # Conditions ask for equal numbers, and for ones that differ by a shift.
        earlier = [number for name, numbers in self.numbers.items() for number in numbers
                   if self.instance.shape(self.named[name])[:2] == (kind, width)]
        if earlier and self.rule.condition and self.generator.random() < 0.3:
            return self.generator.choice(earlier)
        if kind == INT and self.generator.random() < 0.3:
            return self.generator.getrandbits(width)
        return sample(self.generator, kind, width, is_finite=True)

    def _is_defined(self):
        def numbers(term):
            return self.numbers.get(term.name, [])

        for term in self.rule.pattern.operations():
            kind, width, _, _ = self.instance.shape(term)
            if term.operation.startswith("Shift") and any(n >= width for n in numbers(term.operands[1])):
                return False
            if term.operation.endswith(("Div", "Mod", "Rem")) and 0 in numbers(term.operands[1]):
                return False
            if term.operation.endswith("Clamp"):
                key = (lambda x: signed(x, width)) if term.operation == "SClamp" else lambda x: x
                if any(key(low) > key(high) for low in numbers(term.operands[1]) for high in numbers(term.operands[2])):
                    return False
        return True

    def _calculate(self, expression):
        if expression.name:
            width = self.instance.shape(self.named[expression.name])[1]
            result = _QUESTIONS[expression.step](self.numbers.get(expression.name), width)
        elif expression.operands:
            result = _STEPS[expression.step](*map(self._calculate, expression.operands))
        else:
            result = expression.number
        return result % 2**64 if expression.sort in ("signed", "unsigned") else result

    def _type(self, kind, width, rows=1, columns=1):
        if columns > 1:
            return f"mat{columns}<{self._type(kind, width, rows)}>"
        if rows > 1:
            return f"vec{rows}<{self._type(kind, width)}>"
        return {BOOL: "bool", INT: f"{self.integer_letter}{width}", FLOAT: f"f{width}"}[kind]

    def _constant(self, lanes, kind, width, rows=1, _columns=1):
        if rows > 1:
            parts = (self._constant([lanes[row % len(lanes)]], kind, width) for row in range(rows))
            return f"{self._type(kind, width, rows)}({', '.join(parts)})"
        if kind == BOOL:
            return str(lanes[0]).lower()
        if kind == FLOAT:
            return f"f{width}(0x{struct.pack({16: '>e', 32: '>f', 64: '>d'}[width], lanes[0]).hex()})"
        bits = lanes[0] % (1 << width)
        return f"{self._type(kind, width)}({signed(bits, width) if self.integer_letter == 'i' else bits})"

    def text(self):
        shape = self.instance.shape
        values, parameters, phis, code = {}, ["%way: bool"], [], []

        def variable(term):
            if term.name in self.with_facts:
                first, second = (self._constant([number], *shape(term)) for number in self.numbers[term.name])
                phis.append(f"%{term.name} = Phi {self._type(*shape(term))} [entry: {first}] [side: {second}]")
            elif term.name in self.numbers:
                # Where no condition has to hold in each, the lanes differ.
                is_free = not self.rule.condition and shape(term)[0] == FLOAT
                others = [abs(self._number(term)) or 3.0] if is_free else []
                return self._constant(self.numbers[term.name] + others, *shape(term))
            else:
                parameters.append(f"%{term.name}: {self._type(*shape(term))}")
            return f"%{term.name}"

        def build(term):
            kind, width, rows, columns = shape(term)
            if term.is_identity:
                parts = (self._constant([float(row == column) for row in range(rows)], kind, width, rows)
                         for column in range(columns))
                return f"{self._type(*shape(term))}({', '.join(parts)})"
            if term.lanes:
                return self._constant(term.lanes, *shape(term))
            if term.name not in values or not term.name:
                values[term.name] = variable(term) if term.is_variable else operation(term)
            return values[term.name]

        def operation(term):
            signature = OPERATIONS[term.operation]
            copies = shape(term)[2] if term.operation == "Splat" else 1
            operands = [build(operand) for operand in term.operands] * copies
            operands += [str(signature.lane)] if signature.opcode == "CompositeExtract" else []
            code.append(f"%t{len(code)} = {signature.opcode} {self._type(*shape(term))} {' '.join(operands)}")
            return f"%t{len(code) - 1}"

        result = build(self.rule.pattern)
        has_wide_select = any(term.operation == "Select" and shape(term.operands[0])[2] != shape(term)[2]
                              for term in self.rule.pattern.walk())
        return "\n".join([f"version 1.{4 if has_wide_select else 3}", PRELUDE.strip(),
                          f"func %f({', '.join(parameters)}) -> {self._type(*shape(self.rule.pattern))}",
                          "entry: BranchConditional %way side join, merge join", "side: Branch join",
                          "join: " + "\n".join([*phis, *code, f"ReturnValue {result}"])])


def examples_of(rule):
    generator = random.Random(rule.name)
    possible = list(instances(rule))
    notes = ["fuses"] * ("fuse_multiply_add" in rule.when) + ["takes-liberties"] * bool(rule.needs & LIBERTIES)
    yield f"rule {rule.name} {' '.join(notes)}"
    for wanted, count in (True, HITS * (3 if rule.condition else 1)), (False, MISSES if rule.condition else 0):
        for _ in range(count):
            # Some conditions are about widths alone.
            for _ in range(20):
                example = Example(rule, generator.choice(possible), generator)
                if example.draw(wanted):
                    yield ("hit\n" if wanted else "miss\n") + example.text()
                    break


if __name__ == "__main__":
    rules = load_rules(map(Path, sys.argv[2:]))
    Path(sys.argv[1]).write_text("".join(part + "\n\n" for rule in rules for part in examples_of(rule)))
