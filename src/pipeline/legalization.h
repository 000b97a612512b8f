// What --legalize-hlsl adds to the pipeline. docs/legalization.md describes the whole.
#pragma once

#include "passes/conversion.h"
#include "pipeline/steps.h"

namespace hone {

/// These resolve nearly every resource by themselves.
inline constexpr Transformations legalization_needs = [] {
  using enum Transformation;
  return Transformations{DeadFunctions,
                         WrapKills,
                         Inline,
                         InlineEarlyReturns,
                         PrivateToLocal,
                         SplitLocals,
                         ConvertAccessChains,
                         PromoteLocals,
                         Simplify,
                         CombineAccessChains,
                         DeadBranches,
                         ValueNumbering,
                         DeadCode,
                         MergeBlocks,
                         BypassEmptyBlocks,
                         CopyPropagateArrays,
                         ReduceLoadSize,
                         UnrollHinted,
                         PropagateConstants,
                         SplitPhis,
                         DeadInserts,
                         DeadVectorComponents,
                         WriteOnlyVariables};
}();

/// Before the first pass.
void prepare_legalization(Module& module, Steps& steps, const Request& request);
/// Once all is inlined, promoted and refined.
void legalize(Module& module, Steps& steps, const Request& request);
/// Once unused globals are gone. Throws an `InputError` that names what is still illegal, and its source line.
void require_legal(Module& module);

}  // namespace hone
