// What legalization answers for. Other rules of Vulkan are the validator's business.
#include "ir/effects.h"
#include "passes/calls/call_sites.h"
#include "passes/interface/entry_points.h"
#include "passes/interface/stage_interface.h"
#include "passes/legalize/buffer_choices.h"
#include "passes/legalize/image_operands.h"
#include "passes/legalize/legalize.h"

namespace hone {
namespace {

constexpr const char* is_untraceable = "is held in a variable or a value, and cannot be traced to its declaration";

bool holds_reference(const Module& module, Value value, ReferenceTypes& types) {
  const Inst& inst = module[value];
  switch (inst.op) {
    case Op::Store:
    case Op::CopyMemory: return types.is_holder(module.type(module.operand(value, 0)));
    case Op::Load:
      return types.is_holder(module.type(module.operand(value, 0))) ||
             (is_aggregate(module, inst.type) && types.has_reference(inst.type));
    case Op::Phi:
    case Op::Select:
    case Op::CompositeConstruct:
    case Op::CompositeExtract:
    case Op::CompositeInsert: return types.has_reference(inst.type);
    default: return false;
  }
}

bool uses_missing_reference(const Module& module, Value value, ReferenceTypes& types) {
  return std::ranges::any_of(module.operands(value), [&](Value operand) {
    const Inst& inst = module[operand];
    return (inst.op == Op::Undef || inst.op == Op::ConstantNull) && types.has_reference(inst.type);
  });
}

void refuse_illegal_call(Module& module, Value call, const ReferenceTypes& types) {
  const auto is_illegal = [&](Value argument) { return is_illegal_argument(module, argument); };
  const bool returns_pointer = pointee(module, module.type(call)) && types.is_reference(module.type(call));
  if (!call_fits(module, call, callee(module, call)) || returns_pointer || passes_forbidden_class(module, call) ||
      std::ranges::any_of(module.operands(call), is_illegal))
    refuse_resource(module, call, "is handed over in a call that cannot be inlined");
}

}  // namespace

Value find_held_reference(const Function& function, ReferenceTypes& types) {
  const Module& module = function.module();
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      if (is_debug(module.op(value))) continue;
      if (holds_reference(module, value, types) || uses_missing_reference(module, value, types)) return value;
    }
  }
  return {};
}

void refuse_illegal_code(Function& function, ReferenceTypes& types) {
  Module& module = function.module();
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      const Inst& inst = module[value];
      if (inst.op == Op::FunctionCall) refuse_illegal_call(module, value, types);
      if (is_interpolation(inst.op) &&
          !is_pointer_to(module, module.type(module.operand(value, 0)), spv::StorageClass::Input))
        refuse_resource(module, value, "goes into an interpolated value that is no plain copy of an input");
      if (!has_bit(image_operand_mask(inst), spv::ImageOperands::Offset) && wanted_constant_offset(module, value))
        refuse_resource(module, value, "is accessed with a texel offset that has to be constant, and is not");
    }
  }
  if (const Value held = find_held_reference(function, types)) refuse_resource(module, held, is_untraceable);
}

void refuse_choices_between_buffers(Module& module) {
  const Value choice = BufferChoices(module).first();
  if (!choice) return;
  refuse_resource(module, choice,
                  is_aggregate(module, module.type(choice))
                      ? is_untraceable
                      : "is one of several buffers behind a pointer, which needs VariablePointers");
}

void unlist_holders(Module& module, ReferenceTypes& types) {
  Vector<Value> listed(module.arena());
  for (const Value entry_point : entry_points_of(module)) {
    listed.assign(listed_variables(module, entry_point));
    listed.erase_if([&](Value variable) { return types.is_holder(module.type(variable)); });
    set_listed_variables(module, entry_point, listed);
  }
}

void spread_non_uniform(Function& function) {
  const Module& module = function.module();
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      if (!is_derivation(module, value)) continue;
      for (const Value operand : module.operands(value)) {
        if (module[module.type(operand)].has(Flag::Opaque)) function.pass_on_non_uniform(operand, value);
      }
    }
  }
}

}  // namespace hone
