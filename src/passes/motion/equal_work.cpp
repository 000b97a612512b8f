#include "passes/motion/equal_work.h"

#include "passes/motion/motion.h"
#include "passes/values/value_table.h"

namespace hone {
namespace {

/// Compares operands by what `key` makes of them.
template <class Key>
bool have_equal_operands(const Inst& a, const Inst& b, Key key) {
  if (is_commutative(a.op) && key(a.id(0)) == key(b.id(1)) && key(a.id(1)) == key(b.id(0))) return true;
  return std::ranges::equal(a.ids(), b.ids(), {}, key, key);
}

}  // namespace

EqualWork::EqualWork(Function& function, const Dominance& tree)
    : function_(function),
      module_(function.module()),
      tree_(tree),
      table_(function.arena(), function.size() / 4),
      first_(function.module()),
      deviates_(function.module()) {}

std::optional<EqualWork::Choice> EqualWork::choice_of(Value phi) const {
  const Block* const merge = module_.block(phi);
  const Block* const header = merge->merge_of;
  if (!header || header->is_loop() || merge->is_loop() || header->successors.size() != 2 ||
      merge->predecessors.size() != 2 || module_.op(function_.terminator(header)) != Op::BranchConditional)
    return std::nullopt;
  const auto ends = [&](const Block* arm, uint32_t way) {
    const Block* const last = merge->predecessor(way);
    return arm == merge ? last == header : arm->predecessors.size() == 1 && tree_.dominates(arm, last);
  };
  const uint32_t way = ends(header->if_true(), 0) ? 0 : 1;
  if (!ends(header->if_true(), way) || !ends(header->if_false(), 1 - way)) return std::nullopt;
  return Choice{module_.operand(function_.terminator(header), 0), module_.operand(phi, way),
                module_.operand(phi, 1 - way)};
}

// An operand without a class ties an instruction to the place where that is defined.
bool EqualWork::can_classify(Value value, const Block* block) const {
  const Inst& inst = module_[value];
  const bool is_phi = inst.op == Op::Phi;
  if (is_phi ? !block->merge_of : effect(inst.op) != Effect::Pure && inst.op != Op::Load) return false;
  const uint32_t own_from = is_phi ? block->merge_of->index + 1 : block->index;
  bool is_tied = false;
  module_.for_each_operand(inst, [&](Value operand, uint32_t /*position*/) {
    const Block* const home = module_.block(operand);
    is_tied |= home && home->index >= own_from && !first_[operand];
  });
  return !is_tied && (is_phi ? choice_of(value).has_value() : can_move(module_, value));
}

bool EqualWork::is_same_work(Value a, Value b) const {
  const Inst& one = module_[a];
  const Inst& other = module_[b];
  if (one.op != other.op || one.type != other.type || !same_operands(one.literals(), other.literals())) return false;
  const auto key = [&](Value operand) { return first_of(operand); };
  if (one.op != Op::Phi) return have_equal_operands(one, other, key);
  return std::ranges::equal(choice_of(a).value_or(Choice{}), choice_of(b).value_or(Choice{}), {}, key, key);
}

Value& EqualWork::find(Value value) {
  const Inst& inst = module_[value];
  uint64_t operands = 0;  // a sum, so that their order does not count
  const auto count = [&](Value operand) { operands += mix_hash(0, first_of(operand).index) >> 16; };
  for (const Value operand : inst.ids()) count(operand);
  if (inst.op == Op::Phi) count(choice_of(value).value_or(Choice{})[0]);
  return table_.find(mix_hash(hash_instruction(inst.op, inst.type, {}, inst.literals()), operands),
                     [&](Value other) { return is_same_work(other, value); });
}

void EqualWork::add(Value value, Value last) {
  const Value first = last ? first_[last] : value;
  first_.set(value, first);
  const Inst& inst = module_[value];
  const Flags compared = obligations | permissions;
  bool deviates = deviates_.contains(first) || inst.has(Flag::Decorated) ||
                  (inst.flags & compared) != (module_[first].flags & compared);
  for (const Value operand : inst.ids()) deviates |= deviates_.contains(operand);
  if (inst.op == Op::Phi) deviates |= deviates_.contains(choice_of(value).value_or(Choice{})[0]);
  if (deviates) deviates_.insert(value);
}

bool EqualWork::can_stand_in(Value a, Value b) const {
  return have_equal_operands(module_[a], module_[b], [&](Value operand) { return module_.resolve(operand); }) &&
         (!(module_[a].flags | module_[b].flags).has(Flag::Decorated) || same_decorations(module_, a, b));
}

}  // namespace hone
