// An opcode that is not listed here has unknown effects, which is always safe.
#include "ir/effects.h"

namespace hone {
namespace {

class TableBuilder {
 public:
  constexpr void set(Effect effect, std::initializer_list<Op> ops) {
    for (const Op op : ops) table[static_cast<unsigned>(op)] = effect;
  }

  /// Ranges follow the specification's numbering, in which a finished section never gains an opcode.
  constexpr void set_range(Effect effect, Op first, Op last) {
    for (auto op = static_cast<unsigned>(first); op <= static_cast<unsigned>(last); ++op) table[op] = effect;
  }

  std::array<Effect, op_count> table{};
};

constexpr std::array<Effect, op_count> build_table() {
  using enum Op;
  TableBuilder t;

  t.set_range(Effect::Pure, VectorExtractDynamic, Transpose);
  t.set_range(Effect::Pure, ConvertFToU, Bitcast);
  t.set_range(Effect::Pure, SNegate, SMulExtended);
  t.set_range(Effect::Pure, Any, FUnordGreaterThanEqual);
  t.set_range(Effect::Pure, ShiftRightLogical, BitCount);
  t.set_range(Effect::Pure, SDot, SUDotAccSat);
  t.set(Effect::Pure, {CopyLogical, CompositeConstructReplicateEXT, FmaKHR, SizeOf, CooperativeMatrixLengthKHR,
                       CooperativeMatrixLengthNV, ConvertUToAccelerationStructureKHR});
  t.set(Effect::Pure, {AccessChain, InBoundsAccessChain, PtrAccessChain, InBoundsPtrAccessChain, ArrayLength, PtrEqual,
                       PtrNotEqual, PtrDiff, ImageTexelPointer, UntypedAccessChainKHR, UntypedInBoundsAccessChainKHR,
                       UntypedPtrAccessChainKHR, UntypedInBoundsPtrAccessChainKHR, UntypedArrayLengthKHR});

  // Sampled images do not change while a shader runs.
  t.set(Effect::Pure,
        {SampledImage, Image, ImageSampleExplicitLod, ImageSampleDrefExplicitLod, ImageSampleProjExplicitLod,
         ImageSampleProjDrefExplicitLod, ImageFetch, ImageQueryFormat, ImageQueryOrder, ImageQuerySizeLod,
         ImageQuerySize, ImageQueryLevels, ImageQuerySamples, ImageSparseSampleExplicitLod,
         ImageSparseSampleDrefExplicitLod, ImageSparseFetch, ImageSparseTexelsResident});

  t.set_range(Effect::Pure, GlslRound, GlslNClamp);
  t.set_range(Effect::Pure, ClAcos, ClUMul24);
  t.set(Effect::Pure, {ClShuffle, ClShuffle2, ClBitselect, ClSelect, ClUAbs, ClUAbsDiff, ClUMulHi, ClUMadHi});
  // These write a second result through a pointer.
  t.set(Effect::Unknown, {GlslModf, GlslFrexp, ClFract, ClFrexp, ClLgammaR, ClModf, ClRemquo, ClSincos});

  // A gather can take a bias (SPV_AMD_texture_gather_bias_lod), and interpolation uses the neighbours' values.
  t.set_range(Effect::Derivative, DPdx, FwidthCoarse);
  t.set(Effect::Derivative,
        {ImageSampleImplicitLod, ImageSampleDrefImplicitLod, ImageSampleProjImplicitLod, ImageSampleProjDrefImplicitLod,
         ImageQueryLod, ImageSparseSampleImplicitLod, ImageSparseSampleDrefImplicitLod, ImageGather, ImageDrefGather,
         ImageSparseGather, ImageSparseDrefGather, GlslInterpolateAtCentroid, GlslInterpolateAtSample,
         GlslInterpolateAtOffset});

  t.set(Effect::Observes, {Nop, Phi, Variable, Load, ImageRead, ImageSparseRead, IsHelperInvocationEXT, ClVloadn,
                           ClVloadHalf, ClVloadHalfn, ClVloadaHalfn, CooperativeMatrixMulAddKHR,
                           CooperativeMatrixMulAddNV, RayQueryGetIntersectionTypeKHR});
  t.set_range(Effect::Observes, RayQueryGetRayTMinKHR, RayQueryGetIntersectionWorldToObjectKHR);
  t.set_range(Effect::Observes, GroupNonUniformElect, GroupNonUniformQuadSwap);

  t.set(Effect::Terminator, {Branch, BranchConditional, Switch, Kill, Return, ReturnValue, Unreachable,
                             TerminateInvocation, IgnoreIntersectionKHR, TerminateRayKHR, EmitMeshTasksEXT, AbortKHR});
  t.set(Effect::Debug, {DebugDeclare, DebugValue, DebugFunctionDefinition});
  return t.table;
}

}  // namespace

constinit const std::array<Effect, op_count> effect_table = build_table();

}  // namespace hone
