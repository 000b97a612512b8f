// From registered passes to one call of hone.
#pragma once

#include "compat/core_library.h"
#include "compat/pass.h"

namespace hone::compat {

/// All that an `Optimizer` holds.
struct Setup {
  spv_target_env environment{};
  spvtools::MessageConsumer consumer{};
  std::vector<Pass> passes{};
  std::ostream* print_all = nullptr;
  std::ostream* time_report = nullptr;
  bool validate_output = false;

  void report(spv_message_level_t level, const std::string& text, const spv_position_t& position = {}) const {
    if (consumer) consumer(level, nullptr, position, text.c_str());
  }
};

/// Uses up the passes, as spirv-opt does, unless the input fails validation. Throws a `RunError`.
std::vector<uint32_t> run_passes(Setup& setup, const RunSettings& settings, std::span<const uint32_t> words);

}  // namespace hone::compat
