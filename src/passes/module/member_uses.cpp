#include "passes/module/member_uses.h"

#include "ir/decorations.h"

namespace hone {
namespace {

/// Elsewhere other code finds members by counting, or the application reads them back, as from a storage buffer.
bool may_lose_members(spv::StorageClass storage) {
  using enum spv::StorageClass;
  return storage == Function || storage == Private || storage == Workgroup || storage == Uniform ||
         storage == PushConstant || storage == ShaderRecordBufferKHR;
}

/// Workgroup blocks share their memory, so a member that is stored through one can be read through another.
bool is_overlaid(const Module& module, Type pointer) {
  return is_pointer_to(module, pointer, spv::StorageClass::Workgroup) &&
         has_decoration(module, pointee(module, pointer), spv::Decoration::Block);
}

bool is_linked(const Module& module, Value object) {
  return has_decoration(module, object, spv::Decoration::LinkageAttributes);
}

}  // namespace

MemberUses::MemberUses(Module& module) : module_(module) {
  for (const Value global : module_.globals) survey_global(global);
  if (members_.empty()) return;
  for (const Value value : module_.epilogue) survey_global(value);
  for (const Function* function : module_.functions()) {
    const Value declaration = function->declaration();
    if (is_linked(module_, declaration) || module_[declaration].has(Flag::Referenced)) keep_all_it_touches(declaration);
    for (const Block* block : function->blocks()) {
      for (const Value value : function->instructions(block)) survey(value);
    }
  }
  while (!unexplored_.empty()) {
    for (const Value part : module_[unexplored_.pop_back()].ids()) keep_whole(part);
  }
  renumber();
}

std::optional<uint32_t> MemberUses::new_index(Type type, uint64_t member) const {
  if (member >= module_[type].ids().size()) return std::nullopt;
  const uint32_t entry = members_[first_member_[type] + member];
  return entry == 0 ? std::nullopt : std::optional(entry - 1);
}

void MemberUses::survey_global(Value global) {
  const Inst& inst = module_[global];
  const auto leads_to_struct = [&](Value part) { return leads_to_struct_.contains(part); };
  if (inst.op == Op::TypeStruct ||
      (info(inst.op).role == OpRole::Type && std::ranges::any_of(inst.ids(), leads_to_struct)))
    leads_to_struct_.insert(global);

  switch (inst.op) {
    case Op::TypeStruct:
      first_member_.set(global, members_.size());
      members_.resize(members_.size() + inst.ids().size());
      if (has_decoration(module_, global, spv::Decoration::BufferBlock)) keep_whole(global);
      break;
    case Op::TypePointer:
      if (!may_lose_members(inst.literal_as<spv::StorageClass>(0)) || is_overlaid(module_, global)) keep_whole(global);
      break;
    case Op::Variable:
      if (is_linked(module_, global)) keep_whole(inst.type);
      break;
    case Op::ConstantComposite:
    case Op::SpecConstantComposite:
      if (module_.op(inst.type) == Op::TypeStruct && inst.ids().size() != member_count(module_, inst.type))
        keep_whole(inst.type);
      break;
    case Op::TypeArray:
    case Op::TypeRuntimeArray:
    case Op::TypeFunction:
    case Op::ConstantNull:
    case Op::Undef:
    case Op::DebugInfo: break;
    default: keep_all_it_touches(global);
  }
}

// What moves a whole value needs none of its members: where it ends up, the type says who looks at them.
void MemberUses::survey(Value value) {
  const Inst& inst = module_[value];
  const auto type_of = [&](size_t operand) { return module_.type(module_.operand(value, operand)); };
  const auto moves = [&](Type from, Type to) {
    if (from != to || inst.has(Flag::Volatile)) keep_all_it_touches(value);
  };
  switch (inst.op) {
    case Op::Load: return moves(pointee(module_, type_of(0)), inst.type);
    case Op::Store: return moves(type_of(1), pointee(module_, type_of(0)));
    case Op::CopyMemory: return moves(pointee(module_, type_of(1)), pointee(module_, type_of(0)));
    case Op::AccessChain:
    case Op::InBoundsAccessChain:
    case Op::PtrAccessChain:
    case Op::InBoundsPtrAccessChain:
    case Op::CompositeExtract:
    case Op::CompositeInsert: return survey_path(value);
    case Op::CompositeConstruct:
      if (module_.op(inst.type) != Op::TypeStruct) return;
      if (inst.ids().size() != member_count(module_, inst.type)) return keep_whole(inst.type);
      return dependents_.push_back(value);
    case Op::DebugDeclare:
    case Op::DebugValue: return dependents_.push_back(value);
    case Op::DebugInfo:
    case Op::DebugFunctionDefinition:
    case Op::Variable:
    case Op::Phi:
    case Op::Select:
    case Op::CopyObject:
    case Op::FunctionCall:
    case Op::ReturnValue: return;
    default: return keep_all_it_touches(value);
  }
}

void MemberUses::survey_path(Value value) {
  const Op op = module_.op(value);
  const bool is_insert = op == Op::CompositeInsert;
  if (!leads_to_struct_.contains(module_.type(module_.operand(value, is_insert ? 1 : 0)))) return;
  const bool fits = for_each_member_step(module_, value, [&](Type type, uint32_t member, size_t /*position*/) {
    if (!is_insert) members_[first_member_[type] + member] = 1;
  });
  if (fits && (!is_insert || module_.type(value) == module_.type(module_.operand(value, 1)))) {
    dependents_.push_back(value);
  } else {
    keep_all_it_touches(value);
  }
}

void MemberUses::keep_whole(Type type) {
  if (leads_to_struct_.contains(type) && whole_.insert(type)) unexplored_.push_back(type);
}

void MemberUses::keep_all_it_touches(Value value) {
  const Inst& inst = module_[value];
  keep_whole(inst.type);
  module_.for_each_operand(inst, [&](Value operand, uint32_t /*position*/) {
    // The operand can be a type itself.
    keep_whole(operand);
    keep_whole(module_.type(operand));
  });
}

void MemberUses::renumber() {
  for (const Value global : module_.globals) {
    const Inst& inst = module_[global];
    if (inst.op != Op::TypeStruct || inst.ids().empty() || whole_.contains(global)) continue;
    const std::span<uint32_t> members(&members_[first_member_[global]], inst.ids().size());
    uint32_t kept = 0;
    for (uint32_t& member : members) member = member != 0 ? ++kept : 0;
    // SPIR-V allows an empty struct, but the languages that it is translated to do not.
    if (kept == 0) members.front() = ++kept;
    if (kept == members.size()) continue;
    shrinking_.insert(global);
    has_unused_members_ = true;
  }
}

}  // namespace hone
