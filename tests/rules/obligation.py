"""What has to hold for one instance of a rule to be right, as a formula that describes a counterexample."""
from itertools import product
from operator import add, and_, mul, or_, sub, xor

import z3

from rules.expressions import FACTS
from rules.types import BOOL, FLOAT
from semantics import FALSE, TRUE, Lane, Machine, resize

_STEPS = {
    "And": z3.And, "Or": z3.Or, "Not": z3.Not, "Choose": z3.If, "Negate": lambda a: -a, "BitNot": lambda a: ~a,
    "Add": add, "Subtract": sub, "Multiply": mul, "BitAnd": and_, "BitOr": or_, "BitXor": xor,
    "ShiftLeft": lambda a, n: a << n, "ShiftRight": z3.LShR, "Equal": lambda a, b: a == b, "Less": z3.ULT,
    "LessSigned": lambda a, b: a < b, "IsPowerOfTwo": lambda a: z3.And(a != 0, a & a - 1 == 0),
    "Log2": lambda a: sum(z3.If(z3.LShR(a, n) != 0, z3.BitVecVal(1, 64), 0) for n in range(1, 64)),
}


class Obligation:
    """`given(name, kind, width)` may fix a lane of a variable to a number. If it gives None, the lane is unknown."""

    def __init__(self, rule, instance, floats, given):
        self._rule, self._instance, self._floats, self._given = rule, instance, floats, given
        self._terms = rule.named()
        self._constants = {term.name for term in rule.pattern.walk() if term.is_constant}
        self._values = {}
        self._facts = {}
        self._assumptions = []
        has_quotient = any(term.operation == "UDiv" for term in rule.terms())
        self._before, self._after = (Machine(floats, has_quotient, is_result) for is_result in (False, True))
        self._old = self._evaluate(rule.pattern, self._before)
        if rule.condition:
            # The matcher tests each lane, and the facts hold for all.
            lanes = max(instance.shape(term)[2] for term in rule.pattern.walk())
            self._assumptions += [self._calculate(rule.condition, lane) for lane in range(lanes)]
        self._new = self._evaluate(rule.result, self._after)

    def applies(self):
        """The rule fires, and the pattern is defined."""
        is_defined = z3.Not(z3.And([lane.poison for column in self._old for lane in column]))
        return z3.And(*self._assumptions, *self._floats.assumptions, is_defined,
                      z3.Not(z3.Or(self._before.misbehaviours)))

    def counterexample(self):
        """The result is none of those that the pattern could give."""
        if self._instance.keeps_width(self._rule.result):
            return self.applies()
        is_float = self._instance.shape(self._rule.pattern)[0] == FLOAT
        same = self._floats.same if is_float else lambda a, b: a == b
        faults = [z3.And(z3.Not(old.poison), z3.Or(new.poison, z3.Not(same(old.value, new.value))))
                  for columns in zip(self._old, self._new) for old, new in zip(*columns)]
        wrong = z3.And(self.applies(), z3.Or(*faults, *self._after.misbehaviours))
        choices = self._floats.choices
        if not choices:
            return wrong
        all_picks = product([FALSE, TRUE], repeat=len(choices))
        return z3.And([z3.substitute(wrong, *zip(choices, picks)) for picks in all_picks])

    def _number(self, number, kind, width):
        if kind == FLOAT:
            return self._floats.number(number, width)
        return z3.BoolVal(number) if kind == BOOL else z3.BitVecVal(number, width)

    def _variable(self, name, place, kind, width):
        number = self._given(name, kind, width)
        if number is not None:
            return Lane(self._number(number, kind, width))
        label = f"{name}.{place}"
        value = self._floats.unknown(label, width) if kind == FLOAT else z3.Bool(label) if kind == BOOL \
            else z3.BitVec(label, width)
        return Lane(value, FALSE if name in self._constants else z3.Bool(label + ".poison"))

    def _leaf(self, term, column, row):
        kind, width, rows, _ = self._instance.shape(term)
        if term.name:
            return self._variable(term.name, column * rows + row, kind, width)
        if term.computed:
            number = self._calculate(term.computed, row)
            return Lane(self._floats.narrow(number, width) if kind == FLOAT else number if kind == BOOL
                        else resize(number, width))
        return Lane(self._number(float(row == column) if term.is_identity else term.lanes[row % len(term.lanes)],
                                 kind, width))

    def _evaluate(self, term, machine):
        if term.name in self._values:
            return self._values[term.name]
        _, width, rows, columns = self._instance.shape(term)
        if term.operation:
            operands = [self._evaluate(operand, machine) for operand in term.operands]
            value = machine.apply(term.operation, operands, width, rows)
        else:
            value = [[self._leaf(term, column, row) for row in range(rows)] for column in range(columns)]
        if term.name:
            self._values[term.name] = value
        return value

    def _calculate(self, expression, lane):
        step = expression.step
        if step == "Number":
            return self._number(expression.number, FLOAT if expression.sort == "real" else None, 64)
        if not expression.name:
            operands = [self._calculate(operand, lane) for operand in expression.operands]
            return _STEPS[step](*operands) if step in _STEPS else self._floats.calculate(step, *operands)
        if step in FACTS:
            if (step, expression.name) not in self._facts:
                self._facts[step, expression.name] = self._fact(step, expression.name)
            return self._facts[step, expression.name]
        if step in ("Width", "AllOnes"):
            width = self._instance.shape(self._terms[expression.name])[1]
            return z3.BitVecVal(width if step == "Width" else (1 << width) - 1, 64)
        lanes = self._values[expression.name][0]
        value = lanes[min(lane, len(lanes) - 1)].value
        return self._floats.constant(value) if step == "Real" else resize(value, 64, step == "Signed")

    def _fact(self, step, name):
        """Anything that a sound analysis could say."""
        floats, label = self._floats, f"{step}.{name}"
        lanes = self._values[name][0]
        if step.startswith(("Is", "May")):
            fact = z3.Bool(label)
        elif step.startswith("Float"):
            fact = floats.unknown(label, 64)
            self._assumptions.append(z3.Not(floats.is_nan(fact)))
        else:
            fact = resize(z3.BitVec(label, lanes[0].value.size()), 64, step.startswith("Signed"))
        for lane in lanes:
            self._assumptions.append(z3.Or(lane.poison, self._is_true_of(step, fact, lane.value)))
        return fact

    def _is_true_of(self, step, fact, x):
        floats = self._floats
        match step:
            case "MayFail":
                return TRUE
            case "IsNumber":
                return z3.Implies(fact, z3.Not(floats.is_nan(x)))
            case "IsIntegral":
                return z3.Implies(fact, z3.Or(floats.is_nan(x), floats.is_integral(x)))
            case "FloatMin":
                return z3.Not(floats.calculate("LessReal", floats.widen(x), fact))
            case "FloatMax":
                return z3.Not(floats.calculate("LessReal", fact, floats.widen(x)))
        x = resize(x, 64, step.startswith("Signed"))
        return {"KnownZeros": x & fact == 0, "KnownOnes": ~x & fact == 0, "UnsignedMin": z3.ULE(fact, x),
                "UnsignedMax": z3.ULE(x, fact), "SignedMin": fact <= x, "SignedMax": x <= fact}[step]
