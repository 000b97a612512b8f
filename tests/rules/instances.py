"""The concrete types that a rule can have, and numbers worth trying in it."""
import math
import struct
from itertools import product

from rules.operations import OPERATIONS
from rules.types import BOOL, FLOAT, INT, WIDTHS

CONVERSIONS = ("UConvert", "SConvert", "FConvert")


class Instance:
    """A choice for each unknown in a rule's types."""

    def __init__(self, chosen):
        self._chosen = chosen

    def shape(self, term):
        """Kind, width, rows and columns."""
        return tuple(self._chosen[part.root] for part in term.type)

    def keeps_width(self, side):
        """SPIR-V has no conversion to the same width."""
        return any(term.operation in CONVERSIONS and self.shape(term)[1] == self.shape(term.operands[0])[1]
                   for term in side.walk())

    def __str__(self):
        return " ".join(map(str, self._chosen.values()))


def instances(rule, sizes=(1, 2, 3, 4)):
    """Every kind and width, with those of `sizes` that are possible."""
    choices = {}
    for term in rule.terms():
        for position, part in enumerate(term.type):
            choices[part.root] = sorted(part.choices if position < 2 else part.choices & set(sizes))
    for chosen in product(*choices.values()):
        instance = Instance(dict(zip(choices, chosen)))
        shapes = [instance.shape(term) for term in rule.terms()]
        exists = all(width in WIDTHS[kind] and (columns == 1 or (kind == FLOAT and rows > 1))
                     for kind, width, rows, columns in shapes)
        if exists and not instance.keeps_width(rule.pattern) and all(
                instance.shape(term.operands[0])[2] in (1, instance.shape(term)[2])
                for term in rule.terms() if term.operation == "Select"):
            yield instance


def is_componentwise(rule):
    return all(OPERATIONS[term.operation].is_componentwise and len(term.lanes) < 2
               for term in rule.terms() if term.operation)


def rounded(number, width):
    code = {16: "e", 32: "f", 64: "d"}[width]
    try:
        return struct.unpack(code, struct.pack(code, number))[0]
    except OverflowError:
        return math.copysign(math.inf, number)


def sample(random, kind, width, is_finite=False):
    """An edge value or a random one."""
    if kind == BOOL:
        return random.random() < 0.5
    if kind == INT:
        power = 1 << random.randrange(width)
        return random.choice([random.randrange(4), random.randrange(width + 2), random.randrange(width), power,
                              power - 1, -power, -1, 1 << width - 1, random.getrandbits(width)]) % (1 << width)
    tiny, huge = {16: (-14, 15), 32: (-126, 127), 64: (-1022, 1023)}[width]
    plain = [0.0, 1.0, 0.5, 2.0 ** random.randint(-4, 4), float(random.randrange(9)), random.random(),
             random.uniform(0, 9)]
    extreme = [math.inf, math.nan, 2.0 ** tiny, 2.0 ** (tiny - 2), 2.0 ** huge, 2.0 ** random.randint(tiny, huge),
               (1 + random.random()) * 2.0 ** random.randint(tiny, huge - 1)]
    return rounded(random.choice([1, 1, -1]) * random.choice(plain if is_finite else plain + extreme), width)
