"""The commuted forms of a pattern, and whether one rule leaves nothing for another."""
from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from .operations import OPERATIONS
from .syntax import Rule, Term
from .types import Unknown


def _commuted(term: Term) -> Iterator[Term]:
    if not term.operation:
        yield term
        return
    mirror = OPERATIONS[term.operation].mirror
    for operands in product(*(list(_commuted(operand)) for operand in term.operands)):
        yield replace(term, operands=list(operands))
        if mirror:
            yield replace(term, operation=mirror, operands=[operands[1], operands[0], *operands[2:]])


def _spelling(pattern: Term, keeps_names: bool) -> tuple[object, ...]:
    numbers: dict[str, int] = {}
    return tuple((term.operation, repr(term.lanes), term.is_constant, term.is_identity,
                  term.name if keeps_names else numbers.setdefault(term.name, len(numbers)))
                 for term in pattern.walk())


def variants(rule: Rule) -> list[Term]:
    """Forms that differ only in their names are one, unless a condition can tell them apart."""
    distinct: dict[tuple[object, ...], Term] = {}
    for pattern in _commuted(rule.pattern):
        distinct.setdefault(_spelling(pattern, bool(rule.condition)), pattern)
    return list(distinct.values())


class _Cover:
    """Finds out whether a pattern matches all that another does."""

    def __init__(self) -> None:
        self._values: dict[str, tuple[object, ...]] = {}
        self._parts: dict[Unknown, Unknown] = {}

    def covers(self, general: Term, special: Term) -> bool:
        if not all(self._covers_part(*pair) for pair in zip(general.type, special.type)):
            return False
        spelling = _spelling(special, keeps_names=True)
        if general.name and self._values.setdefault(general.name, spelling) != spelling:
            return False
        if general.is_variable:
            return not general.is_constant or special.is_constant or bool(special.lanes)
        return (_spelling(general, True)[0] == _spelling(replace(special, name=general.name), True)[0]
                and all(self.covers(*pair) for pair in zip(general.operands, special.operands)))

    def _covers_part(self, general: Unknown, special: Unknown) -> bool:
        earlier = self._parts.setdefault(general.root, special.root)
        is_same = earlier is special.root or (len(special.choices) == 1 and earlier.choices == special.choices)
        return is_same and general.choices >= special.choices


def shadows(earlier: Rule, forms: list[Term], later: Rule) -> bool:
    """`forms` are the variants of `earlier`. They are closed under commuting, so one form of `later` decides."""
    if earlier.condition or not earlier.needs <= later.needs or not earlier.when <= later.when:
        return False
    return any(form.operation == later.pattern.operation and _Cover().covers(form, later.pattern) for form in forms)
