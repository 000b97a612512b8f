"""The operations that rules can name, with their types and symmetries."""
from __future__ import annotations

from dataclasses import dataclass

from .types import ALL_WIDTHS, BOOL, FLOAT, INT, MATRIX_SIZES, VECTOR_SIZES, Type, Unknown

# A type is written as a kind, a width and a shape. A letter is the same unknown throughout one signature.
_KINDS = {"b": [BOOL], "i": [INT], "f": [FLOAT], "k": [BOOL, INT, FLOAT]}
_WIDTHS = {"W": ALL_WIDTHS, "V": ALL_WIDTHS, "H": (16, 32), "S": (32,), "B": (1,)}
_SIZES = {"1": (1,), "N": (1, *VECTOR_SIZES), "M": (1, *VECTOR_SIZES), "L": VECTOR_SIZES, "3": (3,),
          "T": (3, 4), "4": (4,), "R": MATRIX_SIZES, "C": MATRIX_SIZES, "D": MATRIX_SIZES}


@dataclass(frozen=True)
class Signature:
    opcode: str  # in the C++ enumeration
    types: tuple[str, ...]  # of the operands, and then of the result
    mirror: str | None = None  # gives the same with the first two operands swapped
    lane: int = 0  # which component X, Y, Z and W take

    def instantiate(self) -> list[Type]:
        unknowns: dict[tuple[int, str], Unknown] = {}

        def read(text: str) -> Type:
            kind, width, rows, columns = list(text + "1")[:4]
            fresh = Type.of(_KINDS[kind], _WIDTHS[width], _SIZES[rows], _SIZES[columns])
            shared = [unknowns.setdefault(key, part) for key, part in
                      zip([(0, kind), (1, width), (2, rows), (2, columns)], fresh)]
            Type(*shared).unify(fresh, text)
            return Type(*shared)

        return [read(text) for text in self.types]

    @property
    def is_componentwise(self) -> bool:
        return all(text[2:] in ("N", "M") for text in self.types)


OPERATIONS: dict[str, Signature] = {}


def _declare(names: str, types: str, prefix: str = "", commutes: bool = False) -> None:
    for name in names.split():
        OPERATIONS[name] = Signature(prefix + name, tuple(types.split()), name if commutes else None)


def _declare_orderings(family: str, types: str) -> None:
    for one, other in ("LessThan", "GreaterThan"), ("GreaterThan", "LessThan"):
        for suffix in "", "Equal":
            name = family + one + suffix
            OPERATIONS[name] = Signature(name, tuple(types.split()), family + other + suffix)


_declare("SNegate Not", "iWN iWN")
_declare("IAdd IMul BitwiseAnd BitwiseOr BitwiseXor", "iWN iWN iWN", commutes=True)
_declare("ISub UDiv SDiv UMod SRem SMod", "iWN iWN iWN")
_declare("ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic", "iWN iVN iWN")
_declare("BitReverse BitCount", "iSN iSN")
_declare("BitFieldUExtract BitFieldSExtract", "iSN iS1 iS1 iSN")
_declare("BitFieldInsert", "iSN iSN iS1 iS1 iSN")
_declare("SAbs SSign", "iWN iWN", "Glsl")
_declare("SMin SMax UMin UMax", "iWN iWN iWN", "Glsl", commutes=True)
_declare("SClamp UClamp", "iWN iWN iWN iWN", "Glsl")
_declare("IEqual INotEqual", "iWN iWN bBN", commutes=True)
_declare_orderings("U", "iWN iWN bBN")
_declare_orderings("S", "iWN iWN bBN")

_declare("LogicalNot", "bBN bBN")
_declare("LogicalAnd LogicalOr LogicalEqual LogicalNotEqual", "bBN bBN bBN", commutes=True)
_declare("Any All", "bBL bB1")
_declare("Select", "bBM kWN kWN kWN")

_declare("UConvert SConvert", "iVN iWN")
_declare("FConvert", "fVN fWN")
_declare("ConvertUToF ConvertSToF", "iVN fWN")
_declare("ConvertFToU ConvertFToS", "fVN iWN")

_declare("FNegate", "fWN fWN")
_declare("FAdd FMul", "fWN fWN fWN", commutes=True)
_declare("FSub FDiv FMod", "fWN fWN fWN")
_declare("FAbs FSign Floor Ceil Trunc RoundEven Fract Sqrt InverseSqrt", "fWN fWN", "Glsl")
_declare("Exp Exp2 Log Log2 Sin Cos", "fHN fHN", "Glsl")
_declare("Pow", "fHN fHN fHN", "Glsl")
_declare("Step", "fWN fWN fWN", "Glsl")
_declare("FMin FMax", "fWN fWN fWN", "Glsl", commutes=True)
_declare("FClamp FMix", "fWN fWN fWN fWN", "Glsl")
_declare("Fma", "fWN fWN fWN fWN", "Glsl", commutes=True)
_declare("FOrdEqual FOrdNotEqual FUnordEqual FUnordNotEqual", "fWN fWN bBN", commutes=True)
_declare_orderings("FOrd", "fWN fWN bBN")
_declare_orderings("FUnord", "fWN fWN bBN")

_declare("VectorTimesScalar", "fWL fW1 fWL")
_declare("Dot", "fWL fWL fW1", commutes=True)
_declare("Length", "fWN fW1", "Glsl")
_declare("Distance", "fWN fWN fW1", "Glsl", commutes=True)
_declare("Normalize", "fWL fWL", "Glsl")
_declare("Cross", "fW3 fW3 fW3", "Glsl")
_declare("Transpose", "fWRC fWCR")
_declare("MatrixTimesScalar", "fWRC fW1 fWRC")
_declare("MatrixTimesVector", "fWRC fWC fWR")
_declare("VectorTimesMatrix", "fWR fWRC fWC")
_declare("MatrixTimesMatrix", "fWRD fWDC fWRC")

OPERATIONS["Splat"] = Signature("CompositeConstruct", ("kW1", "kWL"))
for _lane, (_name, _size) in enumerate(zip("XYZW", "LLT4")):
    OPERATIONS[_name] = Signature("CompositeExtract", ("kW" + _size, "kW1"), lane=_lane)

# These pass floats on untouched: they do not flush a denormal, and fast math says nothing about them.
MOVES = frozenset({"Select", "Splat", "X", "Y", "Z", "W", "Transpose"})
