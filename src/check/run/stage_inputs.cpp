#include "check/run/stage_inputs.h"

#include <optional>

#include "check/run/float_format.h"

namespace hone::check {
namespace {

class BuiltIns {
 public:
  BuiltIns(const Launch& launch, const Inputs& inputs, Lane lane) : launch_(launch), inputs_(inputs), lane_(lane) {}

  /// Nothing for a built-in that can have any value.
  [[nodiscard]] std::optional<uint64_t> integer(BuiltIn built_in, uint32_t component) const {
    const uint32_t axis = component % 3;
    const uint64_t own_bit = uint64_t{1} << lane_ % subgroup_size;
    const auto mask = [&](uint64_t bits) { return component == 0 ? bits & low_bits(subgroup_size) : 0; };
    switch (built_in) {
      case BuiltIn::LocalInvocationId: return local_id(axis);
      case BuiltIn::LocalInvocationIndex: return local_index();
      case BuiltIn::WorkgroupSize:
      case BuiltIn::EnqueuedWorkgroupSize: return launch_.size[axis];
      case BuiltIn::WorkgroupId: return workgroup_id(axis);
      case BuiltIn::NumWorkgroups: return workgroup_count(axis);
      case BuiltIn::GlobalInvocationId:
      case BuiltIn::LaunchIdKHR: return workgroup_id(axis) * launch_.size[axis] + local_id(axis);
      case BuiltIn::GlobalSize:
      case BuiltIn::LaunchSizeKHR: return workgroup_count(axis) * launch_.size[axis];
      case BuiltIn::GlobalLinearId:
      case BuiltIn::VertexId:
      case BuiltIn::VertexIndex: return workgroup_id(0) * launch_.lanes + lane_;
      case BuiltIn::GlobalOffset: return 0;
      case BuiltIn::WorkDim: return 3;
      case BuiltIn::InvocationId: return launch_.is_workgroup ? lane_ : lane_ % 2;
      case BuiltIn::PatchVertices: return 3;
      case BuiltIn::SubgroupSize:
      case BuiltIn::SubgroupMaxSize: return subgroup_size;
      case BuiltIn::NumSubgroups:
      case BuiltIn::NumEnqueuedSubgroups: return (launch_.lanes + subgroup_size - 1) / subgroup_size;
      case BuiltIn::SubgroupId: return lane_ / subgroup_size;
      case BuiltIn::SubgroupLocalInvocationId: return lane_ % subgroup_size;
      case BuiltIn::SubgroupEqMask: return mask(own_bit);
      case BuiltIn::SubgroupGeMask: return mask(~(own_bit - 1));
      case BuiltIn::SubgroupGtMask: return mask(~(2 * own_bit - 1));
      case BuiltIn::SubgroupLeMask: return mask(2 * own_bit - 1);
      case BuiltIn::SubgroupLtMask: return mask(own_bit - 1);
      case BuiltIn::InstanceId:
      case BuiltIn::InstanceIndex:
      case BuiltIn::PrimitiveId:
      case BuiltIn::SampleId:
      case BuiltIn::ViewIndex:
      case BuiltIn::DrawIndex: return inputs_.choice(built_in, launch_.is_workgroup ? 0 : lane_ / quad_size) % 3;
      default: return std::nullopt;
    }
  }

  [[nodiscard]] double pixel_centre(uint32_t axis) const {
    const uint64_t extent = inputs_.seed() % 2 == 0 ? 4 : 64;
    const uint64_t corner = 2 * (inputs_.choice(BuiltIn::FragCoord, axis, lane_ / quad_size) % extent);
    return static_cast<double>(corner + (lane_ >> axis & 1)) + 0.5;
  }

 private:
  [[nodiscard]] uint64_t local_id(uint32_t axis) const {
    const uint64_t width = launch_.size[0];
    const uint64_t height = launch_.size[1];
    if (axis == 2) return lane_ / (width * height);
    if (!launch_.has_square_quads) return axis == 0 ? lane_ % width : lane_ / width % height;
    const uint64_t quad = lane_ / quad_size;
    return 2 * (axis == 0 ? quad % (width / 2) : quad / (width / 2) % (height / 2)) + (lane_ >> axis & 1);
  }
  [[nodiscard]] uint64_t local_index() const {
    return local_id(0) + launch_.size[0] * (local_id(1) + launch_.size[1] * local_id(2));
  }
  // Most often the first, since sizes are small and the others would have nothing to do.
  [[nodiscard]] uint64_t workgroup_id(uint32_t axis) const {
    if (inputs_.choice(BuiltIn::WorkgroupId) % 2 == 0) return 0;
    const uint64_t draw = inputs_.choice(BuiltIn::WorkgroupId, axis);
    return draw % 2 == 0 ? 0 : 1 + draw / 2 % 3;
  }
  [[nodiscard]] uint64_t workgroup_count(uint32_t axis) const {
    return workgroup_id(axis) + 1 + inputs_.choice(BuiltIn::NumWorkgroups, axis) % 2;
  }

  const Launch& launch_;
  const Inputs& inputs_;
  Lane lane_;
};

// Most quads lie on a gentle slope, so that their lanes branch alike and derivatives are defined. A few do not, so
// that a derivative that was moved into a branch shows.
uint64_t fragment_input(const Inputs& inputs, const Port& port, Lane lane) {
  const unsigned quad = lane / quad_size;
  const uint64_t key = hash(port.place.key(), quad);
  const uint64_t corner = inputs.value(key, port.scalar, Purpose::Data);
  if (!port.is_interpolated || lane % quad_size == 0) return corner;
  if (quad % 4 == 3) return inputs.value(hash(key, lane), port.scalar, Purpose::Data);
  double value = decode_float(corner, port.scalar);
  for (unsigned axis = 0; axis < 2; ++axis) {
    if ((lane >> axis & 1) != 0) value += (fraction(inputs.choice(key, axis)) - 0.5) / 32;
  }
  return encode_float(value, port.scalar);
}

}  // namespace

uint64_t stage_input(const Launch& launch, const Inputs& inputs, const Port& port, Lane lane, bool is_helper) {
  if (port.place.kind == Place::BuiltIn) {
    const BuiltIns built_ins(launch, inputs, lane);
    const auto built_in = BuiltIn(port.place.number);
    if (built_in == BuiltIn::HelperInvocation) return is_helper ? 1 : 0;
    if (built_in == BuiltIn::FragCoord && port.place.index < 2) {
      return encode_float(built_ins.pixel_centre(port.place.index), port.scalar);
    }
    if (const std::optional<uint64_t> value = built_ins.integer(built_in, port.place.index)) {
      return *value & low_bits(bit_width(port.scalar));
    }
  }
  if (launch.is(ExecutionModel::Fragment)) return fragment_input(inputs, port, lane);
  return inputs.value(hash(port.place.key(), launch.is_workgroup ? 0 : lane), port.scalar, Purpose::Data);
}

}  // namespace hone::check
