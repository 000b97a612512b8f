//   sample(s, uv, Bias b)    =>    sample(s, uv, Grad DPdx(uv) * exp2(b), DPdy(uv) * exp2(b))
//
// The level of detail is the logarithm of the derivatives' size, plus the bias.
#include "ir/effects.h"
#include "ir/preamble.h"
#include "passes/legalize/choices.h"
#include "passes/legalize/image_operands.h"

namespace hone {
namespace {

struct ExplicitForm {
  Op implicit;
  Op op;
  bool is_projective;
};

constexpr ExplicitForm explicit_forms[] = {
    {Op::ImageSampleImplicitLod, Op::ImageSampleExplicitLod, false},
    {Op::ImageSampleDrefImplicitLod, Op::ImageSampleDrefExplicitLod, false},
    {Op::ImageSampleProjImplicitLod, Op::ImageSampleProjExplicitLod, true},
    {Op::ImageSampleProjDrefImplicitLod, Op::ImageSampleProjDrefExplicitLod, true},
    {Op::ImageSparseSampleImplicitLod, Op::ImageSparseSampleExplicitLod, false},
    {Op::ImageSparseSampleDrefImplicitLod, Op::ImageSparseSampleDrefExplicitLod, false},
};

/// Zero if the type is no sampled image.
uint32_t sampled_dimensions(const Module& module, Type type) {
  if (module.op(type) != Op::TypeSampledImage || module.op(module[type].id(0)) != Op::TypeImage) return 0;
  const auto dim = module[module[type].id(0)].literal_as<spv::Dim>(0);
  return dim == spv::Dim::Dim1D ? 1 : dim == spv::Dim::Dim3D || dim == spv::Dim::Cube ? 3 : 2;
}

/// Without the layer, and whatever else follows the position.
Value leading_components(Module& module, Builder& builder, Value vector, uint32_t count) {
  const Type type = module.type(vector);
  if (!is_vector(module, type) || member_count(module, type) == count) return vector;
  if (count == 1) return builder.extract(vector, 0);
  static constexpr std::array<Word, 3> components = {0, 1, 2};
  const Type shorter = module.intern(Op::TypeVector, {}, {scalar_type(module, type)}, {count});
  return builder.emit(Op::VectorShuffle, shorter, {vector, vector}, std::span(components).first(count));
}

Value repeat_for(Module& module, Builder& builder, Value scalar, Type type) {
  if (!is_vector(module, type)) return scalar;
  return builder.emit(Op::CompositeConstruct, type, Vector<Value>(module.arena(), member_count(module, type), scalar));
}

}  // namespace

bool needs_whole_quad(const Module& module, Value access) {
  const Inst& inst = module[access];
  if (is_gather(inst.op)) return has_bit(image_operand_mask(inst), spv::ImageOperands::Bias);
  return effect(inst.op) == Effect::Derivative || inst.op == Op::ImageSampleFootprintNV;
}

bool make_gradients_explicit(Function& function, Value sample) {
  using enum spv::ImageOperands;
  Module& module = function.module();
  const Inst& inst = module[sample];
  const auto* const form = std::ranges::find(explicit_forms, inst.op, &ExplicitForm::implicit);
  if (form == std::end(explicit_forms)) return false;
  const std::span<const Value> operands = module.operands(inst);
  const Word mask = image_operand_mask(inst);
  const size_t first_optional = image_operand_position(inst, Bias);
  const Value bias = has_bit(mask, Bias) ? operands[first_optional] : Value{};

  const Value coordinate = operands[1];
  const Type scalar = scalar_type(module, module.type(coordinate));
  const uint32_t count = sampled_dimensions(module, module.type(operands[0]));
  const uint32_t given = std::max(member_count(module, module.type(coordinate)), 1U);
  const bool has_derivatives = module.op(scalar) == Op::TypeFloat && module[scalar].literal(0) == 32;
  if (!has_derivatives || count == 0 || given < count + (form->is_projective ? 1 : 0)) return false;
  if (has_bit(mask, Lod) || has_bit(mask, Grad) || (bias && module.type(bias) != scalar)) return false;

  Builder builder = Builder::before(function, sample);
  Value position = leading_components(module, builder, coordinate, count);
  const Type type = module.type(position);
  if (form->is_projective) {
    const Value divisor = repeat_for(module, builder, builder.extract(coordinate, count), type);
    position = builder.emit(Op::FDiv, type, {position, divisor});
  }
  if (bias) import_glsl(module);
  const Value scale = bias ? repeat_for(module, builder, builder.emit(Op::GlslExp2, scalar, {bias}), type) : Value{};

  Vector<Value> ids(module.arena());
  ids.append(operands.first(first_optional));
  for (const Op derivative : {Op::DPdx, Op::DPdy}) {
    const Value slope = builder.emit(derivative, type, {position});
    ids.push_back(scale ? builder.emit(Op::FMul, type, {slope, scale}) : slope);
  }
  ids.append(operands.subspan(first_optional + (bias ? 1 : 0)));
  function.rewrite(sample, form->op, ids, {(mask & ~Word(Bias)) | Word(Grad)});
  return true;
}

}  // namespace hone
