// What the optimizer library needs from libSPIRV-Tools: the validator, and the contents of its options.
//
// That library is not linked here. The copy that made the caller's options is the one that the process already holds,
// and a second one, of another release, must not come with LD_PRELOAD.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>

#include "compat/abi.h"

namespace hone::compat {

/// Ends a run, and goes to the message consumer.
struct RunError : std::runtime_error {
  explicit RunError(const std::string& text, spv_position_t where = {}) : runtime_error(text), position(where) {}
  spv_position_t position;
};

/// What the caller of `Run` can choose.
struct RunSettings {
  bool validate_input = true;
  spv_validator_options_t* validator_options = nullptr;  // null for the defaults
  uint32_t max_id_bound = 0x3FFFFF;
  bool preserve_bindings = false;
  bool preserve_spec_constants = false;
};

/// Whether the process has the library, or could load it.
bool has_core_library();

/// Throws if the library is of a release whose options hone does not know. The result points into `options`.
RunSettings settings_in(spv_optimizer_options_t* options);

/// Needs the library.
std::optional<RunError> find_fault(spv_target_env environment, spv_validator_options_t* options,
                                   std::span<const uint32_t> words);

}  // namespace hone::compat
