// Varyings match scalar by scalar and vector by vector, however the two stages group them. An output may have more
// lanes than its input, as with Vulkan's maintenance4.
#include "stages/matching.h"

#include "ir/names.h"
#include "stages/stage_kind.h"

namespace hone::stages {
namespace {

/// As in "vec3<f32> for each patch at component 1 ('normal')".
std::string describe_occupant(const Side& side, const Side::Occupant& occupant) {
  const auto& [number, lanes, slot] = *occupant.leaf;
  std::string text = number.is_float ? "f" : number.variant != 0 ? "i" : "u";
  text += std::to_string(number.width);
  if (lanes > 1) text = "vec" + std::to_string(lanes) + '<' + text + '>';
  if (occupant.varying->rate == Rate::Patch) text += " for each patch";
  if (occupant.varying->rate == Rate::Primitive) text += " for each primitive";
  if (slot % slots_per_location != 0) text += " at component " + std::to_string(slot % slots_per_location);
  const std::string name = hone::name_of(side.module(), occupant.varying->variable->value);
  return name.empty() ? text : text + " ('" + name + "')";
}

[[noreturn]] void refuse_mismatch(const Boundary& boundary, const std::optional<Side::Occupant>& output,
                                  const Side::Occupant& input) {
  std::string message = "location " + std::to_string(input.leaf->location()) + " does not match: the ";
  message.append(name_of(kind_of(boundary.outputs.module()))).append(" stage writes ");
  message.append(output ? describe_occupant(boundary.outputs, *output) : "nothing").append(", and the ");
  message.append(name_of(kind_of(boundary.inputs.module()))).append(" stage reads ");
  throw InputError(message + describe_occupant(boundary.inputs, input));
}

}  // namespace

void require_equal_types(const Boundary& boundary) {
  for (const Varying& input : boundary.inputs.varyings()) {
    for (const Leaf& leaf : input.leaves) {
      const auto output = boundary.outputs.occupant(leaf, input.rate == Rate::Patch);
      if (!output) continue;
      const bool fits = output->leaf->slot == leaf.slot && output->leaf->number == leaf.number &&
                        output->leaf->lanes >= leaf.lanes && output->varying->rate == input.rate;
      if (!fits) refuse_mismatch(boundary, output, {&input, &leaf});
    }
  }
}

void require_fed_inputs(const Boundary& boundary) {
  if (!boundary.is_known()) return;
  for (const Varying& input : boundary.inputs.varyings()) {
    if (!boundary.inputs.is_read(input)) continue;
    const bool is_patch = input.rate == Rate::Patch;
    for (const Leaf& leaf : input.leaves) {
      if (boundary.outputs.occupant(leaf, is_patch)) continue;
      refuse_mismatch(boundary, boundary.outputs.occupant(leaf, !is_patch), {&input, &leaf});
    }
  }
}

}  // namespace hone::stages
