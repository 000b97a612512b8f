"""Sorts patterns by the opcodes and constants in them, so that an instruction meets only those of its own shape.

Each fork looks at one place below the instruction, and no place is looked at twice. Equal subtrees are shared.
"""
from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from .operations import OPERATIONS
from .syntax import Term

Path = tuple[int, ...]  # operand positions, from the root down
Tests = frozenset[tuple[Path, frozenset[str]]]
Candidates = tuple[tuple[int, Tests], ...]  # each pattern's number, and what is still to be tested for it

CONSTANT_KEYS = ("zero", "one", "minus_one", "other_constant")


@dataclass(frozen=True, eq=False)
class Fork:
    path: Path
    by_key: dict[str, Node]
    otherwise: Node

    def child(self, key: str) -> Node:
        return self.by_key.get(key, self.otherwise)


Leaf = tuple[int, ...]  # the numbers of the patterns that have this shape
Node = Fork | Leaf


def past_operands(node: Node, first: str, second: str) -> Node:
    """Where the keys of the first two operands lead."""
    while isinstance(node, Fork) and node.path in ((0,), (1,)):
        node = node.child(first if node.path == (0,) else second)
    return node


def _keys(term: Term) -> frozenset[str]:
    if term.operation:
        return frozenset({OPERATIONS[term.operation].opcode})
    if term.lanes or term.is_identity:
        special = {"0": "zero", "0.0": "zero", "-0.0": "zero", "False": "zero", "1": "one", "1.0": "one",
                   "True": "one", "-1": "minus_one", "-1.0": "minus_one"}
        return frozenset({special.get(" ".join(map(repr, term.lanes)), "other_constant")})
    return frozenset(CONSTANT_KEYS if term.is_constant else ())


def _tests(term: Term, path: Path = ()) -> Tests:
    own = {(path, _keys(term))} if _keys(term) else set()
    return frozenset(own.union(*(_tests(operand, (*path, i)) for i, operand in enumerate(term.operands))))


def _after(candidates: Candidates, path: Path, key: str | None) -> Candidates:
    return tuple((number, frozenset(test for test in tests if test[0] != path)) for number, tests in candidates
                 if all(key in keys for place, keys in tests if place == path))


def build_tree(patterns: dict[int, Term]) -> Node:
    known: dict[Candidates, Node] = {}

    def build(candidates: Candidates) -> Node:
        if candidates not in known:
            known[candidates] = split(candidates)
        return known[candidates]

    def split(candidates: Candidates) -> Node:
        demand = Counter(path for _, tests in candidates for path, _ in tests)
        if not demand:
            return tuple(number for number, _ in candidates)
        # The shallowest place is one that exists, since all above it have been tested.
        path = min(demand, key=lambda place: (len(place), -demand[place], place))
        keys = sorted({key for _, tests in candidates for place, some in tests if place == path for key in some})
        return Fork(path, {key: build(_after(candidates, path, key)) for key in keys},
                    build(_after(candidates, path, None)))

    return build(tuple((number, _tests(pattern)) for number, pattern in patterns.items()))
