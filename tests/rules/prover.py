"""Proves the algebraic rules with Z3, and tests those that it cannot decide.

    prover.py [--only REGEX] FILE...
"""
import argparse
import os
import pickle
import random
import re
import signal
import sys
import traceback
from dataclasses import dataclass
from multiprocessing import Pool
from pathlib import Path

import z3

from floats import Ieee, NotExact, Reals
from instances import instances, is_componentwise, sample
from obligation import Obligation
from rules.loading import load_rules
from rules.types import FLOAT

# The solver's own count of its steps does not depend on the machine or its load, but it misses some loops.
EFFORT = 3_000_000
TIMEOUT_MS = 5_000
SECONDS_FOR_A_RULE = 40  # of the processor
SAMPLES = 160  # for a rule, shared among its instances
LEAST_SHARE_PROVED = 0.9


@dataclass
class Verdict:
    status: str  # proved, tested or wrong
    detail: str = ""


def _solve(formula):
    formula = z3.simplify(formula, som=True)
    if z3.is_false(formula):
        return z3.unsat, None
    solver = z3.Solver()
    solver.set("rlimit", EFFORT)
    solver.set("timeout", TIMEOUT_MS)
    solver.add(formula)
    answer = solver.check()
    return answer, solver.model() if answer == z3.sat else None


def _instances_to_prove(rule):
    """Lanes that do not meet need only one of them, and over the reals all widths are the same."""
    seen = set()
    # An exact rule never adds lanes up. At most it copies them, which two show as well as four.
    for instance in instances(rule, (1,) if is_componentwise(rule) else (1, 2, 3, 4) if rule.is_inexact else (1, 2)):
        shapes = tuple((kind, 0 if kind == FLOAT and rule.is_inexact else width, rows, columns)
                       for kind, width, rows, columns in map(instance.shape, rule.terms()))
        # A count's width matters only if it is too narrow for a computed count.
        counts_are_extreme = all(instance.shape(term.operands[1])[1] in (8, instance.shape(term)[1])
                                 for term in rule.terms() if term.operation.startswith("Shift"))
        if counts_are_extreme and shapes not in seen:
            seen.add(shapes)
            yield instance


def _arithmetics(rule, instance, is_sample=False, is_sketch=False):
    """Each way in which a device may treat floats, given the freedoms that the rule states."""
    if rule.is_inexact:
        return [lambda: Reals(is_sample)]
    has_floats = any(instance.shape(term)[0] == FLOAT for term in rule.terms())
    rounds = has_floats and any(term.operation.startswith(("FAdd", "FSub", "FMul", "FDiv", "FConv", "Conv"))
                                or "Times" in term.operation for term in rule.terms())
    # Unless an entry point asks for one, Vulkan lets a device round to nearest or toward zero.
    count = 1 if is_sketch or not rounds else 2 if "round_to_nearest" in rule.needs else 4
    flushes = [False, True] if has_floats and "ignore_flush" not in rule.needs else [False]
    return [lambda mode=mode, flush=flush: Ieee(rule.needs, mode(), flush, is_sketch)
            for mode in [z3.RNE, z3.RTZ, z3.RTP, z3.RTN][:count] for flush in flushes]


def _cases(rule, instance):
    """Numbers to give one name, where they are few and the solver cannot divide or multiply by an unknown."""
    for expression in rule.expressions():
        name = expression.step == "IsPowerOfTwo" and expression.operands[0].name
        if name:
            return [{name: 1 << n} for n in range(instance.shape(rule.named()[name])[1])]
    shifts = [term for term in rule.pattern.operations() if term.operation.startswith("Shift")]
    # With any other count, the pattern is undefined.
    if shifts and shifts[0].operands[1].name and any(term.operation in ("IMul", "UDiv") for term in rule.terms()):
        return [{shifts[0].operands[1].name: n} for n in range(instance.shape(shifts[0])[1])]
    return [{}]


def _test(rule, instance, count):
    generator = random.Random(rule.name)
    applied = 0
    for _ in range(20 * count):
        floats = generator.choice(_arithmetics(rule, instance, is_sample=True))()
        numbers = []

        def draw(name, kind, width):
            numbers.append((name, sample(generator, kind, width, rule.is_inexact)))
            return numbers[-1][1]

        obligation = Obligation(rule, instance, floats, draw)
        if _solve(obligation.applies())[0] != z3.sat:
            continue
        if _solve(obligation.counterexample())[0] != z3.unsat:
            return Verdict("wrong", f"for {numbers}")
        applied += 1
        if applied == count:
            break
    return Verdict("tested") if applied else Verdict("wrong", "it is undecided, and no sample makes it fire")


def _prove(rule, instance, is_sketch=False):
    for arithmetic in _arithmetics(rule, instance, is_sketch=is_sketch):
        for case in _cases(rule, instance):
            floats = arithmetic()
            answer, model = _solve(Obligation(rule, instance, floats, lambda name, *_: case.get(name)).counterexample())
            if answer == z3.sat and not floats.is_approximate:
                return Verdict("wrong", f"for the types {instance}, {case or ''} {model}")
            if answer != z3.unsat:
                return None
    return Verdict("proved")


def _sketch_or_prove(rule, instance):
    operations = {term.operation for term in rule.terms()}
    # A sketch stands for every rounding mode at once, which the conversions in it would not.
    can_sketch = not rule.is_inexact and not any("Convert" in name for name in operations) and any(
        term.operation in ("FAdd", "FSub", "FMul", "FDiv", "VectorTimesScalar") for term in rule.result.walk())
    return (can_sketch and _prove(rule, instance, is_sketch=True)) or _prove(rule, instance)


def check(rule, tries_proof=True):
    verdict = Verdict("wrong", "it has no valid type")
    all_instances = list(_instances_to_prove(rule))
    try:
        for instance in all_instances:
            # What is too hard at one width is no easier at the next.
            outcome = tries_proof and verdict.status != "tested" and _sketch_or_prove(rule, instance)
            outcome = outcome or _test(rule, instance, max(SAMPLES // len(all_instances), 8))
            if outcome.status == "wrong":
                return outcome
            verdict = outcome
    except NotExact as operation:
        return Verdict("wrong", f"{operation} is not exact, and the rule states no freedom to approximate")
    return verdict


_rules = []


def _in_a_child(function):
    """The result, or None if that takes too long. Some of the solver's loops heed neither of its limits."""
    reading, writing = os.pipe()
    if os.fork() == 0:
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_FOR_A_RULE)
        try:
            result = function()
        except Exception:
            result = Verdict("wrong", traceback.format_exc())
        with open(writing, "wb") as pipe:
            pickle.dump(result, pipe)
        os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        data = pipe.read()
    os.wait()
    return pickle.loads(data) if data else None


def _check_number(number):
    rule = _rules[number]
    return (_in_a_child(lambda: check(rule)) or _in_a_child(lambda: check(rule, tries_proof=False))
            or Verdict("wrong", "it can be neither proved nor tested in time"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the rules whose names match")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()
    _rules.extend(rule for rule in load_rules(arguments.files) if re.search(arguments.only, rule.name))
    statuses = []
    with Pool(arguments.jobs) as pool:
        for rule, verdict in zip(_rules, pool.imap(_check_number, range(len(_rules)))):
            statuses.append(verdict.status)
            if verdict.status != "proved":
                print(f"{rule.place}: {rule.name} is {verdict.status} {verdict.detail}", flush=True)
    print(", ".join(f"{statuses.count(status)} {status}" for status in ("proved", "tested", "wrong")))
    too_few = not arguments.only and statuses.count("proved") < LEAST_SHARE_PROVED * len(statuses)
    return "wrong" in statuses or too_few or not statuses


if __name__ == "__main__":
    sys.exit(main())
