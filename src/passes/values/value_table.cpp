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

/// The first two operands count in either order, which spares asking whether they commute.
HONE_ALWAYS_INLINE uint64_t hash_of(const Inst& inst, const Block* block) {
  const auto [a, b, c] = inst.first_words();
  const uint64_t pair = uint64_t{a.index ^ b.index} << 32 | (a.index + b.index);
  const uint64_t place = inst.op == Op::Phi ? block->index : 0;
  const uint64_t rest = (uint64_t{inst.type.index} << 10 ^ static_cast<uint64_t>(inst.op)) << 32 | c.index;
  const uint64_t hash = mix_hash(mix_hash(0, rest + (place << 16)), pair);
  if (inst.operand_count() <= Inst::few || is_commutative(inst.op)) return hash;
  return mix_hash(hash, hash_instruction(inst.op, inst.type, inst.ids(), inst.literals()));
}

}  // namespace

bool is_commutative(Op op) { return commutativity[static_cast<unsigned>(op)]; }

ValueTable::ValueTable(Function& function, const Dominance& dominance, const Constructs& constructs)
    : function_(function),
      module_(function.module()),
      dominance_(dominance),
      constructs_(constructs),
      table_(function.arena(), function.size()) {}

HONE_ALWAYS_INLINE bool ValueTable::can_number(const Inst& inst) const {
  const Effect kind = effect(inst.op);
  if (kind == Effect::Pure || kind == Effect::Derivative || inst.op == Op::Phi) return true;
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

HONE_NEVER_INLINE bool ValueTable::can_reuse(Value earlier, Value value, const Block* block) const {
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

Value ValueTable::find_or_add(Value value, const Inst& inst, Block* block) {
  if (!can_number(inst)) return {};
  Value& slot = table_.find(hash_of(inst, block), [&](Value earlier) { return is_equal(earlier, inst, block); });
  if (!slot || !can_reuse(slot, value, block)) {
    slot = value;
    return {};
  }
  function_.set_flags(slot, merged_flags(module_[slot].flags, inst.flags));
  return slot;
}

}  // namespace hone
