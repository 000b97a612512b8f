// Has each entry point list exactly the variables that it uses, once each.
//
//   EntryPoint Vertex %main %used %unused %used      =>      EntryPoint Vertex %main %used %missing
//
// Some variables take effect by being listed, and those stay. The declarations are left to other passes.
#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/value_map.h"
#include "passes/interface/conversions.h"
#include "passes/interface/entry_points.h"
#include "passes/interface/stage_interface.h"

namespace hone {
namespace {

bool acts_without_use(const Module& module, spv::ExecutionModel model, Value variable) {
  const auto has = [&](spv::Decoration decoration) { return has_anywhere(module, variable, decoration); };
  switch (module[variable].literal_as<spv::StorageClass>(0)) {
    case spv::StorageClass::Input: {
      if (model == spv::ExecutionModel::Geometry) return has(spv::Decoration::PassthroughNV);
      const std::optional<spv::BuiltIn> which = built_in(module, variable);
      const bool asks_for_samples =
          which == spv::BuiltIn::SampleId || which == spv::BuiltIn::SamplePosition || has(spv::Decoration::Sample);
      return model == spv::ExecutionModel::Fragment && asks_for_samples;
    }
    // An initializer is a write, and transform feedback takes its strides from the outputs.
    case spv::StorageClass::Output:
      return (module.op(variable) == Op::Variable && !module[variable].ids().empty()) || has(spv::Decoration::Offset);
    case spv::StorageClass::RayPayloadKHR:
    case spv::StorageClass::IncomingRayPayloadKHR:
    case spv::StorageClass::CallableDataKHR:
    case spv::StorageClass::IncomingCallableDataKHR: return module.has(Feature::PayloadsByLocation);
    default: return false;
  }
}

/// The validator takes a debug instruction for a use, but one must not decide what is listed.
void drop_debug_uses_of_unlisted(Function& function, const ValueSet& listed) {
  const Module& module = function.module();
  const auto is_unlisted = [&](Value operand) {
    return is_variable(module.op(operand)) && !module.block(operand) && must_be_listed(module, operand) &&
           !listed.contains(operand);
  };
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      if (is_debug(module.op(value)) && std::ranges::any_of(module.operands(value), is_unlisted)) function.erase(value);
    }
  }
}

void list_what_is_used(Module& module, Value entry_point, bool keeps_unused) {
  const StaticUses uses(module, entry_point);
  ValueSet is_used(module);
  for (const Value variable : uses.variables) is_used.insert(variable);

  ValueSet is_listed(module);
  Vector<Value> list(module.arena());
  for (const Value variable : listed_variables(module, entry_point)) {
    if (!is_variable(module.op(variable)) || !must_be_listed(module, variable)) continue;
    const bool stays = keeps_unused || is_used.contains(variable) ||
                       acts_without_use(module, execution_model(module, entry_point), variable);
    if (stays && is_listed.insert(variable)) list.push_back(variable);
  }
  for (const Value variable : uses.variables) {
    if (must_be_listed(module, variable) && is_listed.insert(variable)) list.push_back(variable);
  }
  set_listed_variables(module, entry_point, list);
  if (!module.debug_import) return;
  for (Function* function : uses.functions) drop_debug_uses_of_unlisted(*function, is_listed);
}

}  // namespace

void remove_unused_interface_variables(Module& module, const Request& request) {
  for (const Value entry_point : entry_points_of(module)) {
    list_what_is_used(module, entry_point, request.preserve.interface_variables);
  }
}

}  // namespace hone
