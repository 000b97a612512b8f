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

bool is_varying_output(const Module& module, spv::ExecutionModel model, Value variable) {
  return module[variable].literal_as<spv::StorageClass>(0) == spv::StorageClass::Output &&
         model != spv::ExecutionModel::Fragment && !has_anywhere(module, variable, spv::Decoration::BuiltIn);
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

enum class Unused : uint8_t { AllGo, VaryingsStay, AllStay };

void list_what_is_used(Module& module, Value entry_point, Unused unused) {
  const spv::ExecutionModel model = execution_model(module, entry_point);
  const StaticUses uses(module, entry_point);
  ValueSet is_used(module);
  for (const Value variable : uses.variables) is_used.insert(variable);

  ValueSet is_listed(module);
  Vector<Value> list(module.arena());
  for (const Value variable : listed_variables(module, entry_point)) {
    if (!is_variable(module.op(variable)) || !must_be_listed(module, variable)) continue;
    const bool stays = unused == Unused::AllStay || is_used.contains(variable) ||
                       acts_without_use(module, model, variable) ||
                       (unused == Unused::VaryingsStay && is_varying_output(module, model, variable));
    if (stays && is_listed.insert(variable)) list.push_back(variable);
  }
  for (const Value variable : uses.variables) {
    if (must_be_listed(module, variable) && is_listed.insert(variable)) list.push_back(variable);
  }
  set_listed_variables(module, entry_point, list);
  if (!module.debug_import) return;
  for (Function* function : uses.functions) drop_debug_uses_of_unlisted(*function, is_listed);
}

void list_in_all_entry_points(Module& module, const Request& request, Unused unused) {
  for (const Value entry_point : entry_points_of(module)) {
    list_what_is_used(module, entry_point, request.preserve.interface_variables ? Unused::AllStay : unused);
  }
}

}  // namespace

void remove_unused_interface_variables(Module& module, const Request& request) {
  list_in_all_entry_points(module, request, Unused::AllGo);
}

void remove_unused_interface_variables_but_varyings(Module& module, const Request& request) {
  list_in_all_entry_points(module, request, Unused::VaryingsStay);
}

}  // namespace hone
