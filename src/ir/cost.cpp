// The prices are those of a GPU with scalar lanes, free source modifiers and a slower unit for special functions.
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/speculation.h"
#include "ir/types.h"

namespace hone {
namespace {

constexpr unsigned special_function_cost = 4;
constexpr unsigned memory_access_cost = 8;
constexpr unsigned image_access_cost = 16;
constexpr unsigned unknown_effect_cost = 16;

unsigned cost_per_component(const Module& module, const Inst& inst) {
  using enum Op;
  // clang-format off
  switch (inst.op) {
    case CompositeExtract: case CompositeConstruct: case CompositeConstructReplicateEXT: case CompositeInsert:
    case VectorShuffle: case Transpose: case CopyObject: case CopyLogical: case Bitcast: case FNegate: case GlslFAbs:
    case ConvertUToPtr: case ConvertPtrToU: case GlslPackDouble2x32: case GlslUnpackDouble2x32:
      return 0;
    case GlslFClamp: case GlslUClamp: case GlslSClamp: case GlslNClamp: case GlslFMix: case GlslStep: case GlslFSign:
    case GlslSSign: case GlslSAbs: case GlslCross: case GlslFaceForward: case VectorExtractDynamic:
    case VectorInsertDynamic:
      return 2;
    case GlslNormalize: case GlslLength: case GlslDistance: case GlslReflect: case GlslPackSnorm4x8:
    case GlslPackUnorm4x8: case GlslUnpackSnorm4x8: case GlslUnpackUnorm4x8:
      return 3;
    case GlslSin: case GlslCos: case GlslExp: case GlslLog: case GlslExp2: case GlslLog2: case GlslSqrt:
    case GlslInverseSqrt:
      return special_function_cost;
    case FDiv:
      return is_constant(module.op(inst.id(1))) ? 1 : special_function_cost;
    case FRem: case FMod: case GlslPow: case GlslTan: case GlslSmoothStep: case GlslRefract: case GlslDeterminant:
    case GlslMatrixInverse:
      return 2 * special_function_cost;
    case GlslAsin: case GlslAcos: case GlslAtan: case GlslAtan2: case GlslSinh: case GlslCosh: case GlslTanh:
    case GlslAsinh: case GlslAcosh: case GlslAtanh:
      return 4 * special_function_cost;
    case UDiv: case SDiv: case UMod: case SRem: case SMod:
      return is_constant(module.op(inst.id(1))) ? 4 : 24;
    case MatrixTimesMatrix:
      return member_count(module, module.type(inst.id(0)));
    case VectorTimesMatrix: case MatrixTimesVector:
      return member_count(module, module.type(inst.id(1)));
    default:
      return info(inst.op).group == OpGroup::Cl ? special_function_cost : 1;
  }
  // clang-format on
}

bool reduces_its_operand(Op op) {
  return op == Op::Dot || op == Op::Any || op == Op::All || op == Op::GlslLength || op == Op::GlslDistance ||
         op == Op::GlslDeterminant || op == Op::VectorExtractDynamic ||
         (op >= Op::GlslPackSnorm4x8 && op <= Op::GlslPackHalf2x16);
}

unsigned load_cost(const Module& module, const Inst& load) {
  using enum spv::StorageClass;
  const auto reads = [&](spv::StorageClass storage) { return is_pointer_to(module, module.type(load.id(0)), storage); };
  const unsigned scalars = scalar_count(module, load.type);
  if (reads(Function) || reads(Private) || reads(Input)) return scalars;
  const bool is_cached = reads(Uniform) || reads(PushConstant) || reads(UniformConstant);
  return (is_cached ? 1 : memory_access_cost) + scalars / 4;
}

}  // namespace

unsigned cost(const Module& module, Value value) {
  const Inst& inst = module[value];
  const std::span<const Value> operands = module.operands(inst);
  if (is_debug(inst.op) || inst.op == Op::Phi || inst.op == Op::Variable || inst.op == Op::Nop) return 0;
  if (is_terminator(inst.op)) return inst.op == Op::Branch ? 0 : 1;
  if (inst.op == Op::Load) return load_cost(module, inst);
  if (inst.op == Op::Store) return memory_access_cost;
  if (is_access_chain(inst.op)) {
    const auto varies = [&](Value index) { return !is_constant(module.op(index)); };
    return static_cast<unsigned>(std::ranges::count_if(operands.subspan(1), varies));
  }
  if (effect(inst.op) == Effect::Unknown || operands.empty()) return unknown_effect_cost;
  const Type first = module.type(operands[0]);
  if (module[first].has(Flag::Handle)) return module[inst.type].has(Flag::Handle) ? 0 : image_access_cost;
  const unsigned each = cost_per_component(module, inst);
  return each == 0 ? 0 : each * scalar_count(module, reduces_its_operand(inst.op) ? first : inst.type);
}

unsigned scalar_count(const Module& module, Type type) {
  const Inst& inst = module[type];
  if (inst.op == Op::TypeVector) return std::min(inst.literal(0), max_scalar_count);
  if (!is_aggregate(module, type)) return !type || inst.has(Flag::Opaque) ? 0 : 1;

  struct Part {
    Type type;
    uint64_t copies;
  };
  Vector<Part> parts(module.arena(), 1, {type, 1});
  unsigned count = 0;
  for (unsigned steps = 0; !parts.empty(); ++steps) {
    const Part part = parts.pop_back();
    // Nested structs can double at each level, even without holding anything.
    if (count + part.copies > max_scalar_count || steps + parts.size() > 2 * max_scalar_count) return max_scalar_count;
    const Inst& whole = module[part.type];
    if (whole.op == Op::TypeStruct) {
      for (const Type member : whole.ids()) parts.push_back({member, part.copies});
    } else if (is_aggregate(module, part.type) || whole.op == Op::TypeVector) {
      parts.push_back({whole.id(0), part.copies * std::max(member_count(module, part.type), 1U)});
    } else if (!whole.has(Flag::Opaque)) {
      count += static_cast<unsigned>(part.copies);
    }
  }
  return count;
}

}  // namespace hone
