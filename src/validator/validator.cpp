// The loadable module behind --validate: the only part of the command that links SPIRV-Tools.
#include <spirv-tools/libspirv.h>

#include <cstdio>
#include <memory>
#include <new>

#include "validator/interface.h"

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

template <class Object>
auto own(Object* object, void (*destroy)(Object*)) {
  return std::unique_ptr<Object, void (*)(Object*)>(object, destroy);
}

Verdict validate(const Rules& rules, spv_const_binary_t binary) {
  spv_target_env environment{};
  if (!spvParseTargetEnv(rules.target_env, &environment)) return {.outcome = Outcome::UnknownEnvironment};
  const auto context = own(spvContextCreate(environment), spvContextDestroy);
  const auto options = own(spvValidatorOptionsCreate(), spvValidatorOptionsDestroy);
  apply(rules, options.get());

  spv_diagnostic found = nullptr;
  const spv_result_t result = spvValidateWithOptions(context.get(), options.get(), &binary, &found);
  const auto diagnostic = own(found, spvDiagnosticDestroy);
  if (result == SPV_SUCCESS) return {};

  Verdict verdict{.outcome = Outcome::Invalid, .instruction = diagnostic ? diagnostic->position.index : 0};
  std::snprintf(verdict.message, sizeof verdict.message, "%s", diagnostic ? diagnostic->error : "no reason given");
  return verdict;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] Validate hone_validate_1;

void hone_validate_1(const Rules* rules, const uint32_t* words, size_t word_count, Verdict* verdict) {
  try {
    *verdict = validate(*rules, {words, word_count});
  } catch (const std::bad_alloc&) {
    *verdict = {.outcome = Outcome::OutOfMemory};
  }
}

}  // namespace hone::validator
