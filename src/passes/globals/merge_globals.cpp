#include "passes/globals/merge_globals.h"

#include "analysis/cache.h"

namespace hone {
namespace {

bool must_be_unique(Op op) {
  return info(op).role == OpRole::Type && op != Op::TypeStruct && op != Op::TypeArray && op != Op::TypeRuntimeArray &&
         op != Op::TypeNodePayloadArrayAMDX && op != Op::TypePointer && op != Op::TypeForwardPointer;
}

}  // namespace

void finish_merging_globals(Module& module) {
  for (Function* function : module.functions()) {
    function->sweep();
    drop_analyses(*function);
  }
  for (Value value{1}; value.index < module.size(); ++value.index) {
    if (module.is_freed(value)) continue;
    module.set_type(value, module.resolve(module.type(value)));
    for (Value& operand : module.ids_to_fill(value)) operand = module.resolve(operand);
  }
  const auto update = [&](Value& value) { value = module.resolve(value); };
  for (Location& location : module.locations) location.for_each_value(update);
  for (Value* shortcut : {&module.glsl_import, &module.cl_import, &module.debug_import, &module.debug_void})
    update(*shortcut);
  module.sweep_globals();
}

Value TwinTypes::earlier_twin(Value global) {
  const Inst& inst = module_[global];
  if (!must_be_unique(inst.op) || inst.ids().empty() || inst.has(Flag::Decorated)) return {};
  Value& first = seen_.find(hash_instruction(inst.op, {}, module_.operands(inst), inst.literals()),
                            [&](Value other) { return same_instruction(module_[other], inst); });
  if (!first) first = global;
  return first != global ? first : Value{};
}

void merge_twin_types(Module& module) {
  TwinTypes twins(module);
  bool has_merged = false;
  for (const Value global : module.globals) {
    if (module[global].has(Flag::Erased)) continue;
    const Value twin = twins.earlier_twin(global);
    if (!twin) continue;
    merge_global(module, global, twin);
    has_merged = true;
  }
  if (has_merged) finish_merging_globals(module);
}

}  // namespace hone
