"""Types whose parts may be unknown, and are found by unification."""
from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

BOOL, INT, FLOAT = 1, 2, 3
WIDTHS = {BOOL: (1,), INT: (8, 16, 32, 64), FLOAT: (16, 32, 64)}
ALL_WIDTHS = (1, 8, 16, 32, 64)
VECTOR_SIZES = (2, 3, 4, 8, 16)
MATRIX_SIZES = (2, 3, 4)


class Mistake(Exception):
    """Something is wrong with a rule. Whoever knows the file and line adds them."""


class Unknown:
    """One part of a type, as the set of what it can still be."""

    def __init__(self, choices: Iterable[int]) -> None:
        self._choices = frozenset(choices)
        self._same_as: Unknown | None = None

    @property
    def root(self) -> Unknown:
        return self._same_as.root if self._same_as else self

    @property
    def choices(self) -> frozenset[int]:
        return self.root._choices

    def unify(self, other: Unknown) -> bool:
        common = self.choices & other.choices
        if self.root is not other.root:
            self.root._same_as = other.root
        self.root._choices = common
        return bool(common)


class Type(NamedTuple):
    """A scalar has one row and one column, and a vector one column."""

    kind: Unknown
    width: Unknown
    rows: Unknown
    columns: Unknown

    @staticmethod
    def of(kinds: Iterable[int] = WIDTHS, widths: Iterable[int] = ALL_WIDTHS,
           rows: Iterable[int] = (1, *VECTOR_SIZES), columns: Iterable[int] = (1, *MATRIX_SIZES)) -> Type:
        kinds = list(kinds)
        possible = {width for kind in kinds for width in WIDTHS[kind]}
        return Type(Unknown(kinds), Unknown(possible.intersection(widths)), Unknown(rows), Unknown(columns))

    def unify(self, other: Type, what: str) -> None:
        for part, mine, theirs in zip(("kind", "width", "size", "size"), self, other):
            if not mine.unify(theirs):
                raise Mistake(f"{what} has a type of the wrong {part}")

    def is_of(self, kind: int) -> bool:
        return self.kind.choices == {kind}


def annotated_type(note: str) -> Type:
    """The type that a note such as the one in `x:f32` stands for."""
    kinds = {"bool": BOOL, "int": INT, "float": FLOAT}
    numbers = {f"{name[0]}{width}": (kind, width) for name, kind in kinds.items() for width in WIDTHS[kind]}
    sizes = {"scalar": (1,), "vector": VECTOR_SIZES} | {f"vec{size}": (size,) for size in MATRIX_SIZES}
    if note in kinds:
        return Type.of([kinds[note]])
    if note in numbers:
        return Type.of(numbers[note][:1], numbers[note][1:])
    if note in sizes:
        return Type.of(rows=sizes[note], columns=[1])
    raise Mistake(f"there is no type '{note}'")
