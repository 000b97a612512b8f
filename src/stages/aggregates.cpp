#include "stages/aggregates.h"

#include <set>

#include "ir/constants.h"
#include "passes/interface/splitter.h"
#include "stages/link_editor.h"

namespace hone::stages {
namespace {

// Each takes off one struct, or all the arrays around a vector.
constexpr unsigned max_split_rounds = 8;

SplitInto next_level(const Module& module, const StageVariable& variable) {
  return module.op(without_arrays(module, variable.type)) == Op::TypeStruct ? SplitInto::Members : SplitInto::Elements;
}

/// Whether constants lead an access to one of the next level's parts, or it takes several whole.
bool has_fixed_parts(const Side& side, const StageVariable& variable, const StageAccess& access) {
  const Module& module = side.module();
  Type type = variable.per_vertex;
  for (const Value index : side.surveyed().inner_path(variable, access)) {
    if (module.op(type) != Op::TypeArray && module.op(type) != Op::TypeMatrix) break;
    type = member_type(module, type, integer_value(module, index).value_or(UINT64_MAX));
    if (!type) return false;
  }
  return module.op(access.user) != Op::CopyMemory;
}

bool can_split(const Side& side, const Varying& varying) {
  const StageVariable& variable = *varying.variable;
  return !side.is_pinned(varying) && !variable.initializer &&
         std::ranges::all_of(side.accesses(varying),
                             [&](const StageAccess& access) { return has_fixed_parts(side, variable, access); });
}

void split_each(const Side& side, const std::set<const Varying*>& varyings, Result& result) {
  const Request request{{}, {}, result};
  for (const Varying* varying : varyings) {
    const SplitInto level = next_level(side.module(), *varying->variable);
    StageSplitter(side.module(), side.surveyed(), request, level, link_conversion).split(*varying->variable);
  }
}

}  // namespace

bool split_aggregates(Module& producer, Module& consumer, const std::function<bool(const Varying&)>& is_wanted,
                      Result& produced, Result& consumed) {
  for (unsigned round = 0; round < max_split_rounds; ++round) {
    const Boundary boundary(producer, consumer);
    std::set<const Varying*> outputs;
    std::set<const Varying*> inputs;
    for (const Varying& output : boundary.outputs.varyings()) {
      std::vector<const Varying*> partners = boundary.inputs.partners(output);
      // What has no partner goes as a whole.
      if (partners.empty() || !is_wanted(output)) continue;
      std::erase_if(partners, [](const Varying* input) { return !input->is_aggregate; });
      if (output.is_aggregate && !can_split(boundary.outputs, output)) continue;
      if (!std::ranges::all_of(partners, [&](auto* input) { return can_split(boundary.inputs, *input); })) continue;
      if (output.is_aggregate) outputs.insert(&output);
      inputs.insert(partners.begin(), partners.end());
    }
    if (outputs.empty() && inputs.empty()) return round != 0;
    split_each(boundary.outputs, outputs, produced);
    split_each(boundary.inputs, inputs, consumed);
  }
  return true;
}

}  // namespace hone::stages
