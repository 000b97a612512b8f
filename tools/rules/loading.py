"""Reads rule files, and rejects what is wrong in them."""
from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from .inference import infer_types
from .syntax import Rule, Term, parse_rule
from .types import Mistake
from .variants import shadows, variants


def parse_rules(text: str, file: str) -> list[Rule]:
    rules = []
    for number, line in enumerate(text.splitlines(), 1):
        code = line.partition("//")[0].strip()
        if not code:
            continue
        try:
            rules.append(parse_rule(code, f"{file}:{number}"))
            infer_types(rules[-1])
        except Mistake as mistake:
            raise Mistake(f"{file}:{number}: {mistake}") from None
    return rules


def in_order_of_priority(rules: Iterable[Rule]) -> list[Rule]:
    """The rule that builds fewer instructions wins, and of equals the first."""
    ordered = sorted(rules, key=lambda rule: len(rule.result.operations()))
    seen: dict[str, tuple[Rule, list[Term]]] = {}
    for rule in ordered:
        if rule.name in seen:
            raise Mistake(f"{rule.place}: {seen[rule.name][0].place} has a rule named {rule.name} too")
        for earlier, forms in seen.values():
            if shadows(earlier, forms, rule):
                raise Mistake(f"{rule.place}: {rule.name} is shadowed by {earlier.name} at {earlier.place}")
        seen[rule.name] = rule, variants(rule)
    return ordered


def load_rules(paths: Iterable[Path]) -> list[Rule]:
    return in_order_of_priority(rule for path in sorted(paths)
                                for rule in parse_rules(path.read_text(encoding="utf-8-sig"), str(path)))
