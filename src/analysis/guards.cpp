#include "analysis/guards.h"

namespace hone {
namespace {

constexpr unsigned max_condition_parts = 12;
constexpr unsigned max_guards_passed = 32;
constexpr unsigned max_guards_applied = 6;

}  // namespace

Premise premise_on(const Function& function, Edge in) {
  const Module& module = function.module();
  const Value branch = function.terminator(in.block);
  if (in.block->successors.size() != 2 || module.op(branch) != Op::BranchConditional) return {};
  return {module.operand(branch, 0), in.position == 0};
}

Relations::Relations(const Module& module, Premise premise) {
  std::array<Premise, max_condition_parts> parts = {premise};
  for (size_t next = 0, count = 1; next < count; ++next) {
    const auto [condition, is_true] = parts[next];
    const Inst& inst = module[condition];
    if (module.op(inst.type) != Op::TypeBool) continue;
    add({condition, {}, {Domain::Unsigned, {is_true ? Order::Greater : Order::Equal}}, condition});

    if (inst.op == Op::LogicalNot || inst.op == (is_true ? Op::LogicalAnd : Op::LogicalOr)) {
      for (const Value operand : module.operands(inst)) {
        if (count < parts.size()) parts[count++] = {operand, is_true != (inst.op == Op::LogicalNot)};
      }
    } else if (const std::optional<Comparison> comparison = comparison_of(inst.op)) {
      const std::span<const Value> operands = module.operands(inst);
      const Relation relation = {operands[0], operands[1], is_true ? *comparison : comparison->negated(), condition};
      add(relation);
      add(relation.swapped());
    }
  }
}

Guards::Guards(const Function& function, const Dominance& dominance)
    : function_(function),
      dominance_(dominance),
      guards_(function.arena()),
      latest_(function.module()),
      is_filed_(function.arena()),
      path_(function.arena()) {}

Relations Guards::on(Value subject, const Block* block) {
  Relations found;
  if (!block || block == function_.entry()) return found;
  if (is_filed_.empty() || !is_filed_[block->index]) file_down_to(block);
  uint32_t at = innermost(subject, block);
  for (unsigned count = 0; at != 0 && count < max_guards_applied; ++count, at = guards_[at].outer) {
    found.add(guards_[at].relation);
  }
  return found;
}

void Guards::file_down_to(const Block* block) {
  if (is_filed_.empty()) {
    is_filed_.resize(dominance_.preorder().size());
    guards_.push_back({});
  }
  for (; block && !std::exchange(is_filed_[block->index], true); block = dominance_.parent(block)) {
    if (block->predecessors.size() == 1 && block->predecessor(0)->successors.size() == 2) path_.push_back(block);
  }
  while (!path_.empty()) file(path_.pop_back());
}

void Guards::file(const Block* block) {
  const Module& module = function_.module();
  for (const Relation& relation : Relations(module, premise_on(function_, block->predecessors[0]))) {
    // Each use of an undefined value may see another, and a constant has nothing to learn.
    if (!module.block(relation.subject) && module.op(relation.subject) != Op::SpecConstant) continue;
    guards_.push_back({relation, block, latest_[relation.subject], innermost(relation.subject, block)});
    latest_.set(relation.subject, guards_.size() - 1);
  }
}

uint32_t Guards::innermost(Value subject, const Block* block) const {
  uint32_t at = latest_[subject];
  for (unsigned passed = 0; at != 0 && passed < max_guards_passed; ++passed) {
    const Guard& guard = guards_[at];
    if (dominance_.dominates(guard.block, block)) return at;
    // Whatever dominates `block` and comes before a guard in an earlier subtree dominates that guard too.
    at = dominance_.rank(guard.block) < dominance_.rank(block) ? guard.outer : guard.previous;
  }
  return 0;
}

}  // namespace hone
