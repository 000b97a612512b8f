#include "analysis/built_in_ranges.h"

#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/types.h"
#include "ir/value_map.h"

namespace hone {
namespace {

constexpr uint64_t no_size_bound = UINT64_MAX;
constexpr uint64_t all_axes = 3;
constexpr uint64_t largest_subgroup = 128;  // a ballot has no more bits

bool has_workgroups(spv::ExecutionModel model) {
  using enum spv::ExecutionModel;
  return model == GLCompute || model == Kernel || model == TaskNV || model == MeshNV || model == TaskEXT ||
         model == MeshEXT;
}

/// Widens `size` to hold the three extents in `inst`, which are ids from `first_id` on, or else its last literals.
void include_extents(const Module& module, std::array<uint64_t, 4>& size, const Inst& inst, size_t first_id) {
  uint64_t total = 1;
  for (size_t axis = 0; axis < all_axes; ++axis) {
    uint64_t extent = 0;
    if (inst.ids().size() == first_id + all_axes) extent = integer_value(module, inst.id(first_id + axis)).value_or(0);
    if (inst.literals().size() == 1 + all_axes) extent = inst.literal(1 + axis);
    if (extent == 0 || extent > UINT16_MAX) extent = no_size_bound;
    size[axis] = std::max(size[axis], extent);
    total = total == no_size_bound || extent == no_size_bound ? no_size_bound : total * extent;
  }
  size[all_axes] = std::max(size[all_axes], total);
}

}  // namespace

std::optional<BuiltInRanges::Interval> BuiltInRanges::of_load(Value pointer, uint64_t component) {
  if (!is_pointer_to(module_, module_.type(pointer), spv::StorageClass::Input)) return std::nullopt;
  if (const Inst& chain = module_[pointer]; is_access_chain(chain.op) && chain.ids().size() == 2) {
    component = integer_value(module_, module_.operand(pointer, 1)).value_or(every_component);
    pointer = module_.operand(pointer, 0);
  }
  const std::optional<spv::BuiltIn> which = built_in(module_, pointer);
  if (!which) return std::nullopt;

  using enum spv::BuiltIn;
  if (which == LocalInvocationIndex) return below_workgroup_size(all_axes);
  if (which == LocalInvocationId) return below_workgroup_size(component < all_axes ? component : all_axes);
  if (module_.has(Feature::Kernel)) return std::nullopt;
  switch (*which) {
    case SubgroupSize: return Interval{1, largest_subgroup};
    case SubgroupLocalInvocationId: return Interval{0, largest_subgroup - 1};
    case NumSubgroups:
    case NumWorkgroups: return Interval{1, UINT32_MAX};
    case SampleId:
    case InvocationId:
    case PatchVertices:
    case ViewIndex:
    case DrawIndex: return Interval{0, INT32_MAX};
    default: return std::nullopt;
  }
}

std::optional<BuiltInRanges::Interval> BuiltInRanges::below_workgroup_size(uint64_t axis) {
  if (!module_.workgroup_size) module_.workgroup_size = find_workgroup_size();
  const uint64_t extent = (*module_.workgroup_size)[axis];
  return extent == 0 || extent == no_size_bound ? std::nullopt : std::optional(Interval{0, extent - 1});
}

BuiltInRanges::WorkgroupSize BuiltInRanges::find_workgroup_size() const {
  constexpr WorkgroupSize unknown = {no_size_bound, no_size_bound, no_size_bound, no_size_bound};
  WorkgroupSize size{};
  ValueSet is_sized(module_);
  for (const Value value : module_.preamble) {
    const Inst& inst = module_[value];
    // Other entry points may be linked in.
    if (inst.op == Op::Capability && inst.literal_as<spv::Capability>(0) == spv::Capability::Linkage) return unknown;
    if (inst.op != Op::ExecutionMode && inst.op != Op::ExecutionModeId) continue;
    const auto mode = inst.literal_as<spv::ExecutionMode>(0);
    if (mode != spv::ExecutionMode::LocalSize && mode != spv::ExecutionMode::LocalSizeId) continue;
    include_extents(module_, size, inst, 1);
    is_sized.insert(inst.id(0));
  }

  // This constant overrides the modes.
  WorkgroupSize overriding{};
  for (const Value global : module_.globals) {
    const Inst& inst = module_[global];
    if (!inst.has(Flag::Decorated) || is_variable(inst.op) || built_in(module_, global) != spv::BuiltIn::WorkgroupSize)
      continue;
    if (inst.op != Op::ConstantComposite && inst.op != Op::SpecConstantComposite) return unknown;
    include_extents(module_, overriding, inst, 0);
  }
  if (overriding != WorkgroupSize{}) return overriding;

  const auto lacks_size = [&](Value value) {
    const Inst& inst = module_[value];
    return inst.op == Op::EntryPoint && has_workgroups(inst.literal_as<spv::ExecutionModel>(0)) &&
           !is_sized.contains(inst.id(0));
  };
  return std::ranges::any_of(module_.preamble, lacks_size) ? unknown : size;
}

}  // namespace hone
