"""From a line of text to a rule, not yet typed."""
from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .expressions import Expression
from .operations import OPERATIONS
from .types import Mistake, Type, annotated_type

SPECIAL_VALUES = frozenset({"ignore_nan", "ignore_inf", "ignore_zero_sign"})
INEXACT = frozenset({"reciprocal", "contract", "reassociate", "approximate"})
FREEDOMS = SPECIAL_VALUES | INEXACT | {"ignore_flush", "round_to_nearest"}
OCCASIONS = frozenset({"used_once", "fuse_multiply_add"})

Number = bool | int | float


@dataclass(eq=False)
class Term:
    """Exactly one of `operation`, `lanes`, `formula` and `is_identity` is set, or else this is a variable."""

    name: str = ""  # of a variable, or what an operation is bound to
    is_constant: bool = False
    operation: str = ""
    operands: list[Term] = field(default_factory=list)
    lanes: tuple[Number, ...] = ()  # a literal; one lane stands for all
    is_identity: bool = False
    formula: str = ""
    computed: Expression | None = None  # the formula, once it has been typed
    type: Type = field(default_factory=Type.of)

    @property
    def is_variable(self) -> bool:
        return bool(self.name) and not self.operation

    def walk(self) -> Iterator[Term]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def operations(self) -> list[Term]:
        return [term for term in self.walk() if term.operation]


@dataclass(eq=False)
class Rule:
    place: str  # file and line
    name: str
    pattern: Term
    result: Term
    condition_text: str
    needs: frozenset[str]
    when: frozenset[str]
    condition: Expression | None = None

    @property
    def is_inexact(self) -> bool:
        return bool(self.needs & INEXACT)

    def terms(self) -> list[Term]:
        return [*self.pattern.walk(), *self.result.walk()]

    def named(self) -> dict[str, Term]:
        """What conditions and the result can name. `result` is the matched instruction itself."""
        return {"result": self.pattern} | {term.name: term for term in self.pattern.walk() if term.name}

    def expressions(self) -> list[Expression]:
        roots = [self.condition, *(term.computed for term in self.result.walk())]
        return [part for root in roots if root for part in root.walk()]


_TOKEN = re.compile(r"\[[^\]]*\]|<[^>]*>|[()]|[^\s()]+")
_RULE = re.compile(r"(?P<name>\w+):\s+(?P<pattern>\(.*?\))(?:\s+if\s+(?P<condition>.*?))?"
                   r"(?:\s+needs\s+(?P<needs>[\w ]*?))?(?:\s+when\s+(?P<when>[\w ]*?))?\s+=>\s+(?P<result>.*)")


def _number(text: str) -> Number:
    try:
        return text == "true" if text in ("true", "false") else float(text) if "." in text else int(text, 0)
    except ValueError:
        raise Mistake(f"'{text}' is neither a name nor a number") from None


def _leaf(word: str) -> Term:
    if word.startswith("["):
        return Term(formula=word[1:-1])
    if word.startswith("<"):
        return Term(lanes=tuple(_number(lane) for lane in word[1:-1].split()))
    if word == "identity":
        return Term(is_identity=True)
    if re.fullmatch(r"#?[a-z]\w*", word) and word not in ("true", "false"):
        return Term(name=word.lstrip("#"), is_constant=word.startswith("#"))
    return Term(lanes=(_number(word),))


def _term(tokens: list[str]) -> Term:
    """Takes one term from the front of `tokens`."""
    token = tokens.pop(0)
    if token.endswith("@"):
        term = _term(tokens)
        term.name = token[:-1]
        return term
    word, *notes = (tokens.pop(0) if token == "(" else token).split(":")
    term = Term(operation=word) if token == "(" else _leaf(word)
    for note in notes:
        term.type.unify(annotated_type(note), f"'{word}'")
    if token == "(":
        if word not in OPERATIONS:
            raise Mistake(f"there is no operation '{word}'")
        while tokens[0] != ")":
            term.operands.append(_term(tokens))
        tokens.pop(0)
    return term


def _whole_term(text: str) -> Term:
    tokens = _TOKEN.findall(text)
    try:
        term = _term(tokens)
    except IndexError:
        raise Mistake(f"a parenthesis is missing in '{text}'") from None
    if tokens:
        raise Mistake(f"'{tokens[0]}' follows the end of a term")
    return term


def _words(text: str | None, known: frozenset[str], what: str) -> frozenset[str]:
    words = frozenset((text or "").split())
    if words - known:
        raise Mistake(f"'{min(words - known)}' is no {what}; choose from {', '.join(sorted(known))}")
    return words


def parse_rule(line: str, place: str) -> Rule:
    parts = _RULE.fullmatch(line)
    if not parts:
        raise Mistake("expected 'name: (pattern) [if condition] [needs freedoms] [when occasions] => result'")
    needs = _words(parts["needs"], FREEDOMS, "freedom")
    # A proof over the real numbers says nothing about the values that are none.
    if needs & INEXACT:
        needs |= SPECIAL_VALUES
    return Rule(place, parts["name"], _whole_term(parts["pattern"]), _whole_term(parts["result"]),
                parts["condition"] or "", needs, _words(parts["when"], OCCASIONS, "occasion"))
