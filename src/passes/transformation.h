// The one table of what hone can be permitted to do. A name is spirv-opt's flag wherever it has one.
#pragma once

#include <array>
#include <string_view>

#include "ir/module.h"
#include "support/enum_set.h"

namespace hone {

enum class Transformation : uint8_t {
  StripDebug,
  DeadFunctions,
  Legalize,
  WrapKills,
  InlineOpaque,
  Inline,
  InlineSmaller,
  InlineEarlyReturns,
  MergeReturn,
  PrivateToLocal,
  SplitLocals,
  ConvertAccessChains,
  ForwardInBlocks,
  ForwardSingleStores,
  PromoteLocals,
  Simplify,
  CombineAccessChains,
  DeadBranches,
  ValueNumbering,
  DeadCode,
  MergeBlocks,
  BypassEmptyBlocks,
  Algebraic,
  CopyPropagateArrays,
  ReduceLoadSize,
  ForwardLoads,
  DeadStores,
  UnrollHinted,
  UnrollSmaller,
  UnrollAll,
  PropagateConstants,
  PropagateConditions,
  ThreadBranches,
  MergeIfs,
  IfConversion,
  ConditionalDiscard,
  SplitPhis,
  DeadInserts,
  DeadVectorComponents,
  SimplifySignatures,
  PropagateArguments,
  PureCalls,
  MergeFunctions,
  WriteOnlyVariables,
  SplitArrays,
  ShrinkVariables,
  LargeConstants,
  CodeMotion,
  DemoteLoopPhis,
  OutOfSsa,
  OutOfSsaAll,
  LowerPhis,
  DeadConstants,
  DeadVariables,
  CompactIds,
};

using Transformations = EnumSet<Transformation, uint64_t>;

struct TransformationRow {
  Transformation transformation;
  std::string_view name;
  bool in_performance_preset;
  std::string_view summary;
};

inline constexpr auto transformation_table = [] {
  using enum Transformation;
  return std::to_array<TransformationRow>({
      {StripDebug, "strip-debug", false, "Remove names, lines, source text and debug information."},
      {DeadFunctions, "eliminate-dead-functions", true, "Remove functions that no entry point or export reaches."},
      {Legalize, "legalize-hlsl", false, "Make what an HLSL compiler emits legal for Vulkan, or say what is not."},
      {WrapKills, "wrap-opkill", true, "Let inlining put a kill in a function of its own, where none may stand."},
      {InlineOpaque, "inline-entry-points-opaque", false,
       "Inline the calls that pass or return an image or a sampler."},
      {Inline, "inline-entry-points-exhaustive", true, "Inline every call, except of DontInline functions."},
      {InlineSmaller, "inline-smaller", false, "Inline only where that makes the module smaller, or legal."},
      {InlineEarlyReturns, "inline-early-returns", true,
       "Let inlining merge the returns of a callee that has several."},
      {MergeReturn, "merge-return", false, "Give every function a single return."},
      {PrivateToLocal, "private-to-local", true, "Make Private variables local to the entry points that use them."},
      {SplitLocals, "scalar-replacement", true, "Split local structs, arrays and matrices into their members."},
      {ConvertAccessChains, "convert-local-access-chains", true,
       "Turn constant access chains into locals into extracts and inserts."},
      {ForwardInBlocks, "eliminate-local-single-block", false,
       "Reuse what a block has stored to or loaded from a local."},
      {ForwardSingleStores, "eliminate-local-single-store", false, "Replace the loads of a local that is stored once."},
      {PromoteLocals, "ssa-rewrite", true, "Turn local variables into SSA values."},
      {Simplify, "simplify-instructions", true, "Fold constants, copies, trivial phis and parts of composites."},
      {CombineAccessChains, "combine-access-chains", true, "Make one access chain of a chain on a chain."},
      {DeadBranches, "eliminate-dead-branches", true, "Fold branches on constants, and remove what they skip."},
      {ValueNumbering, "redundancy-elimination", true, "Reuse an equal value that is already computed."},
      {DeadCode, "eliminate-dead-code-aggressive", true,
       "Remove all code, control flow and globals that no effect depends on."},
      {MergeBlocks, "merge-blocks", true, "Join a block with its only successor."},
      {BypassEmptyBlocks, "cfg-cleanup", true, "Remove the empty arms of selections."},
      {Algebraic, "algebraic", true, "Rewrite expressions by the algebraic rules."},
      {CopyPropagateArrays, "copy-propagate-arrays", true, "Read the source of a local copy in its place."},
      {ReduceLoadSize, "reduce-load-size", true, "Load the members in use, and not the whole."},
      {ForwardLoads, "forward-loads", true, "Reuse what was last loaded from or stored to the same memory."},
      {DeadStores, "eliminate-dead-stores", true, "Remove stores that are overwritten or change nothing."},
      {UnrollHinted, "loop-unroll", true, "Unroll the loops that are marked Unroll."},
      {UnrollSmaller, "loop-unroll=smaller", false, "Unroll a loop, marked or not, where that shrinks the code."},
      {UnrollAll, "loop-unroll=auto", true, "Unroll the marked loops, and every other where it pays."},
      {PropagateConstants, "ccp", true, "Fold and propagate constants, also around loops."},
      {PropagateConditions, "propagate-conditions", true, "Use what a branch has tested inside its arms."},
      {ThreadBranches, "thread-branches", true, "Skip a branch whose way is known from the way into it."},
      {MergeIfs, "merge-ifs", true, "Join neighbouring ifs on one condition, and simplify trivial switches."},
      {IfConversion, "if-conversion", true, "Turn cheap ifs into selects and logic."},
      {ConditionalDiscard, "conditional-discard", true, "Give nested and neighbouring discards one condition."},
      {SplitPhis, "split-phis", true, "Turn a phi that is only taken apart into phis of its members."},
      {DeadInserts, "eliminate-dead-inserts", true, "Remove inserts of members that nothing reads."},
      {DeadVectorComponents, "vector-dce", true, "Remove the work on vector components that nothing reads."},
      {SimplifySignatures, "simplify-signatures", true,
       "Pass values in place of pointers, and drop unused parameters and results."},
      {PropagateArguments, "propagate-arguments", false,
       "Use the constant or global that every call passes, in place of the parameter."},
      {PureCalls, "pure-calls", false, "Let unused and repeated calls go, if the function has no effect."},
      {MergeFunctions, "merge-functions", false, "Keep one of several identical functions."},
      {WriteOnlyVariables, "eliminate-write-only-variables", true, "Remove variables and members that nothing reads."},
      {SplitArrays, "split-array-vars", true, "Split the levels of arrays that only constants index."},
      {ShrinkVariables, "shrink-vec-array-vars", true, "Drop unused components and tail elements of variables."},
      {LargeConstants, "large-constants", true, "Turn locals that only hold constants into shared tables."},
      {CodeMotion, "gcm", true, "Move work out of loops and into the branch that uses it, and merge equal work."},
      {DemoteLoopPhis, "demote-loop-phis", true, "Keep the state of a large loop with several continues in variables."},
      {OutOfSsa, "out-of-ssa", false, "Turn phis into variables, which webs share where they can."},
      {OutOfSsaAll, "out-of-ssa=all", false, "The same for every value."},
      {LowerPhis, "lower-phis", false, "Turn each phi into a variable of its own."},
      {DeadConstants, "eliminate-dead-const", true, "Remove unused constants."},
      {DeadVariables, "eliminate-dead-variables", true, "Remove unused global variables."},
      {CompactIds, "compact-ids", false, "Renumber ids from 1, without gaps."},
  });
}();

/// Counts one firing for `--stats`.
inline void note_fired(Module& module, Transformation transformation) {
  if (module.tally) module.tally->add(transformation_table[static_cast<size_t>(transformation)].name);
}

}  // namespace hone
