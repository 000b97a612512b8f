#include "passes/values/member_search.h"

#include "ir/constants.h"

namespace hone {
namespace {

// Each instruction that a search passes is a step, and so is each operand of a phi. Without a bound, reading back all
// of a long chain of inserts would take quadratic time.
constexpr unsigned max_search_steps = 256;

}  // namespace

MemberSearch::MemberSearch(Module& module, Value composite, Literals path, Type type)
    : module_(module),
      composite_(composite),
      path_(module.arena()),
      is_free_of_layout_(type && module.op(type) != Op::TypeStruct && module.op(type) != Op::TypeArray) {
  for (const Word index : reversed(path)) path_.push_back(index);
  while (!path_.empty() && (module_.op(composite_) == Op::Phi ? step_past_phi() : step())) has_moved_ = true;
  std::ranges::reverse(path_);
}

bool MemberSearch::can_leave(Op op) {
  return (op >= Op::VectorShuffle && op <= Op::CompositeInsert) || op == Op::Phi || op == Op::CopyLogical ||
         op == Op::CompositeConstructReplicateEXT || op == Op::Undef || info(op).role == OpRole::Constant;
}

bool MemberSearch::step() {
  if (++steps_ > max_search_steps) return false;
  const Inst& inst = module_[composite_];
  const Word index = path_.back();
  switch (inst.op) {
    case Op::CompositeConstruct:
      if (is_vector(module_, inst.type)) return step_into_parts(inst.ids(), index);
      return is_aggregate(module_, inst.type) && index < inst.ids().size() && move_to(inst.id(index), 1);
    case Op::CompositeConstructReplicateEXT: return index < member_count(module_, inst.type) && move_to(inst.id(0), 1);
    case Op::CompositeInsert: return step_past_insert(inst);
    case Op::VectorShuffle: return index < inst.literals().size() && step_into_parts(inst.ids(), inst.literal(index));
    case Op::CopyLogical:
      return is_free_of_layout_ && !module_[module_.type(inst.id(0))].has(Flag::StorageOnly) && move_to(inst.id(0), 0);
    case Op::CompositeExtract:
      if (path_.size() + inst.literals().size() > max_indices) return false;
      for (const Word outer : reversed(inst.literals())) path_.push_back(outer);
      return move_to(inst.id(0), 0);
    default: {
      const Value member = constant_member(module_, composite_, index);
      return member && move_to(member, 1);
    }
  }
}

bool MemberSearch::move_to(Value value, size_t indices_used) {
  composite_ = module_.resolve(value);
  path_.truncate(path_.size() - indices_used);
  return true;
}

/// Goes to component `index` of scalars and vectors laid end to end.
bool MemberSearch::step_into_parts(std::span<const Value> parts, Word index) {
  for (const Value part : parts) {
    const Type type = module_.type(part);
    if (module_.op(type) == Op::TypeVectorIdEXT) return false;
    const uint32_t count = is_vector(module_, type) ? member_count(module_, type) : 1;
    if (index < count) {
      path_.back() = index;
      return move_to(part, is_vector(module_, type) ? 0 : 1);
    }
    index -= count;
  }
  return false;
}

bool MemberSearch::step_past_insert(const Inst& insert) {
  const std::span<const Word> inserted = insert.literals();
  const size_t depth = path_.size();
  for (size_t i = 0; i < std::min(inserted.size(), depth); ++i) {
    if (inserted[i] != path_[depth - 1 - i]) return move_to(insert.id(1), 0);
  }
  // If the insert goes deeper, it changes only a part of the member.
  return inserted.size() <= depth && move_to(insert.id(0), inserted.size());
}

/// Goes on if each operand has the member from one place, or around a loop from the phi itself. That place then
/// dominates the phi.
bool MemberSearch::step_past_phi() {
  const Value phi = composite_;
  const std::span<const Value> operands = module_[phi].ids();
  steps_ += operands.size();
  if (steps_ > max_search_steps) return false;
  Vector<Word> at_phi(module_.arena());
  at_phi.assign(path_);
  Value common{};
  Vector<Word> common_path(module_.arena());
  const auto agrees = [&](Value operand) {
    composite_ = module_.resolve(operand);
    path_.assign(at_phi);
    while (!path_.empty() && step()) {
    }
    if (composite_ == phi) return path_ == at_phi;
    if (!common) common_path.assign(path_);
    const Value earlier = std::exchange(common, composite_);
    return !earlier || (earlier == composite_ && path_ == common_path);
  };
  const bool is_found = std::ranges::all_of(operands, agrees) && common;
  composite_ = is_found ? common : phi;
  path_.swap(is_found ? common_path : at_phi);
  return is_found;
}

}  // namespace hone
