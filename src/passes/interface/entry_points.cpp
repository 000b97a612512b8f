#include "passes/interface/entry_points.h"

#include "ir/effects.h"
#include "ir/value_map.h"

namespace hone {

Vector<Value> entry_points_of(const Module& module) {
  Vector<Value> found(module.arena());
  for (const Value value : module.preamble) {
    if (module.op(value) == Op::EntryPoint) found.push_back(value);
  }
  return found;
}

void set_listed_variables(Module& module, Value entry_point, std::span<const Value> variables) {
  if (std::ranges::equal(variables, listed_variables(module, entry_point))) return;
  const Inst& inst = module[entry_point];
  Vector<Value> ids(module.arena(), 1, inst.id(0));
  ids.append(variables);
  if (ids.size() + inst.literals().size() >= max_instruction_words) {
    throw InputError("an entry point would list too many variables");
  }
  module.rewrite(entry_point, Op::EntryPoint, ids, inst.literals());
  module.note_change();
}

bool must_be_listed(const Module& module, Value variable) {
  const auto storage = module[variable].literal_as<spv::StorageClass>(0);
  return module.version >= spirv_version(1, 4) || storage == spv::StorageClass::Input ||
         storage == spv::StorageClass::Output;
}

StaticUses::StaticUses(Module& module, Value entry_point) : functions(module.arena()), variables(module.arena()) {
  ValueSet seen(module);
  Vector<Value> reached(module.arena(), 1, module[entry_point].id(0));
  seen.insert(reached.front());
  const auto reach_operands = [&](Value user) {
    if (is_debug(module.op(user)) || module.op(user) == Op::DebugInfo) return;
    for (const Value operand : module.operands(user)) {
      if (!module.block(operand) && seen.insert(operand)) reached.push_back(operand);
    }
  };
  for (uint32_t next = 0; next < reached.size(); ++next) {
    const Value global = reached[next];
    if (is_variable(module.op(global))) variables.push_back(global);
    reach_operands(global);
    Function* const function = module.function(global);
    if (!function) continue;
    functions.push_back(function);
    for (const Block* block : function->blocks()) {
      for (const Value value : function->instructions(block)) reach_operands(value);
    }
  }
}

}  // namespace hone
