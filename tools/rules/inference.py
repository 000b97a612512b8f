"""Gives each term of a rule the most general type under which both sides make sense."""
from __future__ import annotations

from .expressions import CONSTANT_READS, Translator
from .operations import MOVES, OPERATIONS
from .syntax import Rule, Term
from .types import BOOL, FLOAT, INT, Mistake, Type, Unknown

# The operations that each inexact freedom may rearrange. `approximate` covers all.
_SUMS_AND_PRODUCTS = {"FAdd", "FSub", "FMul", "FNegate", "VectorTimesScalar", "Dot", "MatrixTimesScalar",
                      "MatrixTimesVector", "VectorTimesMatrix", "MatrixTimesMatrix"}
_REARRANGED_BY = {"reassociate": _SUMS_AND_PRODUCTS, "reciprocal": {"FDiv", "FMul"},
                  "contract": {"Fma", "FAdd", "FSub", "FMul", "FNegate"}}


def _infer(term: Term, names: dict[str, Type]) -> None:
    if term.name:
        term.type.unify(names.setdefault(term.name, term.type), f"'{term.name}'")
    if term.is_constant or term.formula:
        term.type.unify(Type.of(columns=[1]), "a constant")
    for lane in term.lanes:
        kind = BOOL if isinstance(lane, bool) else INT if isinstance(lane, int) else FLOAT
        term.type.unify(Type.of([kind], columns=[1]), f"'{lane}'")
    if len(term.lanes) > 1:
        term.type.unify(Type.of(rows=[len(term.lanes)]), "a list of lanes")
    if term.is_identity and not term.type.rows.unify(term.type.columns):
        raise Mistake("the identity is a square matrix")
    if not term.operation:
        return
    *operands, result = OPERATIONS[term.operation].instantiate()
    if len(operands) != len(term.operands):
        raise Mistake(f"{term.operation} takes {len(operands)} operands, not {len(term.operands)}")
    term.type.unify(result, f"the result of {term.operation}")
    for position, (operand, expected) in enumerate(zip(term.operands, operands), 1):
        _infer(operand, names)
        operand.type.unify(expected, f"operand {position} of {term.operation}")


def _close_result_types(rule: Rule) -> None:
    """Every part of a type in the result has to follow from the match."""
    def is_known(part: Unknown) -> bool:
        return len(part.choices) == 1 or any(part.root is known.root for term in rule.pattern.walk()
                                             for known in term.type)

    def select_shapes(term: Term) -> tuple[Unknown, Unknown]:
        return term.operands[0].type.rows.root, term.type.rows.root

    for term in rule.result.operations():
        if term.operation.startswith("Shift") and not is_known(term.operands[1].type.width):
            term.operands[1].type.width.unify(term.type.width)
        # One condition for a whole vector needs SPIR-V 1.4, so it is built only where the match had one.
        had = [select_shapes(old) for old in rule.pattern.operations() if old.operation == "Select"]
        if term.operation == "Select" and select_shapes(term) not in had:
            term.operands[0].type.unify(Type.of()._replace(rows=term.type.rows), "the condition of Select")
    for term in rule.result.walk():
        if not all(is_known(part) for part in term.type):
            raise Mistake(f"the pattern does not settle the type of '{term.operation or term.formula or term.lanes}'")


def _type_expressions(rule: Rule) -> None:
    named = rule.named()
    constants = frozenset(term.name for term in rule.pattern.walk() if term.is_constant)
    translator = Translator({name: term.type for name, term in named.items()}, constants)
    if rule.condition_text:
        rule.condition = translator.translate(rule.condition_text)
        if rule.condition.sort != "truth":
            raise Mistake("the condition is not a truth value")
    for term in rule.result.walk():
        if not term.formula:
            continue
        term.computed = translator.translate(term.formula)
        kind = {"truth": BOOL, "real": FLOAT}.get(term.computed.sort, INT)
        term.type.unify(Type.of([kind]), f"[{term.formula}]")
        for part in term.computed.walk():
            if part.step in CONSTANT_READS and named[part.name].type.rows.choices != {1}:
                term.type.unify(Type.of()._replace(rows=named[part.name].type.rows), f"[{term.formula}]")


def touches_floats(term: Term) -> bool:
    return any(part.type.is_of(FLOAT) for part in (term, *term.operands))


def _check_freedoms(rule: Rule) -> None:
    """What a proof over the reals cannot see."""
    if rule.needs and not any(touches_floats(term) for term in rule.pattern.operations()):
        raise Mistake("the pattern has no float, so nothing could grant its freedoms")
    if not rule.is_inexact:
        return
    covered = MOVES.union(*(_REARRANGED_BY.get(freedom, ()) for freedom in rule.needs))
    for term in rule.terms():
        if term.operation and term.operation not in covered and "approximate" not in rule.needs:
            raise Mistake(f"the stated freedoms do not allow {term.operation} to be rearranged")
    passes_on = rule.result.is_variable or rule.result.operation in MOVES
    if passes_on and rule.result.type.is_of(FLOAT) and "ignore_flush" not in rule.needs:
        raise Mistake("the result could be a denormal that the pattern flushes: this needs ignore_flush")


def infer_types(rule: Rule) -> None:
    if any(term.formula for term in rule.pattern.walk()):
        raise Mistake("a pattern cannot compute a constant")
    names: dict[str, Type] = {}
    _infer(rule.pattern, names)
    for term in rule.result.walk():
        if term.name and (term.name not in names or term.operation or term.is_constant):
            raise Mistake(f"the result cannot bind '{term.name}'")
        if term.is_identity:
            raise Mistake("only a pattern can name the identity")
    _infer(rule.result, names)
    rule.result.type.unify(rule.pattern.type, "the result")
    _type_expressions(rule)
    _close_result_types(rule)
    _check_freedoms(rule)
