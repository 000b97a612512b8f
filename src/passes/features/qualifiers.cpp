#include "passes/features/qualifiers.h"

#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/types.h"
#include "ir/walks.h"
#include "passes/features/stage_functions.h"

namespace hone {

QualifiedMemory::QualifiedMemory(Module& module)
    : module_(module),
      qualifiers_(module),
      first_member_(module),
      members_(module.arena()),
      heirs_(module),
      pending_(module.arena()) {
  for (const Value global : module.globals) survey_global(global);
  for (const Function* function : module.functions()) {
    for (const Value parameter : function->parameters()) add(parameter, decorated(parameter));
    for_each_instruction(*function, [&](Value value) { survey(*function, value); });
  }
  while (!pending_.empty()) {
    const Value value = pending_.pop_back();
    for (const Value heir : heirs_[value]) add(heir, qualifiers_[value]);
  }
}

Qualifiers QualifiedMemory::decorated(Value object) const {
  Qualifiers found;
  if (has_decoration(module_, object, spv::Decoration::Coherent)) found.add(Qualifier::Coherent);
  if (has_decoration(module_, object, spv::Decoration::Volatile)) found.add(Qualifier::Volatile);
  return found;
}

Qualifiers QualifiedMemory::on_member(Type type, uint64_t member) const {
  return members_[first_member_[type] + member];
}

void QualifiedMemory::survey_global(Value global) {
  const Inst& inst = module_[global];
  add(global, decorated(global));
  // An untyped variable can be viewed as anything, so what holds for a member holds for all of it.
  const bool has_parts = inst.op == Op::TypeStruct || inst.op == Op::TypeArray || inst.op == Op::TypeRuntimeArray ||
                         inst.op == Op::UntypedVariableKHR;
  if (!has_parts) return;
  for (const Value part : inst.ids()) add(global, qualifiers_[part]);
  if (inst.op != Op::TypeStruct) return;

  first_member_.set(global, members_.size());
  members_.resize(members_.size() + inst.ids().size());
  module_.for_each_annotation(global, [&](Value annotation) {
    const Inst& decoration = module_[annotation];
    if (decoration.op != Op::MemberDecorate || decoration.literal(0) >= inst.ids().size()) return;
    Qualifiers& member = members_[first_member_[global] + decoration.literal(0)];
    if (decoration.literal_as<spv::Decoration>(1) == spv::Decoration::Coherent) member.add(Qualifier::Coherent);
    if (decoration.literal_as<spv::Decoration>(1) == spv::Decoration::Volatile) member.add(Qualifier::Volatile);
    add(global, member);
  });
}

void QualifiedMemory::survey_chain(Value chain, Type type, size_t first_index) {
  const std::span<const Value> operands = module_.operands(chain);
  for (size_t i = first_index; i < operands.size() && !qualifiers_[type].empty(); ++i) {
    const Inst& inst = module_[type];
    const uint64_t member = inst.op == Op::TypeStruct ? integer_value(module_, operands[i]).value_or(0) : 0;
    if (member >= inst.ids().size()) return;
    if (inst.op == Op::TypeStruct) add(chain, on_member(type, member));
    type = inst.id(member);
  }
}

void QualifiedMemory::survey(const Function& function, Value value) {
  const std::span<const Value> operands = module_.operands(value);
  const auto base_type = [&] { return pointee(module_, module_.type(operands[0])); };
  add(value, decorated(value));
  switch (module_.op(value)) {
    case Op::AccessChain:
    case Op::InBoundsAccessChain: survey_chain(value, base_type(), 1); break;
    case Op::PtrAccessChain:
    case Op::InBoundsPtrAccessChain: survey_chain(value, base_type(), 2); break;
    case Op::UntypedAccessChainKHR:
    case Op::UntypedInBoundsAccessChainKHR: survey_chain(value, operands[0], 2); break;
    case Op::UntypedPtrAccessChainKHR:
    case Op::UntypedInBoundsPtrAccessChainKHR: survey_chain(value, operands[0], 3); break;
    case Op::Store: return connect(operands[1], root_pointer(module_, operands[0]));
    case Op::CopyMemory:
      if (module_[base_type()].has(Flag::Opaque)) connect(operands[1], root_pointer(module_, operands[0]));
      return;
    case Op::ReturnValue: return connect(operands[0], function.declaration());
    case Op::FunctionCall: {
      const std::span<const Value> parameters = callee(module_, value).parameters();
      for (size_t i = 0; i < parameters.size() && i + 1 < operands.size(); ++i) connect(operands[i + 1], parameters[i]);
      return heirs_.add(operands[0], value);
    }
    // An address is plain data to the buffer that it is read from.
    case Op::Load:
      if (!module_[module_.type(value)].has(Flag::Opaque) && !module_.block(root_pointer(module_, operands[0]))) return;
      break;
    default: break;
  }
  if (!leads_to_memory(value)) return;
  for (const Value operand : operands) connect(operand, value);
}

bool QualifiedMemory::leads_to_memory(Value value) const {
  const Inst& type = module_[module_.type(value)];
  return type.has(Flag::Opaque) || type.op == Op::TypePointer || type.op == Op::TypeUntypedPointerKHR;
}

void QualifiedMemory::connect(Value from, Value to) {
  // Storing an address changes nothing about the buffer that takes it.
  const bool is_address = !module_[module_.type(from)].has(Flag::Opaque);
  if (leads_to_memory(from) && !(is_address && is_variable(module_.op(to)) && !module_.block(to))) heirs_.add(from, to);
}

void QualifiedMemory::add(Value value, Qualifiers more) {
  if ((more - qualifiers_[value]).empty()) return;
  qualifiers_.set(value, qualifiers_[value] | more);
  pending_.push_back(value);
}

}  // namespace hone
