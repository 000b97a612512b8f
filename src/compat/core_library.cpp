#include "compat/core_library.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <utility>

struct spv_context_t;

struct spv_const_binary_t {
  const uint32_t* code;
  size_t word_count;
};

struct spv_diagnostic_t {
  spv_position_t position;
  char* text;
};

// Bound when they are first called, so that a process without them can still load this library.
extern "C" {
const char* spvSoftwareVersionString();
spv_context_t* spvContextCreate(spv_target_env);
void spvContextDestroy(spv_context_t*);
void spvDiagnosticDestroy(spv_diagnostic_t*);
spv_optimizer_options_t* spvOptimizerOptionsCreate();
void spvOptimizerOptionsDestroy(spv_optimizer_options_t*);
void spvOptimizerOptionsSetMaxIdBound(spv_optimizer_options_t*, uint32_t);
spv_result_t spvValidate(spv_context_t*, const spv_const_binary_t*, spv_diagnostic_t**);
spv_result_t spvValidateWithOptions(spv_context_t*, spv_validator_options_t*, const spv_const_binary_t*,
                                    spv_diagnostic_t**);
}

namespace hone::compat {
namespace {

// The options have no getters, and their struct is private. In the releases that hone knows, it holds in this order:
//
//   bool run_validator;  the validator's options;  uint32_t max_id_bound;  bool preserve_bindings, spec_constants;
using Release = std::pair<int, int>;
constexpr Release oldest_known = {2021, 1};
constexpr Release newest_known = {2026, 4};
constexpr size_t validator_options_offset = 4;
/// The validator's options grew in 2021.4, and again during the development of 2026.4.
constexpr size_t max_id_bound_offsets[] = {48, 52, 84};

template <class Field>
Field field_at(const spv_optimizer_options_t* options, size_t offset) {
  Field field{};
  std::memcpy(&field, reinterpret_cast<const char*>(options) + offset, sizeof field);
  return field;
}

/// Takes "2026.4", "v2023.1" and "v2025.2-dev".
bool is_known(const char* version) {
  Release release;
  if (std::sscanf(version + (version[0] == 'v'), "%4d.%4d", &release.first, &release.second) != 2) return false;
  return release >= oldest_known && release <= newest_known;
}

/// Sets a bound in options of its own and looks where it lands. The offsets rise, so no read passes the struct's end.
size_t find_max_id_bound() {
  if (!has_core_library()) throw RunError("the optimizer options cannot be read without libSPIRV-Tools");
  const std::string version = spvSoftwareVersionString();
  if (is_known(version.c_str())) {
    constexpr uint32_t marker = 0x686F6E65;
    const std::shared_ptr<spv_optimizer_options_t> probe(spvOptimizerOptionsCreate(),
                                                         [](auto* options) { spvOptimizerOptionsDestroy(options); });
    spvOptimizerOptionsSetMaxIdBound(probe.get(), marker);
    for (const size_t offset : max_id_bound_offsets) {
      if (field_at<uint32_t>(probe.get(), offset) == marker) return offset;
    }
  }
  const auto text_of = [](Release release) {
    return std::to_string(release.first) + "." + std::to_string(release.second);
  };
  throw RunError("the layout of the optimizer options of SPIRV-Tools '" + version +
                 "' is unknown; hone knows those of " + text_of(oldest_known) + " to " + text_of(newest_known));
}

}  // namespace

bool has_core_library() {
  // A program that calls only the optimizer got the library as a dependency of the one that this replaces.
  static const bool is_there = dlsym(RTLD_DEFAULT, "spvSoftwareVersionString") != nullptr ||
                               dlopen("libSPIRV-Tools.so", RTLD_LAZY | RTLD_GLOBAL) != nullptr ||
                               dlopen("libSPIRV-Tools-shared.so", RTLD_LAZY | RTLD_GLOBAL) != nullptr;
  return is_there;
}

RunSettings settings_in(spv_optimizer_options_t* options) {
  if (!options) return {};
  static const size_t bound_offset = find_max_id_bound();
  const size_t switches_offset = bound_offset + sizeof(uint32_t);
  return {.validate_input = field_at<bool>(options, 0),
          .validator_options =
              reinterpret_cast<spv_validator_options_t*>(reinterpret_cast<char*>(options) + validator_options_offset),
          .max_id_bound = field_at<uint32_t>(options, bound_offset),
          .preserve_bindings = field_at<bool>(options, switches_offset),
          .preserve_spec_constants = field_at<bool>(options, switches_offset + 1)};
}

std::optional<RunError> find_fault(spv_target_env environment, spv_validator_options_t* options,
                                   std::span<const uint32_t> words) {
  // The lambdas are there because taking a function's address would bind it as the library loads.
  const auto destroy_context = [](spv_context_t* context) { spvContextDestroy(context); };
  const auto destroy_diagnostic = [](spv_diagnostic_t* diagnostic) { spvDiagnosticDestroy(diagnostic); };

  const std::unique_ptr<spv_context_t, decltype(destroy_context)> context(spvContextCreate(environment));
  if (!context) return RunError("SPIRV-Tools does not know the target environment");
  const spv_const_binary_t binary = {words.data(), words.size()};
  spv_diagnostic_t* found = nullptr;
  const spv_result_t verdict = options ? spvValidateWithOptions(context.get(), options, &binary, &found)
                                       : spvValidate(context.get(), &binary, &found);
  const std::unique_ptr<spv_diagnostic_t, decltype(destroy_diagnostic)> diagnostic(found);
  if (verdict == SPV_SUCCESS) return std::nullopt;
  return diagnostic ? RunError(diagnostic->text, diagnostic->position) : RunError("the module is invalid");
}

}  // namespace hone::compat
