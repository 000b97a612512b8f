// The one table of what hone can be permitted to do. A name is spirv-opt's flag wherever it has one.
#pragma once

#include <array>
#include <string_view>

#include "support/enum_set.h"

namespace hone {

enum class Transformation : uint8_t {
  StripDebug,
  DeadFunctions,
  Inline,
  InlineEarlyReturns,
  MergeReturn,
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
      {Inline, "inline-entry-points-exhaustive", true, "Inline every call, except of DontInline functions."},
      {InlineEarlyReturns, "inline-early-returns", true,
       "Let inlining merge the returns of a callee that has several."},
      {MergeReturn, "merge-return", false, "Give every function a single return."},
      {PrivateToLocal, "private-to-local", true, "Make Private variables local to the entry points that use them."},
      {SplitLocals, "scalar-replacement", true, "Split local structs, arrays and matrices into their members."},
      {ConvertAccessChains, "convert-local-access-chains", true,
       "Turn constant access chains into locals into extracts and inserts."},
      {PromoteLocals, "ssa-rewrite", true, "Turn local variables into SSA values."},
      {Simplify, "simplify-instructions", true, "Fold constants, copies, trivial phis and parts of composites."},
      {CombineAccessChains, "combine-access-chains", true, "Make one access chain of a chain on a chain."},
      {DeadBranches, "eliminate-dead-branches", true, "Fold branches on constants, and remove what they skip."},
      {ValueNumbering, "redundancy-elimination", true, "Reuse an equal value that is already computed."},
      {DeadCode, "eliminate-dead-code-aggressive", true,
       "Remove all code, control flow and globals that no effect depends on."},
      {MergeBlocks, "merge-blocks", true, "Join a block with its only successor."},
      {BypassEmptyBlocks, "cfg-cleanup", true, "Remove the empty arms of selections."},
      {DeadConstants, "eliminate-dead-const", true, "Remove unused constants."},
      {DeadVariables, "eliminate-dead-variables", true, "Remove unused global variables."},
      {CompactIds, "compact-ids", false, "Renumber ids from 1, without gaps."},
  });
}();

}  // namespace hone
