// Ifs and switches.

#include <algorithm>

#include "generator/constants.h"
#include "generator/edges.h"
#include "generator/expressions.h"
#include "generator/statements.h"

namespace hone::generator {
namespace {

void write_arm(Body& body, Target& arm, Target& next, unsigned budget) {
  enter(body, arm);
  nested_statements(body, body.random.below(budget + 1), body.profile.exits);
  if (body.is_open()) branch(body, next);
}

Value switch_selector(Body& body) {
  const TypeRef type = body.random.pick(body.palette.integers);
  const Value number = foldable_operand(body, type);
  if (body.random.chance(25)) return number;
  return compute(body, Op::BitwiseAnd, type,
                 {number, integer_constant(body.program, type, body.random.pick({3U, 7U}))});
}

class CaseLiterals {
 public:
  CaseLiterals(Random& random, TypeRef type) : random_(random), type_(type) {}

  /// Adds a literal that has not been used yet, and its target.
  void append_case(Words& operands, Id label) {
    Words literal;
    do {
      const bool is_small = random_.chance(85);
      literal =
          number_literal(type_, is_small ? random_.below(used_.size() + 3) : random_integer(random_, type_->width));
    } while (std::ranges::count(used_, literal) != 0);
    used_.push_back(literal);
    append(operands, literal);
    operands.push_back(label);
  }

 private:
  Random& random_;
  TypeRef type_;
  std::vector<Words> used_;
};

// Cases are listed in the order of their blocks, which is what falling through requires.
void terminate_with_switch(Body& body, const Value& selector, std::vector<Target>& cases, Target& merge) {
  Random& random = body.random;
  Target& otherwise = cases.size() == 1 || random.chance(65) ? cases[random.below(cases.size())] : merge;
  Words operands{selector.id, otherwise.label};
  std::vector<Target*> targets{&otherwise};
  CaseLiterals literals(random, selector.type);
  for (Target& target : cases) {
    if (&target == &otherwise && random.chance(80)) continue;
    for (unsigned count = random.pick({1U, 1U, 1U, 2U}); count > 0; --count)
      literals.append_case(operands, target.label);
    targets.push_back(&target);
  }
  if (random.chance(12)) {
    literals.append_case(operands, merge.label);
    targets.push_back(&merge);
  }
  body.terminate(Op::Switch, operands, targets);
}

}  // namespace

bool write_if(Body& body, unsigned budget) {
  const Value test = condition(body);
  Target merge = body.new_target();
  Target first = body.new_target();
  Target second = body.new_target();
  Target tail = body.new_target();
  const bool has_second = body.random.chance(55);
  const bool has_tail = has_second && body.random.chance(8);  // The arms join before the merge.

  declare_selection(body, merge);
  const Cursor header = body.cursor();
  Target& other = has_second ? second : merge;
  if (body.random.chance(80)) {
    branch_if(body, test, first, other);
  } else {
    branch_if(body, test, other, first);
  }
  {
    const Override inside(body.exits.selection_merge, &merge);
    write_arm(body, first, has_tail ? tail : merge, budget / 2);
    if (has_second) write_arm(body, second, has_tail ? tail : merge, budget / 2);
    if (!tail.predecessors.empty()) write_arm(body, tail, merge, budget / 4);
  }
  enter_merge(body, merge, header);
  return true;
}

bool write_switch(Body& body, unsigned budget) {
  const Value selector = switch_selector(body);
  Target merge = body.new_target();
  std::vector<Target> cases;
  for (unsigned count = body.random.between(1, 4); count > 0; --count) cases.push_back(body.new_target());

  declare_selection(body, merge);
  const Cursor header = body.cursor();
  terminate_with_switch(body, selector, cases, merge);
  {
    const Override inside(body.exits.switch_merge, &merge);
    const Override no_selection(body.exits.selection_merge, static_cast<Target*>(nullptr));
    for (size_t i = 0; i < cases.size(); ++i) {
      enter(body, cases[i]);
      nested_statements(body, body.random.below(budget / (cases.size() + 1) + 1), body.profile.exits / 2);
      if (!body.is_open()) continue;
      if (i + 1 == cases.size() || body.random.chance(60)) {
        branch(body, merge);
      } else if (body.random.chance(80)) {
        branch(body, cases[i + 1]);
      } else {
        branch_if(body, condition(body), cases[i + 1], merge);
      }
    }
  }
  enter_merge(body, merge, header);
  return true;
}

}  // namespace hone::generator
