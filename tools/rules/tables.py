"""Writes rules as the C++ tables that src/passes/algebraic/rule_table.h describes."""
from __future__ import annotations

import struct
from collections import defaultdict
from collections.abc import Hashable
from typing import TypeVar

from .decision_tree import CONSTANT_KEYS, Fork, Node, build_tree, past_operands
from .expressions import Expression
from .inference import touches_floats
from .operations import OPERATIONS
from .syntax import Number, Rule, Term
from .types import Mistake, Unknown
from .variants import variants

# As in rule_table.h, which the tables assert.
LIMITS = {"max_names": 8, "max_unknowns": 16, "max_terms": 16}
LEAF_BIT = 0x8000

_OPCODES = sorted({signature.opcode for signature in OPERATIONS.values()})
_KEYS = {key: number for number, key in enumerate(["none", *CONSTANT_KEYS, *_OPCODES])}
_Outcome = TypeVar("_Outcome", bound=Hashable)


def _enumerators(enumeration: str, words: frozenset[str]) -> str:
    return "{" + ", ".join(f"{enumeration}::{word.title().replace('_', '')}" for word in sorted(words)) + "}"


def _bits(number: Number) -> str:
    bits: int = struct.unpack("<Q", struct.pack("<d", number))[0] if isinstance(number, float) else number % 2**64
    return f"{bits:#x}"


class _Tables:
    def __init__(self) -> None:
        self.rows: dict[str, list[str]] = defaultdict(list)
        self.rule_names: list[str] = []
        self._nodes: dict[Node, int] = {}
        self._turns: dict[tuple[int, ...], int] = {}  # many forks tell the same keys apart
        self._names: dict[str, int] = {}  # of the rule at hand
        self._unknowns: dict[Unknown, int] = {}
        self.add("steps", "{}")  # index 0 is no condition
        self.add("numbers", "0")
        # Index 0 of these leads to no pattern, whatever the keys.
        self.add("children", *map(str, self._sort_keys([self.node(())] * len(_KEYS))[1]))

    def add(self, table: str, *rows: str) -> int:
        """Returns the index of the first new row."""
        start = len(self.rows[table])
        self.rows[table] += rows
        if len(self.rows[table]) >= LEAF_BIT:
            raise Mistake(f"the table of {table} has outgrown its 15-bit indices")
        return start

    def rule(self, rule: Rule) -> dict[int, Term]:
        """Returns the rule's patterns, by their numbers."""
        self._names = {name: slot for slot, name in enumerate(rule.named())}
        roots = dict.fromkeys(part.root for term in rule.terms() for part in term.type)
        self._unknowns = {root: slot for slot, root in enumerate(roots)}
        sizes = len(self._names), len(roots), max(len(list(side.walk())) for side in (rule.pattern, rule.result))
        if any(size > limit for size, limit in zip(sizes, LIMITS.values())):
            raise Mistake(f"{rule.place}: the rule is too large for the matcher")
        choices = self.add("choices", *(f"{sum(1 << choice - 1 for choice in root.choices):#x}"
                                        for root in roots))
        condition = self._step(rule.condition) if rule.condition else 0
        name = sum(len(earlier) + 1 for earlier in self.rule_names)
        self.rule_names.append("rule:" + rule.name)
        number = self.add("rules", f'{{{name}, {_enumerators("Freedom", rule.needs)}, '
                                   f'{_enumerators("Occasion", rule.when)}, {condition}, {self._terms(rule.result)}, '
                                   f'{choices}}}')
        return {self.add("patterns", f"{{{number}, {self._terms(form)}, {len(list(form.walk()))}}}"): form
                for form in variants(rule)}

    def _terms(self, root: Term) -> int:
        rows: list[str] = []

        def visit(term: Term, parent: int, position: int) -> None:
            number = len(rows)
            rows.append(self._term(term, parent, position))
            for index, operand in enumerate(term.operands):
                visit(operand, number, index)

        visit(root, 0, 0)
        return self.add("terms", *rows)

    def _term(self, term: Term, parent: int, position: int) -> str:
        opcode, count, detail = "Nop", 0, 0
        if term.operation:
            signature = OPERATIONS[term.operation]
            kind, opcode, count, detail = "Operation", signature.opcode, len(term.operands), signature.lane
        elif term.lanes:
            kind, count, detail = "Literal", len(term.lanes), self.add("numbers", *map(_bits, term.lanes))
        elif term.computed:
            kind, detail = "Computed", self._step(term.computed)
        else:
            kind = "Identity" if term.is_identity else "Variable"
        parts = ", ".join(str(self._unknowns[part.root]) for part in term.type)
        has_floats = str(bool(term.operation) and touches_floats(term)).lower()
        return (f"{{TermKind::{kind}, {self._names.get(term.name, 0)}, {count}, {has_floats}, {parent}, {position}, "
                f"Op::{opcode}, {detail}, {{{parts}}}}}")

    def _step(self, expression: Expression) -> int:
        operands = [self._step(operand) for operand in expression.operands]
        if expression.step == "Number":
            operands = [self.add("numbers", _bits(expression.number))]
        elif expression.name:
            operands = [self._names[expression.name]]
        return self.add("steps", f"{{Calculation::{expression.step}, {{{', '.join(map(str, operands))}}}}}")

    def node(self, node: Node) -> int:
        if node not in self._nodes:
            self._nodes[node] = self._fork(node) if isinstance(node, Fork) else LEAF_BIT | self.add(
                "leaves", str(len(node)), *map(str, node))
        return self._nodes[node]

    def _fork(self, fork: Fork) -> int:
        turns, children = self._sort_keys([self.node(fork.child(key)) for key in _KEYS])
        path = sum(position << 2 * level for level, position in enumerate(fork.path)) | 1 << 2 * len(fork.path)
        return self.add("forks", f"{{{path}, {turns}, {self.add('children', *map(str, children))}}}")

    def _sort_keys(self, outcomes: list[_Outcome]) -> tuple[int, list[_Outcome]]:
        """Takes an outcome for each key. Returns the distinct ones, and the place of the turns that lead to them."""
        distinct = list(dict.fromkeys(outcomes))
        turns = tuple(distinct.index(outcome) for outcome in outcomes)
        if turns not in self._turns:
            self._turns[turns] = self.add("turns", *map(str, turns))
        return self._turns[turns], distinct

    def roots(self, table: str, patterns: dict[int, Term]) -> None:
        """The first fork, as a plain array by key."""
        tree = build_tree(patterns)
        by_key = tree.by_key if isinstance(tree, Fork) else {}
        self.add(table, *[self._root(by_key[key]) if key in by_key else "{}" for key in _KEYS])

    def _root(self, node: Node) -> str:
        first_turns, rows = self._sort_keys([tuple(past_operands(node, first, second) for second in _KEYS)
                                             for first in _KEYS])
        second_turns, columns = self._sort_keys(list(zip(*rows)))
        children = [str(self.node(child)) for row in zip(*columns) for child in row]
        return f"{{{{{first_turns}, {second_turns}}}, {len(columns)}, {self.add('children', *children)}}}"


_ROW_TYPES = {"early_roots": "Root", "late_roots": "Root", "forks": "Fork", "turns": "uint8_t",
              "children": "NodeIndex", "leaves": "uint16_t", "patterns": "Pattern", "rules": "Rule", "terms": "Term",
              "choices": "uint64_t", "steps": "CalculationStep", "numbers": "uint64_t"}


def write_tables(rules: list[Rule], symbol: str) -> str:
    tables = _Tables()
    early: dict[int, Term] = {}
    late: dict[int, Term] = {}
    for rule in rules:
        (late if rule.when else early).update(tables.rule(rule))
    tables.roots("early_roots", early)
    tables.roots("late_roots", late)

    lines = ["// Generated by tools/compile_rules.py. Do not edit.", '#include "passes/algebraic/rule_table.h"', "",
             "namespace hone::algebra {", f"namespace {symbol}_tables {{", ""]
    lines += [f"static_assert({name} == {limit});" for name, limit in LIMITS.items()]
    lines += [f"static_assert({len(_KEYS)} <= UINT8_MAX);",
              f"constexpr auto keys = keys_of({{{', '.join('Op::' + opcode for opcode in _OPCODES)}}});"]
    for table, row_type in _ROW_TYPES.items():
        lines += [f"constexpr {row_type} {table}[] = {{", *(f"  {row}," for row in tables.rows[table] or ["{}"]), "};"]
    lines += ["constexpr char names[] =", *(f'  "{name}\\0"' for name in tables.rule_names), ";"]
    members = ", ".join(f"{symbol}_tables::{table}" for table in ["keys.data()", *_ROW_TYPES, "names"])
    lines += ["", "}  // namespace", "", f"extern constinit const RuleTable {symbol} = {{{members}}};", "",
              "}  // namespace hone::algebra", ""]
    return "\n".join(lines)
