// Images. A sampled image is a function of its coordinates, and a storage image is memory.
#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "check/ops/digest.h"
#include "check/ops/ops.h"
#include "check/ops/quad.h"

namespace hone::check {
namespace {

// Four components of up to 64 bits.
constexpr uint64_t texel_size = 32;

const Type& image_type(const Type& type) { return type.op == Op::TypeSampledImage ? *type.element : type; }

uint32_t dimensions(const Type& image) {
  switch (image.dim) {
    case Dim::Dim1D:
    case Dim::Buffer: return 1;
    case Dim::Dim3D:
    case Dim::Cube: return 3;
    default: return 2;
  }
}

/// A coordinate may have more components, which mean nothing. A cube's integer coordinate has the layer in its third.
uint32_t coordinate_count(const Type& image, const Operand& coordinate) {
  const bool has_layer = image.arrayed && !(image.dim == Dim::Cube && is_integer(coordinate.scalar()));
  return std::min(dimensions(image) + (has_layer ? 1 : 0), coordinate.cells);
}

bool name_has(Op op, std::string_view part) { return name(op).find(part) != std::string_view::npos; }

/// Calls `visit(role, operand)` for what follows the coordinate: a reference, a component, and the image operands.
template <class Visit>
void for_each_extra(const Instruction& in, size_t first, Visit visit) {
  size_t next = first;
  for (; next < in.operands.size() && !in[next].is_literal; ++next) visit(hash(Op::Image, next), in[next]);
  const Word mask = in[next++].word;
  for (Word bits = mask; bits != 0; bits &= bits - 1) {
    const Word bit = bits & (0 - bits);
    const Enumerant* enumerant = find_enumerant(OperandKind::ImageOperands, bit);
    auto role = ImageOperands(bit);
    if (role == ImageOperands::ConstOffset) role = ImageOperands::Offset;
    if (role == ImageOperands::ConstOffsets) role = ImageOperands::Offsets;
    const bool is_scope = role == ImageOperands::MakeTexelAvailable || role == ImageOperands::MakeTexelVisible;
    for (unsigned i = 0; enumerant && i < enumerant->layout_size; ++i, ++next) {
      if (!is_scope) visit(hash(Op::ImageRead, role, i), in[next]);
    }
  }
}

struct Extra {
  uint64_t role;
  const Operand* operand;
};

constexpr uint64_t bias_role = hash(Op::ImageRead, ImageOperands::Bias, 0U);
constexpr uint64_t x_slope_role = hash(Op::ImageRead, ImageOperands::Grad, 0U);
constexpr uint64_t y_slope_role = hash(Op::ImageRead, ImageOperands::Grad, 1U);

/// A sample that works out its derivatives is the same as one that is given them.
Op with_explicit_lod(Op op) {
  switch (op) {
    case Op::ImageSampleImplicitLod: return Op::ImageSampleExplicitLod;
    case Op::ImageSampleDrefImplicitLod: return Op::ImageSampleDrefExplicitLod;
    case Op::ImageSampleProjImplicitLod: return Op::ImageSampleProjExplicitLod;
    case Op::ImageSampleProjDrefImplicitLod: return Op::ImageSampleProjDrefExplicitLod;
    case Op::ImageSparseSampleImplicitLod: return Op::ImageSparseSampleExplicitLod;
    case Op::ImageSparseSampleDrefImplicitLod: return Op::ImageSparseSampleDrefExplicitLod;
    default: return op;
  }
}

/// A projective coordinate gives the position that is sampled only after its division.
Real projective_slope(Machine& machine, const FloatUnit& unit, const Instruction& in, uint32_t component, Lane lane,
                      unsigned axis) {
  const uint32_t divisor = std::min(dimensions(image_type(*in[0].type)), in[1].cells - 1);
  const auto position = [&](unsigned at) {
    return unit.read(machine.row(in[1], component)[at]) / unit.read(machine.row(in[1], divisor)[at]);
  };
  return position(lane | 1U << axis) - position(lane & ~(1U << axis));
}

void sample(Machine& machine, const Instruction& in) {
  const Type& image = image_type(*in[0].type);
  const Operand& coordinate = in[1];
  const bool is_implicit = uses_implicit_lod(in.op);
  const bool is_projective = name_has(in.op, "Proj");
  const uint32_t count = coordinate_count(image, coordinate) + (is_projective ? 1 : 0);
  std::vector<Extra> extras;
  for_each_extra(in, 2, [&](uint64_t role, const Operand& operand) { extras.push_back({role, &operand}); });
  const FloatUnit unit = machine.float_unit(coordinate.scalar(), in);
  machine.charge(8 * machine.active.size());
  for (const Lane lane : machine.active) {
    Digest digest(machine, in, lane, static_cast<uint64_t>(with_explicit_lod(in.op)));
    digest.add(0, in[0]);
    digest.add(1, coordinate, count);
    Real scale = unit.constant(1);
    const auto add_slope = [&](uint32_t component, unsigned axis, Real slope) {
      digest.add(hash(2, 2 * component + axis), slope.value * scale.value / 8, slope.state | scale.state);
    };
    for (const Extra& extra : extras) {
      const Operand& operand = *extra.operand;
      const auto read = [&](uint32_t i) {
        return machine.float_unit(operand.scalar(), in).read(machine.at(operand, i, lane));
      };
      const auto is = [&](uint64_t role) { return extra.role == role && is_float(operand.scalar()); };
      if (is_implicit && is(bias_role)) {
        scale = unit.read(unit.write(unit.approximate(std::exp2(read(0).value), read(0).state)));
      } else if (is(x_slope_role) || is(y_slope_role)) {
        for (uint32_t i = 0; i < operand.cells; ++i) add_slope(i, is(y_slope_role) ? 1 : 0, read(i));
      } else {
        digest.add(extra.role, operand);
      }
    }
    if (is_implicit && !quad_is_whole(machine, lane)) {
      digest.add(2, 0, State::Undefined);
    } else if (is_implicit) {
      for (uint32_t i = 0; i < 2 * std::min(dimensions(image), count); ++i) {
        add_slope(i / 2, i % 2,
                  is_projective ? projective_slope(machine, unit, in, i / 2, lane, i % 2)
                                : derivative(machine, unit, coordinate, i / 2, lane, i % 2, false));
      }
    }
    digest.draw_result();
  }
}

/// Texels are scattered over their region by a hash, so that any coordinates will do.
class TexelAddress {
 public:
  TexelAddress(Machine& machine, Lane lane) : machine_(machine), lane_(lane) {}

  void add(uint64_t role, const Operand& operand, uint32_t count = 1) {
    for (uint32_t i = 0; i < count; ++i) {
      const Cell cell = machine_.at(operand, i, lane_);
      if (cell.bits != 0) key_ += hash(role, i, cell.bits);
      state_ |= cell.state;
    }
  }

  [[nodiscard]] Cell in_image(Cell handle) const {
    if (!handle.defined()) return handle;
    return {machine_.program().regions().texels_of(handle.bits) + (key_ * texel_size & low_bits(region_shift - 1)),
            state_};
  }

 private:
  Machine& machine_;
  Lane lane_;
  uint64_t key_ = 0;
  State state_ = State::Defined;
};

Cell texel_address(Machine& machine, const Instruction& in, Lane lane, size_t first_extra) {
  TexelAddress address(machine, lane);
  address.add(0, in[1], coordinate_count(*in[0].type, in[1]));
  for_each_extra(in, first_extra, [&](uint64_t role, const Operand& operand) { address.add(role, operand); });
  return address.in_image(machine.at(in[0], 0, lane));
}

void read(Machine& machine, const Instruction& in) {
  if (!in[0].type->is_storage_image) return sample(machine, in);
  const std::span<const Leaf> leaves = in.result.type->leaves();
  const size_t first = in.op == Op::ImageSparseRead ? 1 : 0;
  for (const Lane lane : machine.active) {
    const Cell texel = texel_address(machine, in, lane, 2);
    if (!machine.require_defined(texel, lane, in)) continue;
    machine.at(in.result, 0, lane) = {machine.inputs().choice(texel.bits) % 2};
    for (size_t i = first; i < leaves.size(); ++i) {
      const Scalar scalar = leaves[i].scalar;
      machine.at(in.result, i, lane) = machine.load(lane, texel.bits + (i - first) * byte_size(scalar), scalar);
    }
  }
}

void write(Machine& machine, const Instruction& in) {
  for (const Lane lane : machine.active) {
    const Cell texel = texel_address(machine, in, lane, 3);
    if (machine.require_defined(texel, lane, in)) machine.store(lane, texel.bits, *in[2].type, in[2]);
  }
}

void texel_pointer(Machine& machine, const Instruction& in) {
  for (const Lane lane : machine.active) {
    const Cell pointer = machine.at(in[0], 0, lane);
    if (!machine.require_defined(pointer, lane, in)) continue;
    TexelAddress address(machine, lane);
    address.add(0, in[1], coordinate_count(*in[0].pointee, in[1]));
    address.add(hash(Op::ImageRead, ImageOperands::Sample, 0), in[2]);
    machine.at(in.result, 0, lane) = address.in_image(machine.load(lane, pointer.bits, Scalar::Handle));
  }
}

void query(Machine& machine, const Instruction& in) {
  const bool has_level = in.op == Op::ImageQuerySizeLod;
  const bool is_size = has_level || in.op == Op::ImageQuerySize;
  for (const Lane lane : machine.active) {
    const Cell image = machine.at(in[0], 0, lane);
    const Cell level = has_level ? machine.at(in[1], 0, lane) : Cell{};
    for (uint32_t i = 0; i < in.result.cells; ++i) {
      const uint64_t draw = machine.inputs().choice(is_size ? Op::ImageQuerySize : in.op, image.bits, i);
      const uint64_t value = is_size ? (4 + draw % 61) >> level.bits % 64 : 1 + draw % 4;
      machine.at(in.result, i, lane) = {std::max<uint64_t>(value, 1), image.state | level.state};
    }
  }
}

}  // namespace

bool uses_implicit_lod(Op op) { return op == Op::ImageQueryLod || name(op).ends_with("ImplicitLod"); }

Action image_action(Op op) {
  switch (op) {
    case Op::ImageRead:
    case Op::ImageSparseRead: return read;
    case Op::ImageWrite: return write;
    case Op::ImageTexelPointer: return texel_pointer;
    case Op::ImageQuerySize:
    case Op::ImageQuerySizeLod:
    case Op::ImageQueryLevels:
    case Op::ImageQuerySamples:
    case Op::ImageQueryFormat:
    case Op::ImageQueryOrder: return query;
    case Op::ImageFetch:
    case Op::ImageGather:
    case Op::ImageDrefGather:
    case Op::ImageSparseFetch:
    case Op::ImageSparseGather:
    case Op::ImageSparseDrefGather: return sample;
    default: return uses_implicit_lod(op) || name(op).ends_with("ExplicitLod") ? sample : nullptr;
  }
}

}  // namespace hone::check
