// One of spirv-opt's passes is to hone a few flags of the command line.
#pragma once

#include <optional>
#include <unordered_set>

#include "compat/abi.h"

namespace hone::compat {

/// Sets that belong to the caller, who may fill or read them at any time but during a run.
struct LiveSets {
  std::unordered_set<uint32_t>* locations = nullptr;
  std::unordered_set<uint32_t>* built_ins = nullptr;
};

struct Pass {
  std::string flag{};                 // empty if the pass has nothing to do
  std::vector<std::string> beside{};  // flags that its arguments add
  std::optional<LiveSets> reads{};    // give the flag its value
  std::optional<LiveSets> fills{};    // take the module's live inputs
};

}  // namespace hone::compat

struct spvtools::Optimizer::PassToken::Impl : hone::compat::Pass {};
