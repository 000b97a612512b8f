"""What the compiler of rules rejects, what the prover rejects, and that matching stays cheap."""
import unittest
from pathlib import Path

from prover import check
from rules.decision_tree import Fork, build_tree
from rules.loading import in_order_of_priority, load_rules, parse_rules
from rules.types import Mistake
from rules.variants import variants

STANDARD = sorted((Path(__file__).parents[2] / "src/passes/algebraic/rules").glob("*.rules"))


def load(*lines):
    return in_order_of_priority(parse_rules("\n".join(lines), "test.rules"))


class Mistakes(unittest.TestCase):
    def test_each_is_named_with_its_file_and_line(self):
        for rule, cause in [
            ("(IAdd x 0.0) => x", "operand 2 of IAdd has a type of the wrong kind"),
            ("(IEqual x y) => x", "the result has a type of the wrong kind"),
            ("(Sin x:f64) => x", "wrong width"),
            ("(Dot x:scalar y) => x", "wrong size"),
            ("(IAdd x) => x", "takes 2 operands"),
            ("(Plus x 0) => x", "no operation 'Plus'"),
            ("(IAdd x 0) => y", "cannot bind 'y'"),
            ("(IAdd x (Not y) => x", "parenthesis"),
            ("(IAdd x y) if y > 0 => x", "'y' is not a constant"),
            ("(IAdd x #c) if c + 1 => x", "not a truth value"),
            ("(IAdd x #c) if fmin(x) > 0.0 => x", "wrong kind of type for fmin"),
            ("(FAdd x #c) if c > 0 => x", "mixes"),
            ("(FAdd x 0.0) needs luck => x", "'luck' is no freedom"),
            ("(IAdd x 0) needs ignore_nan => x", "has no float"),
            ("(FAdd x y) => (ConvertSToF (ConvertFToS x))", "does not settle the type"),
            ("(FDiv x #c) needs reassociate => (FMul x [1.0 / c])", "do not allow FDiv"),
            ("(FSub (FAdd x y) y) needs reassociate => x", "needs ignore_flush"),
            ("(IAdd x 0) -> x", "expected 'name:"),
        ]:
            with self.subTest(rule), self.assertRaisesRegex(Mistake, "^test.rules:2: .*" + cause):
                load("// A comment.", "bad: " + rule)

    def test_a_shadowed_rule_is_rejected_in_any_commuted_form(self):
        with self.assertRaisesRegex(Mistake, "^test.rules:2: special is shadowed by general at test.rules:1"):
            load("general: (IMul x 0) => 0", "special: (IMul 0 (Not y:i32)) => 0")
        with self.assertRaisesRegex(Mistake, "shadowed"):
            load("less: (ULessThan x x) => false", "greater: (UGreaterThan y y) => false")

    def test_a_rule_that_may_decline_shadows_none(self):
        for first in ("(FMul x #c) if c == 1.0 => x", "(FMul x 1.0) needs ignore_nan => x", "(FMul x:f32 1.0) => x",
                      "(FMul x 1.0) when used_once => x", "(FMul x x) => x"):
            self.assertEqual(len(load("first: " + first, "second: (FMul x 1.0) => x")), 2)

    def test_a_name_is_used_once(self):
        with self.assertRaisesRegex(Mistake, "named same too"):
            load("same: (IAdd x 0) => x", "same: (ISub x 0) => x")

    def test_a_file_saved_on_windows_reads_the_same(self):
        self.assertEqual([rule.name for rule in parse_rules("a: (IAdd x 0)\t=> x \r\n\r\n", "test.rules")], ["a"])


class Matching(unittest.TestCase):
    def test_commuted_forms_are_expanded_without_repeats(self):
        for pattern, count in ("(ISub x y)", 1), ("(IAdd x y)", 1), ("(IAdd x 1)", 2), ("(IAdd (IMul x 2) 1)", 4):
            self.assertEqual(len(variants(load(f"r: {pattern} => x")[0])), count, pattern)

    def test_rules_of_other_shapes_cost_an_instruction_nothing(self):
        patterns = dict(enumerate(form for rule in load_rules(STANDARD) if not rule.when for form in variants(rule)))
        node, forks = build_tree(patterns).by_key["FAdd"], 0
        while isinstance(node, Fork):
            node, forks = node.otherwise, forks + 1
        self.assertEqual((forks, node), (2, ()))


class Proofs(unittest.TestCase):
    def assert_verdicts(self, status, *rules):
        for rule in rules:
            with self.subTest(rule):
                self.assertEqual(check(load("r: " + rule)[0]).status, status)

    def test_wrong_rules_are_rejected(self):
        self.assert_verdicts(
            "wrong",
            "(FMod x 1.0) needs approximate => 0.0",
            "(SNegate (UDiv x #c)) => (UDiv x [-c])",
            "(SDiv x #c) if is_pow2(c) => (ShiftRightArithmetic x [log2(c)])",
            "(IAdd x #c) if c == 256 or c == 0 => x",
            "(Sin (FNegate x)) needs approximate => (Sin x)",
            "(UConvert (UConvert x)) if width(result) == 8 => (UConvert x)")

    def test_new_undefined_values_and_behaviour_are_rejected(self):
        self.assert_verdicts(
            "wrong",
            "(ShiftLeftLogical (ShiftLeftLogical x #a) #b) => (ShiftLeftLogical x [a + b])",
            "(Select c x false) => (LogicalAnd c x)",
            "(IMul x 0) => (UDiv 0 x)",
            "(FAbs x) needs approximate => (FMul (Sqrt x) (Sqrt x))")

    def test_an_omitted_freedom_is_rejected(self):
        self.assert_verdicts(
            "wrong",
            "(FAdd x 0.0) needs ignore_flush => x",
            "(FAdd x 0.0) needs ignore_zero_sign => x",
            "(FSub x 0.0) needs ignore_flush => x",
            "(FMul x 0.0) needs ignore_zero_sign => 0.0",
            "(LogicalNot (FOrdLessThan x y)) => (FOrdGreaterThanEqual x y)",
            "(FSub (FAdd x y) y) needs ignore_nan ignore_inf ignore_zero_sign ignore_flush => x",
            "(Exp2 (Log2 x)) needs ignore_nan ignore_flush => x")

    def test_their_right_neighbours_are_accepted(self):
        self.assert_verdicts("proved", "(FAdd x 0.0) needs ignore_zero_sign ignore_flush => x",
                             "(LogicalNot (FOrdLessThan x y)) needs ignore_nan => (FOrdGreaterThanEqual x y)")
        self.assert_verdicts("tested", "(Sin (FNegate x)) needs approximate => (FNegate (Sin x))")


if __name__ == "__main__":
    unittest.main()
