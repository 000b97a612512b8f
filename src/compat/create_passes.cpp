// The `Create…Pass` functions, each of which stands for a flag. A flag that hone refuses makes `Run` fail.
#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <unordered_map>

#include "compat/pass.h"

namespace spvtools {
namespace {

using Token = Optimizer::PassToken;
using Numbers = std::unordered_set<uint32_t>;
using hone::compat::LiveSets;

Token token_for(hone::compat::Pass pass) { return Token(std::make_unique<Token::Impl>(Token::Impl{std::move(pass)})); }
Token token(std::string flag) { return token_for({.flag = std::move(flag)}); }

std::string pair_of(uint32_t first, const std::string& second) { return std::to_string(first) + ":" + second; }

/// A list in a flag's value has blanks between its items, and at least one of them.
Token token_with_list(const std::string& flag, const std::vector<std::string>& items) {
  std::string value;
  for (const std::string& item : items) value.append(value.empty() ? "=" : " ").append(item);
  return token(items.empty() ? "" : flag + value);
}

/// `text_of` gives nothing for a value that no constant can take. Those are ignored, as by spirv-opt.
template <class Value, class TextOf>
Token spec_defaults(const std::unordered_map<uint32_t, Value>& values, TextOf text_of) {
  std::vector<std::string> items;
  for (const auto& [id, value] : std::map<uint32_t, Value>(values.begin(), values.end())) {
    if (const std::string text = text_of(value); !text.empty()) items.push_back(pair_of(id, text));
  }
  return token_with_list("--set-spec-const-default-value", items);
}

std::string bit_pattern(const std::vector<uint32_t>& words) {
  std::string text;
  for (const uint32_t word : words) {
    std::array<char, 8> digits{};
    char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), word, 16).ptr;
    text.append(text.empty() ? "#" : ",").append(digits.data(), end);
  }
  return text;
}

}  // namespace

#pragma GCC visibility push(default)

// These do nothing in spirv-opt either.
Token CreateNullPass() { return token(""); }
Token CreatePropagateLineInfoPass() { return token(""); }
Token CreateRedundantLineInfoElimPass() { return token(""); }

// Calls and control flow
Token CreateInlineExhaustivePass() { return token("--inline-entry-points-exhaustive"); }
Token CreateInlineOpaquePass() { return token("--inline-entry-points-opaque"); }
Token CreateRemoveDontInlinePass() { return token("--remove-dont-inline"); }
Token CreateFixFuncCallArgumentsPass() { return token("--fix-func-call-param"); }
Token CreateWrapOpKillPass() { return token("--wrap-opkill"); }
Token CreateMergeReturnPass() { return token("--merge-return"); }
Token CreateDeadBranchElimPass() { return token("--eliminate-dead-branches"); }
Token CreateBlockMergePass() { return token("--merge-blocks"); }
Token CreateCFGCleanupPass() { return token("--cfg-cleanup"); }
Token CreateIfConversionPass() { return token("--if-conversion"); }
Token CreateCodeSinkingPass() { return token("--code-sink"); }
Token CreateLoopInvariantCodeMotionPass() { return token("--loop-invariant-code-motion"); }
Token CreateLoopPeelingPass() { return token("--loop-peeling"); }
Token CreateLoopUnswitchPass() { return token("--loop-unswitch"); }

// Variables and values
Token CreatePrivateToLocalPass() { return token("--private-to-local"); }
Token CreateLocalAccessChainConvertPass() { return token("--convert-local-access-chains"); }
Token CreateLocalSingleBlockLoadStoreElimPass() { return token("--eliminate-local-single-block"); }
Token CreateLocalSingleStoreElimPass() { return token("--eliminate-local-single-store"); }
Token CreateLocalMultiStoreElimPass() { return token("--eliminate-local-multi-store"); }
Token CreateSSARewritePass() { return token("--ssa-rewrite"); }
Token CreateCombineAccessChainsPass() { return token("--combine-access-chains"); }
Token CreateCopyPropagateArraysPass() { return token("--copy-propagate-arrays"); }
Token CreateCCPPass() { return token("--ccp"); }
Token CreateSimplificationPass() { return token("--simplify-instructions"); }
Token CreateInsertExtractElimPass() { return token("--eliminate-insert-extract"); }
Token CreateStrengthReductionPass() { return token("--strength-reduction"); }
Token CreateLocalRedundancyEliminationPass() { return token("--local-redundancy-elimination"); }
Token CreateRedundancyEliminationPass() { return token("--redundancy-elimination"); }

// What is dead or said twice
Token CreateDeadInsertElimPass() { return token("--eliminate-dead-inserts"); }
Token CreateVectorDCEPass() { return token("--vector-dce"); }
Token CreateEliminateDeadFunctionsPass() { return token("--eliminate-dead-functions"); }
Token CreateEliminateDeadConstantPass() { return token("--eliminate-dead-const"); }
Token CreateDeadVariableEliminationPass() { return token("--eliminate-dead-variables"); }
Token CreateEliminateDeadMembersPass() { return token("--eliminate-dead-members"); }
Token CreateUnifyConstantPass() { return token("--unify-const"); }
Token CreateRemoveDuplicatesPass() { return token("--remove-duplicates"); }

// The module as a whole
Token CreateStripDebugInfoPass() { return token("--strip-debug"); }
Token CreateStripReflectInfoPass() { return token("--strip-reflect"); }
Token CreateStripNonSemanticInfoPass() { return token("--strip-nonsemantic"); }
Token CreateOpExtInstWithForwardReferenceFixupPass() { return token("--fix-opextinst-opcodes"); }
Token CreateFlattenDecorationPass() { return token("--flatten-decorations"); }
Token CreateFreezeSpecConstantValuePass() { return token("--freeze-spec-const"); }
Token CreateFoldSpecConstantOpAndCompositePass() { return token("--fold-spec-const-op-composite"); }
Token CreateTrimCapabilitiesPass() { return token("--trim-capabilities"); }
Token CreateCompactIdsPass() { return token("--compact-ids"); }
Token CreateCanonicalizeIdsPass() { return token("--canonicalize-ids"); }

// Legalization and features
Token CreateFixStorageClassPass() { return token("--fix-storage-class"); }
Token CreateInterpolateFixupPass() { return token("--interpolate-fixup"); }
Token CreateLegalizeMultidimArrayPass() { return token("--legalize-multidim-array"); }
Token CreateInvocationInterlockPlacementPass() { return token("--invocation-interlock-placement"); }
Token CreateSpreadVolatileSemanticsPass() { return token("--spread-volatile-semantics"); }
Token CreateUpgradeMemoryModelPass() { return token("--upgrade-memory-model"); }
Token CreateGraphicsRobustAccessPass() { return token("--graphics-robust-access"); }
Token CreateRelaxFloatOpsPass() { return token("--relax-float-ops"); }
Token CreateConvertRelaxedToHalfPass() { return token("--convert-relaxed-to-half"); }
Token CreateConvertToUntypedPass() { return token("--convert-to-untyped"); }
Token CreateAmdExtToKhrPass() { return token("--amd-ext-to-khr"); }
Token CreateReplaceInvalidOpcodePass() { return token("--replace-invalid-opcode"); }
Token CreateWorkaround1209Pass() { return token("--workaround-1209"); }

// Descriptors, inputs and outputs
Token CreateDescriptorScalarReplacementPass() { return token("--descriptor-scalar-replacement"); }
Token CreateDescriptorArrayScalarReplacementPass() { return token("--descriptor-array-scalar-replacement"); }
Token CreateDescriptorCompositeScalarReplacementPass() { return token("--descriptor-composite-scalar-replacement"); }
Token CreateReplaceDescArrayAccessUsingVarIndexPass() { return token("--replace-desc-array-access-using-var-index"); }
Token CreateSplitCombinedImageSamplerPass() { return token("--split-combined-image-sampler"); }
Token CreateResolveBindingConflictsPass() { return token("--resolve-binding-conflicts"); }
Token CreateRemoveUnusedInterfaceVariablesPass() { return token("--remove-unused-interface-variables"); }
Token CreateInterfaceVariableScalarReplacementPass() { return token("--interface-variable-scalar-replacement"); }
Token CreateEliminateDeadInputComponentsPass() { return token("--eliminate-dead-input-components=any-stage"); }
Token CreateEliminateDeadInputComponentsSafePass() { return token("--eliminate-dead-input-components"); }
Token CreateEliminateDeadOutputComponentsPass() { return token("--eliminate-dead-output-components"); }

// hone chooses its own limits.
Token CreateScalarReplacementPass(uint32_t /*size_limit*/) { return token("--scalar-replacement"); }
Token CreateReduceLoadSizePass(double /*threshold*/) { return token("--reduce-load-size"); }
Token CreateLoopFissionPass(size_t /*registers*/) { return token("--loop-fission=1"); }
Token CreateLoopFusionPass(size_t /*registers*/) { return token("--loop-fusion=1"); }

Token CreateLoopUnrollPass(bool fully, int factor) {
  return token(fully ? "--loop-unroll" : "--loop-unroll-partial=" + std::to_string(std::max(factor, 1)));
}

Token CreateAggressiveDCEPass(bool preserve_interface, bool remove_outputs) {
  hone::compat::Pass pass{.flag = "--eliminate-dead-code-aggressive"};
  // An output that no code uses lives only as long as an entry point lists it.
  if (remove_outputs) pass.beside = {"--remove-unused-interface-variables"};
  if (preserve_interface) pass.beside = {"--preserve-interface"};
  return token_for(std::move(pass));
}
Token CreateAggressiveDCEPass(bool preserve_interface) { return CreateAggressiveDCEPass(preserve_interface, false); }
Token CreateAggressiveDCEPass() { return CreateAggressiveDCEPass(false, false); }

Token CreateAnalyzeLiveInputPass(Numbers* locations, Numbers* built_ins) {
  return token_for({.flag = "--analyze-live-input", .fills = LiveSets{locations, built_ins}});
}

Token CreateEliminateDeadOutputStoresPass(Numbers* locations, Numbers* built_ins) {
  return token_for({.flag = "--eliminate-dead-output-stores", .reads = LiveSets{locations, built_ins}});
}

Token CreateSetSpecConstantDefaultValuePass(const std::unordered_map<uint32_t, std::string>& values) {
  return spec_defaults(values, [](const std::string& text) {
    // These have a meaning in the flag, and none in a number.
    return text.find_first_of(" \t\n\v\f\r#:") == std::string::npos ? text : std::string();
  });
}

Token CreateSetSpecConstantDefaultValuePass(const std::unordered_map<uint32_t, std::vector<uint32_t>>& values) {
  return spec_defaults(values, bit_pattern);
}

Token CreateConvertToSampledImagePass(const std::vector<opt::DescriptorSetAndBinding>& slots) {
  std::vector<std::string> items;
  items.reserve(slots.size());
  for (const auto& [set, binding] : slots) items.push_back(pair_of(set, std::to_string(binding)));
  return token_with_list("--convert-to-sampled-image", items);
}

Token CreateSwitchDescriptorSetPass(uint32_t from, uint32_t to) {
  return token("--switch-descriptorset=" + pair_of(from, std::to_string(to)));
}

Token CreateStructPackingPass(const char* name, const char* rule) {
  return token(std::string("--struct-packing=").append(name ? name : "").append(":").append(rule ? rule : ""));
}

Token CreateModifyMaximalReconvergencePass(bool add) {
  return token(add ? "--modify-maximal-reconvergence=add" : "--modify-maximal-reconvergence=remove");
}

#pragma GCC visibility pop

}  // namespace spvtools
