#include "passes/values/value_table.h"

#include "ir/decorations.h"
#include "ir/effects.h"

namespace hone {

namespace {

// A table, since a switch would be a tree of branches that no predictor learns.
constexpr auto commutativity = [] {
  using enum Op;
  std::array<bool, op_count> table{};
  for (const Op op : {IAdd,      IMul,         FAdd,        FMul,          Dot,          BitwiseAnd,
                      BitwiseOr, BitwiseXor,   LogicalAnd,  LogicalOr,     LogicalEqual, LogicalNotEqual,
                      GlslSMin,  GlslSMax,     GlslUMin,    GlslUMax,      IEqual,       INotEqual,
                      FOrdEqual, FOrdNotEqual, FUnordEqual, FUnordNotEqual}) {
    table[static_cast<unsigned>(op)] = true;
  }
  return table;
}();

}  // namespace

bool is_commutative(Op op) { return commutativity[static_cast<unsigned>(op)]; }

ValueTable::ValueTable(Function& function, const Dominance& dominance, const Constructs& constructs)
    : function_(function),
      module_(function.module()),
      dominance_(dominance),
      constructs_(constructs),
      heads_(function.arena(), std::bit_ceil(function.size() + function.size() / 2 + 2)),
      entries_(function.arena()),
      shift_(32 - std::countr_zero(heads_.size())) {
  entries_.reserve(function.size() + 1);
  entries_.push_back({});
}

HONE_NEVER_INLINE uint32_t ValueTable::hash_of_unusual(const Inst& inst, const Block* block) {
  const uint64_t hash = hash_instruction(inst.op, inst.type, inst.ids(), inst.literals());
  return high_bits(inst.op == Op::Phi ? mix_hash(hash, block->index) : hash);
}

HONE_NEVER_INLINE bool ValueTable::can_number_impure(const Inst& inst) const {
  if (effect(inst.op) == Effect::Derivative || inst.op == Op::Phi) return true;
  if (inst.op == Op::FunctionCall)
    return effect(module_, inst) == Effect::Pure || effect(module_, inst) == Effect::Derivative;
  if (inst.op != Op::Load || inst.has(Flag::Volatile)) return false;
  // Such a load expects memory to be written from outside this shader.
  if (!inst.literals().empty() && has_bit(inst.literal(0), spv::MemoryAccess::NonPrivatePointer)) return false;
  return module_[root_pointer(module_, inst.id(0))].has(Flag::ReadOnly);
}

HONE_NEVER_INLINE bool ValueTable::is_equal(Value earlier, const Inst& inst, const Block* block) const {
  const Inst& other = module_[earlier];
  if (other.op != inst.op || other.type != inst.type) return false;
  if (inst.op == Op::Phi && module_.block(earlier) != block) return false;
  if (is_commutative(inst.op) && other.id(0) == inst.id(1) && other.id(1) == inst.id(0)) return true;
  return same_instruction(other, inst);
}

bool ValueTable::can_reuse(Value earlier, Value value, const Block* block) const {
  const Inst& inst = module_[earlier];
  Block* const home = module_.block(earlier);
  if (inst.has(Flag::Erased) || !dominance_.dominates(home, block)) return false;
  // In the last trip of a loop, the rest of the quad may have left already.
  if (effect(module_, inst) == Effect::Derivative) {
    const Block* const loop = constructs_.loop_around(home);
    if (loop && is_past(loop, block)) return false;
  }
  return (!inst.has(Flag::Decorated) && !module_[value].has(Flag::Decorated)) ||
         same_decorations(module_, earlier, value);
}

HONE_NEVER_INLINE Value ValueTable::reuse_or_succeed(Entry& entry, Value value, const Block* block) {
  if (!can_reuse(entry.value, value, block)) {
    entry.value = value;
    return {};
  }
  function_.set_flags(entry.value, merged_flags(module_[entry.value].flags, module_[value].flags));
  return entry.value;
}

}  // namespace hone
