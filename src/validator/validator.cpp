// The Khronos validator, for --validate. This loadable module is the only part of the command that links SPIRV-Tools.
#include "os/plugins.h"
#include "validator/tools.h"

namespace hone::validator {
namespace {

void apply(const Rules& rules, spv_validator_options options) {
  spvValidatorOptionsSetUniversalLimit(options, spv_validator_limit_max_id_bound, rules.max_id_bound);
  spvValidatorOptionsSetRelaxLogicalPointer(options, rules.relax_logical_pointer);
  spvValidatorOptionsSetRelaxStoreStruct(options, rules.relax_struct_store);
  spvValidatorOptionsSetRelaxBlockLayout(options, rules.relax_block_layout);
  spvValidatorOptionsSetUniformBufferStandardLayout(options, rules.uniform_buffer_standard_layout);
  spvValidatorOptionsSetScalarBlockLayout(options, rules.scalar_block_layout);
  spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, rules.workgroup_scalar_block_layout);
  spvValidatorOptionsSetSkipBlockLayout(options, rules.skip_block_layout);
  spvValidatorOptionsSetAllowLocalSizeId(options, rules.allow_localsizeid);
  // This setter also overwrites the option for logical pointers, even when given false.
  if (rules.before_hlsl_legalization) spvValidatorOptionsSetBeforeHlslLegalization(options, true);
}

}  // namespace

HONE_PLUGIN_EXPORT Validate hone_validate_1;

void hone_validate_1(const Rules* rules, const uint32_t* words, size_t word_count, Verdict* verdict) {
  *verdict = in_environment(rules->target_env, [&](spv_context context) {
    const auto options = own(spvValidatorOptionsCreate(), spvValidatorOptionsDestroy);
    apply(*rules, options.get());
    spv_const_binary_t binary{words, word_count};
    spv_diagnostic found = nullptr;
    const spv_result_t result = spvValidateWithOptions(context, options.get(), &binary, &found);
    if (result != SPV_SUCCESS) return rejection(found, found ? found->position.index : 0);
    spvDiagnosticDestroy(found);
    return Verdict{};
  });
}

}  // namespace hone::validator
